#include "extract/production/row_fields.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/ascii.h"
#include "extract/production/dates.h"

namespace windrow::extract {
namespace {

/// A comma parts mailboxes only after an address, since "Lee, Ann" is one name.
void add_mailboxes(Field field, std::string_view list, std::vector<FieldValue>& values) {
    const bool has_paired_quotes = std::ranges::count(list, '"') % 2 == 0;
    bool is_quoted = false;
    bool has_address = false;
    for (size_t start = 0, at = 0; at <= list.size(); ++at) {
        const char c = at < list.size() ? list[at] : ';';
        is_quoted ^= c == '"' && has_paired_quotes;
        if (is_quoted) continue;
        has_address |= c == '@' || c == '>';
        if (c != ';' && c != '\n' && !(c == ',' && has_address)) continue;
        if (const std::string_view mailbox = trim(list.substr(start, at - start)); !mailbox.empty())
            values.push_back({field, std::string(mailbox)});
        start = at + 1;
        has_address = false;
    }
}

std::string on_one_line(std::string text) {
    std::ranges::replace(text, '\n', ' ');
    return text;
}

std::string in_brackets(std::string_view id) {
    return id.empty() || id.starts_with('<') ? std::string(id) : fmt::format("<{}>", id);
}

bool is_flag(std::string_view word) {
    return std::ranges::all_of(word, [](char c) { return (c >= 'a' && c <= 'z') || c == '-'; });
}

}  // namespace

std::vector<std::string_view> split_list(std::string_view list, std::string_view separators) {
    std::vector<std::string_view> parts;
    for (size_t start = 0, end = 0; start < list.size(); start = end + 1) {
        end = std::min(list.find_first_of(separators, start), list.size());
        if (const std::string_view part = trim(list.substr(start, end - start)); !part.empty())
            parts.push_back(part);
    }
    return parts;
}

void RowFields::begin(const LoadRow& row) {
    row_ = &row;
    is_taken_.assign(row.cells.size(), 0);
}

std::string_view RowFields::take(Role role) {
    const std::string_view found = columns_.find(role, row_->cells);
    for (const size_t column : columns_.of(role)) {
        if (column < is_taken_.size() && row_->cells[column] == found) is_taken_[column] = 1;
    }
    return found;
}

void RowFields::finish(std::vector<FieldValue>& values) {
    const auto add = [&](Field field, std::string text) {
        if (!text.empty()) values.push_back({field, std::move(text)});
    };
    add_mailboxes(Field::from, take(Role::from), values);
    add_mailboxes(Field::to, take(Role::to), values);
    add_mailboxes(Field::cc, take(Role::cc), values);
    add_mailboxes(Field::bcc, take(Role::bcc), values);
    add(Field::subject, std::string(take(Role::subject)));
    add(Field::title, std::string(take(Role::title)));
    for (const std::string_view name : split_list(take(Role::author), ";"))
        add(Field::author, std::string(name));
    for (const std::string_view name : split_list(take(Role::editor), ";"))
        add(Field::editor, std::string(name));
    add(Field::message_id, in_brackets(take(Role::message_id)));
    add(Field::in_reply_to, in_brackets(take(Role::in_reply_to)));
    if (std::ranges::all_of(split_list(columns_.find(Role::flags, row_->cells), ";"), is_flag)) {
        for (const std::string_view flag : split_list(take(Role::flags), ";"))
            add(Field::flag, std::string(flag));
    }

    const std::string_view zone = find_row_zone();
    add_date(Role::date, Field::date, zone, values);
    add_date(Role::received, Field::received, zone, values);
    add_date(Role::modified, Field::modified, zone, values);
    add_date(Role::created, Field::created, zone, values);
    add_date(Role::accessed, Field::accessed, zone, values);
    add_date(Role::document_created, Field::document_created, zone, values);
    add_date(Role::document_modified, Field::document_modified, zone, values);

    for (size_t column = 0; column < row_->cells.size(); ++column) {
        const std::string& cell = row_->cells[column];
        if (cell.empty() || is_taken_[column] != 0) continue;
        const std::string name =
            column < columns_.size() ? columns_[column].property : fmt::format("cell_{}", column + 1);
        add(Field::property, make_property(name, cell));
        add(Field::header, on_one_line(name + ": " + cell));
    }
}

void RowFields::add_date(Role role, Field field, std::string_view zone, std::vector<FieldValue>& values) {
    const std::vector<std::string>& cells = row_->cells;
    std::string found;
    for (const size_t place : columns_.of(role)) {
        if (place >= cells.size() || is_null_date(cells[place])) continue;
        const Column& column = columns_[place];
        const size_t time_place = column.time_column.value_or(cells.size());
        const std::string_view time = time_place < cells.size() ? cells[time_place] : std::string_view();
        const analysis::Reading reading =
            read_date_and_time(cells[place], time, column.is_in_utc ? "UTC" : zone, date_style_);
        if (found.empty() && reading.text.empty()) {
            findings_.add(reading.is_ambiguous ? Findings::Kind::open_date : Findings::Kind::bad_date,
                          fmt::format("`{}{}{}` under {} on line {}", cells[place], time.empty() ? "" : " ",
                                      time, column.heading, row_->line));
            // The day may be sound without its time, and the cells stay under their headings.
            found = read_date_and_time(cells[place], {}, zone, date_style_).text;
            if (found.empty()) break;
        }
        if (found.empty()) found = reading.text;
        if (reading.text != found) continue;
        is_taken_[place] = 1;
        if (!time.empty()) is_taken_[time_place] = 1;
    }
    if (!found.empty()) values.push_back({field, std::move(found)});
}

std::string_view RowFields::find_row_zone() {
    constexpr size_t most_zones = 1000;
    const std::string_view written = columns_.find(Role::zone, row_->cells);
    if (written.empty()) return {};
    if (zones_.size() > most_zones) zones_.clear();
    auto known = zones_.find(written);
    if (known == zones_.end()) {
        known = zones_.emplace(written, find_zone(written)).first;
        if (!known->second)
            findings_.add(Findings::Kind::bad_row,
                          fmt::format("line {} has the unknown time zone `{}`, so the job's is used",
                                      row_->line, written));
    }
    const std::optional<std::string>& zone = known->second;
    return zone ? std::string_view(*zone) : std::string_view();
}

}  // namespace windrow::extract
