#include <openssl/evp.h>
#include <zlib.h>

#include <bitset>

#include "base/bytes.h"
#include "workshop.h"

// No free program writes RAR, so these tests do, and have unar confirm what they wrote.
namespace windrow {
namespace {

using namespace std::literals;
using testing::ElementsAre;

const std::string salt(16, 's');
const std::string iv(16, 'i');

unsigned char* raw(const std::string& bytes) {
    return reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
}

std::string checksum(const std::string& bytes) {
    return std::string(bytes_of(static_cast<uint32_t>(crc32_z(0, raw(bytes), bytes.size()))));
}

std::string numbers(std::initializer_list<uint64_t> values) {
    std::string bytes;
    for (const uint64_t value : values) append_varint(bytes, value);
    return bytes;
}

std::string derived(int rounds) {
    std::string key(32, '\0');
    PKCS5_PBKDF2_HMAC("secret", -1, raw(salt), 16, rounds, EVP_sha256(), 32, raw(key));
    return key;
}

std::string password_check() {
    std::string check(8, '\0');
    const std::string value = derived(16 + 32);
    for (size_t at = 0; at < value.size(); ++at) check[at % 8] = static_cast<char>(check[at % 8] ^ value[at]);
    std::string digest(32, '\0');
    EVP_Digest(check.data(), check.size(), raw(digest), nullptr, EVP_sha256(), nullptr);
    return check + digest.substr(0, 4);
}

std::string encrypted(std::string bytes) {
    bytes.resize((bytes.size() + 15) / 16 * 16);
    EVP_CIPHER_CTX* cipher = EVP_CIPHER_CTX_new();
    int size = static_cast<int>(bytes.size());
    EVP_EncryptInit(cipher, EVP_aes_256_cbc(), raw(derived(16)), raw(iv));
    EVP_EncryptUpdate(cipher, raw(bytes), &size, raw(bytes), size);
    EVP_CIPHER_CTX_free(cipher);
    return bytes;
}

/// One short block, whose Huffman code gives each byte eight bits and has no matches.
std::string compressed(std::string_view text) {
    std::string bits = "0001" + repeated("0000", 7) + "0001" + repeated("0000", 11) + repeated("1", 256) +
                       repeated("0", 174);
    for (const char byte : text) bits += std::bitset<8>(byte).to_string();
    const auto flags = static_cast<char>(0xC0 | (bits.size() - 1) % 8);
    const auto size = static_cast<char>((bits.size() + 7) / 8);
    std::string block = {flags, static_cast<char>(0x5A ^ flags ^ size), size};
    for (size_t at = 0; at < bits.size(); at += 8)
        block += static_cast<char>(std::bitset<8>((bits.substr(at, 8) + "0000000").substr(0, 8)).to_ulong());
    return block;
}

struct RarWriter {
    static constexpr uint64_t stored = 0;
    static constexpr uint64_t packed = 3 << 7;
    static constexpr uint64_t solid = packed | 0x40;

    std::string bytes = "Rar!\x1A\7\1\0"s;
    bool is_locked = false;

    RarWriter& header(const std::string& fields) {
        const std::string counted = numbers({fields.size()}) + fields;
        bytes += is_locked ? iv + encrypted(checksum(counted) + counted) : checksum(counted) + counted;
        return *this;
    }

    RarWriter& lock() {
        header(numbers({4, 0, 0, 1, 4}) + salt + password_check());
        is_locked = true;
        return *this;
    }

    /// `split` holds the flags for a member in several volumes, and `part` is then its data in this one.
    RarWriter& file(char name, const std::string& text, uint64_t method, uint64_t split = 0,
                    const std::string& part = {}) {
        std::string data = split != 0 ? part : method == stored ? text : compressed(text);
        std::string extra;
        if (is_locked) {
            data = encrypted(data);
            append_counted(extra, numbers({1, 0, 1, 4}) + salt + iv + password_check());
        }
        header(numbers({2, 3 | split, extra.size(), data.size(), 4, text.size(), 0}) + checksum(text) +
               numbers({method, 0, 1}) + name + extra);
        bytes += data;
        return *this;
    }

    RarWriter& start(uint64_t flags = 0, uint64_t volume = 0) {
        return header(numbers({1, 0, flags}) + (volume > 0 ? numbers({volume}) : ""));
    }

