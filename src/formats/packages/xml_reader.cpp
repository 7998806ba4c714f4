#include "formats/packages/xml_reader.h"

#include <libxml/entities.h>
#include <libxml/parser.h>

#include <algorithm>
#include <cstring>

#include "base/ascii.h"
#include "formats/builtin/text/html_entities.h"

namespace windrow::formats {
namespace {

constexpr size_t deepest = 4096;
/// No office program defines entities. A longer one is cut short, so that repeating it multiplies little.
constexpr size_t longest_replacement = 256;

const char* chars(const xmlChar* text) {
    return reinterpret_cast<const char*>(text);
}

#if LIBXML_VERSION >= 21500
bool is_stopped(xmlParserCtxt* parser) {
    return xmlCtxtIsStopped(parser) != 0;
}

bool takes_one_byte_of_entity(const xmlParserCtxt* /*parser*/) {
    return false;
}
#else
bool is_stopped(const xmlParserCtxt* parser) {
    return parser->disableSAX != 0;
}

bool takes_one_byte_of_entity(const xmlParserCtxt* parser) {
    return parser->instate == XML_PARSER_ATTRIBUTE_VALUE;
}
#endif

}  // namespace

bool Element::is_in(std::string_view part_of_namespace) const {
    return space_ != nullptr && std::string_view(space_).find(part_of_namespace) != std::string_view::npos;
}

bool Element::is_set(std::string_view attribute) const {
    const std::string_view value = (*this)[attribute];
    return value == "1" || value == "true";
}

void Element::for_each_attribute(
    const std::function<void(std::string_view, std::string_view, const std::string&)>& take) const {
    for (const char* const* at = attributes_; at != attributes_ + count_ * attribute_size;
         at += attribute_size)
        take(at[1] != nullptr ? at[1] : "", at[0], unescape({at[3], at[4]}));
}

/// libxml2 leaves an ampersand escaped unless it may also load entities.
std::string Element::unescape(std::string_view value) {
    constexpr std::string_view ampersand = "&#38;";
    std::string text;
    for (size_t at = 0; (at = value.find(ampersand)) != std::string_view::npos;) {
        text += value.substr(0, at + 1);
        value.remove_prefix(at + ampersand.size());
    }
    return text += value;
}

struct XmlReader::Callbacks {
    template <class Work>
    static void guarded(void* self, Work work) {
        auto& reader = *static_cast<XmlReader*>(self);
        if (reader.failed_) return;
        try {
            work(reader);
        } catch (...) {
            reader.exception_ = std::current_exception();
            reader.failed_ = true;
        }
    }

    static void start(void* self, const xmlChar* name, const xmlChar* /*prefix*/, const xmlChar* space,
                      int /*space_count*/, const xmlChar** /*spaces*/, int count, int defaulted,
                      const xmlChar** attributes) {
        guarded(self, [&](XmlReader& reader) {
            reader.failed_ = ++reader.depth_ > deepest;
            if (reader.failed_) return;
            reader.settle(reader.parser_->input->cur);
            if (reader.depth_ > reader.skipped_depth_) return;
            reader.start(Element(chars(name), chars(space), reinterpret_cast<const char* const*>(attributes),
                                 count - defaulted));
        });
    }

    static void end(void* self, const xmlChar* name, const xmlChar* /*prefix*/, const xmlChar* /*space*/) {
        guarded(self, [&](XmlReader& reader) {
            reader.settle(reader.parser_->input->cur);
            if (reader.depth_ < reader.skipped_depth_) reader.end(chars(name));
            if (reader.depth_-- == reader.skipped_depth_) reader.skipped_depth_ = SIZE_MAX;
        });
    }

    static void text(void* self, const xmlChar* bytes, int size) {
        guarded(self, [&](XmlReader& reader) {
            const xmlParserInput& input = *reader.parser_->input;
            // The parser passes text before it steps over it, unless it had to copy it.
            const bool is_copy = std::less<>()(bytes, input.base) || std::less<>()(input.end, bytes);
            reader.settle(is_copy ? input.cur : bytes + size);
            const std::string_view text(chars(bytes), size);
            const bool is_escaped_line_end =
                is_copy && text == "\n" && input.cur > input.base && input.cur[-1] == ';';
            if (reader.depth_ < reader.skipped_depth_) reader.text(is_escaped_line_end ? " " : text);
        });
    }

