#include "formats/parquet/encodings.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "formats/parquet/thrift.h"

namespace windrow::formats::parquet {
namespace {

void require(bool condition) {
    if (!condition) throw DamageError("a page's values are damaged");
}

/// Up to 64 bits, lowest first.
uint64_t bits_at(std::string_view bytes, uint64_t bit, unsigned width) {
    if (width == 0) return 0;
    require(bit + width <= 8 * bytes.size());
    unsigned __int128 bits = 0;
    bytes.copy(reinterpret_cast<char*>(&bits), 9, bit / 8);
    return static_cast<uint64_t>(bits >> bit % 8) & UINT64_MAX >> (64 - width);
}

/// Some writers leave out the padding of the last group.
std::string_view take_up_to(ByteReader& in, uint64_t size) {
    return in.take(std::min<uint64_t>(size, in.rest().size()));
}

uint64_t value_size(const Node& column) {
    switch (column.physical.value()) {
        case Physical::boolean:
        case Physical::bytes: return 0;
        case Physical::int32:
        case Physical::float32: return 4;
        case Physical::int64:
        case Physical::float64: return 8;
        case Physical::int96: return 12;
        case Physical::fixed_bytes: return column.fixed_size;
    }
    throw DamageError("its type is unknown");
}

}  // namespace

RunDecoder::RunDecoder(std::string_view bytes, unsigned width) : in_(bytes), width_(width) {
    require(width <= 32);
}

uint32_t RunDecoder::next() {
    if (width_ == 0) return 0;
    while (left_ == 0) {
        const uint64_t header = in_.varint();
        require(header <= UINT32_MAX);
        is_packed_ = (header & 1) != 0;
        left_ = header / 2 * (is_packed_ ? 8 : 1);
        packed_ = take_up_to(in_, is_packed_ ? header / 2 * width_ : (width_ + 7) / 8);
        bit_ = 0;
        if (!is_packed_) repeated_ = bits_at(packed_, 0, width_);
    }
    --left_;
    return is_packed_ ? bits_at(packed_, std::exchange(bit_, bit_ + width_), width_) : repeated_;
}

DeltaDecoder::DeltaDecoder(std::string_view bytes) : in_(bytes) {
    const uint64_t block_size = in_.varint();
    miniblocks_ = in_.varint();
    left_ = in_.varint();
    last_ = read_zigzag(in_);
    require(miniblocks_ > 0 && block_size <= UINT32_MAX);
    miniblock_size_ = block_size / miniblocks_;
    require(miniblock_size_ > 0 && miniblock_size_ % 8 == 0);
}

uint64_t DeltaDecoder::next() {
    require(left_-- > 0);
    if (!std::exchange(has_begun_, true)) return last_;
    if (left_in_miniblock_ == 0) begin_miniblock();
    return last_ +=
           least_delta_ + bits_at(packed_, (miniblock_size_ - left_in_miniblock_--) * width_, width_);
}

std::string_view DeltaDecoder::following() const {
    DeltaDecoder ahead = *this;
    for (uint64_t passed = 1; passed < left_; passed += miniblock_size_) ahead.begin_miniblock();
    return ahead.in_.rest();
}

void DeltaDecoder::begin_miniblock() {
    if (widths_.empty()) {
        least_delta_ = read_zigzag(in_);
        widths_ = in_.take(miniblocks_);
    }
    width_ = static_cast<uint8_t>(widths_[0]);
    widths_.remove_prefix(1);
    require(width_ <= 64);
    packed_ = take_up_to(in_, miniblock_size_ / 8 * width_);
    left_in_miniblock_ = miniblock_size_;
}

ValueDecoder::ValueDecoder(std::string_view bytes, Encoding encoding, const Node& column,
                           const std::vector<std::string_view>& dictionary)
    : in_(bytes),
      encoding_(encoding),
      type_(column.physical.value()),
      size_(value_size(column)),
      dictionary_(&dictionary) {
    // A page of nulls may have no values at all.
    if (bytes.empty()) {
        encoding_ = Encoding::plain;
        return;
    }
    switch (encoding) {
        case Encoding::plain: break;
        case Encoding::plain_dictionary:
        case Encoding::rle_dictionary:
            runs_ = RunDecoder(bytes.substr(1), static_cast<uint8_t>(bytes[0]));
            break;
        case Encoding::rle:
            require(type_ == Physical::boolean);
            runs_ = RunDecoder(in_.take(in_.fixed<uint32_t>()), 1);
            break;
        case Encoding::delta:
            require(type_ == Physical::int32 || type_ == Physical::int64);
            numbers_ = DeltaDecoder(bytes);
            break;
        case Encoding::delta_bytes:
            prefixes_ = DeltaDecoder(bytes);
            bytes = prefixes_.following();
            [[fallthrough]];
        case Encoding::delta_length:
            numbers_ = DeltaDecoder(bytes);
            in_ = ByteReader(numbers_.following());
            break;
        case Encoding::byte_stream_split: require(size_ > 0); break;
        default: throw DamageError("its encoding is unknown");
    }
}

std::string_view ValueDecoder::next() {
    switch (encoding_) {
        case Encoding::plain: return next_plain();
        case Encoding::rle: return value_.assign(1, static_cast<char>(runs_.next()));
        case Encoding::delta: return value_.assign(bytes_of(numbers_.next()).substr(0, size_));
        case Encoding::delta_length:
        case Encoding::delta_bytes: {
            const size_t prefix =
                encoding_ == Encoding::delta_bytes ? static_cast<uint32_t>(prefixes_.next()) : 0;
            require(prefix <= value_.size());
            value_.resize(prefix);
            value_ += in_.take(static_cast<uint32_t>(numbers_.next()));
            require(type_ == Physical::bytes || (size_ > 0 && value_.size() == size_));
            return value_;
        }
        case Encoding::byte_stream_split: {
            const uint64_t values = in_.rest().size() / size_;
            require(count_ < values);
            value_.clear();
            for (uint64_t byte = 0; byte < size_; ++byte) value_ += in_.rest()[byte * values + count_];
            ++count_;
            return value_;
        }
        default: {
            const uint32_t index = runs_.next();
            require(index < dictionary_->size());
            return (*dictionary_)[index];
        }
    }
}

std::string_view ValueDecoder::next_plain() {
    if (type_ == Physical::boolean) {
        // Not in `value_`, since a dictionary keeps what this returns.
        constexpr std::string_view truths("\0\1", 2);
        return truths.substr(bits_at(in_.rest(), count_++, 1), 1);
    }
    return in_.take(type_ == Physical::bytes ? in_.fixed<uint32_t>() : size_);
}

}  // namespace windrow::formats::parquet
