// The .mso files beside Office's HTML, or within it: a compound file in a zlib stream. Outlook's oledata.mso
// has only its size before the stream. An editdata.mso, which holds macros, has an ActiveMime header.
#include "extract/identify/file_types.h"
#include "formats/ole/binary.h"
#include "formats/ole/formats.h"
#include "formats/ole/inflate.h"

namespace windrow::formats::ole {
namespace {

Deflated find_stream(std::string_view file) {
    // The header states the size of its one part that varies.
    const size_t header_size = file.starts_with("ActiveMime") ? size_t{42} + at<uint16_t>(file, 30) : 0;
    return Deflated::after_size(from(file, header_size));
}

}  // namespace

std::string refine_mso(const Content& content) {
    constexpr size_t enough = 1024;
    std::string buffer;
    std::string start;
    try {
        const std::string_view head = content.read(0, enough, buffer);
        if (head.starts_with("ActiveMime")) return std::string(mso_type);
        find_stream(head).read_into(start);
    } catch (const std::runtime_error&) {
        // The head cuts the stream short, and only its start matters.
    }
    return std::string(start.starts_with(compound_magic) ? mso_type : extract::types::unknown);
}

void parse_mso(const Input& input, Sink& sink) {
    if (input.content.size() > largest_in_memory) throw Trouble(Status::limit, "it is over 1 GiB");
    std::string buffer;
    Findings findings(sink);
    findings.attempt([&] {
        const Deflated stream = find_stream(input.content.read(0, input.content.size(), buffer));
        findings.child({}, "storage", [&](const Storage::Take& take) { stream.read(take); });
    });
    findings.finish();
}

}  // namespace windrow::formats::ole
