#include "extract/walk/item_text.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "analysis/addresses/addresses.h"
#include "analysis/words/folding.h"
#include "base/ascii.h"
#include "base/time.h"
#include "base/utf8.h"
#include "model/field_table.h"
#include "model/schema.h"

namespace windrow::extract {
namespace {

/// The index holds all of a value. `meta` stops here, which leaves room for 100,000 recipients.
constexpr size_t largest_meta = size_t{4} << 20;

/// A place in a text without ASCII spaces or punctuation at which a word ends anyway, or else its end.
size_t find_word_break(std::string_view text) {
    const size_t end = character_start(text, text.size() - 1);
    for (size_t start = end; start > 0; start = character_start(text, start - 1)) {
        size_t next = start;
        if (is_ascii(text[start])) continue;
        const analysis::Role role = analysis::look_up_character(next_character(text, next)).role;
        if (start < end && (role == analysis::Role::separator || role == analysis::Role::unspaced))
            return start;
    }
    return end;
}

/// The first value of each name counts, unless a field has that name.
void add_properties(const std::vector<std::string>& properties, const Schema& schema, Meta& meta) {
    std::unordered_set<std::string_view> names;
    for (const std::string_view property : properties) {
        const std::string_view name = property.substr(0, property.find('='));
        if (name.size() < property.size() && !schema.find_field(name) && names.insert(name).second)
            meta.push_back({std::string(name), {std::string(property.substr(name.size() + 1))}, false});
    }
}

}  // namespace

void ItemText::reset(TakePart take_text_chunk) {
    take_text_chunk_ = std::move(take_text_chunk);
    document_.reset();
    password_filter_.reset();
    part_ = 0;
    begin_value(Field::body);
    meta_.clear();
    meta_size_ = 0;
}

void ItemText::begin_value(Field field) {
    field_ = field;
    value_is_new_ = true;
    field_is_hidden_ = can_be_hidden(field) && schema_.is_hidden(field);
}

void ItemText::add(Field field, std::string_view text) {
    begin_value(field);
    append(text);
}

void ItemText::add_time(Field field, int64_t seconds) {
    constexpr int64_t year_1000 = -30'610'224'000;
    constexpr int64_t year_10000 = 253'402'300'800;
    if (seconds != 0 && seconds >= year_1000 && seconds < year_10000) add(field, format_utc(seconds));
}

void ItemText::append(std::string_view text) {
    if (text.empty() || field_is_hidden_) return;
    if (schema_.info(field_).has(FieldInfo::meta)) note_meta(text);
    if (std::exchange(value_is_new_, false)) document_.begin_span(field_);
    while (document_.bytes().size() + text.size() > part_size_) {
        const size_t room = part_size_ - std::min(part_size_, document_.bytes().size());
        document_.append(text.substr(0, room));
        text.remove_prefix(room);
        cut();
    }
    document_.append(text);
}

std::optional<DocumentHeader> ItemText::end_part() {
    if (field_ != Field::body || value_is_new_) return std::nullopt;
    if (!document_.last_span().empty()) cut();
    return DocumentReader(document_.bytes()).header();
}

void ItemText::resume_body(const DocumentHeader& header) {
    part_ = header.part;
    document_.reset(header);
    document_.begin_span(field_ = Field::body, true);
    value_is_new_ = field_is_hidden_ = false;
}

void ItemText::cut() {
    const std::string_view span = document_.last_span();
    const bool is_only_span =
        document_.bytes().size() == sizeof(DocumentHeader) + span_header_size + span.size();
    size_t kept = span.rfind('\n') + 1;
    if (kept == 0 && is_only_span)
        kept = span.rend() - std::find_if(span.rbegin(), span.rend(), analysis::is_safe_cut_after);
    if (kept == 0 && is_only_span) kept = find_word_break(span);
    const std::string rest(span.substr(kept));
    document_.truncate_span(kept);

    DocumentReader reader(document_.bytes());
    LineCounter lines(schema_, reader.header().first_line);
    for (Span each; reader.next(each);) lines.enter(each);
    lines.enter({.continues = takes_lines(schema_.info(field_))});

    take_text_chunk_(part_, finished_part());
    document_.reset({++part_, lines.line_at(0)});
    document_.begin_span(field_, true);
    document_.append(rest);
}

std::string_view ItemText::finished_part() {
    return schema_.text || !schema_.addresses ? document_.bytes() : password_filter_.apply(document_.bytes());
}

void ItemText::note_meta(std::string_view text) {
    if (meta_size_ >= largest_meta) return;
    std::vector<std::string>& values = meta_[field_];
    if (value_is_new_) {
        values.emplace_back();
        meta_size_ += sizeof(std::string);
    }
    text = text.substr(0, largest_meta - std::min(largest_meta, meta_size_));
    values.back() += text;
    meta_size_ += text.size();
}

std::string ItemText::take_meta(const Meta& more) {
    if (meta_.empty() && more.empty()) return "{}";
    Meta meta;
    meta.reserve(meta_.size());
    for (auto& [field, values] : meta_) {
        if (field == Field::property) {
            add_properties(values, schema_, meta);
            continue;
        }
        const bool repeats = schema_.info(field).has(FieldInfo::repeats);
        if (!repeats) values.resize(1);
        meta.push_back({std::string(schema_.info(field).name), std::move(values), repeats});
    }
    meta_.clear();
    meta.insert(meta.end(), more.begin(), more.end());
    JsonWriter json;
    write_meta(json, meta);
    return json.take();
}

std::string_view ItemText::finish(std::string_view searchable_name, uint64_t part) {
    // An earlier attempt came further than this one, and its parts are stored.
    if (part_ < part) document_.reset({part});
    document_.add(Field::name, searchable_name);
    return finished_part();
}

}  // namespace windrow::extract
