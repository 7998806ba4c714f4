#include "formats/revenge/collector.h"

#include <fmt/core.h>

#include <cmath>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "formats/sdk/numbers.h"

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

template <class Work>
void Collector::guarded(Work work) {
    try {
        if (!exception_) work();
    } catch (...) {
        exception_ = std::current_exception();
    }
}

void Collector::add(std::string_view text) {
    has_text_ = has_text_ || !trim(text).empty();
    recent_ += text;
    guarded([&] { prose.add(extract::to_utf8(text)); });
}

void Collector::open_paragraph() {
    recent_.clear();
    prose.open_paragraph();
}

void Collector::close_paragraph() {
    if (remembers) is_new(recent_);
    guarded([&] { prose.close_paragraph(); });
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
    Properties::Iter entry(properties);
    for (entry.rewind(); entry.next();) {
        const std::string_view key = entry.key();
        if (entry.child() == nullptr)
            guarded([&] { prose.property(key.substr(key.find(':') + 1), text_of(properties, entry.key())); });
    }
}

void Collector::page(const Properties& properties) {
    prose.end_row();
    for (const char* key : {"librevenge:sheet-name", "draw:name"})
        guarded([&] { prose.line(text_of(properties, key)); });
}

void Collector::link(const Properties& properties) {
    guarded([&] { prose.link(text_of(properties, "xlink:href")); });
}

void Collector::picture(const Properties& properties) {
    if (!gives_pictures) return;
    const std::string base64 = text_of(properties, "office:binary-data");
    // A drawing repeats a picture for each shape that shows it.
    if (base64.empty() || !picture_hashes_.insert(std::hash<std::string>()(base64)).second) return;
    prose.add_base64(base64);
    guarded([&] { prose.give_base64({}); });
}

void Collector::open_cell(const Properties& properties) {
    recent_.clear();
    cell_value_ = value_of(properties);
}

void Collector::close_cell() {
    if (!cell_value_.empty() && cell_value_ != recent_) {
        prose.end_cell();
        open_paragraph();
        add(cell_value_);
        close_paragraph();
    }
    cell_value_.clear();
    prose.end_cell();
}

bool Collector::found_text() {
    if (exception_) std::rethrow_exception(exception_);
    return has_text_;
}

void Collector::finish(bool succeeded) {
    const bool has_content = found_text() || prose.children() > 0;
    prose.finish();
    if (!succeeded)
        throw Trouble(has_content ? Status::partial : Status::corrupt,
                      "it is damaged, or of a version that cannot be read");
    if (!has_content) throw Trouble(Status::partial, "no text was found in it");
}

}  // namespace windrow::formats
