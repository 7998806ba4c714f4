#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// The encodings that stored files and messages share: varints, counted strings and little-endian numbers.
namespace windrow::inline base {

static_assert(std::endian::native == std::endian::little, "stored numbers are little-endian");

constexpr size_t max_varint_size = 10;

/// Seven bits a byte, lowest first. Returns the end of what was written.
inline char* write_varint(char* out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
    *out++ = static_cast<char>(value);
    return out;
}

/// For bytes that this process wrote or has checked. ByteReader is for all others.
inline uint64_t read_varint(const char*& in) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        const auto byte = static_cast<unsigned char>(*in++);
        value |= uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) return value;
    }
}

inline void append_varint(std::string& out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
    out += static_cast<char>(value);
}

inline void append_counted(std::string& out, std::string_view bytes) {
    append_varint(out, bytes.size());
    out += bytes;
}

template <class T>
std::string_view bytes_of(const T& value) {
    static_assert(std::has_unique_object_representations_v<T>);
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
std::string_view bytes_of_array(std::span<const T> values) {
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class T>
T load(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

/// The number that up to eight bytes spell, highest first.
inline uint64_t load_big_endian(std::string_view bytes) {
    uint64_t number = 0;
    for (const unsigned char byte : bytes) number = number << 8 | byte;
    return number;
}

/// Reads encoded values in order, and throws DamageError rather than pass the end.
class ByteReader {
  public:
    explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

    uint64_t varint() {
        uint64_t value = 0;
        for (unsigned shift = 0; shift < 64; shift += 7) {
            const auto byte = static_cast<unsigned char>(take(1)[0]);
            value |= uint64_t{byte & 0x7FU} << shift;
            if (byte < 0x80) return value;
        }
        fail();
    }

    std::string_view take(uint64_t size) {
        if (size > rest_.size()) fail();
        const std::string_view taken = rest_.substr(0, size);
        rest_.remove_prefix(size);
        return taken;
    }

    std::string_view counted() { return take(varint()); }

    template <class T>
    T fixed() {
        return load<T>(take(sizeof(T)).data());
    }

    std::string_view rest() const { return rest_; }
    bool done() const { return rest_.empty(); }

  private:
    [[noreturn]] static void fail();

    std::string_view rest_;
};

std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view hex);

}  // namespace windrow::inline base
