#pragma once

#include "scopes.h"

namespace windrow {

/// Reads cut and changed copies of a file as its own type. The recorder checks the sink's contract.
inline void expect_damage_is_survived(const std::string& whole) {
    const std::string type = parse(whole).type;
    std::mt19937 random(whole.size());
    for (int round = 0; round < rounds(60); ++round) {
        const std::string bytes =
            round % 3 == 0 ? whole.substr(0, 1 + random() % whole.size()) : damaged(whole, random);
        EXPECT_NE(parse_content(Content(bytes), type).outcome.status, Status::crashed);
    }
}

/// All of the body, with a line end after each value.
inline std::string whole_body(const Recorder& read) {
    std::string body;
    for (const std::string& value : read.of(Field::body)) body += value + '\n';
    return body;
}

/// The lowest `size` bytes of a number, highest first.
inline std::string big_endian(uint64_t number, size_t size) {
    std::string bytes;
    while (size-- > 0) bytes += static_cast<char>(number >> 8 * size);
    return bytes;
}

/// A Palm database, as e-books use it.
inline std::string palm_database(const std::string& type_and_creator, const Strings& records) {
    std::string file = "Almanac" + std::string(53, '\0') + type_and_creator + std::string(8, '\0') +
                       big_endian(records.size(), 2);
    std::string data;
    for (size_t number = 0; number < records.size(); data += records[number++])
        file += big_endian(80 + 8 * records.size() + data.size(), 4) + big_endian(2 * number, 4);
    return file + std::string(2, '\0') + data;
}

}  // namespace windrow
