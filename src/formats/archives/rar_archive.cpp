#include "formats/archives/rar_archive.h"

#include <fcntl.h>
#include <zlib.h>

#include "base/error.h"
#include "formats/archives/rar_members.h"
#include "formats/builtin/archives/archive_reader.h"
#include "formats/builtin/archives/volumes.h"
#include "formats/builtin/formats.h"

namespace windrow::formats {
namespace {

/// Enough to tell a header's size in either format.
constexpr size_t least_header_size = 7;

constexpr uint64_t in_whole_blocks(uint64_t size) {
    return (size + aes_block_size - 1) / aes_block_size * aes_block_size;
}

uint64_t header_size(std::string_view start, bool is_rar5) {
    if (!is_rar5) return load<uint16_t>(&start[5]);
    ByteReader in(start.substr(4, 3));
    const uint64_t rest = in.varint();
    return least_header_size - in.rest().size() + rest;
}

bool has_right_checksum(std::string_view header, bool is_rar5) {
    const size_t size = is_rar5 ? 4 : 2;
    const auto sum = static_cast<uint32_t>(
        crc32_z(0, reinterpret_cast<const Bytef*>(header.data() + size), header.size() - size));
    return header.starts_with(bytes_of(sum).substr(0, size));
}

}  // namespace

uint64_t RarMember::packed_size() const {
    uint64_t sum = 0;
    for (const Part& part : parts) sum += part.size;
    return sum;
}

RarArchive::RarArchive(const Input& input, Sink& sink, RarKeys& keys)
    : input_(input), sink_(sink), keys_(keys), volume_(input.content) {
    try {
        for (size_t number = 0; read_volume(number); ++number) {
            if (number == 0) later_paths_ = volumes_after(input.source);
            if (number == later_paths_.size()) throw Trouble(Status::partial, "a volume is missing");
        }
    } catch (const DamageError&) {
        outcome_ = {Status::corrupt, "its data is damaged"};
    } catch (const Trouble& trouble) {
        if (members_.empty()) throw_if_damaged(trouble.outcome(), false);
        outcome_ = trouble.outcome();
    }
    std::erase_if(members_, [](const RarMember& member) { return member.is_folder; });
}

const Content& RarArchive::open_volume(size_t number) try {
    if (number == volume_number_) return volume_;
    if (number > 0) later_file_ = File::open(later_paths_.at(number - 1), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    volume_ = number > 0 ? Content(later_file_, later_file_.size()) : input_.content;
    volume_number_ = number;
    return volume_;
} catch (const SystemError& error) {
    throw Trouble(Status::unreadable, "a volume cannot be read: " + error.cause());
}

/// Returns whether another volume follows.
bool RarArchive::read_volume(size_t number) {
    constexpr size_t longest_program = size_t{1} << 20;
    std::string buffer;
    const std::string_view head = open_volume(number).read(0, longest_program, buffer);
    const size_t start = head.starts_with("Rar!") ? 0 : find_rar_start(head);
    if (start == std::string_view::npos || head.size() < start + 7) throw DamageError("no signature");
    if (number == 0) is_rar5_ = head[start + 6] == 1;
    offset_ = start + (is_rar5_ ? 8 : 7);
    header_lock_.reset();
    has_header_password_ = has_next_volume_ = false;
    // RAR 4 needs no end header.
    while (is_rar5_ || offset_ != volume_.size()) {
        const std::string header = next_header();
        if (!(is_rar5_ ? take_header5(header) : take_header4(header))) break;
    }
    return has_next_volume_ || (!members_.empty() && members_.back().is_unfinished);
}

std::string RarArchive::next_header() {
    const auto works = [&] {
        try {
            uint64_t offset = offset_;
            return !read_header(offset).empty();
        } catch (const std::runtime_error&) {
            return false;
        }
    };
    if (header_lock_ && !has_header_password_) {
        has_header_password_ = keys_.find_password(*header_lock_, works);
        if (!has_header_password_) throw Trouble(Status::encrypted, needs_password().reason);
    }
    return read_header(offset_);
}

/// Moves `offset` past it.
std::string RarArchive::read_header(uint64_t& offset) {
    std::string buffer;
    const auto read = [&](uint64_t size) {
        const std::string_view bytes = volume_.read(offset, size, buffer);
        if (bytes.size() < size) throw Trouble(Status::partial, "it is cut short");
        return std::string(bytes);
    };
    // An encrypted header follows its IV, or in RAR 4 its salt.
    const std::string prefix = read(!header_lock_ ? 0 : is_rar5_ ? aes_block_size : 8);
    offset += prefix.size();
    const auto read_plain = [&](uint64_t size) {
        if (!header_lock_) return read(size);
        const RarKey& key = keys_.key_for(is_rar5_ ? *header_lock_ : RarLock{prefix});
        return key.decrypt(read(in_whole_blocks(size)), is_rar5_ ? prefix : key.iv).substr(0, size);
    };
    const uint64_t size = header_size(read_plain(least_header_size), is_rar5_);
    if (size < least_header_size) throw DamageError("too short a header");
    std::string header = read_plain(size);
    offset += header_lock_ ? in_whole_blocks(size) : size;
    // Old archives leave comments and signatures out of a header's checksum.
    const bool is_summed = is_rar5_ || header_lock_ || (header[2] == 't' && (header[3] & 8) == 0);
    if (is_summed && !has_right_checksum(header, is_rar5_)) throw DamageError("wrong checksum");
    return header;
}

/// This and the next return whether more headers follow.
bool RarArchive::take_header4(std::string_view header) {
    enum : char { main = 's', file = 't', end = '{' };
    enum : uint16_t { solid = 8, new_numbering = 0x10, locked = 0x80, first = 0x100, has_data = 0x8000 };
    constexpr uint8_t first_with_solid_flag = 20;
    const char kind = header[2];
    const auto flags = load<uint16_t>(&header[3]);
    ByteReader fields(header.substr(least_header_size));
    if (kind < 'r' || kind > end) throw DamageError("unknown header");
    uint64_t data_size = kind == file || (flags & has_data) != 0 ? fields.fixed<uint32_t>() : 0;
    if (kind == main) {
        if (volume_number_ == 0 && (flags & (1 | new_numbering | first)) == (1 | new_numbering))
            throw later_volume(sink_);
        is_solid_ = (flags & solid) != 0;
        if ((flags & locked) != 0) header_lock_.emplace();
    } else if (kind == file) {
        RarMember member = read_rar4_member(fields, flags, data_size);
        if (member.version < first_with_solid_flag) member.is_solid = is_solid_;
        add(std::move(member), data_size, (flags & 1) != 0);
    }
    offset_ += std::min(data_size, volume_.size());
    has_next_volume_ = kind == end && (flags & 1) != 0;
    return kind != end;
}

bool RarArchive::take_header5(std::string_view header) {
    enum : uint8_t { main = 1, file = 2, encryption = 4, end = 5 };
    enum : uint8_t { has_extras = 1, has_data = 2, continued = 8, unfinished = 16 };
    constexpr uint8_t has_volume_number = 2;
    ByteReader fields(ByteReader(header.substr(4)).counted());
    const uint64_t kind = fields.varint();
    const uint64_t flags = fields.varint();
    const uint64_t extras_size = (flags & has_extras) != 0 ? fields.varint() : 0;
    const uint64_t data_size = (flags & has_data) != 0 ? fields.varint() : 0;
    ByteReader own(fields.take(fields.rest().size() - extras_size));
    if (kind == main && volume_number_ == 0 && (own.varint() & has_volume_number) != 0)
        throw later_volume(sink_);
    if (kind == encryption) header_lock_ = read_rar5_lock(own, false);
    if (kind == file) {
        RarMember member = read_rar5_member(own, fields);
        member.is_unfinished = (flags & unfinished) != 0;
        add(std::move(member), data_size, (flags & continued) != 0);
    }
    offset_ += std::min(data_size, volume_.size());
    has_next_volume_ = kind == end && (own.varint() & 1) != 0;
    return kind != end;
}

void RarArchive::add(RarMember member, uint64_t packed_size, bool is_continued) {
    if (is_continued && members_.empty()) throw later_volume(sink_);
    if (is_continued != (!members_.empty() && members_.back().is_unfinished) ||
        (is_continued && members_.back().name != member.name))
        throw Trouble(Status::partial, "a volume is missing");
    if (is_continued) {
        // The last part has the checksum of the whole.
        member.parts = std::move(members_.back().parts);
        members_.pop_back();
    }
    member.parts.push_back({volume_number_, offset_, std::min(packed_size, volume_.size() - offset_)});
    member.is_unfinished |= member.parts.back().size < packed_size;
    members_.push_back(std::move(member));
}

std::string RarArchive::read_stored(const RarMember& member, uint64_t offset, size_t size) {
    std::string bytes;
    std::string buffer;
    for (const RarMember::Part& part : member.parts) {
        if (offset < part.size && bytes.size() < size) {
            bytes +=
                open_volume(part.volume)
                    .read(part.offset + offset, std::min(size - bytes.size(), part.size - offset), buffer);
        }
        offset -= std::min(offset, part.size);
    }
    return bytes;
}

std::string RarArchive::read_packed(const RarMember& member, uint64_t offset, size_t size) {
    if (!member.lock) return read_stored(member, offset, size);
    const RarKey& key = keys_.key_for(*member.lock);
    const uint64_t lead = offset % aes_block_size;
    const uint64_t start = offset - lead;
    const std::string before = start > 0  ? read_stored(member, start - aes_block_size, aes_block_size)
                               : is_rar5_ ? member.lock->iv
                                          : key.iv;
    const std::string plain = key.decrypt(read_stored(member, start, in_whole_blocks(lead + size)), before);
    return plain.substr(std::min(lead, plain.size()), size);
}

}  // namespace windrow::formats