    std::string end(uint64_t has_next = 0) { return header(numbers({5, 0, has_next})).bytes; }
};

TEST(Rar, DecryptsHeadersAndSolidMembers) {
    const Workshop shop;
    shop.write("x.rar", RarWriter()
                            .lock()
                            .start(4)
                            .file('a', "first", RarWriter::packed)
                            .file('b', "second", RarWriter::solid)
                            .file('c', "third", RarWriter::stored)
                            .end());
    shop.run("test \"$(unar -q -p secret -o - x.rar)\" = firstsecondthird");
    EXPECT_EQ(shop.parse("x.rar", {.passwords = {"wrong"}}).outcome.status, Status::encrypted);
    EXPECT_THAT(shop.parse("x.rar", {.passwords = {"wrong", "secret"}}).listing(),
                ElementsAre("a=first", "b=second", "c=third"));
}

TEST(Rar, ADamagedMemberCostsNoOther) {
    std::string bytes = RarWriter().start().file('a', "first", RarWriter::packed).bytes;
    bytes[bytes.size() - 2] ^= 1;
    const std::string whole = RarWriter{bytes}.file('b', "second", RarWriter::packed).end();
    EXPECT_THAT(parse(whole).listing(), ElementsAre("a:corrupt", "b=second"));
    EXPECT_THAT(parse("MZ" + random_bytes(999) + whole).listing(), ElementsAre("a:corrupt", "b=second"));
    EXPECT_EQ(parse(bytes).outcome.status, Status::partial);
}

TEST(Rar, GivesTheTimesOfVersion5) {
    const auto times_with = [](const std::string& record, uint64_t system) {
        std::string extra;
        append_counted(extra, record);
        const std::string fields = numbers({2, 3, extra.size(), 0, 0, 0, 0, 0, system, 1}) + 'a' + extra;
        return parse(RarWriter().start().header(fields).end()).children.at(0).times;
    };
    const std::string seconds(bytes_of(std::array<uint32_t, 3>{1'000'000'001, 1'000'000'002, 1'000'000'003}));
    const std::string ticks(bytes_of(uint64_t{126'444'736'000'000'000}));
    EXPECT_EQ(times_with(numbers({3, 15}) + seconds, 0),
              (FileTimes{1'000'000'001, 1'000'000'002, 1'000'000'003}));
    EXPECT_EQ(times_with(numbers({3, 15}) + seconds, 1), (FileTimes{1'000'000'001, 0, 1'000'000'003}));
    EXPECT_EQ(times_with(numbers({3, 10}) + ticks + "cut", 0), FileTimes{1'000'000'000});
}

TEST(Rar, GivesTheTimesOfVersion4) {
    const auto block = [](const std::string& fields) { return checksum(fields).substr(0, 2) + fields; };
    // 2001-09-09 01:46:40. The modified time has an odd second and a fraction, and the accessed time follows.
    const std::string stamp = "\xD4\x0D\x29\x2B";
    const std::string file = "t\0\x90\x28\0"s + std::string(13, '\0') + stamp +
                             "\x1D"
                             "0\1\0\0\0\0\0a\x80\xD0\7"s +
                             stamp;
    const Recorder archive = parse("Rar!\x1A\7\0"s + block("s\0\0\x0D\0\0\0\0\0\0\0"s) + block(file));
    EXPECT_EQ(archive.children.at(0).times, (FileTimes{1'000'000'001, 0, 1'000'000'000}));
}

TEST(Rar, VolumesAreOneContainer) {
    const Workshop shop;
    shop.write("x.part1.rar", RarWriter().start(1).file('a', "in two", RarWriter::stored, 16, "in ").end(1));
    EXPECT_THAT(shop.parse("x.part1.rar").listing(), ElementsAre("a:partial"));
    shop.write("x.part2.rar", RarWriter().start(3, 1).file('a', "in two", RarWriter::stored, 8, "two").end());
    EXPECT_THAT(shop.parse("x.part1.rar").listing(), ElementsAre("a=in two"));
    EXPECT_THAT(shop.parse("x.part2.rar").of(Field::flag), testing::ElementsAre("later-volume"));

    shop.run("tar cf outer x.part2.rar x.part1.rar");
    EXPECT_THAT(shop.parse_inner_set("outer").listing(), ElementsAre("a=in two"));
}

}  // namespace
}  // namespace windrow
