#pragma once

#include "recorder.h"

namespace windrow {

/// Parses seeded copies of a file, each cut or with a few bytes changed, as the file's own type. The recorder
/// checks the sink's contract, and anything thrown but Trouble fails the test.
inline void parse_damaged(const std::string& bytes, int copies) {
    const std::string type = parse(bytes).type;
    std::mt19937 random(bytes.size());
    for (int copy = 0; copy < copies; ++copy) {
        std::string damaged = bytes;
        for (int change = 0; change <= copy % 8; ++change) {
            const char byte = copy % 2 == 0 ? static_cast<char>(random()) : bytes[random() % bytes.size()];
            damaged[random() % bytes.size()] = byte;
        }
        if (copy % 5 == 0) damaged.resize(random() % bytes.size());
        parse_content(Content(damaged), type);
    }
}

}  // namespace windrow
