#include <libmspub/libmspub.h>

#include "base/bytes.h"
#include "base/error.h"
#include "formats/revenge/formats.h"
#include "formats/revenge/listener.h"
#include "formats/sdk/utf16.h"

namespace windrow::formats {
namespace {

std::string read_stream(librevenge::RVNGInputStream& storage, const char* name) {
    const std::unique_ptr<librevenge::RVNGInputStream> stream(storage.getSubStreamByName(name));
    std::string bytes;
    for (unsigned long size = 1; stream && size > 0 && !stream->isEnd();) {
        const unsigned char* piece = stream->read(Content::chunk_size, size);
        bytes.append(reinterpret_cast<const char*>(piece), size);
    }
    return bytes;
}

/// The text of all the text boxes, which is the first chunk that the stream lists. Nothing before
/// Publisher 98.
std::optional<std::string> text_in_quill(std::string_view quill) try {
    ByteReader entry(quill);
    if (!entry.take(34).starts_with("CHNKINK") || entry.take(4) != "TEXT") return std::nullopt;
    entry.take(10);
    ByteReader chunk(quill);
    chunk.take(entry.fixed<uint32_t>());
    return from_utf16(chunk.take(entry.fixed<uint32_t>()));
} catch (const DamageError&) {
    return std::nullopt;
}

}  // namespace

void parse_publisher(const Input& input, Sink& sink) {
    const auto stream = stream_of(input.content);
    if (!libmspub::MSPUBDocument::isSupported(stream.get())) refuse_version();
    Collector collector(sink);
    collector.remembers = true;
    DrawingListener listener(collector);
    const bool succeeded = libmspub::MSPUBDocument::parse(stream.get(), &listener);
    // libmspub gives only what lies on a page, and nothing at all if it fails to follow the layout.
    const std::optional<std::string> text = text_in_quill(read_stream(*stream, "Quill/QuillSub/CONTENTS"));
    if (text) collector.add_missed(*text);
    const std::string pictures = succeeded ? "" : read_stream(*stream, "Escher/EscherDelayStm");
    collector.finish(succeeded || text);
    if (pictures.empty()) return;
    sink.begin_child({collector.prose.children() + 1, "pictures", true});
    sink.child_bytes(pictures);
    sink.end_child({});
}

}  // namespace windrow::formats
