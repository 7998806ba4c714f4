#include "index/format/catalog.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.h"
#include "index/format2/columns.h"

namespace windrow::index {

CatalogReader::CatalogReader(FileRef file, uint64_t rows) : source_(std::move(file)) {
    const ColumnDirectory directory(source_.read(0, std::min(user_block_size, source_.size())).view(),
                                    source_.size(), source_.path());
    is_format2_ = directory.version() == 2;
    const auto find = [&](std::string_view name, uint64_t element_size) {
        const ColumnPlace* place = directory.find(name);
        return place == nullptr ? Array() : Array{place->offset, place->size / element_size, element_size};
    };
    const auto find_numbers = [&](const std::string& name) {
        const ColumnPlace* place = directory.find(name);
        if (place == nullptr || place->size == 0) return Array();
        const uint64_t elements = std::max<uint64_t>(name.ends_with("_offsets") ? rows + 1 : rows, 1);
        const uint64_t element_size = is_format2_ ? place->size / elements : place->element_size;
        if (!std::has_single_bit(element_size) || element_size > sizeof(uint64_t)) fail();
        return find(name, element_size);
    };
    const auto find_strings = [&](const std::string& name, bool has_codes) {
        const std::string values = has_codes ? name + "_values" : name;
        return Strings{has_codes, has_codes ? find_numbers(name + "_codes") : Array(),
                       find_numbers(values + "_offsets"), find(values + "_bytes", 1)};
    };

    using namespace catalog;
    for (size_t at = 0; at < hashes_.size(); ++at) hashes_[at] = find(hash_names[at], hash_sizes[at]);
    for (size_t at = 0; at < numbers_.size(); ++at)
        numbers_[at] = find_numbers(std::string(number_names[at]));
    for (size_t at = 0; at < strings_.size(); ++at)
        strings_[at] = find_strings(std::string(string_names[at]), false);
    for (size_t at = 0; at < dictionaries_.size(); ++at)
        dictionaries_[at] = find_strings(std::string(dictionary_names[at]), !is_format2_);
    for (size_t at = 0; at < plain_relatives_.size(); ++at)
        plain_relatives_[at] = find(dictionary_names[at], sizeof(ItemId));
    for (const ColumnPlace& place : directory.places()) {
        if (!place.name.starts_with(value_prefix)) continue;
        const auto slot = static_cast<uint8_t>(std::strtoul(&place.name[value_prefix.size()], nullptr, 10));
        values_.resize(std::max<size_t>(values_.size(), slot + 1));
        values_[slot] = find(place.name, sizeof(double));
    }
    if (hashes_[catalog::id].elements != rows) fail();
}

void CatalogReader::fail() const {
    throw DamageError(source_.path() + " is damaged: a column holds an impossible value");
}

Bytes CatalogReader::bytes(const Strings& strings, uint32_t row) const {
    const uint64_t at = strings.has_codes ? number(strings.codes, row) : row;
    const uint64_t begin = number(strings.offsets, at);
    const uint64_t end = number(strings.offsets, at + 1);
    if (begin > end || end > strings.bytes.elements) fail();
    return source_.read_unchecked(strings.bytes.offset + begin, end - begin);
}

ItemId CatalogReader::relative(catalog::DictionaryColumn column, uint32_t row,
                               const ItemId& otherwise) const {
    if (is_format2_) return hash<16>(plain_relatives_[column], row);
    const Bytes stored = bytes(dictionaries_[column], row);
    if (stored.size() == 0) return otherwise;
    if (stored.size() != sizeof(ItemId)) fail();
    return load<ItemId>(stored.data());
}

Item CatalogReader::item(uint32_t row) const {
    const uint64_t kind = number(catalog::kind, row);
    if (kind >= kind_names.size()) fail();
    const uint64_t declared = number(catalog::declared_children, row);
    const bool is_declared =
        is_format2_ ? declared != format2::undeclared_children : number(catalog::declares_children, row) != 0;
    return {
        .id = id(row),
        .parent = relative(catalog::parent, row, {}),
        .family = family(row),
        .locator = number(catalog::locator, row),
        .source = string(dictionaries_[catalog::source], row),
        .path = string(strings_[catalog::path], row),
        .kind = static_cast<Kind>(kind),
        .type = type(row),
        .size = size(row),
        .digests = digests(row),
        .outcome = {status(row), string(dictionaries_[catalog::reason], row)},
        .custodian = custodian(row),
        .children = number(catalog::children, row),
        .declared_children = is_declared ? std::optional(declared) : std::nullopt,
        .meta = meta(row),
    };
}

Item CatalogReader::heading(uint32_t row) const {
    return {.id = id(row),
            .source = string(dictionaries_[catalog::source], row),
            .path = string(strings_[catalog::path], row),
            .outcome = {status(row)},
            .meta = meta(row)};
}

void CatalogReader::prefetch(const Array& array, uint64_t at, uint64_t count) const {
    if (at < array.elements)
        source_.prefetch(array.offset + at * array.element_size,
                         std::min(count, array.elements - at) * array.element_size);
}

/// A code leads to two offsets, and those to the bytes. Each step is taken for all the columns together.
void CatalogReader::prefetch(const std::vector<const Strings*>& columns, uint32_t row) const {
    const auto entry = [&](const Strings* column) {
        return column->has_codes ? number(column->codes, row) : row;
    };
    for (const Strings* column : columns)
        prefetch(column->has_codes ? column->codes : column->offsets, row, 2);
    for (const Strings* column : columns) prefetch(column->offsets, entry(column), 2);
    for (const Strings* column : columns) {
        const uint64_t begin = number(column->offsets, entry(column));
        prefetch(column->bytes, begin, number(column->offsets, entry(column) + 1) - begin);
    }
}

void CatalogReader::prefetch_item(uint32_t row) const {
    using namespace catalog;
    for (const HashColumn column : {catalog::id, md5, sha1, sha256}) prefetch(hashes_[column], row);
    for (const NumberColumn column :
         {locator, catalog::size, children, declared_children, declares_children, kind, catalog::status})
        prefetch(numbers_[column], row);
    std::vector<const Strings*> columns = {&strings_[catalog::path], &strings_[catalog::meta]};
    for (const Strings& column : dictionaries_) columns.push_back(&column);
    if (is_format2_) {
        for (const Array& column : plain_relatives_) prefetch(column, row);
    }
    prefetch(columns, row);
}

void CatalogReader::prefetch_heading(uint32_t row) const {
    prefetch(hashes_[catalog::id], row);
    prefetch(numbers_[catalog::status], row);
    prefetch({&dictionaries_[catalog::source], &strings_[catalog::path], &strings_[catalog::meta]}, row);
}

ItemId CatalogReader::family(uint32_t row) const {
    return relative(catalog::family, row, id(row));
}

Digests CatalogReader::digests(uint32_t row) const {
    return {hash<16>(hashes_[catalog::md5], row), hash<20>(hashes_[catalog::sha1], row),
            hash<32>(hashes_[catalog::sha256], row)};
}

analysis::Fingerprint CatalogReader::fingerprint(uint32_t row) const {
    const Hash<16> content = number(catalog::sha256_is_fingerprint, row) != 0
                                 ? load<Hash<16>>(hash<32>(hashes_[catalog::sha256], row).bytes().data())
                                 : hash<16>(hashes_[catalog::fingerprint], row);
    return {content, number(catalog::name_hash, row)};
}

Status CatalogReader::status(uint32_t row) const {
    const uint64_t status = number(catalog::status, row);
    if (status >= status_names.size()) fail();
    return static_cast<Status>(status);
}

std::string CatalogReader::meta(uint32_t row) const {
    const Bytes stored = bytes(strings_[catalog::meta], row);
    return std::string(stored.size() == 0 ? "{}" : stored.view());
}

std::pair<uint64_t, uint64_t> CatalogReader::text_range(uint32_t row) const {
    return {number(catalog::text_offsets, row), number(catalog::text_offsets, row + 1)};
}

double CatalogReader::value(uint8_t slot, uint32_t row) const {
    if (slot >= values_.size() || values_[slot].element_size == 0) return NAN;
    return std::bit_cast<double>(number(values_[slot], row));
}

}  // namespace windrow::index
