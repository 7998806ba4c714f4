#include "formats/builtin/archives/zip_members.h"

#include <archive.h>

#include <algorithm>

#include "extract/charset/charset.h"
#include "formats/builtin/archives/archive_reader.h"
#include "formats/builtin/archives/zip_times.h"

// libarchive cannot go to a member: it reads a whole directory and walks it from the start. So it is shown a
// directory of just the members that are wanted next.
namespace windrow::formats {
namespace {

std::string charset_of_names(const ZipListing& listing) {
    std::string names;
    for (const ListedZipMember& member : listing.members) {
        if (names.size() >= enough_name_bytes) break;
        if (!extract::is_utf8(listing.name_of(member))) names.append(listing.name_of(member)).append("\n");
    }
    return names.empty() ? names : guess_name_charset(names);
}

bool lie_in_a_row(const Content& content, const ZipListing& listing) {
    constexpr uint64_t least_header_size = 30;
    uint64_t next = listing.offset;
    for (auto member = listing.members.rbegin(); member != listing.members.rend(); ++member) {
        const uint64_t header_size = least_header_size + member->name_size;
        const uint64_t room = next - std::min(next, member->offset);
        if (room < header_size || room - header_size < member->packed_size) return false;
        next = member->offset;
    }
    return next == 0 || zip_data_offset(content, 0) == 0;
}

}  // namespace

ZipMembers::ZipMembers(const Content& content, ZipListing listing)
    : listing_(std::move(listing)),
      keys_(listing_.members),
      charset_(charset_of_names(listing_)),
      needs_7z_(std::ranges::any_of(listing_.members, &ListedZipMember::needs_7z)),
      is_sound_(lie_in_a_row(content, listing_)) {}

void ZipMembers::give(const Input& input, Sink& sink) {
    // Enough that starting libarchive costs little, and so few that starting again after damage does too.
    constexpr size_t batch_size = 256;
    const std::vector<const ListedZipMember*> selected = select(input);
    if (input.scope == Scope::outline) {
        for (const ListedZipMember* member : selected) announce(*member, {}, sink);
        return;
    }
    for (Selection rest = selected; !rest.empty();)
        rest = rest.subspan(give_some(input, rest.first(std::min(batch_size, rest.size())), sink));
}

std::vector<const ListedZipMember*> ZipMembers::select(const Input& input) const {
    const std::vector<ListedZipMember>& members = listing_.members;
    std::vector<const ListedZipMember*> selected;
    if (input.scope == Scope::chosen) {
        for (const uint64_t locator : input.chosen) {
            if (locator - 1 < members.size()) selected.push_back(&members[locator - 1]);
        }
    } else {
        auto member = std::ranges::lower_bound(members, input.slice.begin, {}, &ListedZipMember::offset);
        for (; member != members.end() && member->offset < input.slice.end; ++member)
            selected.push_back(&*member);
    }
    std::erase_if(selected, [](const ListedZipMember* member) { return member->is_folder; });
    return selected;
}

/// Says how many it gave. It stops after a damaged one, which may leave libarchive in any state.
size_t ZipMembers::give_some(const Input& input, Selection selection, Sink& sink) {
    ArchiveReader reader(input.content,
                         write_zip_directory(selection, ArchiveReader::offset_of_directory(input.content)),
                         archive_read_support_format_zip_seekable);
    size_t given = 0;
    for (const ListedZipMember* member : selection) {
        ++given;
        if (!reader.next() || !reader.outcome().ok()) {
            const bool is_unreadable = reader.outcome().status == Status::unreadable;
            announce(*member,
                     is_unreadable ? reader.outcome() : Outcome{Status::corrupt, "its header is damaged"},
                     sink);
            break;
        }
        Child child = reader.child(locator_of(*member), charset_);
        child.times = read_zip_times(input.content, member->offset, member->times);
        sink.begin_child(child);
        const bool is_for_keys = member->is_encrypted() && !reader.is_link();
        const Outcome outcome =
            is_for_keys ? keys_.give_bytes(input, *member, sink) : reader.give_bytes(sink, charset_);
        sink.end_child(outcome);
        if (!outcome.ok() && !is_for_keys) break;
    }
    return given;
}

void ZipMembers::announce(const ListedZipMember& member, const Outcome& outcome, Sink& sink) const {
    Child child = member_child(locator_of(member), listing_.name_of(member), charset_);
    child.times = member.times;
    sink.begin_child(child);
    sink.end_child(outcome);
}

}  // namespace windrow::formats
