#include "formats/outlook/store.h"

#include <algorithm>
#include <bit>

#include "base/bytes.h"

// Items are found by the parents that their nodes name, not by the folders' tables of contents, which can be
// damaged or out of date.
namespace windrow::formats::mapi {
namespace {

/// An OST does not say which folder is its top one, but always calls it this.
constexpr std::string_view top_of_offline_store = "Root - Mailbox/IPM_SUBTREE/";

/// The low bits of a node's id give its type: [MS-PST] 2.2.2.1.
bool is_message(uint32_t id) {
    return (id & 31) == 4;
}

uint32_t id_of(const PffItem& item) {
    uint32_t id = 0;
    pff_check(libpff_item_get_identifier(item.get(), &id, nullptr), "an item");
    return id;
}

bool has_items(const PffItem& item) {
    int count = 0;
    return libpff_item_get_number_of_sub_items(item.get(), &count, nullptr) == 1 && count > 0;
}

/// With a slash at its end.
std::string folder_name(const Properties& folder, uint32_t id) {
    std::string name = folder.first_text({tags::display_name});
    std::replace(name.begin(), name.end(), '/', '_');
    return (name.empty() ? std::to_string(id) : name) + '/';
}

int place_in_list(uint64_t locator) {
    return static_cast<int>(locator & INT32_MAX);
}

}  // namespace

Store::Store(const Content& content) : file_(content) {
    if (size64_t stated = 0;
        libpff_file_get_size(file_.get(), &stated, nullptr) == 1 && stated > content.size())
        outcome_ = {Status::partial, "it is cut short"};
    attempt(outcome_, [&] { find_top_folder(); });
    attempt(outcome_, [&] {
        PffItem root;
        pff_check(libpff_file_get_root_item(file_.get(), root.out(), nullptr), "its root");
        list(root, "", 0);
    });
    if (outcome_.ok() && (pff_take_hidden_error() || pff_has_met_bad_pages()))
        outcome_ = {Status::partial, "its index or its folders are damaged"};
    std::ranges::sort(entries_, {}, &Entry::locator);
    attempt(outcome_, [&] {
        int count = 0;
        pff_check(libpff_file_get_number_of_orphan_items(file_.get(), &count, nullptr), "its orphans");
        list_loose(first_orphan, count, entries_);
    });
    file_.throw_if_unreadable();
}

/// Paths start below the folder that Outlook shows as the store itself.
void Store::find_top_folder() {
    constexpr Tag top_folder_entry_id = 0x35E0;
    PffItem store;
    if (!pff_check(libpff_file_get_message_store(file_.get(), store.out(), nullptr), "its store")) return;
    const Properties properties = read_pff_properties(store.get());
    const std::string_view entry_id = properties.bytes(top_folder_entry_id);
    if (entry_id.size() >= 4) top_folder_ = load<uint32_t>(entry_id.end() - 4);
}

void Store::list(const PffItem& folder, const std::string& path, int depth) {
    constexpr int deepest = 256;
    constexpr Tag folder_class = 0x3613;
    if (depth > deepest) throw Trouble(Status::limit, "its folders are nested too deeply");
    const auto number = static_cast<uint32_t>(paths_.size());
    paths_.push_back(path);
    int count = 0;
    pff_check(libpff_item_get_number_of_sub_items(folder.get(), &count, nullptr), "a folder");
    for (int index = 0; index < count; ++index) {
        attempt(outcome_, [&] {
            PffItem item;
            pff_check(libpff_item_get_sub_item(folder.get(), index, item.out(), nullptr), "a folder");
            const uint32_t id = id_of(item);
            if (is_message(id)) entries_.push_back({id, id, number});
            if (!has_items(item)) return;
            const bool is_top = depth == 0 || id == top_folder_;
            Properties properties;
            if (!is_top) attempt(outcome_, [&] { properties = read_pff_properties(item.get()); });
            if (properties.text(folder_class).starts_with("IPF.Contact"))
                contact_folders_.insert(paths_.size());
            const std::string below = is_top ? "" : path + folder_name(properties, id);
            list(item, below == top_of_offline_store ? "" : below, depth + 1);
        });
    }
}

void Store::list_loose(uint64_t first_locator, int count, std::vector<Entry>& entries) {
    for (uint64_t locator = first_locator; locator < first_locator + count; ++locator) {
        attempt(outcome_, [&] {
            PffItem item;
            open(locator, item);
            if (is_message(id_of(item))) entries.push_back({locator, id_of(item), 0});
        });
    }
}

const std::vector<Store::Entry>& Store::recovered() {
    if (recovered_) return *recovered_;
    std::vector<Entry>& found = recovered_.emplace();
    attempt(outcome_, [&] {
        constexpr const char* what = "its free space";
        int count = 0;
        // Without maps of the free space, all of the file is searched.
        const bool has_maps = libpff_file_get_number_of_unallocated_blocks(
                                  file_.get(), LIBPFF_UNALLOCATED_BLOCK_TYPE_DATA, &count, nullptr) == 1;
        const uint8_t flags = has_maps ? 0 : LIBPFF_RECOVERY_FLAG_IGNORE_ALLOCATION_DATA;
        pff_check(libpff_file_recover_items(file_.get(), flags, nullptr), what);
        pff_check(libpff_file_get_number_of_recovered_items(file_.get(), &count, nullptr), what);
        list_loose(first_recovered, count, found);
    });
    file_.throw_if_unreadable();
    return found;
}

void Store::open(uint64_t locator, PffItem& item) const {
    const auto get_loose = locator < first_recovered ? libpff_file_get_orphan_item_by_index
                                                     : libpff_file_get_recovered_item_by_index;
    const int result = locator < first_orphan
                           ? libpff_file_get_item_by_identifier(file_.get(), locator, item.out(), nullptr)
                           : get_loose(file_.get(), place_in_list(locator), item.out(), nullptr);
    if (result != 1) throw Trouble(Status::corrupt, "an item cannot be found in the store");
}

Child Store::child_for(const Entry& entry) const {
    const std::string id = std::to_string(entry.id);
    if (entry.locator < first_orphan) return {entry.locator, paths_[entry.folder] + id, true};
    return {.locator = entry.locator,
            .name = (entry.locator < first_recovered ? "Orphans/" : "Recovered/") + id + '-' +
                    std::to_string(place_in_list(entry.locator)),
            .name_is_made_up = true,
            .is_recovered = true};
}

Message Store::read(const Entry& entry) const {
    PffItem item;
    open(entry.locator, item);
    return read_pff_message(item.get());
}

/// Contacts first, and then items that lie ever closer together, so that any start is spread over the store.
std::vector<uint32_t> Store::order_of_search() const {
    std::vector<uint32_t> order;
    std::vector<bool> is_listed(entries_.size());
    const auto add = [&](uint32_t place) {
        if (!is_listed[place]) order.push_back(place);
        is_listed[place] = true;
    };
    for (uint32_t place = 0; place < entries_.size() && order.size() < most_searched; ++place) {
        if (contact_folders_.contains(entries_[place].folder)) add(place);
    }
    const size_t wanted = std::min(entries_.size(), order.size() + most_searched);
    for (size_t step = std::bit_ceil(entries_.size()); order.size() < wanted; step /= 2) {
        for (size_t place = 0; place < entries_.size() && order.size() < wanted; place += step) add(place);
    }
    std::ranges::reverse(order);
    return order;
}

const AddressBook& Store::look_for(const std::string& wanted) {
    if (!unsearched_) unsearched_ = order_of_search();
    for (; !unsearched_->empty() && !addresses_.knows(wanted); unsearched_->pop_back()) {
        // The parse that gives the item reports its trouble.
        Outcome ignored;
        attempt(ignored, [&] {
            PffItem item;
            open(entries_[unsearched_->back()].locator, item);
            const Message envelope = read_pff_envelope(item.get());
            addresses_.learn_from(envelope);
            addresses_.infer_from(envelope);
            addresses_.infer_from_headers(envelope);
        });
        file_.throw_if_unreadable();
    }
    return addresses_;
}

}  // namespace windrow::formats::mapi
