#include "index/read/moved_signatures.h"

#include "base/checksum.h"
#include "base/record.h"

namespace windrow::index {

ItemId moved_signature_key(std::string_view recorded_path) {
    return load<ItemId>(hash128(recorded_path).data());
}

std::optional<MovedSignature> find_moved_signature(const Index& index, std::string_view recorded_path) {
    const SideColumn* column = index.side_column(moved_signatures_column);
    const std::optional<SideValue> value =
        column == nullptr ? std::nullopt : column->find(moved_signature_key(recorded_path));
    if (!value) return std::nullopt;
    return decode_record<MovedSignature>(std::get<std::string>(*value));
}

}  // namespace windrow::index
