#include "base/record.h"

#include <gtest/gtest.h>

#include <random>

namespace windrow {
namespace {

enum class Colour : uint8_t { red, green };

struct Leaf {
    std::vector<std::string> names;

    void tagged_fields(auto&& field) { field(1, names); }
    bool operator==(const Leaf&) const = default;
};

struct Early {
    uint32_t count = 7;
    std::string name;

    void tagged_fields(auto&& field) {
        field(1, count);
        field(2, name);
    }
};

/// Early, as a later release might have it.
struct Late {
    uint32_t count = 7;
    std::string name;
    int64_t time = -1;
    bool flag = true;
    Colour colour = Colour::green;
    std::array<unsigned char, 2> digest{};
    std::array<uint64_t, 2> tally{};
    std::vector<uint64_t> numbers;
    std::vector<Leaf> leaves;
    std::optional<Leaf> extra;

    void tagged_fields(auto&& field) {
        field(1, count);
        field(2, name);
        field(3, time);
        field(4, flag);
        field(5, colour);
        field(6, digest);
        field(7, tally);
        field(8, numbers);
        field(9, leaves);
        field(20, extra);
    }
    bool operator==(const Late&) const = default;
};

const Late full = {
    0,        std::string("a\0b", 3),    INT64_MIN, false, Colour::red, {1, 255}, {0, UINT64_MAX},
    {0, 300}, {Leaf{}, Leaf{{"", "x"}}}, Leaf{}};

TEST(Record, KeepsEveryKindOfMember) {
    EXPECT_EQ(decode_record<Late>(encode_record(full)), full);
    EXPECT_EQ(decode_record<Late>(encode_record(Late())), Late());
}

// Field 1 is the varint 150, and field 2 a string of seven bytes.
TEST(Record, IsAProtocolBuffersMessage) {
    EXPECT_EQ(to_hex(encode_record(Early{150, "testing"})), "089601120774657374696e67");
}

TEST(Record, SkipsUnknownFields) {
    const auto early = decode_record<Early>(encode_record(full));
    EXPECT_EQ(early.count, full.count);
    EXPECT_EQ(early.name, full.name);
}

TEST(Record, GivesAbsentFieldsTheirDefaults) {
    EXPECT_EQ(decode_record<Late>(encode_record(Early{3, "n"})), (Late{3, "n"}));
    EXPECT_EQ(decode_record<Late>(""), Late());
}

TEST(Record, RefusesWhatDoesNotFit) {
    // A string for a number, a number over 32 bits, a string past the end, a short digest, and field 0.
    for (const char* hex : {"0a0141", "088080808010", "120541", "320101", "0001"})
        EXPECT_THROW(decode_record<Late>(from_hex(hex).value()), DamageError) << hex;
}

TEST(Record, DamageIsOnlyEverADamageError) {
    std::mt19937 random(1);
    int refused = 0;
    for (int round = 0; round < 2000; ++round) {
        std::string bytes = encode_record(full);
        bytes[random() % bytes.size()] = static_cast<char>(random());
        try {
            decode_record<Late>(bytes.substr(0, round % 2 == 0 ? bytes.size() : random() % bytes.size()));
        } catch (const DamageError&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 0);
}

TEST(Record, ItsStructCanAlsoBePacked) {
    EXPECT_EQ(to_hex(pack(Early{1, "a"})), "010161");
    EXPECT_EQ(unpack<Early>(pack(Early{1, "a"})).name, "a");
}

}  // namespace
}  // namespace windrow
