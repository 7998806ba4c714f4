#include "formats/archives/rar_decoder.h"

#include <archive.h>
#include <zlib.h>

#include "base/bytes.h"
#include "base/scratch.h"

namespace windrow::formats {
namespace {

using namespace std::literals;

template <class... Numbers>
std::string fixed(Numbers... numbers) {
    return (std::string(bytes_of(numbers)) + ...);
}

std::string varints(std::initializer_list<uint64_t> numbers) {
    std::string bytes;
    for (const uint64_t number : numbers) append_varint(bytes, number);
    return bytes;
}

template <class Checksum>
std::string summed(const std::string& bytes) {
    return fixed(static_cast<Checksum>(
               crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()))) +
           bytes;
}

std::string header4(char kind, unsigned flags, const std::string& fields) {
    return summed<uint16_t>(
        fixed(kind, static_cast<uint16_t>(flags), static_cast<uint16_t>(fields.size() + 7)) + fields);
}

std::string header5(const std::string& fields) {
    return summed<uint32_t>(varints({fields.size()}) + fields);
}

std::string archive_start(bool is_rar5, bool is_solid) {
    if (is_rar5) return "Rar!\x1A\7\1\0"s + header5(varints({1, 0, is_solid ? 4U : 0U}));
    return "Rar!\x1A\7\0"s + header4('s', is_solid ? 8 : 0, std::string(6, '\0'));
}

std::string file_header4(const RarMember& member, uint64_t packed_size, bool is_solid) {
    constexpr unsigned has_data_and_large_sizes = 0x8100;
    const auto low = [](uint64_t number) { return static_cast<uint32_t>(number); };
    return header4('t', has_data_and_large_sizes | member.window_log << 5 | (is_solid ? 0x10 : 0),
                   fixed(low(packed_size), low(member.size), uint8_t{2}, member.checksum.value_or(0),
                         uint32_t{0}, member.version, static_cast<uint8_t>('0' + member.method), uint16_t{1},
                         uint32_t{0x20}, low(packed_size >> 32), low(member.size >> 32), 'm'));
}

std::string file_header5(const RarMember& member, uint64_t packed_size, bool is_solid, uint64_t window_log) {
    const uint64_t compression = window_log << 10 | uint64_t{member.method} << 7 | (is_solid ? 0x40 : 0);
    return header5(
        varints({2, 3, member.digest_record.size(), packed_size, 0, member.size, 0x20, compression, 0, 1}) +
        "m" + member.digest_record);
}

/// The largest window that libarchive takes in RAR 5, 64 MB.
constexpr uint8_t most_window_log = 9;

/// A window above that is shrunk for as long as the run fits in it.
uint8_t window_log_of(const RarDecoder::Run& run) {
    constexpr uint64_t least_window = uint64_t{128} << 10;
    uint64_t size = 0;
    uint8_t window_log = 0;
    for (const RarMember* member : run) {
        size += member->size;
        window_log = std::max(window_log, member->window_log);
    }
    while (window_log > most_window_log && size <= least_window << (window_log - 1)) --window_log;
    return window_log;
}

}  // namespace

bool RarDecoder::suits_libarchive(const RarArchive& archive, const Run& run) {
    constexpr uint64_t largest_window4 = uint64_t{4} << 20;
    if (archive.is_rar5()) return window_log_of(run) <= most_window_log;
    return run.size() == 1 && run[0]->version == 29 && run[0]->size <= largest_window4;
}

RarDecoder::RarDecoder(RarArchive& archive, Run run, const ParseSettings* for_unar)
    : archive_(archive), run_(std::move(run)), window_log_(window_log_of(run_)) {
    if (for_unar == nullptr) {
        reader_.emplace([this] { return next_piece(); }, archive.is_rar5() ? archive_read_support_format_rar5
                                                                           : archive_read_support_format_rar);
        return;
    }
    const File& file = input_.emplace(*for_unar).file();
    for (uint64_t size = 0; !next_piece().empty(); size += piece_.size()) file.write_at(size, piece_);
    check_writes(file);
    program_.emplace(Invocation{{"unar", "-q", "-nr", "-o", "-", Program::file_path}, &file});
}

/// Encryption pads the data, and libarchive would take the padding for one more compressed block.
uint64_t RarDecoder::size_without_padding(const RarMember& member) {
    constexpr char last_block = 0x40;
    const uint64_t size = member.packed_size();
    for (uint64_t offset = 0; member.lock && archive_.is_rar5() && offset < size;) {
        std::string header = archive_.read_packed(member, offset, 6);
        const size_t size_bytes = header.empty() ? 0 : (header[0] >> 3 & 3) + 1;
        header.resize(2 + size_bytes);
        header.resize(6);
        offset += 2 + size_bytes + load<uint32_t>(&header[2]);
        if ((header[0] & last_block) != 0) return std::min(offset, size);
    }
    return size;
}

std::string_view RarDecoder::next_piece() {
    if (left_.begin < left_.end) {
        const size_t size = std::min<uint64_t>(left_.end - left_.begin, Content::chunk_size);
        piece_ = archive_.read_packed(*run_[headers_ - 1], left_.begin, size);
        left_.begin += size;
        return piece_;
    }
    piece_ = headers_ == 0 ? archive_start(archive_.is_rar5(), run_.size() > 1) : "";
    if (headers_ < run_.size()) {
        const RarMember& member = *run_[headers_];
        left_ = {0, size_without_padding(member)};
        piece_ += archive_.is_rar5() ? file_header5(member, left_.end, headers_ > 0, window_log_)
                                     : file_header4(member, left_.end, headers_ > 0);
    } else if (headers_ == run_.size()) {
        piece_ = archive_.is_rar5() ? header5(varints({5, 0, 0})) : header4('{', 0, {});
    }
    ++headers_;
    return piece_;
}

void RarDecoder::unpack(const RarMember& member, const Use& use) {
    std::string_view bytes;
    if (reader_) {
        if (!reader_->next()) throw Trouble(Status::corrupt, "its data is damaged");
        while (!(bytes = reader_->read()).empty()) use(bytes);
        return;
    }
    for (uint64_t left = member.size; !(bytes = program_->read(left)).empty(); left -= bytes.size())
        use(bytes);
}

}  // namespace windrow::formats
