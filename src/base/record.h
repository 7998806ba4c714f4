#pragma once

#include <array>
#include <cassert>
#include <cstdint>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/error.h"
#include "base/serial.h"

// Tagged records: how structs are stored, so that a later release can add to them. The bytes are a Protocol
// Buffers message, which `protoc --decode_raw` prints. A struct numbers its members, in rising order:
//
//     void tagged_fields(auto&& field) {
//         field(1, path);
//         field(2, size);
//     }
//
// A reader skips a number that it does not know. A member that is absent keeps its initial value, except that
// a vector is then empty. Never give an old number a new meaning or type.
//
// A member is an integer, bool, enum, string, array of bytes or of unsigned integers, or another such struct;
// or a vector or optional of one of these. serial.h packs the same structs for messages.
namespace windrow::inline base {
namespace record_detail {

template <class T>
constexpr bool is_vector = false;
template <class T>
constexpr bool is_vector<std::vector<T>> = true;

template <class T>
constexpr bool is_optional = false;
template <class T>
constexpr bool is_optional<std::optional<T>> = true;

template <class T>
concept IsNumber = std::is_integral_v<T> || std::is_enum_v<T>;

[[noreturn]] inline void fail() {
    throw DamageError("stored data is damaged: a record cannot be decoded");
}

template <class T>
void write_field(protozero::pbf_writer& out, uint32_t number, const T& value);

template <HasTaggedFields T>
void write_message(std::string& bytes, const T& record) {
    protozero::pbf_writer out(bytes);
    [[maybe_unused]] uint32_t last = 0;
    const_cast<T&>(record).tagged_fields([&](uint32_t number, const auto& value) {
        assert(number > last && "field numbers must rise");
        last = number;
        write_field(out, number, value);
    });
}

// A value that equals its default is written too, so that a changed default does not change what is stored.
template <class T>
void write_field(protozero::pbf_writer& out, uint32_t number, const T& value) {
    if constexpr (std::is_signed_v<T>) {
        static_assert(IsNumber<T>);
        out.add_sint64(number, value);
    } else if constexpr (IsNumber<T>) {
        out.add_uint64(number, static_cast<uint64_t>(value));
    } else if constexpr (std::is_same_v<T, std::string>) {
        out.add_bytes(number, value);
    } else if constexpr (IsByteArray<T>) {
        out.add_bytes(number, bytes_of(value).data(), value.size());
    } else if constexpr (HasTaggedFields<T>) {
        std::string message;
        write_message(message, value);
        out.add_message(number, message);
    } else if constexpr (is_optional<T>) {
        if (value) write_field(out, number, *value);
    } else if constexpr (is_vector<T>) {
        static_assert(!is_vector<typename T::value_type>, "put the inner vector in a struct");
        for (const auto& element : value) write_field(out, number, element);
    } else {
        static_assert(std::is_unsigned_v<typename T::value_type>);
        out.add_packed_uint64(number, value.begin(), value.end());
    }
}

template <class T, class Wide>
T narrow(Wide wide) {
    const auto value = static_cast<T>(wide);
    if (static_cast<Wide>(value) != wide) fail();
    return value;
}

template <class T>
void read_field(protozero::pbf_reader& in, T& value);

template <HasTaggedFields T>
void read_message(protozero::pbf_reader in, T& record) {
    record.tagged_fields([]<class Member>(uint32_t, Member& value) {
        if constexpr (is_vector<Member>) value.clear();
    });
    // Fields are written in the order of their numbers, so as a rule one pass over the members reads them
    // all.
    for (bool has_more = in.next(); has_more;) {
        bool has_read = false;
        record.tagged_fields([&](uint32_t number, auto& value) {
            for (; has_more && in.tag() == number; has_more = in.next()) {
                read_field(in, value);
                has_read = true;
            }
        });
        if (has_read) continue;
        in.skip();
        has_more = in.next();
    }
}

template <class T>
void read_field(protozero::pbf_reader& in, T& value) {
    using protozero::pbf_wire_type;
    if constexpr (is_optional<T>) {
        read_field(in, value.emplace());
    } else if constexpr (is_vector<T>) {
        read_field(in, value.emplace_back());
    } else if (in.wire_type() != (IsNumber<T> ? pbf_wire_type::varint : pbf_wire_type::length_delimited)) {
        fail();
    } else if constexpr (std::is_signed_v<T>) {
        value = narrow<T>(in.get_sint64());
    } else if constexpr (IsNumber<T>) {
        value = narrow<T>(in.get_uint64());
    } else if constexpr (std::is_same_v<T, std::string>) {
        value = in.get_bytes();
    } else if constexpr (IsByteArray<T>) {
        const protozero::data_view bytes = in.get_view();
        if (bytes.size() != value.size()) fail();
        value = load<T>(bytes.data());
    } else if constexpr (HasTaggedFields<T>) {
        read_message(in.get_message(), value);
    } else {
        // An array may have grown since it was stored, or in a later release.
        size_t at = 0;
        for (const uint64_t element : in.get_packed_uint64()) {
            if (at < value.size()) value[at++] = narrow<typename T::value_type>(element);
        }
    }
}

}  // namespace record_detail

template <HasTaggedFields T>
std::string encode_record(const T& record) {
    std::string bytes;
    record_detail::write_message(bytes, record);
    return bytes;
}

/// Throws DamageError if the bytes are not such a record. A record that is cut between two fields is still
/// one, so its file needs a checksum or a length.
template <HasTaggedFields T>
T decode_record(std::string_view bytes) {
    T record{};
    try {
        record_detail::read_message({bytes.data(), bytes.size()}, record);
    } catch (const protozero::exception&) {
        record_detail::fail();
    }
    return record;
}

}  // namespace windrow::inline base
