#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace windrow::analysis {

/// What a span of `record_key` or `deleted_key` holds: the version, a space and the key.
struct RecordKey {
    std::string_view key;
    uint64_t version = 1;

    std::string text() const { return (std::to_string(version) + ' ') += key; }

    static RecordKey read(std::string_view text) {
        RecordKey read{text.substr(text.find(' ') + 1)};
        std::from_chars(text.begin(), text.end(), read.version);
        return read;
    }
};

}  // namespace windrow::analysis