    static void comment(void* self, const xmlChar* /*text*/) {
        guarded(self, [&](XmlReader& reader) { reader.settle(reader.parser_->input->cur); });
    }

    static void declare_entity(void* self, const xmlChar* name, int type, const xmlChar* /*public_id*/,
                               const xmlChar* /*system_id*/, xmlChar* value) {
        guarded(self, [&](XmlReader& reader) {
            if (type != XML_INTERNAL_GENERAL_ENTITY || value == nullptr) return;
            std::string text = chars(value);
            std::replace_if(text.begin(), text.end(), is_space, ' ');
            reader.entities_.declare(chars(name), text);
        });
    }

    /// Every entity passes for a predefined one, whose value the parser takes as plain text.
    static xmlEntity* find_entity(void* self, const xmlChar* name) {
        thread_local xmlEntity entity;
        xmlEntity* found = nullptr;
        guarded(self, [&](XmlReader& reader) {
            if (reader.parser_->inSubset != 0) return;
            if (takes_one_byte_of_entity(reader.parser_)) {
                reader.replacement_ = " ";
            } else {
                std::string markup;
                size_t budget = longest_replacement;
                reader.entities_.append_expanded(markup, "&" + std::string(chars(name)) + ";", budget);
                // Feeds and DTDs that are not loaded mostly use HTML's names.
                reader.replacement_.clear();
                append_without_references(reader.replacement_, markup, false);
            }
            entity = {.type = XML_ENTITY_DECL,
                      .name = name,
                      .content = reinterpret_cast<xmlChar*>(reader.replacement_.data()),
                      .length = static_cast<int>(reader.replacement_.size()),
                      .etype = XML_INTERNAL_PREDEFINED_ENTITY};
            found = &entity;
        });
        return found;
    }

    static xmlSAXHandler table() {
        xmlInitParser();
        return {.getEntity = find_entity,
                .entityDecl = declare_entity,
                .characters = text,
                .ignorableWhitespace = text,
                .comment = comment,
                .cdataBlock = text,
                .initialized = XML_SAX2_MAGIC,
                .startElementNs = start,
                .endElementNs = end,
                .serror = [](void*, auto) {}};
    }
};

XmlReader::XmlReader() {
    static xmlSAXHandler callbacks = Callbacks::table();
    parser_ = xmlCreatePushParserCtxt(&callbacks, this, nullptr, 0, nullptr);
    if (parser_ == nullptr) throw std::bad_alloc();
    xmlCtxtUseOptions(parser_, XML_PARSE_NONET | XML_PARSE_IGNORE_ENC);
}

XmlReader::~XmlReader() {
    xmlFreeDoc(parser_->myDoc);  // Made only to hold a DTD's entities.
    xmlFreeParserCtxt(parser_);
}

void XmlReader::feed(std::string_view bytes) {
    if (!decoder_) {
        decoder_ = std::make_unique<extract::Decoder>(declared_xml_charset(bytes),
                                                      [this](std::string_view utf8) { parse(utf8, false); });
    }
    decoder_->feed(bytes);
}

bool XmlReader::finish() {
    if (!decoder_) return true;
    decoder_->finish();
    parse({}, true);
    return !failed_;
}

void XmlReader::settle(const unsigned char* position) {
    settled_ = parser_->input->consumed + (position - parser_->input->base);
}

void XmlReader::parse(std::string_view utf8, bool last) {
    if (failed_) return unparsed(utf8);
    held_ += utf8;
    const int error = xmlParseChunk(parser_, utf8.data(), static_cast<int>(utf8.size()), last ? 1 : 0);
    if (exception_) std::rethrow_exception(exception_);
    if (error == XML_ERR_NO_MEMORY) throw std::bad_alloc();
    failed_ = failed_ || parser_->wellFormed == 0 || is_stopped(parser_);
    if (!failed_) settle(parser_->input->cur);
    const size_t reported =
        std::clamp<uint64_t>(settled_, held_from_, held_from_ + held_.size()) - held_from_;
    held_.erase(0, reported);
    held_from_ += reported;
    if (failed_) unparsed(extract::to_utf8(held_));
}

}  // namespace windrow::formats
