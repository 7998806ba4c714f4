#include "formats/pages/html_pages.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/ascii.h"
#include "base/utf8.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/builtin/text/html_tokenizer.h"
#include "formats/pages/artwork.h"
#include "formats/pages/html_styles.h"
#include "formats/pages/pictures.h"

namespace windrow::formats {
namespace {

constexpr std::string_view page_start =
    "<!DOCTYPE html><meta charset=utf-8><style>"
    "@page{margin:48pt 50pt 18pt 54pt}"
    "body{margin:0;font-family:sans-serif;line-height:1.25;overflow-wrap:break-word}"
    "pre{margin:0;font-family:monospace;font-size:10pt;line-height:1.15;white-space:pre-wrap}"
    "p{margin:0.6em 0}"
    "blockquote{margin:0.4em 0;padding-left:7pt;border-style:solid;border-width:0 0 0 0.75pt}"
    "ul,ol{margin:0.4em 0;padding-left:22pt}"
    "table{margin:0.4em 0;font-size:9pt}"
    "td,th{padding:0;line-height:1.45}"
    "a{color:#00C;text-decoration:underline}"
    "a.anchor{color:inherit;text-decoration:none}"
    ".close{margin:0}"
    ".heading{margin-left:24pt;text-indent:-24pt}"
    "</style><body>";

void append_escaped(std::string& html, std::string_view text) {
    for (const char c : text) {
        if (c == '<' || c == '&') {
            html += c == '<' ? "&lt;" : "&amp;";
        } else {
            html += c != '\n' && (c == 0x7F || (c >= 0 && c < ' ')) ? ' ' : c;
        }
    }
}

/// With LF for each line end, and spaces for tabs.
std::string as_printed(std::string_view text) {
    constexpr size_t tab_size = 8;
    // MuPDF takes time by the square of a word's length to break it.
    constexpr size_t longest_word = 840;
    std::string printed;
    size_t column = 0;
    size_t word = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '\r' && text.substr(at).starts_with("\r\n")) continue;
        if (c == '\n' || c == '\r' || c == '\f') {
            printed += '\n';
            column = word = 0;
        } else if (c == '\t') {
            printed.append(tab_size - column % tab_size, ' ');
            column = word = 0;
        } else {
            if (!is_continuation_byte(c)) {
                ++column;
                word = c == ' ' ? 0 : word + 1;
                if (word % longest_word == 1 && word > 1) printed += '\n';
            }
            printed += c;
        }
    }
    return printed;
}

/// 0 if it starts with none.
size_t leading_number(std::string_view text) {
    size_t number = 0;
    text = trim(text);
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

size_t span_of(const HtmlTag& cell, std::string_view attribute) {
    constexpr size_t longest = 1000;
    return std::clamp<size_t>(leading_number(cell.attribute(attribute)), 1, longest);
}

bool is_cell(const HtmlTag& tag) {
    return tag.name == "td" || tag.name == "th";
}

struct TableShape {
    size_t rows = 0;
    size_t columns = 0;
    size_t columns_in_row = 0;
    bool holds_table = false;
};

/// Measures a page's tables, in the order in which they start.
class TableSurvey : public HtmlTokenizer::Handler {
  public:
    std::vector<TableShape> shapes;

    void text(std::string_view /*text*/) override {}
    bool wants_attributes(std::string_view name) override { return name == "td" || name == "th"; }

    void tag(const HtmlTag& tag) override {
        if (tag.name == "table" && !tag.is_end) {
            if (!open_.empty()) shapes[open_.back()].holds_table = true;
            open_.push_back(shapes.size());
            shapes.emplace_back();
        }
        if (open_.empty()) return;
        TableShape& shape = shapes[open_.back()];
        if (tag.is_end) {
            if (tag.name == "table") open_.pop_back();
        } else if (tag.name == "tr") {
            ++shape.rows;
            shape.columns_in_row = 0;
        } else if (is_cell(tag)) {
            shape.columns = std::max(shape.columns, shape.columns_in_row += span_of(tag, "colspan"));
        }
    }

  private:
    std::vector<size_t> open_;
};

void tokenize(std::string_view html, HtmlTokenizer::Handler& handler) {
    HtmlTokenizer tokenizer(handler);
    tokenizer.feed(html);
    tokenizer.finish();
}

}  // namespace

/// Writes the tags that are known to be harmless, and no attribute as it came.
class HtmlPages::Cleaner : public HtmlTokenizer::Handler {
  public:
    Cleaner(HtmlPages& pages, const Resources& resources, std::vector<TableShape> shapes, Tables tables)
        : pages_(pages),
          html_(pages.html_),
          resources_(resources),
          shapes_(std::move(shapes)),
          wanted_(tables) {}

