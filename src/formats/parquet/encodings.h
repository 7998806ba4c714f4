#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "formats/parquet/metadata.h"

// Each decoder gives one value at a time, since a few bytes can stand for millions. They throw DamageError.
namespace windrow::formats::parquet {

/// Small numbers, in runs of one value and in groups of packed bits.
class RunDecoder {
  public:
    RunDecoder() = default;
    RunDecoder(std::string_view bytes, unsigned width);

    uint32_t next();

  private:
    ByteReader in_{{}};
    unsigned width_ = 0;
    uint64_t left_ = 0;
    bool is_packed_ = false;
    uint32_t repeated_ = 0;
    std::string_view packed_;
    uint64_t bit_ = 0;
};

/// Numbers as the differences between them, in blocks of miniblocks.
class DeltaDecoder {
  public:
    DeltaDecoder() = default;
    explicit DeltaDecoder(std::string_view bytes);

    uint64_t next();
    /// The bytes after the last number. Call it before next().
    std::string_view following() const;

  private:
    void begin_miniblock();

    ByteReader in_{{}};
    uint64_t miniblocks_ = 0;
    uint64_t miniblock_size_ = 0;
    uint64_t left_ = 0;
    uint64_t last_ = 0;
    bool has_begun_ = false;
    uint64_t least_delta_ = 0;
    /// The bit widths of the block's miniblocks that have not begun.
    std::string_view widths_;
    unsigned width_ = 0;
    std::string_view packed_;
    uint64_t left_in_miniblock_ = 0;
};

/// The values of a page, each as the plain encoding has it, less any length. A truth value is one byte.
class ValueDecoder {
  public:
    ValueDecoder() = default;
    ValueDecoder(std::string_view bytes, Encoding encoding, const Node& column,
                 const std::vector<std::string_view>& dictionary);

    /// It lasts until the next call.
    std::string_view next();

  private:
    std::string_view next_plain();

    ByteReader in_{{}};
    Encoding encoding_ = Encoding::plain;
    Physical type_ = Physical::bytes;
    /// That of each value, unless they differ.
    uint64_t size_ = 0;
    const std::vector<std::string_view>* dictionary_ = nullptr;
    RunDecoder runs_;
    DeltaDecoder numbers_;
    DeltaDecoder prefixes_;
    uint64_t count_ = 0;
    std::string value_;
};

}  // namespace windrow::formats::parquet
