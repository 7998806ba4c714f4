#include "formats/builtin/mail/text_with_files.h"

#include "extract/identify/mail_syntax.h"
#include "formats/builtin/mail/binhex.h"
#include "formats/builtin/mail/mime_headers.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/builtin/mail/yenc.h"
#include "formats/builtin/text/plain_text.h"

namespace windrow::formats {
namespace {

void give_uuencoded_file(extract::Window& window, const extract::UuencodedFile& file, uint64_t locator,
                         char line_end, Sink& sink) {
    sink.begin_child({locator, file.name});
    decode_transfer(window, {file.is_base64 ? file.data : file.range.begin, file.range.end},
                    file.is_base64 ? TransferEncoding::base64 : TransferEncoding::uuencode, line_end,
                    [&](std::string_view bytes) { sink.child_bytes(bytes); });
    sink.end_child(file.is_whole ? Outcome{} : Outcome{Status::partial, "the uuencoded file has no end"});
}

void read_text_and_binhex(extract::Window& window, Slice range, std::string_view charset, char line_end,
                          Sink& sink, FoundFiles& files) {
    while (const std::optional<Slice> start = extract::find_binhex_start(window, range, line_end)) {
        read_text(window, {range.begin, start->begin}, charset, sink);
        range.begin = read_binhex(window, {start->end, range.end}, line_end, files);
    }
    read_text(window, range, charset, sink);
}

void read_text_binhex_and_yenc(extract::Window& window, Slice range, std::string_view charset, char line_end,
                               Sink& sink, FoundFiles& files) {
    YencFiles yenc;
    while (const std::optional<uint64_t> start = extract::find_yenc_start(window, range, line_end)) {
        read_text_and_binhex(window, {range.begin, *start}, charset, line_end, sink, files);
        range.begin = yenc.read_block(window, {*start, range.end}, line_end, charset);
    }
    yenc.add_to(files);
    read_text_and_binhex(window, range, charset, line_end, sink, files);
}

}  // namespace

void read_text(extract::Window& window, Slice range, std::string_view charset, Sink& sink) {
    PlainTextReader reader(sink, charset);
    window.for_each_chunk(range, [&](std::string_view bytes) { reader.feed(bytes); });
    reader.finish();
}

void read_text_and_files(extract::Window& window, Slice range, std::string_view charset, char line_end,
                         Sink& sink, uint64_t& last_locator, FoundFiles& files) {
    while (std::optional<extract::UuencodedFile> file =
               extract::find_uuencoded_file(window, range, line_end)) {
        read_text_binhex_and_yenc(window, {range.begin, file->range.begin}, charset, line_end, sink, files);
        file->name = decode_header(file->name, charset);
        give_uuencoded_file(window, *file, ++last_locator, line_end, sink);
        range.begin = file->range.end;
    }
    read_text_binhex_and_yenc(window, range, charset, line_end, sink, files);
}

bool has_pgp_message(extract::Window& window, Slice range) {
    constexpr size_t reach = 4096;
    const std::string_view head = window.first(range, reach);
    const size_t at = find_bytes(head, extract::pgp_start);
    if (at == std::string_view::npos) return false;
    if (at > extract::blank_start_size(head) && head[at - 1] != '\n' && head[at - 1] != '\r') return false;
    return extract::starts_encrypted_pgp(head.substr(at));
}

}  // namespace windrow::formats
