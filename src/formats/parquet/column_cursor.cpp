#include "formats/parquet/column_cursor.h"

#include <zlib.h>

#include <bit>

#include "base/error.h"
#include "formats/parquet/codecs.h"

namespace windrow::formats::parquet {
namespace {

/// The first version of a page has a size before its levels, and none of either if they are all 0.
std::string_view take_levels(ByteReader& page, uint32_t highest, Encoding encoding) {
    if (highest == 0) return {};
    if (encoding != Encoding::rle) throw DamageError("the encoding of its levels is not supported");
    return page.take(page.fixed<uint32_t>());
}

}  // namespace

uint32_t ColumnCursor::definition_level() {
    load_entry();
    return definition_level_;
}

uint32_t ColumnCursor::repetition_level() {
    if (!has_entry_ && left_in_chunk_ == 0) return 0;
    load_entry();
    return repetition_level_;
}

std::string_view ColumnCursor::take() {
    load_entry();
    has_entry_ = false;
    return definition_level_ == column_.definition_level ? values_.next() : std::string_view();
}

void ColumnCursor::load_entry() {
    if (has_entry_) return;
    if (chunk_.is_encrypted) throw DamageError("it is encrypted");
    if (left_in_chunk_ == 0) throw DamageError("it has too few values");
    while (left_in_page_ == 0) read_page();
    --left_in_chunk_;
    --left_in_page_;
    repetition_level_ = repetitions_.next();
    definition_level_ = definitions_.next();
    if (definition_level_ > column_.definition_level) throw DamageError("its levels are damaged");
    has_entry_ = true;
}

PageHeader ColumnCursor::read_header() {
    // A header does not state its size, and can hold the page's least and greatest values.
    constexpr size_t largest = size_t{16} << 20;
    if (offset_ >= content_.size()) throw DamageError("a page lies outside the file");
    std::string buffer;
    for (size_t size = 256;; size *= 16) {
        const std::string_view bytes = content_.read(offset_, size, buffer);
        try {
            return read_page_header(bytes);
        } catch (const DamageError&) {
            if (bytes.size() < size || size == largest) throw DamageError("a page's header is damaged");
        }
    }
}

void ColumnCursor::read_page() {
    const PageHeader header = read_header();
    offset_ += header.size;
    if (header.packed_size > content_.size() - offset_) throw DamageError("a page lies outside the file");
    std::string buffer;
    const std::string_view packed = content_.read(offset_, header.packed_size, buffer);
    offset_ += packed.size();
    if (header.checksum &&
        *header.checksum != crc32_z(0, reinterpret_cast<const Bytef*>(packed.data()), packed.size()))
        throw DamageError("a page's checksum is wrong");
    if (header.type == PageType::dictionary) return read_dictionary(header, packed);
    if (header.type != PageType::data && header.type != PageType::data_v2) return;

    // The second version leaves its levels unpacked.
    const bool is_second = header.type == PageType::data_v2;
    ByteReader stored(packed);
    page_ = stored.take(is_second ? header.repetitions_size + header.definitions_size : 0);
    append_unpacked(page_, stored.rest(), header.is_packed ? chunk_.codec : Codec::none,
                    header.unpacked_size - page_.size());
    ByteReader page(page_);
    repetitions_ =
        RunDecoder(is_second ? page.take(header.repetitions_size)
                             : take_levels(page, column_.repetition_level, header.repetition_encoding),
                   std::bit_width(column_.repetition_level));
    definitions_ =
        RunDecoder(is_second ? page.take(header.definitions_size)
                             : take_levels(page, column_.definition_level, header.definition_encoding),
                   std::bit_width(column_.definition_level));
    values_ = ValueDecoder(page.rest(), header.encoding, column_, dictionary_);
    left_in_page_ = header.values;
}

void ColumnCursor::read_dictionary(const PageHeader& header, std::string_view packed) {
    dictionary_.clear();
    dictionary_page_.clear();
    append_unpacked(dictionary_page_, packed, chunk_.codec, header.unpacked_size);
    // One byte holds both truth values.
    if (header.values > dictionary_page_.size() + 1) throw DamageError("its dictionary is damaged");
    ValueDecoder values(dictionary_page_, Encoding::plain, column_, dictionary_);
    for (uint64_t number = 0; number < header.values; ++number) dictionary_.push_back(values.next());
}

}  // namespace windrow::formats::parquet