    void text(std::string_view text) override {
        if (is_in_title_) return;
        if (!trim(text).empty()) begin_content();
        pages_.add_words(text);
    }

    bool wants_attributes(std::string_view /*name*/) override { return true; }

    void tag(const HtmlTag& tag) override {
        const std::string& name = tag.name;
        // A title that is never closed must not hide the page.
        is_in_title_ = name == "title" && !tag.is_end && !tag.closes_itself;
        if (name == "table") return tag.is_end ? end_table() : begin_table();
        if (name == "tr" || is_cell(tag)) return table_part(tag);
        if (name == "img" && !tag.is_end) return picture(tag);
        if (name == "input" && !tag.is_end) return form_field(tag);
        if (name == "a")
            return write(tag.is_end || !tag.attribute("href").empty() ? "a" : "a class=anchor", tag);
        if (is_one_of_ignoring_case(name, {"b", "i", "u", "s", "em", "strong", "sub", "sup", "strike", "del",
                                           "ins", "code", "tt", "small", "big", "cite", "span"}))
            return write(name, tag);
        if (name == "font" || name == "mark") return write("span", tag);
        const bool is_kept_block =
            is_one_of_ignoring_case(name, {"p", "div", "br", "hr", "pre", "blockquote", "ul", "ol", "li",
                                           "dl", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6"});
        if (!is_kept_block &&
            !is_one_of_ignoring_case(name, {"address", "article", "aside", "caption", "center", "details",
                                            "fieldset", "figcaption", "figure", "footer", "form", "header",
                                            "main", "nav", "option", "section", "summary", "textarea"}))
            return;
        if (tables_.empty() || tables_.back().form == TableForm::blocks)
            return write(is_kept_block ? name : "div", tag);
        // MuPDF 1.21 draws a block in a cell over the first column, so cells get only line breaks.
        html_ += ' ';
        needs_break_ = cell_has_content_ && tables_.back().form == TableForm::grid;
    }

  private:
    /// MuPDF gives all columns the same width, which suits only a plain table with few of them.
    enum class TableForm : uint8_t { grid, lines, blocks };

    struct Table {
        TableForm form;
        size_t column = 0;
        /// For each column, how many more rows a cell above reaches down.
        std::vector<size_t> covered = {};
    };

    void begin_content() {
        if (std::exchange(needs_break_, false)) html_ += "<br>";
        cell_has_content_ = true;
    }

    void write(std::string_view name, const HtmlTag& tag) {
        if (tag.is_end) return void(html_ += fmt::format("</{}>", name));
        // Word's style sheet takes the margins from its paragraphs.
        const bool is_close = tag.attribute("class").find("Mso") != std::string::npos;
        html_ += fmt::format("<{}{} style=\"{}\">", name, is_close ? " class=close" : "", safe_style(tag));
    }

    void begin_table() {
        constexpr size_t most_columns = 10;
        const TableShape& shape = shapes_.at(tables_seen_++);
        const bool is_layout = shape.holds_table || shape.columns < 2 || shape.rows < 2;
        const bool fits = shape.columns <= most_columns && wanted_ == Tables::as_grids;
        tables_.push_back({is_layout ? TableForm::blocks : fits ? TableForm::grid : TableForm::lines});
        html_ += tables_.back().form == TableForm::grid ? "<table>" : "<div></div>";
    }

    void end_table() {
        if (tables_.empty()) return;
        html_ += tables_.back().form == TableForm::grid ? "</table>" : "<div></div>";
        tables_.pop_back();
    }

    void table_part(const HtmlTag& tag) {
        if (tables_.empty() || tables_.back().form == TableForm::blocks) return void(html_ += "<div></div>");
        cell_has_content_ = needs_break_ = false;
        if (tag.is_end) return;
        Table& table = tables_.back();
        const bool is_grid = table.form == TableForm::grid;
        if (tag.name == "tr") {
            table.column = 0;
            for (size_t& rows : table.covered) rows -= rows > 0 ? 1 : 0;
            return void(html_ += is_grid ? "<tr>" : "<p></p>");
        }
        // Empty cells stand in for spans, so that each cell stays in its column.
        const auto next_cell = [&] { return table.column++ == 0 || is_grid ? "" : " | "; };
        while (table.column < table.covered.size() && table.covered[table.column] > 0)
            html_.append(next_cell()).append(is_grid ? "<td>" : "");
        const size_t end = table.column + span_of(tag, "colspan");
        table.covered.resize(std::max(table.covered.size(), end));
        for (size_t column = table.column; column < end; ++column)
            table.covered[column] = span_of(tag, "rowspan");
        html_ += next_cell();
        if (is_grid) write(tag.name, tag);
    }

    void picture(const HtmlTag& tag) {
        begin_content();
        const std::string source(trim(tag.attribute("src")));
        const size_t width = leading_number(tag.attribute("width"));
        const size_t height = leading_number(tag.attribute("height"));
        const std::string file = as_plain_picture(find_file(source));
        if (file.empty()) {
            const bool is_spacer = width == 1 || height == 1;
            const std::string alt(trim(tag.attribute("alt")));
            if (!alt.empty() || !is_spacer)
                pages_.add_words(alt.empty() ? "[picture]" : "[picture: " + alt + "]");
            return;
        }
        // MuPDF tells a picture's format by its bytes.
        html_ += "<img src=\"data:image/png;base64,";
        append_base64(html_, file);
        constexpr double points_per_pixel = 0.75;
        const bool has_size = width > 0 && height > 0 && !tag.attribute("width").ends_with('%');
        html_ += has_size ? fmt::format("\" style=\"width:{}pt;height:{}pt\">",
                                        points_per_pixel * static_cast<double>(width),
                                        points_per_pixel * static_cast<double>(height))
                          : "\">";
    }

    std::string find_file(std::string_view url) const {
        constexpr std::string_view encoding = ";base64,";
        if (const size_t mark = url.find(encoding);
            url.starts_with("data:") && mark != std::string_view::npos)
            return decode_base64(url.substr(mark + encoding.size()));
        auto found = resources_.find(url);
        if (found == resources_.end()) found = resources_.find(decode_hex_escapes(url, '%'));
        return found == resources_.end() ? std::string() : found->second;
    }

    void form_field(const HtmlTag& tag) {
        const std::string type = tag.attribute("type");
        if (is_one_of_ignoring_case(type, {"checkbox", "radio"})) {
            const bool is_checked =
                std::ranges::count(tag.attributes, "checked", &HtmlTag::Attribute::name) > 0;
            pages_.add_words(is_checked ? "[x]" : "[ ]");
        } else if (!is_one_of_ignoring_case(type, {"hidden", "password"})) {
            pages_.add_words("[" + tag.attribute("value") + "]");
        }
    }

    HtmlPages& pages_;
    std::string& html_;
    const Resources& resources_;
    std::vector<TableShape> shapes_;
    Tables wanted_;
    size_t tables_seen_ = 0;
    std::vector<Table> tables_;
    bool is_in_title_ = false;
    bool cell_has_content_ = false;
    bool needs_break_ = false;
};

HtmlPages::HtmlPages() : html_(page_start) {}

void HtmlPages::add_words(std::string_view text) {
    letters_ += std::ranges::count_if(text, is_alphanumeric);
    append_escaped(html_, text);
}

void HtmlPages::add_text(std::string_view text) {
    // Empty lines at the end could make an empty page.
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    html_ += "<pre>\n";
    add_words(as_printed(text));
    html_ += "</pre>";
}

void HtmlPages::add_headings(const std::vector<pages::Heading>& headings) {
    for (const pages::Heading& heading : headings) {
        html_ += "<div class=heading><b>";
        add_words(heading.label);
        html_ += ":</b> ";
        add_words(as_printed(heading.value));
        html_ += "</div>";
    }
    if (!headings.empty()) html_ += "<hr>";
}

void HtmlPages::add_html(std::string_view html, const Resources& resources, Tables tables) {
    TableSurvey survey;
    tokenize(html, survey);
    Cleaner cleaner(*this, resources, std::move(survey.shapes), tables);
    html_ += "<div>";
    tokenize(html, cleaner);
    html_ += "</div>";
}

fz_rect html_page_box(Paper paper) {
    fz_rect box = paper_box(paper);
    box.y1 -= least_band_height;
    return box;
}

std::string label_html(std::string_view lines, int size, std::string_view alignment) {
    std::string html = fmt::format(
        "<!DOCTYPE html><meta charset=utf-8><style>@page{{margin:0}}body{{margin:0;font-family:sans-serif;"
        "font-weight:bold;font-size:{}pt;line-height:1.2;text-align:{};white-space:pre-wrap;"
        "overflow-wrap:break-word}}</style><body>",
        size, alignment);
    append_escaped(html, as_printed(lines));
    return html;
}

}  // namespace windrow::formats
