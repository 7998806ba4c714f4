#include "formats/builtin/archives/zip_directory.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <array>
#include <memory>
#include <utility>

#include "base/bytes.h"
#include "base/error.h"
#include "formats/builtin/archives/zip_listing.h"

namespace windrow::formats {
namespace {

constexpr std::string_view header_mark = "PK\3\4";
constexpr size_t header_size = 30;
constexpr size_t piece_size = size_t{64} << 10;
constexpr uint16_t deflate_method = 8;
constexpr uint16_t encrypted_bit = 1;
constexpr uint16_t described_later_bit = 8;

uint64_t header_length(std::string_view header) {
    return header_size + load<uint16_t>(&header[26]) + load<uint16_t>(&header[28]);
}

/// Whether the bytes before `header` give the size of a member whose data begins at `data`.
bool follows_description(const Content& content, uint64_t data, uint64_t header) {
    std::string buffer;
    const char* sizes = content.read(header - 16, 16, buffer).data();
    // A description has an optional mark, a checksum and two sizes of 4 or 8 bytes.
    const uint64_t narrow = header - data - load<uint32_t>(sizes + 8);
    const uint64_t wide = header - data - load<uint64_t>(sizes);
    return narrow == 12 || narrow == 16 || wide == 20 || wide == 24;
}

Outcome cut_short() {
    return {Status::partial, "it is cut short"};
}

Outcome copy_range(const Content& content, Slice range, const ZipDirectory::Take& take) {
    std::string buffer;
    for (uint64_t at = range.begin; at < range.end; at += piece_size)
        take(content.read(at, std::min<uint64_t>(piece_size, range.end - at), buffer));
    return {};
}

Outcome inflate_range(const Content& content, Slice range, const ZipDirectory::Take& take) {
    const auto state = std::make_unique_for_overwrite<inflate_state>();
    isal_inflate_init(state.get());
    std::string buffer;
    std::array<char, piece_size> unpacked;
    for (uint64_t at = range.begin;;) {
        if (state->avail_in == 0 && at < range.end) {
            const std::string_view bytes =
                content.read(at, std::min<uint64_t>(piece_size, range.end - at), buffer);
            state->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data()));
            state->avail_in = bytes.size();
            at += bytes.size();
        }
        state->next_out = reinterpret_cast<uint8_t*>(unpacked.data());
        state->avail_out = piece_size;
        const int result = isal_inflate(state.get());
        if (state->avail_out < piece_size) take({unpacked.data(), piece_size - state->avail_out});
        if (result != ISAL_DECOMP_OK) return {Status::corrupt, "its data is damaged"};
        if (state->block_state == ISAL_BLOCK_FINISH) return {};
        if (state->avail_out == piece_size && state->avail_in == 0 && at == range.end) return cut_short();
    }
}

}  // namespace

ZipDirectory::ZipDirectory(const Content& content, uint64_t largest)
    : content_(content), is_whole_(read_directory(largest)) {
    if (!is_whole_) search_for_members();
    std::stable_sort(members_.begin(), members_.end(),
                     [](const ZipMember& a, const ZipMember& b) { return a.offset < b.offset; });
    uint64_t limit = content.size();
    for (auto member = members_.rbegin(); member != members_.rend(); ++member)
        member->limit = std::exchange(limit, std::min(limit, member->offset));
    std::erase_if(members_, [](const ZipMember& member) { return member.name.ends_with('/'); });
}

bool ZipDirectory::read_directory(uint64_t largest) try {
    const std::optional<ZipEnd> end = read_zip_end(content_);
    if (!end || end->directory_size > largest || end->directory_offset > content_.size()) return false;
    std::string buffer;
    ByteReader directory(content_.read(end->directory_offset, end->directory_size, buffer));
    while (directory.rest().starts_with("PK\1\2")) {
        const auto [name, listed, comment] = read_zip_entry(directory);
        members_.push_back({.name = std::string(name),
                            .offset = listed.offset,
                            .stored_size = listed.packed_size,
                            .checksum = listed.checksum,
                            .method = listed.method,
                            .is_encrypted = listed.is_encrypted()});
    }
    return directory.done();
} catch (const DamageError&) {
    return false;
}

/// The end of the content if there is none.
uint64_t ZipDirectory::find_header(uint64_t from) const {
    constexpr size_t step = 4096;
    std::string buffer;
    for (; from < content_.size(); from += step) {
        const size_t at = content_.read(from, step + header_mark.size() - 1, buffer).find(header_mark);
        if (at != std::string_view::npos) return from + at;
    }
    return content_.size();
}

void ZipDirectory::search_for_members() {
    constexpr size_t most_members = 100'000;
    constexpr size_t longest_name = 1024;
    members_.clear();
    std::string buffer;
    for (uint64_t at = find_header(0);
         at + header_size < content_.size() && members_.size() < most_members;) {
        const std::string_view header = content_.read(at, header_size + longest_name, buffer);
        const auto stored_size = load<uint32_t>(&header[18]);
        const bool is_described = (header[6] & described_later_bit) == 0 && stored_size != UINT32_MAX;
        members_.push_back({.name = std::string(header.substr(header_size, load<uint16_t>(&header[26]))),
                            .offset = at,
                            .stored_size = is_described ? stored_size : 0,
                            .checksum = load<uint32_t>(&header[14]),
                            .method = load<uint16_t>(&header[8]),
                            .is_encrypted = (header[6] & encrypted_bit) != 0,
                            .is_described = is_described});
        const uint64_t data = at + header_length(header);
        at = find_header(data + members_.back().stored_size);
        if ((header[6] & described_later_bit) == 0) continue;
        // The member may itself be a ZIP, whose headers show through.
        while (at < content_.size() && !follows_description(content_, data, at)) at = find_header(at + 1);
    }
}

Outcome ZipDirectory::read(const ZipMember& member, const Take& take) const {
    if (member.is_encrypted) return {Status::encrypted, "it needs a password"};
    if (member.method != 0 && member.method != deflate_method)
        return {Status::unsupported, "its compression method is not supported"};
    std::string buffer;
    const std::string_view header =
        content_.read(std::min(member.offset, content_.size()), header_size, buffer);
    if (header.size() < header_size || !header.starts_with(header_mark))
        return {Status::corrupt, "its data is damaged"};

    const uint64_t begin = std::min(member.offset + header_length(header), member.limit);
    const uint64_t room = member.limit - begin;
    const Slice range{begin, begin + (member.is_described ? std::min(member.stored_size, room) : room)};
    uint32_t checksum = 0;
    const auto unpack =
        member.method == 0 || (member.is_described && member.stored_size == 0) ? copy_range : inflate_range;
    Outcome outcome = unpack(content_, range, [&](std::string_view bytes) {
        checksum = crc32_gzip_refl(checksum, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
        take(bytes);
    });
    if (!outcome.ok() || !member.is_described || checksum == member.checksum) return outcome;
    return member.stored_size > room ? cut_short() : Outcome{Status::corrupt, "its checksum is wrong"};
}

}  // namespace windrow::formats
