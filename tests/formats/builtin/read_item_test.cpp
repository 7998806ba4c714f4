#include "formats/sdk/read_item.h"

#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cmath>
#include <csignal>

#include "extract/identify/file_types.h"
#include "formats/sdk/program.h"
#include "model/parse_settings.h"
#include "recorder.h"

namespace windrow {
namespace {

using namespace extract;
using namespace formats;

using namespace std::literals;

Recorder read(std::string_view bytes, std::string_view type = "application/octet-stream",
              const ParseSettings& settings = no_settings) {
    Recorder recorder;
    try {
        read_item({.content = Content(bytes), .type = type, .settings = &settings}, recorder);
    } catch (const Trouble& trouble) {
        recorder.outcome = trouble.outcome();
    }
    return recorder;
}

TEST(Program, TakesInputAndKeepsErrorsApart) {
    Program program(
        {.arguments = {"sh", "-c", "head -c 200000 /dev/zero >&2; cat; exit 3"}, .input = "a\n\nb"});
    for (const char* line : {"a", "", "b"}) EXPECT_EQ(program.read_line(), line);
    EXPECT_FALSE(program.read_line());
    EXPECT_EQ(program.wait(), 3);
}

TEST(Program, WhatItStartsDiesWithTheParser) {
    const File note = file_with({});
    const pid_t parser = ::fork();
    if (parser == 0) {
        Program program({{"sh", "-c", "sleep 20 & echo $!; wait"}});
        note.write_at(0, program.read_line().value_or("0"));
        ::raise(SIGKILL);
    }
    ::waitpid(parser, nullptr, 0);
    std::string number(16, '\0');
    note.read_at(0, number);
    const File grandchild(static_cast<int>(::syscall(SYS_pidfd_open, std::stoi(number), 0)), {});
    pollfd end{grandchild.descriptor(), POLLIN, 0};
    EXPECT_TRUE(grandchild.is_open() ? ::poll(&end, 1, 5000) == 1 : errno == ESRCH);
}

TEST(Converters, TheMostExactOneReplacesTheReader) {
    const ParseSettings settings{.converters = {{"text/*", {"echo", "$HOME"}}, {"text/html", {"cat", "{}"}}}};
    EXPECT_EQ(read("<p>caf\xC3\xA9", "text/html", settings).of(Field::body), Strings{"<p>café"});
    EXPECT_EQ(read("a", "text/plain", settings).of(Field::body), Strings{"$HOME\n"});
}

TEST(Converters, FailuresAreReported) {
    const auto outcome = [](const Strings& command) {
        return read("a", "text/plain", {.converters = {{"text/plain", command}}}).outcome;
    };
    EXPECT_EQ(outcome({"false"}).status, Status::corrupt);
    EXPECT_EQ(outcome({"sh", "-c", "echo some; exit 1"}).status, Status::partial);
    EXPECT_EQ(outcome({"absent"}).reason, "it needs the program absent, which is not installed");
}

TEST(ReadableStrings, AreKeptOfWhatNothingParses) {
    const std::string bytes =
        "\1\2Zürich office\0\1\0\0J\0i\0Y\1\xED\0 \0w\0r\0o\0t\0e\0\177\177"s
        "\4\x34\4\x3E\4\x33\4\x3E\4\x32\4\x3E\4\x40\177\1$]|^~{\1"s;
    // Each string in turn lies across the end of a chunk.
    for (size_t back = 0; back < 90; back += 7) {
        const Recorder result =
            read(std::string(Content::chunk_size - back, '\1') + bytes + std::string(99, '\1'));
        EXPECT_EQ(result.of(Field::body), Strings{"Zürich office\nJiří wrote\nдоговор\n"}) << back;
        EXPECT_EQ(result.outcome.status, Status::unsupported);
    }
    EXPECT_EQ(read("PK\3\4\1amber lantern", "application/zip").of(Field::body), Strings{"amber lantern\n"});
}

TEST(ReadableStrings, OfTheLeastLengthAreFoundAtAnyOffset) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"amber", "amber"},
        {"ábçde", "ábçde"},
        {"日本語の文", "日本語の文"},
        {"a\0m\0b\0\xC0\0r\0"s, "ambÀr"},
        {"\0a\0m\0b\0\xFE\0r"s, "ambþr"},
        {"\x1C\x20\x34\4\x3E\4\x3C\4\x1D\x20", "“дом”"},
        {"\1\x59\3\xB1\5\xD0\6\x21\x20\x13", "řαאء–"}};
    for (const auto& [bytes, text] : cases) {
        for (size_t offset = 0; offset < 130; ++offset) {
            for (const size_t after : {0, 1, 70}) {
                const std::string all = std::string(offset, '\177') + bytes + std::string(after, '\177');
                EXPECT_EQ(read(all).of(Field::body), Strings{text + "\n"}) << offset << " " << after;
            }
        }
    }
}

TEST(ReadableStrings, CanBeHadAloneWhateverTheConverters) {
    const Recorder result =
        read("%PDF-1.4\1amber lantern", types::strings, {.converters = {{"application/*", {"false"}}}});
    EXPECT_THAT(result.of(Field::body), testing::ElementsAre(testing::HasSubstr("amber lantern")));
    EXPECT_TRUE(result.outcome.ok());
}

TEST(Scopes, OnlyTheWholeAndTheOutlineHaveStringsOrConvertedText) {
    const ParseSettings settings{.converters = {{"text/plain", {"cat", "{}"}}}};
    for (const Scope scope : {Scope::whole, Scope::outline, Scope::slice, Scope::chosen, Scope::pages}) {
        for (const char* type : {"text/plain", "application/octet-stream"}) {
            Recorder recorder;
            try {
                read_item({.content = Content("amber lantern"),
                           .type = type,
                           .scope = scope,
                           .settings = &settings},
                          recorder);
            } catch (const Trouble& trouble) {
                EXPECT_EQ(trouble.outcome().status, Status::unsupported);
            }
            EXPECT_EQ(recorder.values.size(), scope == Scope::whole || scope == Scope::outline ? 1 : 0);
        }
    }
}

TEST(ReadableStrings, LeaveOutNoise) {
    std::string sound;
    for (int at = 0; at < 50'000; ++at) sound += static_cast<char>(105 + 12 * std::sin(at / 9.0));
    const std::string noise = random_bytes(1 << 20);
    EXPECT_EQ(read(noise + "\1a sentence amid the noise\1" + noise).of(Field::body),
              Strings{"a sentence amid the noise\n"});
    EXPECT_EQ(read(sound).of(Field::body), Strings{});
}

}  // namespace
}  // namespace windrow
