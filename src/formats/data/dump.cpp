#include <utility>

#include "analysis/records/encoded_values.h"
#include "extract/charset/line_decoder.h"
#include "extract/identify/file_types.h"
#include "extract/identify/text_types.h"
#include "formats/data/data.h"
#include "formats/sdk/dump_writer.h"

namespace windrow::formats {
namespace {

analysis::Layout layout_of(std::string_view type) {
    if (type == extract::types::json) return analysis::Layout::json;
    if (type == extract::types::json_lines) return analysis::Layout::lines;
    return type == extract::sql_type ? analysis::Layout::sql : analysis::Layout::rows;
}

}  // namespace

void parse_dump(const Input& input, Sink& sink) {
    const analysis::Layout layout = layout_of(input.type);
    DumpWriter writer(sink, layout, input.settings->schema);
    analysis::RecordSplitter splitter(layout, [&](const analysis::TextPiece& piece) { writer.add(piece); });
    // Until its first quote, a table's lines are its rows.
    bool is_plain = layout == analysis::Layout::rows;
    bool is_first = true;
    extract::LineDecoder decoder(input.charset, [&](std::string_view text) {
        if (std::exchange(is_first, false) && analysis::mentions_base64(text)) writer.expect_base64();
        is_plain = is_plain && text.ends_with('\n') && text.find('"') == std::string_view::npos;
        is_plain ? writer.write(text) : splitter.feed(text);
    });
    input.content.for_each_chunk([&](std::string_view bytes) { decoder.feed(bytes); });
    decoder.finish();
    splitter.finish();
    writer.finish();
}

}  // namespace windrow::formats
