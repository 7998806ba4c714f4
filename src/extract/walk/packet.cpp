#include "extract/walk/packet.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/activity.h"
#include "base/checksum.h"
#include "base/error.h"
#include "base/serial.h"
#include "extract/sandbox/channel.h"
#include "model/status.h"

namespace windrow::extract {
namespace {

struct Trailer {
    uint64_t list_size;
    uint64_t list_checksum;
};

}  // namespace

std::string packet_path(const std::string& folder, uint64_t number) {
    return join_path(folder, fmt::format("{:x}", number));
}

void PacketWriter::add(const Parcel& parcel) {
    PackedParcel& packed = list_.emplace_back(PackedParcel{parcel, parcel.content.has_value(), size()});
    if (!parcel.content) return;
    packed.size = parcel.content->size();
    parcel.content->for_each_chunk([&](std::string_view chunk) {
        packed.checksum = hash64(chunk, packed.checksum);
        if ((buffer_ += chunk).size() >= Content::chunk_size) write();
    });
}

void PacketWriter::finish() {
    const std::string list = pack(list_);
    (buffer_ += list) += bytes_of(Trailer{list.size(), hash64(list)});
    write();
    note_disk_taken(written_);
    file_.close();
}

void PacketWriter::write() {
    file_.write_at(written_, buffer_);
    written_ += buffer_.size();
    buffer_.clear();
}

PacketReader::PacketReader(File file) : file_(std::move(file)) {
    const uint64_t size = file_.size();
    std::array<char, sizeof(Trailer)> end{};
    if (size < end.size()) fail();
    file_.read_at(size - end.size(), end);
    const auto trailer = load<Trailer>(end.data());
    if (trailer.list_size > size - end.size()) fail();
    std::string list(trailer.list_size, '\0');
    file_.read_at(size - end.size() - list.size(), list);
    if (hash64(list) != trailer.list_checksum) fail();
    list_ = unpack<std::vector<PackedParcel>>(list);
    if (!list_.empty() && list_[0].size > largest_item_in_memory && !list_[0].parcel.is_part)
        held_from_ = list_[0].size;
    const uint64_t content_size = size - end.size() - list.size();
    if (content_size != (list_.empty() ? 0 : list_.back().offset + list_.back().size)) fail();
    held_.resize(content_size - held_from_);
    file_.read_at(held_from_, held_);
}

Parcel PacketReader::read_unchecked(size_t number) const {
    const PackedParcel& packed = list_.at(number);
    Parcel parcel = packed.parcel;
    if (!packed.has_content) return parcel;
    if (packed.offset < held_from_) {
        parcel.content.emplace(file_, packed.size);
    } else {
        parcel.content.emplace(std::string_view(held_).substr(packed.offset - held_from_, packed.size));
    }
    return parcel;
}

Parcel PacketReader::read(size_t number) const {
    Parcel parcel = read_unchecked(number);
    uint64_t checksum = 0;
    try {
        if (parcel.content)
            parcel.content->for_each_chunk(
                [&](std::string_view chunk) { checksum = hash64(chunk, checksum); });
    } catch (const Trouble&) {
        fail();
    }
    if (checksum != list_[number].checksum) fail();
    return parcel;
}

void PacketReader::fail() const {
    throw DamageError(file_.path() + " is damaged; run the job again to redo that work");
}

PacketReader await_packet(const std::string& path, Patience patience) {
    std::optional<PacketReader> packet;
    await_file(path, std::nullopt, patience);
    look_again_until(path, patience, [&] {
        try {
            packet.emplace(File::open_to_read(path));
        } catch (const DamageError&) {
            // This node may have cached the size that the file had while it was being written.
        }
        return packet.has_value();
    });
    return packet ? std::move(*packet) : PacketReader(File::open_to_read(path));
}

bool is_sound_packet(const std::string& path) {
    if (!await_file(path, std::nullopt, Patience::none)) return false;
    try {
        const PacketReader reader = await_packet(path, Patience::brief);
        for (size_t number = 0; number < reader.parcels(); ++number) reader.read(number);
        return true;
    } catch (const DamageError&) {
        return false;
    }
}

void remove_packet(const std::string& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) == 0 && ::unlink(path.c_str()) == 0) note_disk_freed(status.st_size);
}

}  // namespace windrow::extract
