#include "index/postings/position_file.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/error.h"
#include "base/simd.h"
#include "index/format/versions.h"

namespace windrow::index {
namespace {

/// Four gaps share a width, which a code of four bits names. Larger groups would take a fifth more room in
/// long texts, where words come in bursts.
constexpr std::array<uint8_t, 16> widths = {2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 17, 20, 32};
/// Four gaps of this width, and four bits that are left over, fit in one word.
constexpr unsigned widest_in_a_word = 14;

constexpr auto codes_of_widths = [] {
    std::array<uint8_t, 33> codes{};
    for (size_t width = 0; width < codes.size(); ++width)
        codes[width] = static_cast<uint8_t>(std::ranges::lower_bound(widths, width) - widths.begin());
    return codes;
}();

/// For a byte of two codes, the bits that its eight gaps take.
constexpr auto bits_of_octets = [] {
    std::array<uint16_t, 256> bits{};
    for (size_t codes = 0; codes < bits.size(); ++codes)
        bits[codes] = 4 * (widths[codes % 16] + widths[codes / 16]);
    return bits;
}();

struct Footer {
    uint64_t leaves;
    uint32_t version = current_version(FileKind::positions);
    uint32_t magic = 0x53505257;  // "WRPS"
};

/// Packs groups of four gaps from `out` on, with a code for each in `codes`. Returns the bits written.
WINDROW_FOR_EACH_CPU uint64_t pack_groups(std::span<const uint32_t> gaps, char* out, char* codes) {
    char* const start = out;
    uint64_t bits = 0;
    unsigned used = 0;
    const auto put = [&](uint64_t value, unsigned width) {
        store(out, bits |= value << used);
        used += width;
        out += used / 8;
        bits >>= used & ~7U;
        used &= 7;
    };
    for (const uint32_t* four = gaps.data(); four != gaps.data() + gaps.size(); four += 4) {
        const uint8_t code = codes_of_widths[std::bit_width(four[0] | four[1] | four[2] | four[3] | 1)];
        const unsigned width = widths[code];
        *codes++ = static_cast<char>(code);
        if (width <= widest_in_a_word) [[likely]] {
            put(four[0] | four[1] << width | uint64_t{four[2] | four[3] << width} << 2 * width, 4 * width);
        } else {
            for (const uint32_t gap : std::span(four, 4)) put(gap, width);
        }
    }
    store(out, bits);
    return 8 * (out - start) + used;
}

}  // namespace

void PositionFileWriter::add(glass::EntryPlace chunk, std::span<uint32_t> gaps) {
    if (chunk.leaf != next_.leaf) {
        end_leaf();
        next_ = {chunk.leaf, 0};
    }
    // The entries between have no positions.
    if (chunk.place > next_.place) sizes_.append(chunk.place - next_.place, '\0');
    next_.place = chunk.place + 1;

    const size_t groups = (gaps.size() + 3) / 4;
    store(reinterpret_cast<char*>(gaps.data() + gaps.size()), std::array<uint32_t, 3>{});
    if (codes_.size() <= groups) codes_.resize(2 * groups);
    char* const start = packed_.room_for(17 * groups + 2 * sizeof(uint64_t));
    uint64_t bits = pack_groups({gaps.data(), 4 * groups}, start, codes_.data());
    bits -= (4 * groups - gaps.size()) * widths[static_cast<uint8_t>(codes_[groups - 1])];

    // The codes go backwards from the end, so that a reader needs no count to find both them and the gaps.
    char* out = start + (bits + 7) / 8;
    codes_[groups] = 0;
    for (size_t pair = (groups + 1) / 2; pair-- > 0;)
        *out++ = static_cast<char>(codes_[2 * pair] | codes_[2 * pair + 1] << 4);
    packed_.extend(out - start);
    append_varint(sizes_, out - start);
}

void PositionFileWriter::end_leaf() {
    if (sizes_.empty()) return;
    leaves_.push_back(next_.leaf);
    leaf_starts_.push_back(file_.size());
    file_.append(bytes_of(static_cast<uint16_t>(sizes_.size())));
    file_.append(sizes_);
    file_.append({packed_.data(), packed_.size()});
    sizes_.clear();
    packed_.resize(0);
}

uint64_t PositionFileWriter::finish(std::span<const uint32_t> leaf_blocks) {
    end_leaf();
    for (uint32_t& leaf : leaves_) leaf = leaf_blocks[leaf];
    file_.append(bytes_of_array<uint64_t>(leaf_starts_));
    file_.append(bytes_of_array<uint32_t>(leaves_));
    file_.append(bytes_of(Footer{leaves_.size()}));
    return file_.finish();
}

PositionFile::PositionFile(FileRef file) : source_(std::move(file)) {
    const std::string& path = source_.path();
    source_.prefetch_tail(256);
    const uint64_t before_footer = source_.size() - sizeof(Footer);
    const auto footer =
        source_.size() < sizeof(Footer) ? Footer{0, 0, 0} : source_.read_value<Footer>(before_footer);
    if (footer.magic != Footer().magic ||
        footer.leaves > before_footer / (sizeof(uint64_t) + sizeof(uint32_t)))
        throw DamageError(path + " is damaged: it is not a file of positions");
    check_version(FileKind::positions, footer.version, path);
    leaves_ = footer.leaves;
    leaf_list_ = before_footer - leaves_ * sizeof(uint32_t);
}

void PositionFile::fail() const {
    throw DamageError(source_.path() + " is damaged: it does not fit the postings");
}

uint64_t PositionFile::find_leaf(uint32_t block) const {
    const auto block_at = [&](uint64_t at) {
        return source_.read_value<uint32_t>(leaf_list_ + at * sizeof block);
    };
    uint64_t low = 0;
    for (uint64_t high = leaves_; high - low > 1;) {
        const uint64_t middle = low + (high - low) / 2;
        (block_at(middle) <= block ? low : high) = middle;
    }
    if (leaves_ == 0 || block_at(low) != block) fail();
    return source_.read_value<uint64_t>(leaf_list_ - (leaves_ - low) * sizeof(uint64_t));
}

void PackedPositions::open_chunk(uint32_t block, size_t place) {
    const ByteSource& source = file_->source_;
    size_t next_place = place_ + 1;
    if (block != block_ || place < next_place) {
        const uint64_t start = file_->find_leaf(block);
        sizes_ = source.read(start + sizeof(uint16_t), source.read_value<uint16_t>(start));
        next_chunk_ = start + sizeof(uint16_t) + sizes_.size();
        sizes_read_ = next_place = 0;
        // With this, no varint runs past the end.
        if (sizes_.size() == 0 || static_cast<uint8_t>(sizes_.view().back()) >= 0x80) file_->fail();
    }
    block_ = UINT32_MAX;
    const char* in = sizes_.data() + sizes_read_;
    for (; next_place <= place; ++next_place) {
        if (in == sizes_.data() + sizes_.size()) file_->fail();
        next_chunk_ += chunk_size_ = read_varint(in);
    }
    if (chunk_size_ > source.size()) file_->fail();
    chunk_ = source.read(next_chunk_ - chunk_size_, chunk_size_ + sizeof(uint64_t));
    sizes_read_ = in - sizes_.data();
    block_ = block;
    place_ = place;
    octet_ = bit_ = 0;
}

void PackedPositions::read(uint32_t block, size_t place, uint64_t skipped, uint32_t count,
                           std::vector<uint32_t>& positions) {
    if (block != block_ || place != place_) open_chunk(block, place);
    if (skipped / 8 < octet_) octet_ = bit_ = 0;
    if (skipped + count > 8 * chunk_size_) file_->fail();
    positions.resize(count);

    const char* const bytes = chunk_.data();
    const auto codes_of = [last = bytes + chunk_size_ - 1](uint64_t octet) {
        return static_cast<uint8_t>(*(last - octet));
    };
    uint64_t octet = octet_;
    uint64_t start = bit_;
    uint32_t position = 0;
    for (uint32_t& out : positions) {
        for (; octet < skipped / 8; ++octet) start += bits_of_octets[codes_of(octet)];
        const uint8_t codes = codes_of(octet);
        const unsigned first_width = widths[codes % 16];
        const bool is_in_second_group = (skipped & 4) != 0;
        const unsigned width = is_in_second_group ? widths[codes / 16] : first_width;
        const uint64_t bit = start + (is_in_second_group ? 4 * first_width : 0) + skipped++ % 4 * width;
        if (bit / 8 >= chunk_size_) file_->fail();
        const uint64_t gap = load<uint64_t>(bytes + bit / 8) >> bit % 8 & ((uint64_t{1} << width) - 1);
        out = position += static_cast<uint32_t>(gap) + 1;
    }
    octet_ = octet;
    bit_ = start;
}

}  // namespace windrow::index
