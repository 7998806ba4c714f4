#include "formats/sdk/description.h"

#include <algorithm>

#include "base/ascii.h"
#include "extract/charset/charset.h"

namespace windrow::formats {

void Description::add(Field field, std::string_view text) {
    std::string spaced = extract::is_utf8(text) ? std::string(text) : extract::to_utf8(text);
    std::replace(spaced.begin(), spaced.end(), '\0', ' ');
    std::replace(spaced.begin(), spaced.end(), '\r', '\n');
    std::string clean(trim(spaced));
    if (clean.empty()) return;
    const bool is_new = seen_.insert(clean).second;
    if (field == Field::title && title_.empty()) {
        title_ = std::move(clean);
    } else if (field == Field::editor && editor_.empty()) {
        editor_ = std::move(clean);
    } else if (field == Field::author) {
        if (seen_.insert('\0' + clean).second) authors_.push_back(std::move(clean));
    } else if (is_new) {
        body_.append(clean).append("\n");
    }
}

bool Description::add_date(Field field, std::string_view text) {
    return dates_.add(field, parse_document_date(trim(text)));
}

void Description::write(Sink& sink) const {
    write_headings(sink);
    write_body(sink);
}

void Description::write_headings(Sink& sink) const {
    sink.value(Field::title, title_);
    for (const std::string& author : authors_) sink.value(Field::author, author);
    sink.value(Field::editor, editor_);
    for (const FieldValue& date : dates_.values(DocumentDates::OwnDate::creation))
        sink.value(date.field, date.text);
}

void Description::write_body(Sink& sink) const {
    sink.value(Field::body, body_);
}

}  // namespace windrow::formats
