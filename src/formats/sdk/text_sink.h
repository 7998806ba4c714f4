#pragma once

#include <string>
#include <string_view>

#include "model/sink.h"

namespace windrow::formats {

/// Keeps what a reader of text gives, for use inside a value of another format. Each value starts a line.
struct TextSink : Sink {
    std::string lines;

    void begin_value(Field /*field*/) override {
        if (!lines.empty()) lines += '\n';
    }
    void text(std::string_view utf8) override { lines += utf8; }
    void begin_child(const Child& /*child*/) override {}
    void child_bytes(std::string_view /*bytes*/) override {}
    void end_child(const Outcome& /*outcome*/) override {}
};

}  // namespace windrow::formats
