#include "formats/revenge/collector.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "formats/sdk/numbers.h"
#include "formats/sdk/odf_property.h"

namespace windrow::formats {
namespace {

std::string text_of(const Properties& properties, const char* key) {
    const librevenge::RVNGProperty* property = properties[key];
    return property != nullptr ? extract::to_utf8(property->getStr().cstr()) : "";
}

int number_of(const Properties& properties, const char* key) {
    return properties[key] != nullptr ? properties[key]->getInt() : 0;
}

/// A spreadsheet's cell holds a number or a date in its properties, not as text.
std::string value_of(const Properties& cell) {
    if (cell["librevenge:year"] != nullptr) {
        return fmt::format("{:04}-{:02}-{:02}", number_of(cell, "librevenge:year"),
                           number_of(cell, "librevenge:month"), number_of(cell, "librevenge:day"));
    }
    if (cell["librevenge:hours"] != nullptr)
        return fmt::format("{:02}:{:02}", number_of(cell, "librevenge:hours"),
                           number_of(cell, "librevenge:minutes"));
    const librevenge::RVNGProperty* value = cell["librevenge:value"];
    if (value == nullptr) return {};
    const bool is_text = value->getUnit() == librevenge::RVNG_UNIT_ERROR;
    if (is_text) return tidy_number(text_of(cell, "librevenge:value"));
    if (std::isnan(value->getDouble())) return {};
    const bool is_percentage = text_of(cell, "librevenge:value-type").starts_with("percent");
    return is_percentage ? format_number(value->getDouble() * 100) + '%' : format_number(value->getDouble());
}

}  // namespace

std::unique_ptr<librevenge::RVNGInputStream> stream_of(const Content& content) {
    constexpr size_t largest = size_t{512} << 20;
    if (content.size() > largest) throw Trouble(Status::limit, "it is over 512 MB");
    std::string buffer;
    const std::string_view bytes = content.read(0, content.size(), buffer);
    return std::make_unique<librevenge::RVNGStringStream>(
        reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

void refuse_version() {
    throw Trouble(Status::unsupported, "it is of a version that cannot be read, or its start is damaged");
}

void refuse_locked() {
    throw Trouble(Status::encrypted, "it needs a password");
}

Collector::Collector(Sink& sink)
    : prose(sink), sink_(sink), sheets_([this](std::string_view text) { rows_ += text; }) {}

template <class Work>
void Collector::guarded(Work work) {
    try {
        if (!exception_) work();
    } catch (...) {
        exception_ = std::current_exception();
    }
}

void Collector::add(std::string_view text) {
    const bool has_words = !trim(text).empty();
    has_text_ |= has_words;
    if (has_words && mark_ == Mark::hidden) prose.flag(flags::hidden);
    if (paragraphs_.empty()) open_paragraph();
    guarded([&] { paragraphs_.back().add(extract::to_utf8(text), mark_); });
}

void Collector::open_paragraph() {
    paragraphs_.emplace_back();
}

void Collector::close_paragraph() {
    if (paragraphs_.empty()) return;
    if (remembers) is_new(paragraphs_.back().plain());
    write(paragraphs_.back().str());
    paragraphs_.pop_back();
}

void Collector::write(std::string_view text) {
    if (trim(text).empty()) return;
    if (cell_ && open_asides_ == 0) {
        cell_->text.append(cell_->text.empty() ? "" : " ").append(trim(text));
    } else if (is_in_sheet_) {
        after_rows_.append(trim(text)).append("\n");
    } else {
        guarded([&] { prose.line(text); });
    }
}

void Collector::add_missed(std::string_view text) {
    for (size_t at = 0; at < text.size();) {
        // The control characters are breaks of pages, sections and columns.
        const size_t end = std::min(text.find_first_of("\n\r\f\4\5", at), text.size());
        const std::string_view paragraph = text.substr(at, end - at);
        at = end + 1;
        if (!is_new(paragraph)) continue;
        open_paragraph();
        add(paragraph);
        close_paragraph();
    }
}

bool Collector::is_new(std::string_view paragraph) {
    // Spaces and the marks of breaks and attachments differ between a file and what a library makes of it.
    std::string letters;
    for (size_t at = 0; at < paragraph.size(); ++at) {
        if (paragraph.substr(at).starts_with("\uFFFC") || paragraph.substr(at).starts_with("\u2028")) {
            at += 2;
        } else if (static_cast<unsigned char>(paragraph[at]) > ' ') {
            letters += paragraph[at];
        }
    }
    return !letters.empty() && paragraph_hashes_.insert(std::hash<std::string>()(letters)).second;
}

void Collector::metadata(const Properties& properties) {
    // The libraries use OpenDocument's names, but some give a lone author or date under both of its names.
    Properties::Iter entry(properties);
    for (entry.rewind(); entry.next();) {
        if (entry.child() != nullptr) continue;
        guarded([&] {
            const std::string_view key = entry.key();
            const std::string_view name = key.substr(key.find(':') + 1);
            const std::string text = text_of(properties, entry.key());
            if (key == "meta:creation-date" && text == text_of(properties, "dc:date")) return;
            const std::string author = text_of(properties, "meta:initial-creator");
            const bool is_author = key == "dc:creator" && (author.empty() || author == text);
            prose.property(is_author ? name : from_odf_property(name), text);
        });
    }
}

void Collector::page(const Properties& properties) {
    prose.end_row();
    write(text_of(properties, "draw:name"));
}

void Collector::link(const Properties& properties) {
    guarded([&] { prose.link(text_of(properties, "xlink:href")); });
}

void Collector::picture(const Properties& properties) {
    constexpr int deepest_object = 16;
    if (!gives_pictures) return;
    const std::string base64 = text_of(properties, "office:binary-data");
    // A drawing repeats a picture for each shape that shows it.
    if (base64.empty() || !picture_hashes_.insert(std::hash<std::string>()(base64)).second) return;
    if (read_object && open_objects_ < deepest_object) {
        ++open_objects_;
        const bool is_read = read_object(text_of(properties, "librevenge:mime-type"),
                                         librevenge::RVNGBinaryData(base64.c_str()));
        --open_objects_;
        if (is_read) return;
    }
    prose.add_base64(base64);
    guarded([&] { prose.give_base64({}); });
}

void Collector::open_span(const Properties& properties) {
    mark_ = text_of(properties, "text:display") == "none" ? Mark::hidden : Mark::none;
}

void Collector::field(const Properties& properties) {
    for (const char* key : {"librevenge:field-content", "office:string-value", "text:string-value"}) {
        if (properties[key] != nullptr) return add(text_of(properties, key));
    }
}

void Collector::open_sheet(const Properties& properties) {
    close_sheet();
    const std::string name = text_of(properties, "librevenge:sheet-name");
    if (remembers) is_new(name);
    sheets_.begin(name);
    is_in_sheet_ = true;
    open_asides_ = 0;
}

void Collector::close_sheet() {
    close_cell();
    if (!std::exchange(is_in_sheet_, false)) return;
    sheets_.end();
    guarded([&] {
        prose.interrupt();
        sink_.value(Field::body, rows_ + after_rows_);
    });
    rows_.clear();
    after_rows_.clear();
}

void Collector::open_cell(const Properties& properties) {
    close_cell();
    const auto place = [&](const char* key) {
        return static_cast<uint64_t>(std::max(number_of(properties, key), 0));
    };
    if (is_in_sheet_) cell_ = Cell{place("librevenge:row"), place("librevenge:column"), value_of(properties)};
}

void Collector::close_cell() {
    if (!cell_) return;
    // Some libraries give a cell's text outside any paragraph.
    while (open_objects_ == 0 && !paragraphs_.empty()) close_paragraph();
    std::string& text = cell_->text;
    if (!cell_->value.empty() && cell_->value != text)
        text.append(text.empty() ? "" : " ").append(cell_->value);
    has_text_ |= !text.empty();
    sheets_.cell(cell_->row, cell_->column, text);
    cell_.reset();
}

bool Collector::found_text() {
    // A library that fails leaves these open.
    while (!paragraphs_.empty()) close_paragraph();
    close_sheet();
    if (exception_) std::rethrow_exception(exception_);
    return has_text_;
}

void Collector::finish(bool succeeded) {
    const bool has_content = found_text() || prose.children() > 0;
    prose.finish();
    if (!succeeded)
        throw Trouble(has_content ? Status::partial : Status::corrupt,
                      "it is damaged, or of a version that cannot be read");
    if (!has_content && expects_text) throw Trouble(Status::partial, "no text was found in it");
}

}  // namespace windrow::formats
