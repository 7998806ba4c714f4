// Each quick path against the plain one, or against the library that it stands in for.

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <openssl/evp.h>
#include <unistd.h>

#include <fstream>
#include <map>

#include "analysis/keys/address_keys.h"
#include "analysis/words/terms.h"
#include "base/checksum.h"
#include "base/error.h"
#include "base/file_writer.h"
#include "base/simd.h"
#include "extract/digest/digests.h"
#include "extract/digest/hashing.h"
#include "index/postings/position_gaps.h"
#include "index/write/invert/inverter.h"
#include "index/write/invert/run.h"
#include "support.h"

namespace windrow {
namespace {

using namespace analysis;
using namespace extract;
using namespace index;

std::string random_bytes(Random& random, size_t size) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random.below(256));
    return bytes;
}

TEST(Vectors, GiveWhatPlainCodeGives) {
    for (uint64_t seed = 0; seed < rounds(2000); ++seed) {
        Random random(seed);
        const auto vector = load<ByteVector>(random_bytes(random, sizeof(ByteVector)).data());
        ASSERT_EQ(top_bits(vector), plain_top_bits(vector));

        const auto number = static_cast<uint32_t>(random.below(1ULL << 32) >> random.below(33));
        std::array<char, max_varint_size> quick{};
        std::string plain;
        append_varint(plain, number);
        ASSERT_EQ(std::string(quick.data(), write_varint_with_slack(quick.data(), number)), plain);

        const std::string text = random.concatenate({"a", "b", "\xFF", "\n"}, random.below(400));
        const std::string needle = random.concatenate({"a", "b", "\xFF"}, random.below(6));
        const size_t from = random.skewed_below(420);
        ASSERT_EQ(find_bytes(text, needle, from), text.find(needle, from)) << "seed " << seed;
        ASSERT_EQ(count_byte(text, '\xFF'), static_cast<size_t>(std::ranges::count(text, '\xFF')));
    }
}

std::string library_digest(const EVP_MD* kind, std::string_view bytes) {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned size = 0;
    EVP_Digest(bytes.data(), bytes.size(), digest.data(), &size, kind, nullptr);
    return {digest.begin(), digest.begin() + size};
}

TEST(Digests, MatchOpenSslHoweverTheBytesArrive) {
    for (uint64_t seed = 0; seed < rounds(300); ++seed) {
        Random random(seed);
        const std::string bytes = random_bytes(random, seed < 200 ? seed : random.below(5000));
        Digester digester;
        for (std::string_view rest = bytes; !rest.empty();) {
            const std::string_view piece = rest.substr(0, random.pick<size_t>({1, 63, 64, 128, 640, 9999}));
            digester.reset(digester.state());
            digester.update(piece);
            rest.remove_prefix(piece.size());
        }
        const Digests digests = digester.finish();
        ASSERT_EQ(digests.md5.bytes(), library_digest(EVP_md5(), bytes)) << "seed " << seed;
        ASSERT_EQ(digests.sha1.bytes(), library_digest(EVP_sha1(), bytes)) << "seed " << seed;
        ASSERT_EQ(digests.sha256.bytes(), library_digest(EVP_sha256(), bytes)) << "seed " << seed;
    }
}

TEST(Digests, CountMoreBitsThanOneWordHolds) {
    const std::string mebibyte(1 << 20, '\0');
    Digester digester;
    for (int count = 0; count < 513; ++count) digester.update(mebibyte);
    // head -c 513M /dev/zero | sha1sum
    EXPECT_EQ(digester.finish().sha1.hex(), "56b0894b2b968f40e7a5e9240d242c19f7c56b70");
}

TEST(FileWriter, KeepsEveryByteAroundTheEndsOfItsBuffers) {
    Random random(1);
    const TemporaryFolder folder;
    const std::string all = random_bytes(random, (3 << 20) + 5);
    for (const size_t size : {0, 1, 4096, (1 << 20) - 1, 1 << 20, (1 << 20) + 512, (3 << 20) + 5}) {
        const std::string_view bytes = std::string_view(all).substr(0, size);
        FileWriter writer(folder / "file");
        for (size_t at = 0, step = 0; at < size; at += step)
            writer.append(bytes.substr(at, step = random.skewed_below(3 << 20)));
        EXPECT_EQ(writer.finish(), checksum_pages(bytes, 0));
        EXPECT_TRUE(read_file(folder / "file") == bytes) << size;
    }
}

