#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace windrow::formats::ole {

/// Steps through the records of an Excel stream. Reading past a record's end throws DamageError.
class BiffReader {
  public:
    explicit BiffReader(std::string_view stream) : rest_(stream) {}

    /// Steps to the next record that is not a continuation. False at the end, or if that record is cut short.
    bool next();
    uint16_t type() const { return type_; }
    /// The record, without its continuations.
    std::string_view data() const { return data_; }
    /// Steps into the record's next continuation, if it has one, and makes that `data`.
    bool next_part();

    // These read on from the start of the record, through its continuations.
    bool done() { return unread_.empty() && !next_part(); }
    void skip(uint64_t size);
    /// A little-endian number of `size` bytes.
    uint64_t number(size_t size);
    /// The flags and characters of a BIFF8 string.
    std::string unicode(size_t length);
    std::string bytes(size_t size);

  private:
    bool step();
    /// Up to `size` bytes, and at least one.
    std::string_view take_some(uint64_t size);

    std::string_view rest_;
    uint16_t type_ = 0;
    std::string_view data_;
    std::string_view unread_;
};

class Rc4Key;
void decrypt_biff(std::string& stream, const Rc4Key& key);

}  // namespace windrow::formats::ole
