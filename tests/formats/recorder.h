#pragma once

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "extract/charset/charset.h"
#include "extract/identify/identify.h"
#include "formats/sdk/registry.h"
#include "model/parse_settings.h"

namespace windrow {

using namespace extract;
using namespace formats;

using Strings = std::vector<std::string>;

/// A sink that keeps all it is given, and checks the sink's contract.
struct Recorder : Sink {
    struct Member : Child {
        std::string bytes;
        Outcome outcome;
    };

    std::string type;
    std::vector<std::pair<Field, std::string>> values;
    std::vector<Member> children;
    Outcome outcome;
    std::optional<uint64_t> declared_children;
    bool in_child = false;

    void begin_value(Field field) override {
        EXPECT_FALSE(in_child);
        values.emplace_back(field, "");
    }
    void text(std::string_view utf8) override {
        EXPECT_TRUE(is_utf8(utf8));
        values.back().second += utf8;
    }
    void begin_child(const Child& child) override {
        EXPECT_TRUE(!in_child && is_utf8(child.name) && !child.name.empty());
        EXPECT_TRUE(children.empty() || children.back().locator < child.locator);
        in_child = true;
        children.push_back({child, {}, {}});
    }
    void child_bytes(std::string_view bytes) override { children.back().bytes += bytes; }
    void end_child(const Outcome& child_outcome) override {
        in_child = false;
        children.back().outcome = child_outcome;
    }
    void declare_children(uint64_t count) override { declared_children = count; }

    Strings of(Field field) const {
        Strings found;
        for (const auto& [value_field, value] : values) {
            if (value_field == field) found.push_back(value);
        }
        return found;
    }

    /// Each child as "NAME=BYTES", or as "NAME:STATUS" if it is in trouble.
    Strings listing() const {
        Strings lines;
        for (const Member& child : children) {
            lines.push_back(child.name + (child.outcome.ok()
                                              ? "=" + child.bytes
                                              : ":" + std::string(name_of(child.outcome.status))));
        }
        return lines;
    }
};

inline Recorder parse_content(const Content& content, std::string_view type, std::string_view name = {},
                              Slice slice = {}, const ParseSettings& settings = no_settings) {
    start_formats();
    Recorder recorder;
    recorder.type = type.empty() ? refine_type(content, identify(content)) : type;
    try {
        const Scope scope = slice.begin == 0 && slice.end == UINT64_MAX ? Scope::whole : Scope::slice;
        if (const Parse format = find_format(recorder.type))
            format({content, recorder.type, name, {}, scope, slice, {}, {}, &settings}, recorder);
    } catch (const Trouble& trouble) {
        recorder.outcome = trouble.outcome();
    }
    EXPECT_FALSE(recorder.in_child);
    return recorder;
}

inline File file_with(std::string_view bytes) {
    File file(::memfd_create("content", 0), "content");
    file.write_at(0, bytes);
    return file;
}

/// Parses the bytes both from memory and from a file, which must give the same. No type: identify them.
inline Recorder parse(std::string_view bytes, std::string_view type = {}, std::string_view name = {},
                      const ParseSettings& settings = no_settings) {
    Recorder from_memory = parse_content(Content(bytes), type, name, {}, settings);
    const File file = file_with(bytes);
    const Recorder from_file = parse_content(Content(file, bytes.size()), type, name, {}, settings);
    EXPECT_TRUE(from_file.values == from_memory.values && from_file.listing() == from_memory.listing());
    EXPECT_EQ(from_file.outcome.status, from_memory.outcome.status);
    return from_memory;
}

inline std::string repeated(std::string_view text, size_t times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
}

inline std::string random_bytes(size_t size) {
    std::mt19937 random(size);
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    return bytes;
}

}  // namespace windrow
