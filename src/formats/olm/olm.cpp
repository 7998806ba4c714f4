#include "formats/olm/olm.h"

#include <algorithm>
#include <unordered_map>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "formats/builtin/archives/zip_directory.h"
#include "formats/olm/to_mapi.h"
#include "formats/outlook/item.h"
#include "formats/sdk/slicing.h"

namespace windrow::formats::olm {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr std::string_view attachments_folder = "com.microsoft.__Attachments/";

/// An item's locator is the place of its member and then its place in that member. A member that no item
/// accounts for comes after all items.
constexpr int record_bits = 28;
constexpr uint64_t first_leftover = uint64_t{1} << 60;

struct Archive {
    explicit Archive(const Content& bytes) : content(bytes), zip(content, uint64_t{2} << 30) {
        for (size_t place = 0; const ZipMember& member : zip.members()) places.emplace(member.name, place++);
    }

    /// The same bytes, as the latest parse has them.
    Content content;
    ZipDirectory zip;
    std::unordered_map<std::string_view, size_t> places;
};

/// The folder of a member as Outlook shows it, with a slash at its end.
std::string folder_of(std::string_view member) {
    constexpr std::string_view messages_folder = "com.microsoft.__Messages/";
    std::string folder = extract::to_utf8(member.substr(0, member.rfind('/') + 1));
    if (const size_t at = folder.find(messages_folder); at != npos) folder.erase(at, messages_folder.size());
    return folder;
}

class OlmReader {
  public:
    OlmReader(const Archive& archive, const Input& input, Sink& sink)
        : archive_(archive), members_(archive.zip.members()), input_(input), sink_(sink) {}

    void read() {
        if (input_.scope == Scope::chosen) return read_chosen();
        // Only all the items together show which members are left over. The first slice has those.
        const bool has_leftovers = !is_later_slice(input_);
        if (has_leftovers) is_used_.resize(members_.size());
        for (size_t place = 0; place < members_.size(); ++place) {
            const uint64_t offset = std::min(members_[place].offset, input_.content.size() - 1);
            const bool is_wanted = offset >= input_.slice.begin && offset < input_.slice.end;
            if (is_wanted || has_leftovers)
                read_member(place, [&](uint64_t /*locator*/) { return is_wanted; });
        }
        for (size_t place = 0; place < is_used_.size(); ++place) {
            if (!is_used_[place]) give_leftover(place);
        }
        if (wants_outline(input_) && !archive_.zip.is_whole())
            throw Trouble(Status::partial, "its directory is damaged or missing");
    }

  private:
    void read_chosen() {
        const auto is_chosen = [&](uint64_t locator) {
            return std::ranges::binary_search(input_.chosen, locator);
        };
        size_t unread = 0;
        for (const uint64_t locator : input_.chosen) {
            const bool is_leftover = locator >= first_leftover;
            const size_t place = is_leftover ? locator - first_leftover : locator >> record_bits;
            if (place >= members_.size()) continue;
            if (is_leftover) {
                give_leftover(place);
            } else if (place >= unread) {
                read_member(place, is_chosen);
                unread = place + 1;
            }
        }
    }

    Outcome unpack(size_t place, mapi::Budget& budget, std::string& bytes) const {
        Outcome outcome;
        mapi::attempt(outcome, [&] {
            outcome = archive_.zip.read(members_[place], [&](std::string_view more) {
                budget.spend(more.size());
                bytes += more;
            });
        });
        if (outcome.status == Status::unreadable) throw Trouble(outcome.status, outcome.reason);
        return outcome;
    }

    template <class IsWanted>
    void read_member(size_t place, IsWanted is_wanted) {
        const std::string_view name = members_[place].name;
        if (!to_lower(name).ends_with(".xml") || name.find(attachments_folder) != npos) return;
        mapi::Budget budget;
        std::string xml;
        const Outcome unpacked = unpack(place, budget, xml);
        if (unpacked.status == Status::limit) return;
        uint64_t count = 0;
        const bool is_all_read = read_records(std::move(xml), [&](const Node& record, bool is_whole) {
            const uint64_t locator = uint64_t{place} << record_bits | count++;
            const bool is_given = is_wanted(locator);
            mapi::Message message = convert(record, name, is_given && input_.scope != Scope::outline);
            if (!is_given) return;
            if (!is_whole) message.outcome = {Status::partial, "its XML is damaged or cut short"};
            if (!unpacked.ok()) message.outcome = {Status::partial, unpacked.reason};
            const std::string_view file = name.substr(name.rfind('/') + 1);
            Child child{locator, folder_of(name) + extract::to_utf8(file.substr(0, file.size() - 4)), true};
            if (record.name != "email" || count > 1) child.name += '-' + std::to_string(count);
            give(message, std::move(child));
        });
        if (is_all_read && unpacked.ok() && count > 0) note_used(place);
    }

    mapi::Message convert(const Node& record, std::string_view member, bool wants_bytes) {
        mapi::Budget budget;
        return to_mapi(record, [&](std::string_view path, mapi::Attachment& attachment) {
            const std::optional<size_t> place = find(path, member);
            if (place) note_used(*place);
            if (!place || !wants_bytes) return place.has_value();
            std::string bytes;
            attachment.outcome = unpack(*place, budget, bytes);
            attachment.properties.set(mapi::tags::attachment_data, mapi::types::binary, std::move(bytes));
            return true;
        });
    }

    /// A path is from the archive's top, which has moved if someone has packed the archive again.
    std::optional<size_t> find(std::string_view path, std::string_view member) const {
        auto found = archive_.places.find(path);
        if (found == archive_.places.end()) {
            found = archive_.places.find(std::string(member.substr(0, member.rfind('/') + 1))
                                             .append(attachments_folder)
                                             .append(path.substr(path.rfind('/') + 1)));
        }
        return found == archive_.places.end() ? std::nullopt : std::optional(found->second);
    }

    void note_used(size_t place) {
        if (!is_used_.empty()) is_used_[place] = true;
    }

    void give(const mapi::Message& message, Child child) {
        mapi::AddressBook addresses;
        if (input_.scope != Scope::outline) return give_as_child(message, addresses, std::move(child), sink_);
        sink_.begin_child(child);
        sink_.end_child({});
    }

    void give_leftover(size_t place) {
        const std::string name = extract::to_utf8(members_[place].name);
        sink_.begin_child({first_leftover + place, name.empty() ? "member" : name, name.empty()});
        if (input_.scope == Scope::outline) return sink_.end_child({});
        sink_.end_child(
            archive_.zip.read(members_[place], [&](std::string_view bytes) { sink_.child_bytes(bytes); }));
    }

    const Archive& archive_;
    const std::vector<ZipMember>& members_;
    const Input& input_;
    Sink& sink_;
    /// For each member, whether an item holds all of it. Empty unless this parse gives the leftovers.
    std::vector<bool> is_used_;
};

}  // namespace

void parse_olm(const Input& input, Sink& sink) {
    // Finding the leftovers takes time by the archive's size, however little of it is wanted.
    constexpr uint64_t bytes_per_second = uint64_t{4} << 20;
    sink.allow_seconds(input.content.size() / bytes_per_second);
    const auto use = [&](Archive& archive) {
        archive.content = input.content;
        OlmReader(archive, input, sink).read();
    };
    with_kept<Archive>(
        input, [&] { return std::make_shared<Archive>(input.content); }, use);
}

}  // namespace windrow::formats::olm
