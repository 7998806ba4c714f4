#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/similarity/fingerprint.h"
#include "base/byte_source.h"
#include "index/format/catalog_columns.h"
#include "model/item.h"

namespace windrow::index {

/// One run's part of the catalog. A column that the part lacks reads as zeros or empty strings. Any number of
/// threads may use it.
class CatalogReader {
  public:
    CatalogReader(FileRef file, uint64_t rows);

    Item item(uint32_t row) const;
    /// Only the id, source, path, status and meta, which is all that a list of hits shows.
    Item heading(uint32_t row) const;
    ItemId id(uint32_t row) const { return hash<16>(hashes_[catalog::id], row); }
    ItemId family(uint32_t row) const;
    Digests digests(uint32_t row) const;
    analysis::Fingerprint fingerprint(uint32_t row) const;
    Status status(uint32_t row) const;
    std::string type(uint32_t row) const { return string(dictionaries_[catalog::type], row); }
    std::string custodian(uint32_t row) const { return string(dictionaries_[catalog::custodian], row); }
    /// As it is recorded: see places.h.
    Bytes source(uint32_t row) const { return bytes(dictionaries_[catalog::source], row); }
    Bytes path(uint32_t row) const { return bytes(strings_[catalog::path], row); }
    std::string meta(uint32_t row) const;
    std::string sketch(uint32_t row) const { return string(strings_[catalog::sketch], row); }
    /// As index/read/thumbnails.h describes them.
    std::string thumbnails(uint32_t row) const { return string(strings_[catalog::thumbnails], row); }
    bool is_text_chunk(uint32_t row) const { return number(catalog::text_chunk, row) != 0; }
    uint32_t words(uint32_t row) const { return static_cast<uint32_t>(number(catalog::words, row)); }
    uint64_t size(uint32_t row) const { return number(catalog::size, row); }
    /// Where the row's document lies in the run's text store.
    std::pair<uint64_t, uint64_t> text_range(uint32_t row) const;

    /// A part of format 2 has no dates and numbers: only its Xapian database does.
    bool has_values() const { return !is_format2_; }
    /// Of a date or number field other than the size. NaN for none.
    double value(uint8_t slot, uint32_t row) const;

    // These ask a remote file for all the cells at once that `item`, `heading` or `words` will read.
    void prefetch_item(uint32_t row) const;
    void prefetch_heading(uint32_t row) const;
    void prefetch_words(uint32_t row) const { prefetch(numbers_[catalog::words], row); }

  private:
    /// Where a dataset lies. Its element size is 0 if it is absent.
    struct Array {
        uint64_t offset = 0;
        uint64_t elements = 0;
        uint64_t element_size = 0;
    };

    /// Without codes, each row has its own string.
    struct Strings {
        bool has_codes = false;
        Array codes;
        Array offsets;
        Array bytes;
    };

    uint64_t number(const Array& array, uint64_t at) const {
        if (at >= array.elements) return absent(array);
        const uint64_t cell = array.offset + at * array.element_size;
        switch (array.element_size) {
            case 1: return source_.read_value_unchecked<uint8_t>(cell);
            case 2: return source_.read_value_unchecked<uint16_t>(cell);
            case 4: return source_.read_value_unchecked<uint32_t>(cell);
            default: return source_.read_value_unchecked<uint64_t>(cell);
        }
    }

    uint64_t number(catalog::NumberColumn column, uint32_t row) const {
        return number(numbers_[column], row);
    }

    template <size_t Size>
    Hash<Size> hash(const Array& array, uint32_t row) const {
        if (row >= array.elements) return absent(array), Hash<Size>();
        return source_.read_value_unchecked<Hash<Size>>(array.offset + uint64_t{row} * Size);
    }

    /// Zero, or DamageError if the dataset is there and too short.
    uint64_t absent(const Array& array) const {
        if (array.element_size != 0) fail();
        return 0;
    }

    void prefetch(const Array& array, uint64_t at, uint64_t count = 1) const;
    void prefetch(const std::vector<const Strings*>& columns, uint32_t row) const;
    Bytes bytes(const Strings& strings, uint32_t row) const;
    std::string string(const Strings& strings, uint32_t row) const {
        return std::string(bytes(strings, row).view());
    }
    /// `otherwise` stands for an empty string.
    ItemId relative(catalog::DictionaryColumn column, uint32_t row, const ItemId& otherwise) const;
    [[noreturn]] void fail() const;

    ByteSource source_;
    bool is_format2_ = false;
    std::array<Array, catalog::hash_names.size()> hashes_;
    std::array<Array, catalog::number_names.size()> numbers_;
    std::array<Strings, catalog::string_names.size()> strings_;
    std::array<Strings, catalog::dictionary_names.size()> dictionaries_;
    /// In format 2, the parent and the family are rows of bytes.
    std::array<Array, 2> plain_relatives_;
    /// By slot.
    std::vector<Array> values_;
};

}  // namespace windrow::index
