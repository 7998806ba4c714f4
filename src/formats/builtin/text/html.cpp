#include "formats/builtin/text/html.h"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "base/ascii.h"
#include "formats/builtin/formats.h"
#include "formats/builtin/mail/transfer_encoding.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t charset_reach = size_t{16} << 10;
constexpr size_t longest_title = 4096;
constexpr size_t body_buffer_size = size_t{64} << 10;
constexpr size_t aside_buffer_size = size_t{1} << 20;

/// Whether the element starts a new line or box. Unknown ones do not, as in a browser.
bool separates_words(std::string_view name) {
    static const std::unordered_set<std::string_view> names = {
        "address",  "article",    "aside",   "blockquote", "body",     "br",       "button",   "caption",
        "center",   "dd",         "details", "dialog",     "dir",      "div",      "dl",       "dt",
        "fieldset", "figcaption", "figure",  "footer",     "form",     "frame",    "h1",       "h2",
        "h3",       "h4",         "h5",      "h6",         "head",     "header",   "hgroup",   "hr",
        "html",     "iframe",     "img",     "input",      "legend",   "li",       "listing",  "main",
        "marquee",  "menu",       "nav",     "noframes",   "noscript", "ol",       "optgroup", "option",
        "p",        "plaintext",  "pre",     "rt",         "section",  "select",   "summary",  "svg",
        "table",    "tbody",      "td",      "template",   "text",     "textarea", "tfoot",    "th",
        "thead",    "title",      "tr",      "ul",         "xmp"};
    return names.contains(name);
}

/// The value after `key` and an equals sign.
std::string setting_in(std::string_view text, std::string_view key) {
    const std::string lower = to_lower(text);
    const size_t at = lower.find(key);
    if (at == npos) return {};
    const size_t begin = lower.find_first_not_of(" \t\r\n=\"'", at + key.size());
    if (begin == npos) return {};
    return lower.substr(begin, lower.find_first_of(" \t\r\n;\"'", begin) - begin);
}

class CharsetFinder : public HtmlTokenizer::Handler {
  public:
    std::string charset;

    void text(std::string_view /*text*/) override {}
    bool wants_attributes(std::string_view tag_name) override { return tag_name == "meta"; }
    void tag(const HtmlTag& tag) override {
        if (charset.empty()) charset = tag.attribute("charset");
        if (charset.empty()) charset = setting_in(tag.attribute("content"), "charset");
    }
};

std::string charset_in_markup(std::string_view head) {
    CharsetFinder finder;
    HtmlTokenizer tokenizer(finder);
    tokenizer.feed(head);
    tokenizer.finish();
    if (finder.charset.empty() && head.starts_with("<?xml"))
        finder.charset = setting_in(head.substr(0, head.find('>')), "encoding");
    // A declaration that could be read as ASCII is not in UTF-16.
    return extract::non_ascii_charset({}, finder.charset).empty() ? finder.charset : "";
}

/// The part of a link's target that is worth finding. Relative links and scripts have none.
std::string link_evidence(std::string_view target) {
    target = trim(target);
    const std::string scheme = to_lower(target.substr(0, target.find(':') + 1));
    if (scheme == "mailto:" || scheme == "tel:") {
        target.remove_prefix(scheme.size());
    } else if (scheme != "http:" && scheme != "https:" && scheme != "ftp:" && scheme != "file:") {
        return {};
    }
    std::string decoded = decode_hex_escapes(target, '%');
    return extract::is_utf8(decoded) ? std::move(decoded) : std::string(target);
}

std::string collapse_spaces(std::string_view text) {
    std::string collapsed(trim(text));
    std::replace_if(
        collapsed.begin(), collapsed.end(), [](char c) { return is_space(c); }, ' ');
    const auto both_spaces = [](char a, char b) { return a == ' ' && b == ' '; };
    collapsed.erase(std::unique(collapsed.begin(), collapsed.end(), both_spaces), collapsed.end());
    return collapsed;
}

}  // namespace

HtmlReader::HtmlReader(Sink& sink, std::string_view declared_charset, Role role)
    : sink_(sink), role_(role), declared_charset_(declared_charset) {}

void HtmlReader::feed(std::string_view bytes) {
    if (!decoder_) {
        const std::string_view more = bytes.substr(0, charset_reach - head_.size());
        head_ += more;
        if (head_.size() < charset_reach) return;
        bytes.remove_prefix(more.size());
        start_decoding();
    }
    decoder_->feed(bytes);
}

