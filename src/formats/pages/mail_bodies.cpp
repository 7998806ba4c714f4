#include "formats/pages/mail_bodies.h"

#include <gmime/gmime.h>

#include <algorithm>
#include <memory>

#include "extract/charset/charset.h"
#include "extract/identify/file_types.h"
#include "formats/builtin/text/html_charset.h"
#include "formats/sdk/page_sources.h"
#include "formats/sdk/registry.h"
#include "formats/sdk/text_sink.h"

namespace windrow::formats {
namespace {

struct Unref {
    void operator()(void* object) const { g_object_unref(object); }
};

template <class T>
using Held = std::unique_ptr<T, Unref>;

/// Keeps only the body.
struct BodyText : TextSink {
    void begin_value(Field field) override {
        is_in_body = field == Field::body;
        if (is_in_body) TextSink::begin_value(field);
    }
    void text(std::string_view utf8) override {
        if (is_in_body) lines += utf8;
    }

    bool is_in_body = false;
};

std::string_view or_empty(const char* text) {
    return text == nullptr ? "" : text;
}

bool has_type(GMimeObject* entity, const char* type, const char* subtype) {
    return g_mime_content_type_is_type(g_mime_object_get_content_type(entity), type, subtype) != 0;
}

std::string bytes_of_part(GMimePart* part) {
    GMimeDataWrapper* content = g_mime_part_get_content(part);
    const Held<GMimeStream> stream(g_mime_stream_mem_new());
    if (content != nullptr) g_mime_data_wrapper_write_to_stream(content, stream.get());
    const GByteArray* bytes = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(stream.get()));
    return {bytes->data, bytes->data + bytes->len};
}

bool has_html(const std::vector<Body>& parts) {
    return std::ranges::any_of(parts, &Body::is_html);
}

std::vector<Body> bodies_of_part(GMimeObject* entity, Resources& pictures) {
    GMimePart* part = GMIME_PART(entity);
    if (has_type(entity, "text", "html") || has_type(entity, "text", "plain")) {
        if (g_mime_part_is_attachment(part) != 0 || g_mime_part_get_filename(part) != nullptr) return {};
        const std::string_view charset =
            or_empty(g_mime_object_get_content_type_parameter(entity, "charset"));
        const bool is_html = has_type(entity, "text", "html");
        return {{is_html, (is_html ? html_to_utf8 : extract::to_utf8)(bytes_of_part(part), charset)}};
    }
    if (const char* id = g_mime_part_get_content_id(part))
        pictures.emplace(std::string("cid:") + id, bytes_of_part(part));
    if (const char* url = g_mime_part_get_content_location(part)) pictures.emplace(url, bytes_of_part(part));
    return {};
}

/// GMime bounds the depth.
std::vector<Body> bodies_of(GMimeObject* entity, Resources& pictures) {
    if (GMIME_IS_PART(entity)) return bodies_of_part(entity, pictures);
    std::vector<Body> bodies;
    if (!GMIME_IS_MULTIPART(entity)) return bodies;
    GMimeMultipart* multipart = GMIME_MULTIPART(entity);
    const bool has_alternatives = has_type(entity, "multipart", "alternative");
    for (int index = 0; index < g_mime_multipart_get_count(multipart); ++index) {
        std::vector<Body> more = bodies_of(g_mime_multipart_get_part(multipart, index), pictures);
        if (!has_alternatives) {
            std::ranges::move(more, std::back_inserter(bodies));
        } else if (has_html(more) || bodies.empty()) {
            bodies = std::move(more);
        }
    }
    return bodies;
}

Bodies parse_mime(std::string_view mime) {
    [[maybe_unused]] static const bool has_started = (g_mime_init(), true);
    const Held<GMimeStream> stream(g_mime_stream_mem_new_with_buffer(mime.data(), mime.size()));
    const Held<GMimeParser> parser(g_mime_parser_new_with_stream(stream.get()));
    const Held<GMimeMessage> message(g_mime_parser_construct_message(parser.get(), nullptr));
    Bodies bodies;
    if (GMimeObject* top = message ? g_mime_message_get_mime_part(message.get()) : nullptr)
        bodies.parts = bodies_of(top, bodies.pictures);
    return bodies;
}

}  // namespace

std::string read_body_text(const Input& input) {
    BodyText text;
    try {
        parse_as_typed(input, text);
    } catch (const Trouble&) {
        // The item's own status has told of it.
        if (text.lines.empty()) throw;
    }
    return std::move(text.lines);
}

Bodies find_bodies(const Input& message) {
    Bodies bodies;
    if (message.type == "application/vnd.ms-outlook") {
        for (const std::string& mime : children_as(msg_as_mail_type, message)) bodies = parse_mime(mime);
    } else if (std::string buffer;
               message.type == extract::types::mail || message.type == extract::types::mht) {
        bodies = parse_mime(message.content.read(0, message.content.size(), buffer));
    }
    // Without HTML, the reader's text is the better form: it knows flowed text, RTF and signed mail.
    if (!has_html(bodies.parts)) bodies.parts = {{false, read_body_text(message)}};
    return bodies;
}

}  // namespace windrow::formats
