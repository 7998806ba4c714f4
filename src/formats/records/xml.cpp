#include "formats/records/xml.h"

#include <fmt/core.h>

#include "base/ascii.h"
#include "formats/builtin/text/html_entities.h"
#include "formats/records/record_file.h"
#include "formats/records/sgml.h"
#include "formats/sdk/job_fields.h"
#include "formats/sdk/xml_scanner.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

/// A record has no DTD, and the entities that DTDs define, as DBLP's does, are nearly always HTML's.
/// The parser also knows no surrogate pairs. Empty if the text has neither.
std::string with_entities_decoded(std::string_view text) {
    std::string decoded;
    size_t copied = 0;
    for (size_t at = text.find('&'); at != npos; at = text.find('&', at + 1)) {
        const std::string_view start = text.substr(at, longest_reference);
        const std::string_view name = start.substr(0, start.find(';') + 1);
        if (name.empty() || name == "&amp;" || name == "&lt;" || name == "&gt;" || at < copied) continue;
        std::string meaning;
        size_t size = name.size();
        if (name[1] != '#') {
            append_without_references(meaning, name, true);
        } else if (name == "&#0;" || name == "&#x0;") {
            meaning = " ";  // The parser's strings would end there.
        } else {
            size = append_surrogate_pair(meaning, start);
        }
        if (size == 0 || meaning.find_first_of("&<>\"'") != npos) continue;
        decoded.append(text.substr(copied, at - copied)).append(meaning);
        copied = at + size;
    }
    return copied == 0 ? decoded : decoded.append(text.substr(copied));
}

}  // namespace

XmlRecord::XmlRecord(const Content& content, std::string_view charset, bool is_sgml)
    : text_(whole_record(content, buffer_)) {
    if (!extract::needs_no_decoding(text_, charset)) text_ = buffer_ = extract::to_utf8(text_, charset);
    if (std::string decoded = with_entities_decoded(text_); !decoded.empty())
        text_ = buffer_ = std::move(decoded);
    if (is_sgml) text_ = buffer_ = sgml_as_xml(text_);
    result_ = document_.load_buffer(text_.data(), text_.size(), pugi::parse_default, pugi::encoding_utf8);
    if (result_.status == pugi::status_out_of_memory) throw std::bad_alloc();
}

bool XmlRecord::follows_space(pugi::xml_node element) const {
    // The offset is that of the name, just after the bracket.
    const ptrdiff_t before = element.offset_debug() - 2;
    return before >= 0 && before < std::ssize(text_) && is_space(text_[before]);
}

void XmlRecord::require_whole(Sink& sink) const {
    if (is_whole()) return;
    std::string words;
    for (std::string_view rest = text_; !rest.empty();) {
        const size_t open = std::min(rest.find('<'), rest.size());
        append_without_references(words, rest.substr(0, open), false);
        words += ' ';
        // What looks like a tag but has no end is text.
        const size_t close = rest.find_first_of("<>", open + 1);
        const bool is_tag =
            close != npos && rest[close] == '>' && rest[open + 1] != '!' && rest[open + 1] != ' ';
        rest.remove_prefix(std::min((is_tag ? close : open) + 1, rest.size()));
    }
    sink.value(Field::body, words);
    throw Trouble(Status::corrupt,
                  fmt::format("its XML is broken at byte {}: {}", result_.offset, result_.description()));
}

bool write_deletions(std::string_view list, Sink& sink) {
    const XmlRecord record(Content(list), {});
    if (!record.is_whole()) return false;
    for (const pugi::xml_node key : record.root().children("PMID"))
        write_key(sink, deleted_key, key.child_value(), key.attribute("Version").as_uint(1));
    return true;
}

}  // namespace windrow::formats
