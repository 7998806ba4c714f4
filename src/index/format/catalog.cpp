#include "index/format/catalog.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace windrow::index {
namespace {

namespace column {
// A string takes two columns: the offsets, one more than there are rows, and then the bytes.
enum : size_t {
    id,
    parent,
    family,
    md5,
    sha1,
    sha256,
    fingerprint,
    name_hash,
    locator,
    size,
    children,
    declared_children,
    words,
    kind,
    status,
    text_chunk,
    text_offsets,
    source,
    path = source + 2,
    type = path + 2,
    reason = type + 2,
    custodian = reason + 2,
    meta = custodian + 2,
    sketch = meta + 2,
    thumbnails = sketch + 2,
    count = thumbnails + 2,
};
}  // namespace column

constexpr uint64_t undeclared = UINT64_MAX;

void append(HugeArray<char>& column, std::string_view bytes) {
    std::copy(bytes.begin(), bytes.end(), column.room_for(bytes.size()));
    column.extend(bytes.size());
}

bool holds_offsets(size_t number) {
    return number == column::text_offsets || (number >= column::source && (number - column::source) % 2 == 0);
}

/// The columns that say what an item is and where its text lies. Every other one is optional, and so is any
/// that is added: its zero or empty value must mean "not known".
bool is_required(size_t number) {
    return number < column::sketch && number != column::fingerprint && number != column::name_hash;
}

const std::vector<Column>& schema() {
    static const std::vector<Column> columns = [] {
        std::vector<Column> all = {
            {"id", {}, 1, 16},
            {"parent", {}, 1, 16},
            {"family", {}, 1, 16},
            {"md5", {}, 1, 16},
            {"sha1", {}, 1, 20},
            {"sha256", {}, 1, 32},
            {"fingerprint", {}, 1, 16},
            {"name_hash", {}, 8},
            {"locator", {}, 8},
            {"size", {}, 8},
            {"children", {}, 8},
            {"declared_children", {}, 8},
            {"words", {}, 4},
            {"kind", {}, 1, 0, kind_names},
            {"status", {}, 1, 0, status_names},
            {"leading_part", {}, 1},
            {"text_offsets", {}, 8},
        };
        for (const std::string name :
             {"source", "path", "type", "reason", "custodian", "meta", "sketch", "thumbnails"}) {
            all.push_back({name + "_offsets", {}, 8});
            all.push_back({name + "_bytes", {}, 1});
        }
        return all;
    }();
    return columns;
}

}  // namespace

CatalogWriter::CatalogWriter() : columns_(column::count) {
    for (size_t number = 0; number < column::count; ++number) {
        if (holds_offsets(number)) append(columns_[number], bytes_of(uint64_t{0}));
    }
}

void CatalogWriter::add(const Row& row, uint32_t words, const analysis::Likeness& likeness) {
    const auto put = [&](size_t number, const auto& value) { append(columns_[number], bytes_of(value)); };
    const auto put_string = [&](size_t number, std::string_view text) {
        append(columns_[number + 1], text);
        put(number, uint64_t{columns_[number + 1].size()});
    };
    const Item& item = row.item;
    put(column::id, item.id);
    put(column::parent, item.parent);
    put(column::family, item.family);
    put(column::md5, item.digests.md5);
    put(column::sha1, item.digests.sha1);
    put(column::sha256, item.digests.sha256);
    put(column::fingerprint, likeness.fingerprint.content);
    put(column::name_hash, likeness.fingerprint.name);
    put(column::locator, item.locator);
    put(column::size, item.size);
    put(column::children, item.children);
    put(column::declared_children, item.declared_children.value_or(undeclared));
    put(column::words, words);
    put(column::kind, item.kind);
    put(column::status, item.outcome.status);
    put(column::text_chunk, static_cast<uint8_t>(row.is_text_chunk));
    put(column::text_offsets, text_size_ += row.document.size());
    put_string(column::source, item.source);
    put_string(column::path, item.path);
    put_string(column::type, item.type);
    put_string(column::reason, item.outcome.reason);
    put_string(column::custodian, item.custodian);
    put_string(column::meta, item.meta);
    put_string(column::sketch, likeness.sketch);
    put_string(column::thumbnails, row.thumbnails);
}

