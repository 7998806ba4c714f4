
#include "base/ascii.h"
#include "base/parsing.h"
#include "extract/identify/record_types.h"
#include "formats/records/formats.h"
#include "formats/records/record_file.h"

namespace windrow::formats {
namespace {

/// Where the next record starts within one that has lost its end; else the size of `bytes`.
size_t find_next_leader(std::string_view bytes) {
    size_t at = 1;
    while (at < bytes.size() && !extract::starts_with_marc_leader(bytes.substr(at))) ++at;
    return at;
}

/// Line ends, padding and byte order marks come between records when files are joined or sent as text.
bool is_filler(char byte) {
    return is_space(byte) || byte == '\0' || byte == '\x1A' || byte == '\x1D' ||
           extract::utf8_mark.find(byte) != std::string_view::npos;
}

}  // namespace

void split_marc(const Input& input, Sink& sink) {
    // Ten times what a leader can state: some systems write such records all the same.
    constexpr uint64_t longest = 1'000'000;
    RecordFile file(input, sink, extract::types::marc_record);
    uint64_t searched = 0;
    while (file.read_to(file.begin() + 1)) {
        const uint64_t begin = file.begin();
        if (is_filler(file.bytes(begin)[0])) {
            file.drop_to(begin + 1);
            continue;
        }
        const std::optional<uint64_t> terminator =
            file.find("\x1D", std::max(begin, searched), begin + longest);
        searched = terminator.value_or(begin + longest);
        const std::string_view bytes = file.bytes(begin, searched + 1);
        const auto stated = number_in<size_t>(bytes.substr(0, 5));
        const size_t size = stated == bytes.size() ? stated : find_next_leader(bytes);
        const bool is_whole = bytes[size - 1] == '\x1D' || size + 1 == stated || size == stated;
        file.give_record(begin + size,
                         is_whole ? Outcome() : Outcome{Status::corrupt, "the record is cut short"});
    }
    file.finish();
}

}  // namespace windrow::formats