TEST(FileWriter, ThrowsForAWriteThatFailedBehindIt) {
    FileWriter writer("/dev/full");
    const std::string bytes(size_t{3} << 20, 'x');
    EXPECT_THROW(writer.append(bytes), SystemError);
}

TEST(Runs, AreTheSameInTheCacheAndPastIt) {
    const TemporaryFolder folder;
    for (const uint32_t rows : {1, 9'000, 600'001}) {
        Sorter sorter;
        for (uint32_t row = 0; row < rows; ++row)
            sorter.add("key", {row, 1, "a payload of twenty-eight bytes"});
        const SortedStream sorted = std::move(sorter).sort();
        for (const bool is_one_of_many : {false, true}) {
            write_run(folder / "run", {}, {}, sorted, is_one_of_many);
            const auto run = open_run(folder / "run");
            std::string bytes(sorted.sparse_index.size, '\0');
            run.stream.file.read_at(run.stream.offset, bytes);
            EXPECT_TRUE(bytes == sorted.view()) << rows;
        }
    }
}

uint64_t hashed_so_far(const Hashing& hashing) {
    Digester digester;
    digester.reset(hashing.state());
    return digester.size();
}

TEST(Hashing, WaitsForItsParserAndThenEnds) {
    constexpr uint64_t size = uint64_t{256} << 20;
    const TemporaryFolder folder;
    const File file = File::create(folder / "sparse");
    file.write_at(size - 1, "!");
    const Content content(file, size);
    const Digests alone = Hashing(content, {}).finish();

    Hashing hashing(content, {});
    for (const uint64_t parsed : {size / 2, size / 4 * 3}) {
        hashing.follow(parsed);
        // Until the first call it runs free.
        const uint64_t last_start = std::max(hashed_so_far(hashing), parsed + Hashing::lead);
        while (hashed_so_far(hashing) <= parsed + Hashing::lead) std::this_thread::yield();
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        EXPECT_LE(hashed_so_far(hashing), last_start + Content::chunk_size);
    }
    while (!hashing.is_done()) continue;
    EXPECT_EQ(hashing.finish().sha256, alone.sha256);
    // A job that stops does not wait for the parser.
    Hashing(content, {}).follow(1);
}

TEST(AddressKeys, MatchThoseMadeLabelByLabel) {
    for (uint64_t seed = 0; seed < rounds(2000); ++seed) {
        Random random(seed);
        const auto label = [&] { return random.concatenate({"a", "b-", "é"}, 1 + random.skewed_below(60)); };
        std::string domain = label();
        std::string reversed = domain;
        for (uint64_t more = random.below(5); more > 0; --more) {
            const std::string next = label();
            (domain += '.') += next;
            reversed.insert(0, next + '.');
        }
        ASSERT_EQ(make_domain_key(domain), make_key(Space::domain, reversed + '@'));
        ASSERT_EQ(domain_of_key(make_domain_key(domain)), domain);
        const std::string local = label();
        const std::string tag = random.one_in(2) ? '+' + label() : "";
        ASSERT_EQ(make_untagged_key(fmt::format("{}{}@{}", local, tag, domain)),
                  make_key(Space::address, fmt::format("{}@{}{}", local, domain, tag)));
    }
}

TEST(HugeArray, KeepsItsContentsFromOneElementToMillions) {
    HugeArray<uint32_t> array;
    for (uint32_t number = 0; number < 3'000'000; ++number) array.push_back(number);
    for (uint32_t number = 0; number < array.size(); ++number) ASSERT_EQ(array[number], number);
}

size_t resident_bytes() {
    size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * ::getpagesize();
}

