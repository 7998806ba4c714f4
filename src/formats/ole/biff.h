#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace windrow::formats::ole {

/// Whether a record of this type starts a workbook, a sheet or a chart, in any version.
constexpr bool begins_part(uint16_t type) {
    return type == 0x0009 || type == 0x0209 || type == 0x0409 || type == 0x0809;
}

/// Steps through the records of an Excel stream. Reading past a record's end throws DamageError.
class BiffReader {
  public:
    explicit BiffReader(std::string_view stream) : rest_(stream), size_(stream.size()) {}
    /// Goes on in another stream of the same workbook.
    void restart(std::string_view stream);

    /// Learns the version from the current record, which begins a part.
    void take_version();
    /// 2, 3, 4, 5 for Excel 5 and 95, or 8 for all later ones.
    int version() const { return version_; }
    /// Whether Microsoft Graph wrote it.
    bool is_graph() const { return is_graph_; }
    /// For the strings before Excel 97.
    unsigned code_page() const { return code_page_; }
    void set_code_page(unsigned code_page) { code_page_ = code_page; }

    /// Steps to the next record that is not a continuation. False at the end, or if that record is cut short.
    bool next();
    uint16_t type() const { return type_; }
    /// Where `data` starts in the stream, with its header.
    uint64_t offset() const;
    /// The record, without its continuations.
    std::string_view data() const { return data_; }
    /// Steps into the record's next continuation, if it has one, and makes that `data`.
    bool next_part();

    // These read on from the start of the record, through its continuations.
    bool done() { return unread_.empty() && !next_part(); }
    /// The unread bytes of `data`.
    size_t left() const { return unread_.size(); }
    void skip(uint64_t size);
    /// A little-endian number of `size` bytes.
    uint64_t number(size_t size);
    std::string bytes(size_t size);
    std::string rest();
    /// A string without its length. A font's code page, unless it is 0, overrides the workbook's.
    std::string characters(size_t length, unsigned font_code_page = 0);
    std::string short_string() { return characters(number(1)); }
    std::string long_string() { return characters(number(2)); }
    /// Where Excel 97 widened the length.
    std::string widened_string() { return version_ == 8 ? long_string() : short_string(); }
    /// The furigana of the last string.
    std::string take_reading() { return std::exchange(reading_, {}); }

  private:
    bool step();
    std::string unicode(size_t length);
    /// Up to `size` bytes, and at least one.
    std::string_view take_some(uint64_t size);

    std::string_view rest_;
    uint64_t size_;
    int version_ = 8;
    bool is_graph_ = false;
    unsigned code_page_ = 0;
    std::string reading_;
    uint16_t type_ = 0;
    std::string_view data_;
    std::string_view unread_;
};

}  // namespace windrow::formats::ole
