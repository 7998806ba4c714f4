#include "formats/chats/json.h"

#include <fmt/core.h>

#include <charconv>

#include "analysis/records/json_value.h"
#include "base/ascii.h"
#include "extract/charset/charset.h"

namespace windrow::formats::chats {
namespace {

constexpr size_t npos = std::string_view::npos;

/// Nothing more of the file can be followed.
struct Lost : std::exception {};

/// The first three bits of the surrogate whose escape starts the text: 6 for a first half, 7 for a second.
unsigned surrogate_at(std::string_view text) {
    unsigned code = 0;
    if (text.size() >= 6 && text.starts_with("\\u")) std::from_chars(&text[2], &text[2] + 4, code, 16);
    return code >> 11 == 0x1B ? code >> 10 & 7 : 0;
}

/// Programs that shorten a text leave half of an emoji, which the parser refuses.
std::string without_lone_surrogates(std::string text) {
    for (size_t at = 0; (at = text.find('\\', at)) != npos; at += 2) {
        const std::string_view rest = std::string_view(text).substr(at);
        if (surrogate_at(rest) == 6 && surrogate_at(rest.substr(6)) == 7) {
            at += 6;
        } else if (surrogate_at(rest) != 0) {
            text.replace(at + 2, 4, "FFFD");
        }
    }
    return text;
}

size_t size_of_value(std::string_view text) {
    if (analysis::is_json_opener(text[0])) return analysis::json_container_size(text);
    const size_t size =
        text[0] == '"' ? analysis::json_string_end(text, 1) : text.find_first_of(",]} \t\r\n");
    return size < text.size() ? size : npos;
}

}  // namespace

bool Json::is_true() const {
    bool truth = false;
    return value_ && value_->get(truth) == simdjson::SUCCESS && truth;
}

Json Json::operator[](std::string_view key) const {
    simdjson::dom::element member;
    return value_ && value_->at_key(key).get(member) == simdjson::SUCCESS ? Json(member) : Json();
}

std::string_view Json::text() const {
    std::string_view string;
    return value_ && value_->get(string) == simdjson::SUCCESS ? string : std::string_view();
}

std::string Json::scalar() const {
    if (!value_ || !value_->is_number()) return std::string(text());
    if (int64_t whole = 0; value_->get(whole) == simdjson::SUCCESS) return std::to_string(whole);
    return fmt::format("{}", value_->get_double().value_unsafe());
}

Json JsonParser::parse(std::string_view text) {
    simdjson::dom::element value;
    simdjson::error_code error = parser_.parse(text.data(), text.size()).get(value);
    if (error == simdjson::UTF8_ERROR || error == simdjson::STRING_ERROR) {
        const std::string mended = without_lone_surrogates(extract::to_utf8(text));
        error = parser_.parse(mended.data(), mended.size()).get(value);
    }
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    return error == simdjson::SUCCESS ? Json(value) : Json();
}

void JsonReader::read_file(const Content& content, const TakeUnread& unread,
                           const std::function<void(JsonReader&)>& read) {
    JsonReader reader(content, unread);
    if (reader.window_.first({}, 3) == extract::utf8_mark) reader.at_ = 3;
    try {
        while (reader.is_at_object() || reader.is_at_list()) read(reader);
        if (reader.at_ == content.size()) return;
    } catch (const Lost&) {
        // The rest is handed over as it is.
    }
    unread({reader.at_, content.size()});
}

char JsonReader::peek() {
    for (std::string_view bytes; !(bytes = window_.at_least({at_}, 1)).empty();) {
        for (const char byte : bytes) {
            if (!is_space(byte) && byte != ',') return byte;
            ++at_;
        }
    }
    return 0;
}

bool JsonReader::take(char sign) {
    if (peek() != sign) return false;
    ++at_;
    return true;
}

/// If another kind of value stands there, it takes that.
bool JsonReader::enter(char opener) {
    if (take(opener)) return true;
    if (const std::string_view text = take_text(); text != "null") unread_({at_ - text.size(), at_});
    return false;
}

std::string_view JsonReader::take_text() {
    constexpr size_t longest_value = size_t{64} << 20;
    if (peek() == 0) throw Lost();
    for (size_t wanted = 1; wanted <= 2 * longest_value;) {
        const std::string_view bytes = window_.at_least({at_}, wanted);
        if (const size_t size = size_of_value(bytes); size != npos && size > 0) {
            at_ += size;
            return bytes.substr(0, size);
        }
        if (at_ + bytes.size() == window_.size()) break;
        wanted = 2 * bytes.size();
    }
    throw Lost();
}

Json JsonReader::parse() {
    const std::string_view text = take_text();
    const Json value = parser_.parse(text);
    if (!value && text != "null") unread_({at_ - text.size(), at_});
    return value;
}

void JsonReader::read_members(const std::function<void(const std::string& key)>& read) {
    if (!enter('{')) return;
    while (!take('}')) {
        if (peek() != '"') throw Lost();
        const std::string key(parse().text());
        if (!take(':')) throw Lost();
        read(key);
    }
}

void JsonReader::read_elements(const std::function<void()>& read) {
    if (!enter('[')) return;
    while (!take(']')) read();
}

void JsonReader::parse_elements(const std::function<void(Json)>& visit) {
    read_elements([&] {
        if (const Json value = parse()) visit(value);
    });
}

}  // namespace windrow::formats::chats
