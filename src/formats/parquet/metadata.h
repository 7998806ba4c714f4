#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// What Windrow needs of parquet.thrift. The numbers of the enumerations are the format's.
namespace windrow::formats::parquet {

enum class Physical : uint8_t { boolean, int32, int64, int96, float32, float64, bytes, fixed_bytes };
enum class Repetition : uint8_t { required, optional, repeated };
enum class Codec : uint8_t { none, snappy, gzip, lzo, brotli, lz4_hadoop, zstd, lz4 };
enum class PageType : uint8_t { data, index, dictionary, data_v2 };
enum class Encoding : uint8_t {
    plain = 0,
    plain_dictionary = 2,
    rle = 3,
    delta = 5,
    delta_length = 6,
    delta_bytes = 7,
    rle_dictionary = 8,
    byte_stream_split = 9,
};

/// The logical types that change how a value is written.
enum class Logical : uint8_t {
    none,
    text,
    map,
    list,
    decimal,
    date,
    time,
    timestamp,
    natural,
    uuid,
    float16
};

/// A column, or a group of them.
struct Node {
    std::string_view name;
    Repetition repetition = Repetition::required;
    std::optional<Physical> physical = {};
    uint64_t fixed_size = 0;
    Logical logical = Logical::none;
    int64_t scale = 0;
    int64_t ticks_per_second = 1000;
    bool is_utc = true;
    std::vector<Node> children = {};

    /// How many of the nodes down to this one may be absent, and how many repeat.
    uint32_t definition_level = 0;
    uint32_t repetition_level = 0;
    /// The numbers of the columns within it.
    size_t first_column = 0;
    size_t end_column = 0;
};

struct ColumnChunk {
    Codec codec = Codec::none;
    uint64_t values = 0;
    uint64_t offset = 0;
    bool is_encrypted = false;
    /// As in the summary of a folder of files.
    bool is_in_other_file = false;
};

struct RowGroup {
    uint64_t rows = 0;
    std::vector<ColumnChunk> columns;
};

struct Footer {
    Node root;
    std::vector<RowGroup> row_groups;
    std::vector<std::pair<std::string_view, std::string_view>> properties;
};

struct PageHeader {
    PageType type = PageType::index;
    /// That of the header itself.
    size_t size = 0;
    uint64_t unpacked_size = 0;
    uint64_t packed_size = 0;
    std::optional<uint32_t> checksum = {};
    uint64_t values = 0;
    Encoding encoding = Encoding::plain;
    /// For the first version of a data page.
    Encoding definition_encoding = Encoding::rle;
    Encoding repetition_encoding = Encoding::rle;
    /// For the second.
    uint64_t definitions_size = 0;
    uint64_t repetitions_size = 0;
    bool is_packed = true;
};

/// These throw DamageError. The footer points into the bytes.
Footer read_footer(std::string_view bytes);
PageHeader read_page_header(std::string_view bytes);

}  // namespace windrow::formats::parquet
