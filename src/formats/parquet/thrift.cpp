#include "formats/parquet/thrift.h"

#include <utility>

#include "base/error.h"

namespace windrow::formats::parquet {
namespace {

void require(bool condition) {
    if (!condition) throw DamageError("its metadata is damaged");
}

}  // namespace

int64_t ThriftReader::integer() {
    const Type type = std::exchange(type_, Type::none);
    require(type >= Type::byte && type <= Type::i64);
    return type == Type::byte ? int64_t{in_.fixed<int8_t>()} : read_zigzag(in_);
}

uint64_t ThriftReader::natural() {
    const int64_t number = integer();
    require(number >= 0);
    return number;
}

bool ThriftReader::boolean() {
    return std::exchange(type_, Type::none) == Type::yes;
}

std::string_view ThriftReader::string() {
    require(std::exchange(type_, Type::none) == Type::binary);
    return in_.counted();
}

void ThriftReader::begin(Type type) {
    constexpr size_t deepest = 32;
    require(std::exchange(type_, Type::none) == type && ++depth_ <= deepest);
}

bool ThriftReader::next_field(int& id) {
    const auto head = in_.fixed<uint8_t>();
    type_ = static_cast<Type>(head & 15);
    if (type_ == Type::none) return false;
    id = static_cast<int16_t>(head >> 4 == 0 ? read_zigzag(in_) : id + (head >> 4));
    return true;
}

std::pair<ThriftReader::Type, uint64_t> ThriftReader::begin_list() {
    begin(type_ == Type::set ? Type::set : Type::list);
    const auto head = in_.fixed<uint8_t>();
    const uint64_t count = head >> 4 == 15 ? in_.varint() : head >> 4;
    const auto type = static_cast<Type>(head & 15);
    require(count == 0 || (count <= in_.rest().size() && type != Type::none));
    // In a list, a truth value takes a byte.
    return {type == Type::yes || type == Type::no ? Type::byte : type, count};
}

void ThriftReader::skip_if_unread() {
    switch (type_) {
        case Type::none:
        case Type::yes:
        case Type::no: break;
        case Type::real: in_.take(sizeof(double)); break;
        case Type::uuid: in_.take(16); break;
        case Type::binary: string(); break;
        case Type::list:
        case Type::set: for_each_element([] {}); break;
        case Type::structure: for_each_field([](int) {}); break;
        default: integer();  // It refuses a map, which Parquet never has.
    }
    type_ = Type::none;
}

}  // namespace windrow::formats::parquet
