#include "formats/sdk/job_fields.h"

#include <fmt/core.h>

#include "analysis/records/record_keys.h"
#include "analysis/words/folding.h"
#include "analysis/words/terms.h"
#include "analysis/words/values.h"
#include "base/ascii.h"
#include "extract/charset/charset.h"

namespace windrow::formats {

FieldTarget::FieldTarget(const Schema& schema, const JobField& job_field)
    : field(schema.find_field(job_field.name).value()),
      info(schema.info(field)),
      repeats(field == Field::body || info.has(FieldInfo::repeats)),
      is_key(job_field.name == schema.records.key),
      style(job_field.style) {}

void FieldWriter::begin(const FieldTarget& target) {
    target_ = &target;
    has_value_ = is_ambiguous_ = false;
    unread_.clear();
}

void FieldWriter::add(std::string_view value, std::string_view table_style) {
    // An escape in a record can stand for half a character.
    const std::string mended = extract::is_utf8(value) ? std::string() : extract::to_utf8(value, "utf-8");
    value = trim(mended.empty() ? value : mended);
    if (value.empty()) return;
    if (target_->is_key && key_.empty()) key_ = value;

    const Indexing indexing = target_->info.indexing;
    if (indexing == Indexing::date || indexing == Indexing::number) {
        if (has_value_) return;
        const std::string folded = analysis::fold_case(value);
        std::string_view style = target_->style;
        if (indexing == Indexing::number && style.empty() && analysis::needs_number_style(folded))
            style = table_style;
        const analysis::Reading reading =
            (indexing == Indexing::date ? analysis::read_date : analysis::read_number)(folded, style);
        is_ambiguous_ |= reading.is_ambiguous;
        if (reading.text.empty()) return unread_.push_back(std::string(value));
        sink_.value(target_->field, reading.text);
    } else if (has_value_ && !target_->repeats && indexing == Indexing::words) {
        sink_.text("\n");
        sink_.text(value);
    } else {
        sink_.value(target_->field, value);
    }
    has_value_ = true;
}

void FieldWriter::end() {
    for (const std::string& text : unread_) sink_.value(Field::body, text);
    if (has_value_ || unread_.empty() || !complaint_.empty()) return;
    const FieldInfo& field = target_->info;
    const bool is_date = field.indexing == Indexing::date;
    if (is_ambiguous_) {
        complaint_ =
            fmt::format(R"(its {0} can be read in two ways: set fields.{0}.style to "{1}" or "{2}")",
                        field.name, is_date ? analysis::styles::day_first : analysis::styles::decimal_point,
                        is_date ? analysis::styles::month_first : analysis::styles::decimal_comma);
    } else if (std::ranges::any_of(unread_.front(), is_digit)) {
        // Without a digit it is a word for none, such as n/a.
        complaint_ = fmt::format("its {} cannot be read as a {}", field.name, is_date ? "date" : "number");
    }
}

void FieldWriter::finish() const {
    if (!complaint_.empty()) throw Trouble(Status::partial, complaint_);
}

void write_key(Sink& sink, Field field, std::string_view key, uint64_t version) {
    key = trim(key);
    if (!key.empty()) sink.value(field, analysis::RecordKey{analysis::shorten_term(key), version}.text());
}

}  // namespace windrow::formats