size_t CatalogWriter::memory() const {
    size_t total = 0;
    for (const HugeArray<char>& bytes : columns_) total += bytes.size();
    return total;
}

std::vector<Column> CatalogWriter::columns() const {
    std::vector<Column> columns = schema();
    for (size_t number = 0; number < column::count; ++number)
        columns[number].bytes = {columns_[number].data(), columns_[number].size()};
    return columns;
}

CatalogReader::CatalogReader(const std::string& path, uint64_t rows)
    : source_(path), columns_(column::count) {
    const ColumnDirectory directory(source_.read(0, std::min(user_block_size, source_.size())),
                                    source_.size(), path);
    for (size_t number = 0; number < column::count; ++number) {
        const std::string& name = schema()[number].name;
        if (const ColumnPlace* place = is_required(number) ? &directory.require(name) : directory.find(name))
            columns_[number] = {place->offset, place->size, false};
    }
    if (columns_[column::status].size != rows) fail();
}

void CatalogReader::fail() const {
    throw DamageError(source_.path() + " is damaged: a column holds an impossible value");
}

template <class T>
T CatalogReader::cell(size_t column, uint32_t row) const {
    const Range& range = columns_[column];
    if (row < range.size / sizeof(T))
        return load<T>(source_.read_unchecked(range.offset + row * sizeof(T), sizeof(T)).data());
    if (!range.is_absent) fail();
    return T{};
}

std::string_view CatalogReader::string(size_t offsets_column, uint32_t row) const {
    const auto begin = cell<uint64_t>(offsets_column, row);
    const auto end = cell<uint64_t>(offsets_column, row + 1);
    const Range& bytes = columns_[offsets_column + 1];
    if (begin > end || end > bytes.size) fail();
    return source_.read_unchecked(bytes.offset + begin, end - begin);
}

Item CatalogReader::item(uint32_t row) const {
    if (cell<uint8_t>(column::kind, row) >= kind_names.size()) fail();
    const auto declared = cell<uint64_t>(column::declared_children, row);
    return {
        .id = id(row),
        .parent = cell<ItemId>(column::parent, row),
        .family = family(row),
        .locator = cell<uint64_t>(column::locator, row),
        .source = std::string(string(column::source, row)),
        .path = std::string(string(column::path, row)),
        .kind = cell<Kind>(column::kind, row),
        .type = std::string(string(column::type, row)),
        .size = cell<uint64_t>(column::size, row),
        .digests = {cell<Hash<16>>(column::md5, row), cell<Hash<20>>(column::sha1, row),
                    cell<Hash<32>>(column::sha256, row)},
        .outcome = {status(row), std::string(string(column::reason, row))},
        .custodian = std::string(string(column::custodian, row)),
        .children = cell<uint64_t>(column::children, row),
        .declared_children = declared == undeclared ? std::nullopt : std::optional(declared),
        .meta = std::string(string(column::meta, row)),
    };
}

ItemId CatalogReader::id(uint32_t row) const {
    return cell<ItemId>(column::id, row);
}

ItemId CatalogReader::family(uint32_t row) const {
    return cell<ItemId>(column::family, row);
}

analysis::Fingerprint CatalogReader::fingerprint(uint32_t row) const {
    return {cell<Hash<16>>(column::fingerprint, row), cell<uint64_t>(column::name_hash, row)};
}

std::string_view CatalogReader::sketch(uint32_t row) const {
    return string(column::sketch, row);
}

Status CatalogReader::status(uint32_t row) const {
    if (cell<uint8_t>(column::status, row) >= status_names.size()) fail();
    return cell<Status>(column::status, row);
}

bool CatalogReader::is_text_chunk(uint32_t row) const {
    return cell<uint8_t>(column::text_chunk, row) != 0;
}

uint32_t CatalogReader::words(uint32_t row) const {
    return cell<uint32_t>(column::words, row);
}

std::string_view CatalogReader::thumbnails(uint32_t row) const {
    return string(column::thumbnails, row);
}

std::pair<uint64_t, uint64_t> CatalogReader::text_range(uint32_t row) const {
    return {cell<uint64_t>(column::text_offsets, row), cell<uint64_t>(column::text_offsets, row + 1)};
}

}  // namespace windrow::index
