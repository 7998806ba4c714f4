#include "formats/parquet/metadata.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "formats/parquet/thrift.h"

namespace windrow::formats::parquet {
namespace {

/// A number that no enumerator has stays unknown.
template <class Enum>
Enum read_enum(ThriftReader& in) {
    return static_cast<Enum>(std::min<uint64_t>(in.natural(), UINT8_MAX));
}

/// Old writers have only these.
void apply_converted_type(Node& node, int64_t type) {
    constexpr Logical none = Logical::none;
    constexpr Logical meanings[] = {Logical::text,
                                    Logical::map,
                                    Logical::map,
                                    Logical::list,
                                    Logical::text,
                                    Logical::decimal,
                                    Logical::date,
                                    Logical::time,
                                    Logical::time,
                                    Logical::timestamp,
                                    Logical::timestamp,
                                    Logical::natural,
                                    Logical::natural,
                                    Logical::natural,
                                    Logical::natural,
                                    none,
                                    none,
                                    none,
                                    none,
                                    Logical::text};
    constexpr int64_t time_micros = 8;
    constexpr int64_t timestamp_micros = 10;
    if (type >= 0 && type < std::ssize(meanings)) node.logical = meanings[type];
    if (type == time_micros || type == timestamp_micros) node.ticks_per_second = 1'000'000;
}

void read_time_type(ThriftReader& in, Node& node) {
    in.for_each_field([&](int id) {
        if (id == 1) node.is_utc = in.boolean();
        if (id != 2) return;
        in.for_each_field([&](int unit) {
            node.ticks_per_second = unit == 1 ? 1000 : unit == 2 ? 1'000'000 : 1'000'000'000;
        });
    });
}

void read_logical_type(ThriftReader& in, Node& node) {
    in.for_each_field([&](int type) {
        switch (type) {
            case 1:
            case 4:
            case 12: node.logical = Logical::text; break;
            case 2: node.logical = Logical::map; break;
            case 3: node.logical = Logical::list; break;
            case 5:
                node.logical = Logical::decimal;
                return in.for_each_field([&](int id) { node.scale = id == 1 ? in.integer() : node.scale; });
            case 6: node.logical = Logical::date; break;
            case 7:
            case 8:
                node.logical = type == 7 ? Logical::time : Logical::timestamp;
                return read_time_type(in, node);
            case 10:
                return in.for_each_field([&](int id) {
                    if (id == 2 && !in.boolean()) node.logical = Logical::natural;
                });
            case 14: node.logical = Logical::uuid; break;
            case 15: node.logical = Logical::float16; break;
            default: break;
        }
    });
}

struct SchemaElement {
    Node node;
    uint64_t children = 0;
};

SchemaElement read_schema_element(ThriftReader& in) {
    SchemaElement element;
    Node& node = element.node;
    in.for_each_field([&](int id) {
        if (id == 1) node.physical = read_enum<Physical>(in);
        if (id == 2) node.fixed_size = std::max<int64_t>(in.integer(), 0);
        if (id == 3) node.repetition = read_enum<Repetition>(in);
        if (id == 4) node.name = in.string();
        if (id == 5) element.children = in.natural();
        if (id == 6) apply_converted_type(node, in.integer());
        if (id == 7) node.scale = in.integer();
        if (id == 10) read_logical_type(in, node);
    });
    return element;
}

/// The schema lists its tree depth first. `rest` loses the node and all within it.
Node take_node(std::span<SchemaElement>& rest, const Node& parent, size_t& columns, size_t depth) {
    constexpr size_t deepest = 200;
    if (rest.empty() || depth == deepest) throw DamageError("its schema is damaged");
    Node node = std::move(rest[0].node);
    const uint64_t children = rest[0].children;
    rest = rest.subspan(1);
    if (depth == 0) node.repetition = Repetition::required;
    if (depth == 0 || children > 0) node.physical.reset();
    node.definition_level = parent.definition_level + (node.repetition == Repetition::required ? 0 : 1);
    node.repetition_level = parent.repetition_level + (node.repetition == Repetition::repeated ? 1 : 0);
    node.first_column = columns;
    for (uint64_t child = 0; child < children; ++child)
        node.children.push_back(take_node(rest, node, columns, depth + 1));
    node.end_column = columns += node.physical ? 1 : 0;
    return node;
}

ColumnChunk read_column_chunk(ThriftReader& in) {
    ColumnChunk chunk;
    const auto read_metadata = [&](int id) {
        if (id == 4) chunk.codec = read_enum<Codec>(in);
        if (id == 5) chunk.values = in.natural();
        if (id != 9 && id != 11) return;
        // The dictionary comes before the data. Some writers give 0 for one of them that is absent.
        if (const int64_t offset = in.integer(); offset > 0)
            chunk.offset = std::min<uint64_t>(offset, chunk.offset == 0 ? UINT64_MAX : chunk.offset);
    };
    in.for_each_field([&](int id) {
        if (id == 1) chunk.is_in_other_file = !in.string().empty();
        if (id == 3) in.for_each_field(read_metadata);
        if (id == 8) chunk.is_encrypted = true;
    });
    return chunk;
}

RowGroup read_row_group(ThriftReader& in) {
    RowGroup group;
    in.for_each_field([&](int id) {
        if (id == 1) in.for_each_element([&] { group.columns.push_back(read_column_chunk(in)); });
        if (id == 3) group.rows = in.natural();
    });
    return group;
}

}  // namespace

Footer read_footer(std::string_view bytes) {
    Footer footer;
    std::vector<SchemaElement> schema;
    ThriftReader in(bytes);
    const auto read_property = [&] {
        auto& property = footer.properties.emplace_back();
        in.for_each_field([&](int id) {
            if (id == 1 || id == 2) (id == 1 ? property.first : property.second) = in.string();
        });
    };
    in.for_each_field([&](int id) {
        if (id == 2) in.for_each_element([&] { schema.push_back(read_schema_element(in)); });
        if (id == 4) in.for_each_element([&] { footer.row_groups.push_back(read_row_group(in)); });
        if (id == 5) in.for_each_element(read_property);
    });
    std::span<SchemaElement> rest = schema;
    size_t columns = 0;
    footer.root = take_node(rest, {}, columns, 0);
    for (const RowGroup& group : footer.row_groups) {
        if (group.columns.size() != columns) throw DamageError("its columns do not match its schema");
    }
    return footer;
}

PageHeader read_page_header(std::string_view bytes) {
    PageHeader page;
    ThriftReader in(bytes);
    const auto read_first_version = [&](int id) {
        if (id == 1) page.values = in.natural();
        if (id == 2) page.encoding = read_enum<Encoding>(in);
        if (id == 3) page.definition_encoding = read_enum<Encoding>(in);
        if (id == 4) page.repetition_encoding = read_enum<Encoding>(in);
    };
    const auto read_second_version = [&](int id) {
        if (id == 1) page.values = in.natural();
        if (id == 4) page.encoding = read_enum<Encoding>(in);
        if (id == 5) page.definitions_size = in.natural();
        if (id == 6) page.repetitions_size = in.natural();
        if (id == 7) page.is_packed = in.boolean();
    };
    in.for_each_field([&](int id) {
        if (id == 1) page.type = read_enum<PageType>(in);
        if (id == 2) page.unpacked_size = in.natural();
        if (id == 3) page.packed_size = in.natural();
        if (id == 4) page.checksum = static_cast<uint32_t>(in.integer());
        if (id == 5) in.for_each_field(read_first_version);
        if (id == 7)
            in.for_each_field([&](int field) { page.values = field == 1 ? in.natural() : page.values; });
        if (id == 8) in.for_each_field(read_second_version);
    });
    page.size = bytes.size() - in.rest().size();
    return page;
}

}  // namespace windrow::formats::parquet
