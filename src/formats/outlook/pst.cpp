#include <algorithm>

#include "base/bytes.h"
#include "formats/outlook/formats.h"
#include "formats/outlook/item.h"
#include "formats/outlook/pff.h"

// Items are found by the parents that their nodes name, not by the folders' tables of contents, which can be
// damaged or out of date.
namespace windrow::mapi {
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

/// Gives an item by its number in one of the file's lists.
using GetItem = int (*)(libpff_file_t*, int, libpff_item_t**, libpff_error_t**);

class StoreReader {
  public:
    StoreReader(const Content& content, Sink& sink) : content_(content), file_(content), sink_(sink) {}

    void read() {
        check_size();
        attempt(outcome_, [&] { find_top_folder(); });
        attempt(outcome_, [&] { list_folders(); });
        if (outcome_.ok() && pff_take_hidden_error())
            outcome_ = {Status::partial, "its index or its folders are damaged"};
        std::sort(messages_.begin(), messages_.end());
        sink_.declare_children(declared_ = messages_.size());
        for (const Listed& listed : messages_) {
            give({listed.id, paths_[listed.folder] + std::to_string(listed.id), true}, [&](PffItem& item) {
                return libpff_file_get_item_by_identifier(file_.get(), listed.id, item.out(), nullptr);
            });
        }
        attempt(outcome_, [&] { give_orphans(); });
        attempt(outcome_, [&] { give_recovered(); });
        file_.throw_if_unreadable();
        if (!outcome_.ok()) throw Trouble(declared_ > 0 ? outcome_.status : Status::corrupt, outcome_.reason);
    }

  private:
    struct Listed {
        uint32_t id;
        uint32_t folder;

        bool operator<(const Listed& other) const { return id < other.id; }
    };

    void check_size() {
        size64_t stated = 0;
        if (libpff_file_get_size(file_.get(), &stated, nullptr) == 1 && stated > content_.size())
            outcome_ = {Status::partial, "it is cut short"};
    }

    /// Paths start below the folder that Outlook shows as the store itself.
    void find_top_folder() {
        constexpr Tag top_folder_entry_id = 0x35E0;
        PffItem store;
        if (!pff_check(libpff_file_get_message_store(file_.get(), store.out(), nullptr), "its store")) return;
        const Properties properties = read_pff_properties(store.get());
        const std::string_view entry_id = properties.bytes(top_folder_entry_id);
        if (entry_id.size() >= 4) top_folder_ = load<uint32_t>(entry_id.end() - 4);
    }

    void list_folders() {
        PffItem root;
        pff_check(libpff_file_get_root_item(file_.get(), root.out(), nullptr), "its root");
        list(root, "", 0);
    }

    void list(const PffItem& folder, const std::string& path, int depth) {
        constexpr int deepest = 256;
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
                if (is_message(id)) messages_.push_back({id, number});
                if (!has_items(item)) return;
                const std::string below = depth == 0 || id == top_folder_ ? "" : path + name_of(item);
                list(item, below == top_of_offline_store ? "" : below, depth + 1);
            });
        }
    }

    static bool has_items(const PffItem& item) {
        int count = 0;
        return libpff_item_get_number_of_sub_items(item.get(), &count, nullptr) == 1 && count > 0;
    }

    /// With a slash at its end.
    std::string name_of(const PffItem& folder) {
        std::string name;
        attempt(outcome_, [&] { name = read_pff_properties(folder.get()).first_text({tags::display_name}); });
        std::replace(name.begin(), name.end(), '/', '_');
        return (name.empty() ? std::to_string(id_of(folder)) : name) + '/';
    }

    /// Their folder is gone.
    void give_orphans() {
        int count = 0;
        pff_check(libpff_file_get_number_of_orphan_items(file_.get(), &count, nullptr), "its orphans");
        give_list(libpff_file_get_orphan_item_by_index, count, "Orphans/", 1);
    }

    /// Deleted items, and earlier states of items, whose blocks have not been used again.
    void give_recovered() {
        constexpr const char* what = "its free space";
        int count = 0;
        // Without maps of the free space, all of the file is searched.
        const bool has_maps = libpff_file_get_number_of_unallocated_blocks(
                                  file_.get(), LIBPFF_UNALLOCATED_BLOCK_TYPE_DATA, &count, nullptr) == 1;
        const uint8_t flags = has_maps ? 0 : LIBPFF_RECOVERY_FLAG_IGNORE_ALLOCATION_DATA;
        pff_check(libpff_file_recover_items(file_.get(), flags, nullptr), what);
        pff_check(libpff_file_get_number_of_recovered_items(file_.get(), &count, nullptr), what);
        give_list(libpff_file_get_recovered_item_by_index, count, "Recovered/", 2);
    }

    /// One id can recur in a list, so the locators are the list's number and then a place in it.
    void give_list(GetItem get, int count, const std::string& path, uint64_t list_number) {
        for (int index = 0; index < count; ++index) {
            const auto open = [&](PffItem& item) { return get(file_.get(), index, item.out(), nullptr); };
            PffItem item;
            pff_check(open(item), "an item");
            if (!is_message(id_of(item))) continue;
            sink_.declare_children(++declared_);
            give({.locator = list_number << 32 | index,
                  .name = path + std::to_string(id_of(item)) + '-' + std::to_string(index),
                  .name_is_made_up = true,
                  .is_recovered = true},
                 open);
        }
    }

    template <class Open>
    void give(const Child& child, Open open) {
        Message message;
        Outcome failure;
        attempt(failure, [&] {
            PffItem item;
            if (open(item) != 1) throw Trouble(Status::corrupt, "it cannot be found in its store");
            message = read_pff_message(item.get());
        });
        file_.throw_if_unreadable();
        if (failure.ok()) return give_as_child(message, addresses_, child, sink_);
        sink_.begin_child(child);
        sink_.end_child(failure);
    }

    const Content& content_;
    PffFile file_;
    Sink& sink_;
    uint32_t top_folder_ = 0;
    std::vector<std::string> paths_;
    std::vector<Listed> messages_;
    uint64_t declared_ = 0;
    AddressBook addresses_;
    Outcome outcome_;
};

}  // namespace

void parse_pst(const Input& input, Sink& sink) {
    StoreReader(input.content, sink).read();
}

}  // namespace windrow::mapi
