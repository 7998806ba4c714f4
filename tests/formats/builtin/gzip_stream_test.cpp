// ISA-L's edges, against zlib: where the input's pieces end, and what is kept of a damaged file.

#include "formats/builtin/archives/gzip_stream.h"

#include <gtest/gtest.h>
#include <zlib.h>

#include <random>

namespace windrow {
namespace {

using namespace formats;

constexpr int gzip_window = MAX_WBITS + 16;
constexpr size_t piece_size = size_t{64} << 10;

Bytef* bytes_in(std::string& text) {
    return reinterpret_cast<Bytef*>(text.data());
}

/// With every optional part of a header.
std::string member(std::string text, int level = 6) {
    std::string extra = "extra";
    std::string name = "a name";
    std::string comment = "a comment";
    gz_header header{.extra = bytes_in(extra),
                     .extra_len = 5,
                     .name = bytes_in(name),
                     .comment = bytes_in(comment),
                     .hcrc = 1};
    std::string packed(text.size() + text.size() / 8 + 200, '\0');
    z_stream stream{.next_in = bytes_in(text),
                    .avail_in = static_cast<uInt>(text.size()),
                    .next_out = bytes_in(packed),
                    .avail_out = static_cast<uInt>(packed.size())};
    deflateInit2(&stream, level, Z_DEFLATED, gzip_window, 8, Z_DEFAULT_STRATEGY);
    deflateSetHeader(&stream, &header);
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

std::string inflated_by_zlib(std::string packed, size_t most) {
    std::string text(most, '\0');
    z_stream stream{.next_in = bytes_in(packed),
                    .avail_in = static_cast<uInt>(packed.size()),
                    .next_out = bytes_in(text),
                    .avail_out = static_cast<uInt>(most)};
    inflateInit2(&stream, gzip_window);
    inflate(&stream, Z_NO_FLUSH);
    text.resize(stream.total_out);
    inflateEnd(&stream);
    return text;
}

std::pair<std::string, Status> inflated(const std::string& packed) {
    const Content content(packed);
    GzipStream gzip(content);
    std::string text;
    try {
        for (std::string_view bytes; !(bytes = gzip.read()).empty();) text += bytes;
    } catch (const Trouble& trouble) {
        return {text, trouble.outcome().status};
    }
    return {text, gzip.has_trailing_bytes() ? Status::partial : Status::ok};
}

std::string words(std::mt19937& random, size_t size) {
    std::string text;
    while (text.size() < size) (text += std::to_string(random() % 5000)) += ' ';
    return text;
}

TEST(GzipStream, ReadsMembersWhereverAPieceOfInputEnds) {
    for (const std::string& last : {std::string(), std::string("x"), std::string(300, 'y')}) {
        for (size_t size = piece_size - 140; size < piece_size + 10; ++size) {
            const std::string first(size, 'a');
            const std::string packed = member(first, 0) + member(last) + member("end");
            ASSERT_TRUE(inflated(packed) == std::pair(first + last + "end", Status::ok)) << size;
            ASSERT_EQ(GzipStream(Content(packed)).stored_name(), "a name");
        }
    }
}

TEST(GzipStream, KeepsAllBeforeACut) {
    std::mt19937 random(1);
    for (int round = 0; round < 300; ++round) {
        const std::string text = words(random, round < 280 ? 200 : 600'000);
        const std::string whole = member(text, round % 4 == 0 ? 0 : 6);
        const std::string cut = whole.substr(0, 2 + random() % (whole.size() - 2));
        const auto [kept, status] = inflated(cut);
        ASSERT_EQ(status, Status::partial) << round;
        ASSERT_TRUE(text.starts_with(kept)) << round;
        // It decodes up to three letters at a time.
        ASSERT_GE(kept.size() + 3, inflated_by_zlib(cut, text.size()).size()) << round;
    }
}

TEST(GzipStream, KeepsAllBeforeDamageAndReportsIt) {
    std::mt19937 random(2);
    const std::string text = words(random, 600'000);
    const std::string whole = member(text);
    for (int round = 0; round < 100; ++round) {
        std::string damaged = whole;
        const size_t at = 40 + random() % (whole.size() - 100);
        for (char& byte : std::span(damaged).subspan(at, round % 2 == 0 ? 1 : 50)) byte ^= 0x55;
        const auto [kept, status] = inflated(damaged);
        ASSERT_NE(status, Status::ok) << round;
        const std::string sound = inflated_by_zlib(whole.substr(0, at - 4), text.size());
        ASSERT_TRUE(kept.starts_with(sound)) << round;
    }
}

}  // namespace
}  // namespace windrow
