#include "formats/sdk/prose.h"

#include <array>

#include "base/ascii.h"
#include "base/local_zone.h"
#include "base/time.h"
#include "extract/charset/charset.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats {
namespace {

constexpr size_t flush_size = size_t{64} << 10;
constexpr size_t longest_paragraph = size_t{4} << 20;
constexpr size_t largest_base64 = size_t{256} << 20;

constexpr auto author_names =
    std::to_array<std::string_view>({"creator", "initial-creator", "author", "lastmodifiedby", "lastauthor"});
constexpr auto date_names =
    std::to_array<std::string_view>({"created", "creation-date", "modified", "lastsaved", "date"});
constexpr auto prose_names = std::to_array<std::string_view>(
    {"title", "subject", "description", "keyword", "keywords", "category", "contentstatus", "company",
     "manager", "user-defined", "printed-by", "publisher", "contributor", "rights", "identifier", "source",
     "coverage"});

bool is_among(std::string_view name, std::span<const std::string_view> names) {
    return std::find(names.begin(), names.end(), name) != names.end();
}

/// An ISO 8601 date. One without a zone is in the local zone.
std::optional<int64_t> parse_date(std::string_view text) {
    constexpr size_t day_size = 10;
    constexpr size_t second_size = 19;
    const size_t zone = std::min(text.find_first_of("Z+-", day_size), text.size());
    std::string local(text.substr(0, std::min(zone, second_size)));
    if (local.size() == second_size) local += 'Z';
    const std::optional<Period> period = parse_period(local);
    if (!period) return std::nullopt;
    const std::string_view offset = text.substr(zone);
    if (offset.empty() && text.size() > day_size) return local_zone().to_utc(period->first);
    if (offset.size() != 6) return period->first;
    const int64_t minutes =
        number_in<uint8_t>(offset.substr(1, 2)) * 60 + number_in<uint8_t>(offset.substr(4));
    return period->first + (offset[0] == '-' ? 60 : -60) * minutes;
}

}  // namespace

void Prose::open_paragraph() {
    if (++open_paragraphs_ > paragraphs_.size()) paragraphs_.emplace_back();
}

void Prose::add(std::string_view text, Change change) {
    if (open_paragraphs_ == 0) open_paragraph();
    Paragraph& paragraph = paragraphs_[open_paragraphs_ - 1];
    size_ += text.size();
    if (change != Change::none && !paragraph.earlier) paragraph.earlier = paragraph.text;
    if (change == Change::none || change == Change::inserted) {
        paragraph.text += text;
    } else {
        paragraph.has_deletions = true;
    }
    if (!paragraph.earlier && paragraph.text.size() < longest_paragraph) return;
    if (paragraph.earlier && change != Change::inserted) *paragraph.earlier += text;
    const size_t size = paragraph.text.size() + (paragraph.earlier ? paragraph.earlier->size() : 0);
    // Best cut between words.
    if (size >= longest_paragraph * (!text.empty() && is_space(text.back()) ? 1 : 2))
        write_paragraph(paragraph);
}

void Prose::close_paragraph() {
    if (open_paragraphs_ > 0) write_paragraph(paragraphs_[--open_paragraphs_]);
}

void Prose::close_paragraphs() {
    while (open_paragraphs_ > 0) close_paragraph();
    in_tag_ = false;
    end_row();
}

void Prose::write_paragraph(Paragraph& paragraph) {
    if (std::exchange(paragraph.has_deletions, false) && paragraph.earlier) write(*paragraph.earlier);
    write(paragraph.text);
    paragraph.text.clear();
    paragraph.earlier.reset();
}

void Prose::line(std::string_view text) {
    size_ += text.size();
    write(text);
}

void Prose::link(std::string_view target) {
    if (target.find_first_of(":@\\/") != std::string_view::npos && !target.starts_with('#'))
        line(extract::to_utf8(decode_hex_escapes(target, '%')));
}

void Prose::write(std::string_view text) {
    text = trim(text);
    if (text.empty()) return;
    if (body_is_open_ || !body_.empty()) body_ += separator_;
    body_ += text;
    separator_ = '\n';
    cell_has_text_ = true;
    if (body_.size() >= flush_size) flush();
}

void Prose::end_cell() {
    if (std::exchange(cell_has_text_, false)) separator_ = '\t';
}

void Prose::add_markup(std::string_view markup) {
    std::string text;
    for (const char c : markup) {
        if (c == '<' || c == '>') {
            in_tag_ = c == '<';
            if (in_tag_) text += ' ';
        } else if (!in_tag_) {
            text += c;
        }
    }
    add(text);
}

void Prose::flush() {
    if (body_.empty()) return;
    if (!std::exchange(body_is_open_, true)) sink_.begin_value(Field::body);
    sink_.text(body_);
    body_.clear();
}

void Prose::interrupt() {
    flush();
    body_is_open_ = false;
}

void Prose::value(Field field, std::string_view text) {
    sink_.value(field, text);
    body_is_open_ = false;
}

void Prose::property(std::string_view name, std::string_view text) {
    const std::string key = to_lower(name);
    text = trim(text);
    if (text.empty()) return;
    if (key == "title" && !std::exchange(has_title_, true)) {
        value(Field::title, text);
    } else if (is_among(key, author_names)) {
        if (authors_.emplace(text).second) value(Field::author, text);
    } else if (is_among(key, date_names)) {
        date_ = std::max(date_, parse_date(text));
    } else if (is_among(key, prose_names)) {
        line(text);
    }
}

void Prose::add_base64(std::string_view text) {
    if (base64_.size() <= largest_base64) base64_ += text;
}

void Prose::give_base64(std::string_view name) {
    const std::string encoded = std::exchange(base64_, {});
    ++children_;
    body_is_open_ = false;
    sink_.begin_child(
        {children_, name.empty() ? "object-" + std::to_string(children_) : std::string(name), name.empty()});
    sink_.child_bytes(decode_base64(encoded));
    sink_.end_child(encoded.size() <= largest_base64 ? Outcome()
                                                     : Outcome{Status::limit, "it is over 256 MB of base64"});
}

void Prose::finish() {
    constexpr int64_t year_1000 = -30'610'224'000;
    constexpr int64_t year_10000 = 253'402'300'800;
    close_paragraphs();
    if (styles_.hides_text()) flag(flags::hidden);
    for (const std::string_view label : styles_.labels()) line(label);
    for (const std::string& text : postscripts_) line(text);
    if (body_is_open_) flush();
    if (date_ && *date_ >= year_1000 && *date_ < year_10000) value(Field::date, format_utc(*date_));
    for (const std::string_view flag : flags_) value(Field::flag, flag);
    flush();
}

}  // namespace windrow::formats
