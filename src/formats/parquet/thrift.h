#pragma once

#include <cstdint>
#include <string_view>

#include "base/bytes.h"

namespace windrow::formats::parquet {

inline int64_t read_zigzag(ByteReader& in) {
    const uint64_t number = in.varint();
    return static_cast<int64_t>((number >> 1) ^ (0 - (number & 1)));
}

/// Reads Thrift's compact protocol, in which Parquet writes its metadata. It throws DamageError.
class ThriftReader {
  public:
    /// The bytes start with a struct.
    explicit ThriftReader(std::string_view bytes) : in_(bytes) {}

    /// For the struct in hand, calls `take` with each field's number. A field that it does not read is
    /// skipped.
    template <class Take>
    void for_each_field(Take take) {
        begin(Type::structure);
        for (int id = 0; next_field(id); skip_if_unread()) take(id);
        --depth_;
    }

    template <class Take>
    void for_each_element(Take take) {
        const auto [type, count] = begin_list();
        for (uint64_t number = 0; number < count; ++number) {
            type_ = type;
            take();
            skip_if_unread();
        }
        --depth_;
    }

    int64_t integer();
    /// A size, count or offset.
    uint64_t natural();
    bool boolean();
    std::string_view string();

    std::string_view rest() const { return in_.rest(); }

  private:
    enum class Type : uint8_t {
        none,
        yes,
        no,
        byte,
        i16,
        i32,
        i64,
        real,
        binary,
        list,
        set,
        map,
        structure,
        uuid
    };

    void begin(Type type);
    bool next_field(int& id);
    std::pair<Type, uint64_t> begin_list();
    void skip_if_unread();

    ByteReader in_;
    /// That of the value in hand; none once it is read.
    Type type_ = Type::structure;
    size_t depth_ = 0;
};

}  // namespace windrow::formats::parquet
