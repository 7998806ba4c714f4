#include "formats/builtin/text/html.h"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "base/ascii.h"
#include "base/time.h"
#include "extract/identify/file_types.h"
#include "formats/builtin/formats.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/builtin/text/html_charset.h"
#include "formats/sdk/document_dates.h"
#include "formats/sdk/escapes.h"
#include "formats/sdk/text_sink.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t charset_reach = size_t{16} << 10;
constexpr size_t longest_title = 4096;
constexpr size_t body_buffer_size = size_t{64} << 10;
constexpr size_t aside_buffer_size = size_t{1} << 20;
constexpr std::string_view comment_label = "Comment";
constexpr std::string_view data_label = "Data";

/// Whether the element starts a new line or box. Unknown ones do not, as in a browser.
bool separates_words(std::string_view name) {
    static const std::unordered_set<std::string_view> names = {
        "address",  "article",    "aside",    "blockquote", "body",     "br",      "button",   "caption",
        "center",   "dd",         "details",  "dialog",     "dir",      "div",     "dl",       "dt",
        "fieldset", "figcaption", "figure",   "footer",     "form",     "frame",   "h1",       "h2",
        "h3",       "h4",         "h5",       "h6",         "head",     "header",  "hgroup",   "hr",
        "html",     "iframe",     "img",      "input",      "legend",   "li",      "listing",  "main",
        "marquee",  "menu",       "nav",      "noframes",   "noscript", "ol",      "optgroup", "option",
        "p",        "plaintext",  "pre",      "section",    "select",   "summary", "svg",      "table",
        "tbody",    "td",         "template", "text",       "textarea", "tfoot",   "th",       "thead",
        "title",    "tr",         "ul",       "xmp"};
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

std::string charset_of_page(std::string_view head, std::string_view declared) {
    // Mailers write us-ascii when they have not looked.
    if (declared.empty() || equal_ignoring_case(declared, "us-ascii")) {
        if (std::string own = charset_in_markup(head); !own.empty()) return own;
    }
    return std::string(declared);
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

/// Whether a script of this type is data, such as JSON-LD or a template, and not a program.
bool is_data_type(std::string_view type) {
    const std::string lower = to_lower(type);
    return lower.find('/') != npos && lower.find("script") == npos;
}

/// Whether Outlook or Internet Explorer prints what a comment holds. An <xml> there has Office's properties.
bool is_conditional_text(std::string_view comment) {
    return comment.starts_with("[if") && comment.find("<xml") == npos;
}

/// The names of LibreOffice, Dublin Core and Open Graph.
std::optional<Field> date_field_of_meta(std::string_view name) {
    if (is_one_of_ignoring_case(name,
                                {"created", "dcterms.created", "dc.date.created", "article:published_time"}))
        return Field::document_created;
    if (is_one_of_ignoring_case(name, {"changed", "last-modified", "dcterms.modified", "dc.date.modified",
                                       "article:modified_time"}))
        return Field::document_modified;
    return std::nullopt;
}

}  // namespace

HtmlReader::HtmlReader(Sink& sink, FoundFiles& files, std::string_view declared_charset, Role role)
    : sink_(sink), files_(files), role_(role), declared_charset_(declared_charset) {}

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
    data_urls_.finish();
    end_text();
    if (role_ != Role::document) return;
    if (has_hidden_text_) sink_.value(Field::flag, flags::hidden);
    if (has_deleted_text_) sink_.value(Field::flag, flags::revisions);
}

void HtmlReader::end_text() {
    tokenizer_.finish();
    end_title();
    end_unprinted();
    write_asides();
}

void HtmlReader::start_decoding() {
    const std::string charset = charset_of_page(head_, declared_charset_);
    decoder_ = std::make_unique<extract::Decoder>(charset, [this](std::string_view html) {
        data_urls_.feed(html);
        tokenizer_.feed(html);
    });
    decoder_->feed(head_);
}

void HtmlReader::text(std::string_view text) {
    if (in_title_) {
        title_ += text;
        if (title_.size() > longest_title) end_title();
        return;
    }
    is_after_edit_ = false;
    add_to_body(ruby_.base_of(text, body_));
}

void HtmlReader::add_to_body(std::string_view text) {
    if (separator_ == '\n' || separator_ == '\t') {
        while (!text.empty() && (is_space(text[0]) || text[0] == '\0')) text.remove_prefix(1);
        if (text.empty()) return;
        start_line_or_cell();
    }
    const bool had_text = has_text();
    const size_t used = body_.size();
    body_.resize(used + text.size() + 1);
    char* const start = body_.data() + used;
    char* out = start;
    char separator = separator_;
    for (const char c : text) {
        if (is_space(c)) {
            if (separator != '\n') separator = preformatted_ && c == '\n' ? '\n' : ' ';
        } else if (c != '\0') {
            if (separator != 0 && (had_text || out != start)) *out++ = separator;
            separator = 0;
            *out++ = c;
        }
    }
    separator_ = separator;
    body_.resize(out - body_.data());
    // A mark is widened to whole words, so the text is best cut between two.
    const size_t held = body_.size() + marked_.plain().size();
    if (held >= (separator != 0 ? body_buffer_size : aside_buffer_size)) write_body();
}

