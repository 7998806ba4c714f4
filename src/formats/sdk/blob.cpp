#include "formats/sdk/blob.h"

#include <algorithm>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "extract/identify/file_types.h"
#include "extract/identify/identify.h"
#include "formats/builtin/text/readable_strings.h"
#include "formats/sdk/text_sink.h"

namespace windrow::formats {
namespace {

std::string readable_runs(std::string_view bytes) {
    constexpr size_t shortest_run = 6;
    TextSink strings;
    give_readable_strings({Content(bytes), extract::types::unknown}, strings);
    std::string runs = std::move(strings.lines);
    // That reader is made for large files, and passes over codes, and short names that lie beside a hash.
    while (!bytes.empty()) {
        const size_t size =
            std::ranges::find_if(bytes, [](char c) { return c < ' ' || c > '~'; }) - bytes.begin();
        const std::string_view run = trim(bytes.substr(0, size));
        if (size >= shortest_run && runs.find(run) == std::string::npos) runs.append(run).append("\n");
        bytes.remove_prefix(std::min(size + 1, bytes.size()));
    }
    std::ranges::replace_if(runs, is_space, ' ');
    return std::string(trim(runs));
}

}  // namespace

std::optional<std::string> text_of_blob(std::string_view bytes, const Schema& schema) {
    constexpr size_t smallest_file = 4096;
    const std::string_view type = extract::identify(Content(bytes), {}, {}, schema);
    if (type == extract::types::text) return extract::to_utf8(bytes);
    if (type != extract::types::unknown || bytes.size() >= smallest_file) return std::nullopt;
    return readable_runs(bytes);
}

std::string text_of_short_blob(std::string_view bytes) {
    constexpr size_t shortest = 4;
    const auto count = [&](auto test) { return static_cast<size_t>(std::ranges::count_if(bytes, test)); };
    const size_t printable = count([](char c) { return c >= ' ' && c <= '~'; });
    // The high bytes of UTF-16 in the Latin, Greek, Cyrillic, Hebrew and Arabic alphabets.
    size_t wide = 0;
    for (size_t at = 1; at < bytes.size(); at += 2) wide += static_cast<uint8_t>(bytes[at]) <= 6 ? 2 : 0;
    if (bytes.size() < shortest) return {};
    std::string text;
    if (wide == bytes.size() && 4 * printable >= bytes.size()) {
        text = extract::to_utf8(bytes, "utf-16le");
    } else if (4 * printable >= 3 * bytes.size()) {
        text = extract::to_utf8(bytes);
    }
    std::ranges::replace_if(
        text, [](unsigned char c) { return c < ' '; }, ' ');
    return std::string(trim(text));
}

}  // namespace windrow::formats
