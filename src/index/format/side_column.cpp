#include "index/format/side_column.h"

#include <fmt/core.h>

#include <bit>
#include <cassert>

#include "base/checksum.h"

namespace windrow::index {
namespace {

std::string key_for(std::string_view id) {
    return analysis::make_key(analysis::Space::id, id);
}

std::string encode(const SideValue& value) {
    if (const auto* integer = std::get_if<int64_t>(&value)) return std::string(bytes_of(*integer));
    if (const auto* real = std::get_if<double>(&value))
        return std::string(bytes_of(std::bit_cast<uint64_t>(*real)));
    return std::get<std::string>(value);
}

}  // namespace

SideColumnWriter::SideColumnWriter(std::string index, uint64_t job, const SideColumnRecord& column,
                                   uint64_t shard)
    : index_(std::move(index)), type_(column.type) {
    // A column's name may be any text, so the file is named after its hash.
    record_.file.path = join_path(layout::side_columns,
                                  fmt::format("{:04}-{:016x}-{:04}.table", job, hash64(column.name), shard));
}

void SideColumnWriter::add(const ItemId& id, const SideValue& value) {
    assert(id > last_id_ && value.index() == static_cast<size_t>(type_));
    last_id_ = id;
    const std::string key = key_for(id.bytes());
    if (!table_) {
        record_.first_key = key;
        table_.emplace(join_path(index_, record_.file.path));
    }
    table_->add(key, {.payload = encode(value)});
}

void SideColumnWriter::finish(SideColumnRecord& column) && {
    if (!table_) return;
    record_.file.checksum = table_->finish();
    record_.file.size = table_->file_size();
    sync_folder(join_path(index_, layout::side_columns));
    column.shards.push_back(std::move(record_));
}

SideValue SideColumn::decode(std::string_view payload) const {
    if (type_ == SideType::integer) return ByteReader(payload).fixed<int64_t>();
    if (type_ == SideType::real) return ByteReader(payload).fixed<double>();
    return std::string(payload);
}

std::optional<SideValue> SideColumn::find(const ItemId& id) const {
    std::optional<SideValue> found;
    table_.for_each(KeyRange::exactly(key_for(id.bytes())),
                    [&](std::string_view, const Posting& posting) { found = decode(posting.payload); });
    return found;
}

void SideColumn::for_each(const std::function<void(const ItemId&, const SideValue&)>& take) const {
    table_.for_each(KeyRange::starting_with(key_for({})), [&](std::string_view key, const Posting& posting) {
        take(ByteReader(key.substr(1)).fixed<ItemId>(), decode(posting.payload));
    });
}

}  // namespace windrow::index