/// Text stands after as many tabs as its cell has columns before it, also on the later lines of the cell.
void HtmlReader::start_line_or_cell() {
    const bool continues_row = std::exchange(separator_, 0) == '\t' && has_text();
    if (!continues_row) {
        if (has_text()) body_ += '\n';
        last_column_ = 0;
    }
    const size_t tabs = std::min(tables_.column() - last_column_, spare_tabs_);
    spare_tabs_ -= tabs;
    body_.append(continues_row ? std::max<size_t>(tabs, 1) : tabs, '\t');
    last_row_ = tables_.row();
    last_column_ = tables_.column();
}

void HtmlReader::set_mark(Mark mark) {
    if (!trim(body_).empty()) {
        has_hidden_text_ |= mark_ == Mark::hidden;
        has_deleted_text_ |= mark_ == Mark::deleted;
    }
    other_readings_.add(body_, mark_);
    marked_.add(body_, std::exchange(mark_, mark));
    body_.clear();
}

bool HtmlReader::wants_attributes(std::string_view tag_name) {
    return tag_name == "meta" || tag_name == "input" || tag_name == "form" || tag_name == "script";
}

bool HtmlReader::wants_attribute(std::string_view name) {
    return name == "href" || name == "alt" || name == "style" || name == "hidden" || name == "colspan" ||
           name == "rowspan" || name == "title" || name == "aria-label" || name == "placeholder" ||
           name == "download" || name == "srcdoc";
}

void HtmlReader::tag(const HtmlTag& tag) {
    constexpr size_t tabs_per_tag = 8;
    const std::string_view name = tag.name;
    end_unprinted();
    const bool separates = separates_words(name);
    if (separates) {
        // Any block ends a title, so one that is never closed does not swallow the page.
        end_title();
        if (name[0] == 't') tables_.take(tag);
        spare_tabs_ += tabs_per_tag;
        separator_ = tables_.row() == last_row_ && tables_.column() > last_column_ ? '\t' : '\n';
        if (name == "pre" || name == "textarea" || name == "xmp") preformatted_ = !tag.is_end;
        if (name == "title" && !tag.is_end && !tag.closes_itself)
            in_title_ = !std::exchange(had_title_, true);
    }
    ruby_.take(tag, separates);
    // A word and its replacement are two words.
    const bool is_edit = name == "del" || name == "ins";
    if (std::exchange(is_after_edit_, is_edit && tag.is_end) && is_edit && !tag.is_end && separator_ == 0)
        separator_ = ' ';
    marks_.take(tag, separates);
    if (marks_.current() != mark_) set_mark(marks_.current());
    if (!tag.attributes.empty()) read_attributes(tag);
    // Writing them ends the body value, which does least harm between blocks.
    if (aside_bytes_ + ruby_.held_bytes() > (separates ? 1 : 2) * aside_buffer_size) write_asides();
}

void HtmlReader::read_attributes(const HtmlTag& tag) {
    const std::string_view element = tag.name;
    if (element == "meta") {
        const std::string name = to_lower(tag.attribute("name"));
        const std::string content = tag.attribute("content");
        if (name == "author") return set_aside(Field::author, content);
        if (name == "description" || name == "keywords") return set_aside(Field::body, content);
        if (name == "changedby" && role_ == Role::document) return set_aside(Field::editor, content);
        const std::string key = name.empty() ? tag.attribute("property") : name;
        if (const std::optional<Field> field = date_field_of_meta(key); field && role_ == Role::document) {
            if (const auto date = parse_document_date(trim(content))) set_aside(*field, format_utc(*date));
        }
        // The others steer browsers and crawlers, unless they describe the page in a named scheme.
        if (key.find_first_of(".:") != npos) set_aside_header("Meta", content);
        return;
    }
    if (element == "script" && !tag.closes_itself && is_data_type(tag.attribute("type")))
        unprinted_label_ = data_label;
    if (element == "a" || element == "area" || element == "img" || element == "input" || element == "form") {
        set_aside(Field::body, tag.attribute("alt"));
        set_aside(Field::body, link_evidence(tag.attribute(element == "form" ? "action" : "href")));
    }
    if (element == "input") {
        // Hidden fields are mostly tokens, but mail forms name their recipient in one.
        const std::string value = tag.attribute("value");
        if (to_lower(tag.attribute("type")) != "hidden" || value.find('@') != npos) {
            set_aside(Field::body, value);
        } else if (value.find(' ') != npos) {
            set_aside_header(data_label, value);
        }
    }
    for (const HtmlTag::Attribute& attribute : tag.attributes) {
        const std::string_view name = attribute.name;
        if (name == "srcdoc") {
            set_aside(Field::body, text_of_inner_page(tag.attribute(name)));
        } else if (name == "title" || name == "aria-label" || name == "placeholder" || name == "download") {
            set_aside_header("Label", tag.attribute(name));
        }
    }
}