void HtmlReader::finish() {
    if (!decoder_) start_decoding();
    decoder_->finish();
    tokenizer_.finish();
    end_title();
    write_asides();
}

void HtmlReader::start_decoding() {
    std::string charset = declared_charset_;
    // Mailers write us-ascii when they have not looked.
    if (charset.empty() || equal_ignoring_case(charset, "us-ascii")) {
        if (std::string own = charset_in_markup(head_); !own.empty()) charset = std::move(own);
    }
    decoder_ =
        std::make_unique<extract::Decoder>(charset, [this](std::string_view html) { tokenizer_.feed(html); });
    decoder_->feed(head_);
}

void HtmlReader::text(std::string_view text) {
    if (in_title_) {
        title_ += text;
        if (title_.size() > longest_title) end_title();
        return;
    }
    const size_t used = body_.size();
    body_.resize(used + text.size() + 1);
    char* out = body_.data() + used;
    char separator = separator_;
    for (const char c : text) {
        if (is_space(c)) {
            if (separator != '\n') separator = preformatted_ && c == '\n' ? '\n' : ' ';
        } else if (c != '\0') {
            if (separator != 0 && (body_begun_ || out != body_.data())) *out++ = separator;
            separator = 0;
            *out++ = c;
        }
    }
    separator_ = separator;
    body_.resize(out - body_.data());
    if (body_.size() >= body_buffer_size) write_body();
}

bool HtmlReader::wants_attributes(std::string_view tag_name) {
    return tag_name == "a" || tag_name == "img" || tag_name == "area" || tag_name == "meta" ||
           tag_name == "input" || tag_name == "form";
}

void HtmlReader::tag(const HtmlTag& tag) {
    const std::string_view name = tag.name;
    const bool separates = separates_words(name);
    if (separates) {
        // Any block ends a title, so one that is never closed does not swallow the page.
        end_title();
        separator_ = '\n';
        if (name == "pre" || name == "textarea" || name == "xmp") preformatted_ = !tag.is_end;
        if (name == "title" && !tag.is_end && !tag.closes_itself)
            in_title_ = !std::exchange(had_title_, true);
    }
    if (!tag.attributes.empty()) read_attributes(tag);
    // Writing them ends the body value, which does least harm between blocks.
    if (aside_bytes_ > (separates ? 1 : 2) * aside_buffer_size) write_asides();
}

void HtmlReader::read_attributes(const HtmlTag& tag) {
    if (tag.name == "meta") {
        const std::string name = to_lower(tag.attribute("name"));
        if (name == "author") set_aside(Field::author, tag.attribute("content"));
        if (name == "description" || name == "keywords") set_aside(Field::body, tag.attribute("content"));
        return;
    }
    set_aside(Field::body, tag.attribute("alt"));
    set_aside(Field::body, link_evidence(tag.attribute(tag.name == "form" ? "action" : "href")));
    if (tag.name == "input") {
        // Hidden fields are mostly tokens, but mail forms name their recipient in one.
        const std::string value = tag.attribute("value");
        if (to_lower(tag.attribute("type")) != "hidden" || value.find('@') != npos)
            set_aside(Field::body, value);
    }
}

void HtmlReader::end_title() {
    if (!std::exchange(in_title_, false)) return;
    if (title_.size() > longest_title) return text(title_);
    set_aside(Field::title, title_);
    if (!body_begun_ && body_.empty()) write_asides();
}

void HtmlReader::set_aside(Field field, std::string_view text) {
    if (text.empty()) return;
    Aside aside{role_ == Role::part ? Field::body : field, collapse_spaces(text)};
    if (!asides_.empty() && asides_.back().field == aside.field && asides_.back().text == aside.text) return;
    aside_bytes_ += sizeof aside + aside.text.size();
    asides_.push_back(std::move(aside));
}

void HtmlReader::write_body() {
    if (body_.empty()) return;
    if (!std::exchange(body_begun_, true)) sink_.begin_value(Field::body);
    sink_.text(body_);
    body_.clear();
}

void HtmlReader::write_asides() {
    write_body();
    for (const Aside& aside : asides_) sink_.value(aside.field, aside.text);
    asides_.clear();
    aside_bytes_ = 0;
    body_begun_ = false;
}

void parse_html(const Input& input, Sink& sink) {
    HtmlReader reader(sink, input.charset, HtmlReader::Role::document);
    input.content.for_each_chunk([&](std::string_view bytes) { reader.feed(bytes); });
    reader.finish();
}

}  // namespace windrow::formats
