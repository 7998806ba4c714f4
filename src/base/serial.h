#pragma once

#include <array>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "base/bytes.h"

// Packs values into bytes and back: numbers as varints, strings and vectors with their counts. Nothing names
// the members, so this is for messages within one job and for postings' payloads; record.h is for what is
// stored. A struct takes part by listing its members in `auto members() { return std::tie(...); }`, or in
// record.h's `tagged_fields`.
namespace windrow::inline base {

template <class T>
concept HasMembers = requires(T value) {
    value.members();
};

struct IgnoreField {
    void operator()(uint32_t, const auto&) const {}
};

template <class T>
concept HasTaggedFields = requires(T value) {
    value.tagged_fields(IgnoreField());
};

template <class T>
concept IsByteArray = std::is_same_v<T, std::array<unsigned char, sizeof(T)>>;

template <class T>
void pack_into(std::string& out, const T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        append_varint(out, static_cast<uint64_t>(value));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
        append_counted(out, value);
    } else if constexpr (IsByteArray<T>) {
        out += bytes_of(value);
    } else if constexpr (HasMembers<T>) {
        std::apply([&](const auto&... member) { (pack_into(out, member), ...); },
                   const_cast<T&>(value).members());
    } else if constexpr (HasTaggedFields<T>) {
        const_cast<T&>(value).tagged_fields([&](uint32_t, const auto& member) { pack_into(out, member); });
    } else {
        append_varint(out, value.size());
        for (const auto& element : value) pack_into(out, element);
    }
}

template <class T>
void unpack_from(ByteReader& in, T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        value = static_cast<T>(in.varint());
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
        value = in.counted();
    } else if constexpr (IsByteArray<T>) {
        value = in.fixed<T>();
    } else if constexpr (HasMembers<T>) {
        std::apply([&](auto&... member) { (unpack_from(in, member), ...); }, value.members());
    } else if constexpr (HasTaggedFields<T>) {
        value.tagged_fields([&](uint32_t, auto& member) { unpack_from(in, member); });
    } else {
        for (uint64_t count = in.varint(); count > 0; --count) unpack_from(in, value.emplace_back());
    }
}

template <class T>
std::string pack(const T& value) {
    std::string bytes;
    pack_into(bytes, value);
    return bytes;
}

template <class T>
T unpack(std::string_view bytes) {
    ByteReader in(bytes);
    T value{};
    unpack_from(in, value);
    return value;
}

}  // namespace windrow::inline base