void HtmlReader::code(std::string_view text) {
    if (!unprinted_label_.empty()) add_unprinted(text);
}

void HtmlReader::comment(std::string_view text) {
    if (unprinted_label_.empty()) {
        unprinted_label_ = comment_label;
        // The tokenizer gives the opening dashes too.
        text.remove_prefix(std::min(text.find_first_not_of('-'), text.size()));
    }
    add_unprinted(text);
}

void HtmlReader::end_comment() {
    end_unprinted();
    if (aside_bytes_ > 2 * aside_buffer_size) write_asides();
}

void HtmlReader::add_unprinted(std::string_view text) {
    unprinted_ += text;
    if (unprinted_.size() < 16 * aside_buffer_size) return;
    const std::string_view label = unprinted_label_;
    end_comment();
    unprinted_label_ = label;
}

void HtmlReader::end_unprinted() {
    const std::string_view label = std::exchange(unprinted_label_, {});
    if (unprinted_.empty()) return;
    std::string text = std::exchange(unprinted_, {});
    const std::string_view start = trim(text);
    if (label == data_label && !start.starts_with('<'))
        return set_aside_header(label, unescaped(text, Escapes::cut_json));
    if (label == comment_label && start.starts_with("[if")) {
        const bool is_printed = is_conditional_text(start);
        text = text_of_inner_page(start.substr(std::min(start.find('>'), start.size() - 1) + 1));
        if (is_printed) return set_aside(Field::body, text);
    } else if (text.find("</") != npos || start.starts_with("<![") || text.find("=\"") != npos) {
        text = text_of_inner_page(text);
    }
    set_aside_header(label, text);
}

/// A deeper page becomes a child, where the caller's limits apply.
std::string HtmlReader::text_of_inner_page(std::string_view html) {
    constexpr int deepest = 4;
    if (depth_ == deepest) {
        files_.add(
            {{.charset = "utf-8", .declared_type = std::string(extract::types::html)}, std::string(html)});
        return {};
    }
    /// Keeps the inner page's headers apart from its text.
    struct InnerSink : TextSink {
        std::vector<std::string> headers;
        bool is_header = false;

        void begin_value(Field field) override {
            is_header = field == Field::header;
            is_header ? void(headers.emplace_back()) : TextSink::begin_value(field);
        }
        void text(std::string_view utf8) override { (is_header ? headers.back() : lines) += utf8; }
    } inner;
    HtmlReader reader(inner, files_, {}, Role::part);
    reader.depth_ = depth_ + 1;
    reader.tokenizer_.feed(html);
    reader.end_text();
    for (const std::string& header : inner.headers) set_aside(Field::header, header);
    return std::move(inner.lines);
}

void HtmlReader::end_title() {
    if (!std::exchange(in_title_, false)) return;
    if (title_.size() > longest_title) return text(title_);
    set_aside(Field::title, title_);
    if (!has_text()) write_asides();
}

void HtmlReader::set_aside(Field field, std::string_view text) {
    if (text.empty()) return;
    Aside aside{role_ == Role::part && field != Field::header ? Field::body : field, collapse_spaces(text)};
    if (!asides_.empty() && asides_.back().field == aside.field && asides_.back().text == aside.text) return;
    aside_bytes_ += sizeof aside + aside.text.size();
    asides_.push_back(std::move(aside));
}

void HtmlReader::set_aside_header(std::string_view label, std::string_view text) {
    if (std::ranges::any_of(text, [](char c) { return is_alphanumeric(c) || !is_ascii(c); }))
        set_aside(Field::header, std::string(label).append(": ").append(text));
}

void HtmlReader::write_body() {
    if (mark_ != Mark::none || !marked_.plain().empty()) {
        set_mark(mark_);
        body_ = marked_.str();
        marked_.clear();
        for (const std::string& reading : other_readings_.take()) set_aside(Field::body, reading);
    }
    if (body_.empty()) return;
    if (!std::exchange(body_begun_, true)) sink_.begin_value(Field::body);
    sink_.text(body_);
    body_.clear();
}

void HtmlReader::write_asides() {
    write_body();
    sink_.value(Field::body, collapse_spaces(ruby_.take_readings()));
    for (const Aside& aside : asides_) sink_.value(aside.field, aside.text);
    asides_.clear();
    aside_bytes_ = 0;
    body_begun_ = false;
}

std::string html_to_utf8(std::string_view html, std::string_view declared_charset) {
    std::string utf8;
    extract::Decoder decoder(charset_of_page(html.substr(0, charset_reach), declared_charset),
                             [&](std::string_view more) { utf8 += more; });
    decoder.feed(html);
    decoder.finish();
    return utf8;
}

void parse_html(const Input& input, Sink& sink) {
    FoundFiles files;
    HtmlReader reader(sink, files, input.charset, HtmlReader::Role::document);
    input.content.for_each_chunk([&](std::string_view bytes) { reader.feed(bytes); });
    reader.finish();
    files.give(sink);
}

}  // namespace windrow::formats