TEST(SparePages, KeepEachArraysContentsAndDoNotMountUp) {
    const SparePages spare_pages;
    size_t after_first = 0;
    for (uint64_t round = 0; round < 12; ++round) {
        std::array<HugeArray<uint64_t>, 3> arrays;
        constexpr size_t step = 4096;
        for (size_t at = 0; at < 200; ++at) {
            for (size_t number = 0; number < arrays.size(); ++number) {
                std::memset(arrays[number].room_for(step), static_cast<int>(at + number + round), step * 8);
                arrays[number].extend(step);
            }
        }
        for (size_t at = 0; at < 200; ++at) {
            for (size_t number = 0; number < arrays.size(); ++number)
                ASSERT_EQ(arrays[number][at * step + round] % 256, (at + number + round) % 256);
        }
        if (round == 0) after_first = resident_bytes();
        ASSERT_LT(resident_bytes(), after_first + (size_t{8} << 20)) << round;
    }
}

/// For each term, its count and its encoded positions.
using Terms = std::map<std::string, std::pair<uint64_t, std::string>>;

Terms terms_of_scanner(std::string_view document, const Schema& schema, PartSize& size) {
    std::map<std::string, std::vector<uint32_t>> lists;
    size.last_position =
        for_each_word(document, schema, [&](const WordScanner& scanner, const Span&, uint32_t at) {
            lists[shorten_term(scanner.word())].push_back(at);
            ++size.words;
        });
    Terms terms;
    for (const auto& [term, positions] : lists) {
        std::string encoded(encoded_gaps_bound(positions.size()), '\0');
        encoded.resize(encode_gaps(positions, encoded.data()) - encoded.data());
        terms[term] = {positions.size(), encoded};
    }
    return terms;
}

Terms terms_of_one_row(const SortedStream& stream) {
    Terms terms;
    for (ByteReader in(stream.view()); !in.done();) {
        const std::string key(in.counted());
        EXPECT_EQ(in.varint(), 1U);
        const uint64_t weight = in.varint();
        ByteReader posting(in.counted());
        posting.varint();
        EXPECT_EQ(posting.varint(), weight);
        if (is_term(key)) terms[key] = {weight, std::string(posting.counted())};
    }
    return terms;
}

TEST(Inverter, FindsWhatTheWordScannerFinds) {
    const std::string long_stop_word(17, 'a');
    Schema schema;
    Inverter inverter(schema);
    for (uint64_t seed = 0; seed < rounds(200); ++seed) {
        Random random(seed);
        schema.stop_words = random.one_in(2) ? std::vector<std::string>{"a", long_stop_word, "e", "z7"}
                                             : std::vector<std::string>();
        DocumentWriter writer;
        writer.reset({.part = random.below(2)});
        for (uint64_t spans = random.between(1, 4); spans > 0; --spans) {
            const uint64_t mean_length = 1 + random.skewed_below(60);
            const uint64_t odds_of_other = random.pick<uint64_t>({2, 50, 1'000'000});
            std::string text;
            for (uint64_t count = random.skewed_below(seed % 50 == 0 ? 900'000 : 9000); count > 0; --count) {
                if (random.one_in(mean_length)) {
                    text += " @`{:[/\0"[random.below(8)];
                } else if (random.one_in(odds_of_other)) {
                    text += random.pick<std::string>({"É", "—", "東", "\x80", " " + long_stop_word + " "});
                } else {
                    text += "aAzZ079qm"[random.below(9)];
                }
            }
            writer.add(random.pick<Field>({Field::body, Field::subject, Field::author}), text);
        }
        // Exactly as long as the document, so that a sanitizer would see a read past its end.
        const std::vector<char> bytes(writer.bytes().begin(), writer.bytes().end());
        const std::string_view document(bytes.data(), bytes.size());
        Sorter sorter;
        PartSize size = inverter.add(document, 0, sorter);
        PartSize expected_size;
        ASSERT_TRUE(terms_of_one_row(std::move(sorter).sort()) ==
                    terms_of_scanner(document, schema, expected_size))
            << "seed " << seed;
        ASSERT_EQ(size.members(), expected_size.members()) << "seed " << seed;
    }
}

}  // namespace
}  // namespace windrow
