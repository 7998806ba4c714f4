#include "index/format/catalog_writer.h"

#include <algorithm>
#include <bit>

namespace windrow::index {

Column catalog::describe(std::string_view name) {
    Column column{std::string(name)};
    if (const auto hash = std::ranges::find(hash_names, name); hash != hash_names.end())
        column.width = hash_sizes[hash - hash_names.begin()];
    if (name == number_names[kind]) column.labels = kind_names;
    if (name == number_names[status]) column.labels = status_names;
    column.is_real = name.starts_with(value_prefix);
    if (column.is_real) column.element_size = sizeof(double);
    return column;
}

void CatalogWriter::add(const Row& row, uint32_t words, const analysis::Likeness& likeness,
                        std::span<const analysis::SlotValue> values) {
    using namespace catalog;
    const Item& item = row.item;
    const auto put_hash = [&](HashColumn column, const auto& hash) {
        if (hash) hashes_[column].set(rows_, hash.bytes());
    };
    const Hash<16>& content = likeness.fingerprint.content;
    const bool is_of_bytes = content && content == analysis::digest_of_bytes(item);
    hashes_[id].set(rows_, item.id.bytes());
    put_hash(md5, item.digests.md5);
    put_hash(sha1, item.digests.sha1);
    put_hash(sha256, item.digests.sha256);
    if (!is_of_bytes) put_hash(fingerprint, content);

    numbers_[sha256_is_fingerprint].add(is_of_bytes ? 1 : 0);
    numbers_[name_hash].add(likeness.fingerprint.name);
    numbers_[locator].add(item.locator);
    numbers_[size].add(item.size);
    numbers_[children].add(item.children);
    numbers_[declared_children].add(item.declared_children.value_or(0));
    numbers_[declares_children].add(item.declared_children ? 1 : 0);
    numbers_[catalog::words].add(words);
    numbers_[kind].add(static_cast<uint8_t>(item.kind));
    numbers_[status].add(static_cast<uint8_t>(item.outcome.status));
    numbers_[text_chunk].add(row.is_text_chunk ? 1 : 0);
    numbers_[text_offsets].add(text_size_ += row.document.size());

    strings_[path].add(item.path);
    strings_[meta].add(item.meta == "{}" ? std::string_view() : item.meta);
    strings_[sketch].add(likeness.sketch);
    strings_[thumbnails].add(row.thumbnails);

    dictionaries_[parent].add(item.parent ? item.parent.bytes() : "");
    dictionaries_[family].add(item.family == item.id ? "" : item.family.bytes());
    dictionaries_[source].add(item.source);
    dictionaries_[type].add(item.type);
    dictionaries_[reason].add(item.outcome.reason);
    dictionaries_[custodian].add(item.custodian);

    for (const auto& [slot, value] : values) {
        // The size has a column already.
        if (slot == analysis::value_slot(Field::size)) continue;
        values_.try_emplace(slot, no_value)
            .first->second.set(rows_, bytes_of(std::bit_cast<uint64_t>(value)));
    }
    ++rows_;
}

size_t CatalogWriter::memory() const {
    size_t total = values_.size() * rows_ * sizeof(double);
    const auto add_all = [&](const auto& columns) {
        for (const auto& column : columns) total += column.memory();
    };
    add_all(hashes_);
    add_all(numbers_);
    add_all(strings_);
    add_all(dictionaries_);
    return total;
}

std::vector<Column> CatalogWriter::columns() {
    using namespace catalog;
    std::vector<Column> all;
    for (size_t at = 0; at < hashes_.size(); ++at) hashes_[at].list(describe(hash_names[at]), rows_, all);
    for (size_t at = 0; at < numbers_.size(); ++at) numbers_[at].list(describe(number_names[at]), all);
    for (size_t at = 0; at < strings_.size(); ++at) strings_[at].list(std::string(string_names[at]), all);
    for (size_t at = 0; at < dictionaries_.size(); ++at)
        dictionaries_[at].list(std::string(dictionary_names[at]), all);
    for (auto& [slot, column] : values_) column.list(describe(value_name(slot)), rows_, all);
    // Users' scripts read the paths of every part, also of one without rows.
    if (rows_ == 0) all = {{"path_offsets", std::string_view("\0", 1)}, {"path_bytes"}};
    return all;
}

}  // namespace windrow::index
