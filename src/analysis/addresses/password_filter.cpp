#include "analysis/addresses/password_filter.h"

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "analysis/addresses/address_columns.h"
#include "analysis/addresses/addresses.h"
#include "analysis/records/record_fields.h"
#include "analysis/records/record_marks.h"
#include "analysis/records/rows.h"
#include "base/ascii.h"
#include "base/checksum.h"
#include "base/simd.h"
#include "model/document.h"
#include "model/schema.h"
#include "model/text_marks.h"

namespace windrow::analysis {
namespace {

constexpr size_t npos = std::string_view::npos;
/// Candidates are judged, and the counts decay, after this many lines.
constexpr uint32_t lines_in_block = 2048;
// These bound memory. What lies beyond them is judged as prose.
constexpr size_t most_columns = 1024;
constexpr size_t most_tables = 1024;

bool is_null(std::string_view cell) {
    if (cell.size() > 4) return false;
    return std::ranges::any_of(std::initializer_list<std::string_view>{"", "null", "\\n", "none", "n/a", "-"},
                               [&](std::string_view word) { return equal_ignoring_case(cell, word); });
}

std::string_view after_last(std::string_view text, char mark) {
    return text.substr(text.rfind(mark) + 1);
}

/// Some lists part their fields with "----", which would join a password to the domain before it.
void replace_dashes(std::span<char> text) {
    constexpr std::string_view dashes = "----";
    for (size_t at = 0; (at = find_bytes({text.data(), text.size()}, dashes, at)) != npos;)
        at = copy_bytes(":   ", &text[at]) - text.data();
}

/// A mark's colon and space would make a separator in a sheet's name, and a sentence of each marked cell.
void blank_marks(std::span<char> text) {
    const std::string_view view(text.data(), text.size());
    if (find_bytes(view, model::marks::end) == npos) return;
    const auto blank = [&](std::string_view mark) {
        for (size_t at = 0; (at = find_bytes(view, mark, at)) != npos;)
            std::fill_n(&text[at], mark.size(), ' ');
    };
    std::ranges::for_each(model::marks::openings, blank);
    blank(model::marks::end);
}

/// Also the later signs of "a@b.org@c.org", which would otherwise give another address.
void remove_signs(std::span<char> text, size_t at) {
    for (; at < text.size() && !is_safe_cut_after(text[at]); ++at) {
        if (text[at] == '@' || text[at] == '%') text[at] = ' ';
    }
}

}  // namespace

class PasswordFilter::Census {
  public:
    Census(const Schema& schema, const KeptDomains& domains) : schema_(schema), domains_(domains) {}

    std::string_view apply(std::string_view document) {
        copy_ = document;
        DocumentReader reader(copy_);
        for (Span span; reader.next(span);) {
            if (!schema_.info(span.field).has(FieldInfo::addresses)) continue;
            span_ = {copy_.data() + (span.text.data() - copy_.data()), span.text.size()};
            replace_dashes(span_);
            blank_marks(span_);
            read_span(span);
        }
        return copy_;
    }

  private:
    void read_span(const Span& span) {
        counts_.text = span.text;
        AddressScanner scanner(span.text);
        bool has_next = scanner.next();
        uint32_t lines = 0;
        for (size_t start = 0, end = 0; start < span.text.size(); start = end) {
            end = std::min(span.text.find('\n', start), span.text.size() - 1) + 1;
            const size_t first = candidates_.size();
            for (; has_next && scanner.begin() < end; has_next = scanner.next())
                add_candidate(scanner, first);
            line_ = std::span(candidates_).subspan(first);
            if (span.field == Field::body) read_line(span.text.substr(start, end - start));
            if (++lines % lines_in_block == 0) judge_block();
        }
        judge_block();
    }

    void add_candidate(const AddressScanner& found, size_t first_in_line) {
        const std::string_view text = counts_.text;
        const char before = found.begin() > 0 ? text[found.begin() - 1] : '\n';
        AddressCandidate candidate{.text = text.substr(found.begin(), found.end() - found.begin()),
                                   .place = static_cast<uint32_t>(candidates_.size() - first_in_line),
                                   .is_bracketed = before == '<' && text.substr(found.end()).starts_with('>'),
                                   .follows_space = before == ' '};
        if (candidate.place > 0) {
            const std::string_view gap(candidates_.back().text.end(), candidate.text.begin());
            candidate.follows_address_and_colon =
                gap.starts_with(':') && gap.find_first_of(": \t", 1) == npos;
            candidate.is_listed = !domains_.keeps_all() && domains_.is_listed(found.domain());
            candidate.has_domain_of_first =
                equal_ignoring_case(after_last(candidates_[first_in_line].text, '@'), found.domain());
        }
        candidates_.push_back(candidate);
    }

    void read_line(std::string_view line) {
        fields_.clear();
        if (line.ends_with(marks::record_end)) return read_marked_record(line);
        const std::string_view bare = trim(line);
        if (bare.empty()) return;
        ++counts_.lines;
        if (bare.starts_with("{\"") || bare.starts_with("{ ") || bare.starts_with("[\""))
            return read_json(bare, line_);
        const bool follows_title = separator_ == 0 || separator_ == ' ';
        separator_ = find_field_separator(bare, line_.empty() ? "" : line_[0].text, separator_);
        if (separator_ == 0) return;
        split_delimited(separator_ == '\t' ? without_line_end(line) : bare, separator_, fields_);
        const bool starts_sheet = separator_ == '\t' && follows_title && may_be_header();
        if (starts_sheet) sheet_width_ = fields_.size();
        // The text of a sheet or database leaves out the empty cells at the end of a row.
        const auto shape =
            std::pair(separator_, std::max(fields_.size(), separator_ == '\t' ? sheet_width_ : 0));
        if (shape.second > most_columns || (tables_.size() >= most_tables && !tables_.contains(shape)))
            return;

        TableCounts& table = tables_[shape];
        if (starts_sheet && !table.columns.empty()) {
            judge_block();
            table = {};
        }
        const bool follows_other_shape = std::exchange(last_table_, &table) != &table;
        const bool is_first_row = table.columns.empty();
        table.separator = separator_;
        table.columns.resize(shape.second);
        if (follows_other_shape) {
            for (ColumnCounts& column : table.columns) column.streak = 0;
        }
        if (is_labelled_value(bare)) return;
        ++table.rows;
        if (line_.empty() &&
            (is_first_row || ((follows_other_shape || fields_.size() > 2) && may_be_header())))
            read_header(table, is_first_row);
        // A first row without an address may be a header with unknown names.
        if (!line_.empty() || !is_first_row) count_row(table);
    }

    bool may_be_header() const {
        return line_.empty() && std::ranges::none_of(fields_, [](const RecordField& field) {
                   return field.text.empty() || is_digit(field.text[0]);
               });
    }

    /// As in "From: ann@example.org" and "password=secret". Lines such as these form no columns.
    bool is_labelled_value(std::string_view line) const {
        if (fields_.size() < 2 || (separator_ != ':' && separator_ != '=')) return false;
        if (!line_.empty() && line_[0].text.begin() < fields_[0].text.end()) return false;
        const size_t end = line.find(separator_);
        const bool is_padded_list =
            line.substr(0, end).ends_with(' ') && (separator_ == ':' || fields_.size() > 2);
        if (line.substr(end + 1).starts_with(' ') && !is_padded_list) return true;
        if (fields_.size() > 2) return false;
        const ColumnRole role = line_.empty() ? ColumnRole::unknown : role_of_column(fields_[0].text);
        return role == ColumnRole::address || role == ColumnRole::password;
    }

    /// Among a list's logins and passwords some are words such as "password", so a later row is a header only
    /// if it names both an address and a password.
    void read_header(TableCounts& table, bool is_first_row) {
        roles_.clear();
        for (const RecordField& field : fields_) roles_.push_back(role_of_column(field.text));
        const auto names = [&](ColumnRole role) { return std::ranges::count(roles_, role) > 0; };
        const bool names_both = names(ColumnRole::address) && names(ColumnRole::password);
        const bool names_any = names(ColumnRole::address) || names(ColumnRole::password);
        // In "password:123456", the first field is a login.
        if (!names_both && !(is_first_row && names_any && roles_[0] != ColumnRole::password)) return;
        if (!is_first_row) judge_block();
        for (size_t at = 0; at < roles_.size(); ++at) table.columns[at] = {.role = roles_[at]};
        table.has_header = true;
        fields_.clear();
    }

    void read_marked_record(std::string_view line) {
        line.remove_suffix(marks::record_end.size());
        size_t start = line.find(marks::record_start);
        while (start != npos && line.substr(start).starts_with(marks::inner_break))
            start = line.find(marks::record_start, start + 1);
        // The start of a very long record may lie in the part before.
        if (start == npos) return;
        const std::string_view record = line.substr(start + marks::record_start.size());
        const std::string_view between = line.substr(0, start);
        read_sql_heads(between);

        if (sql_table_ != nullptr && is_copy_ && record.find('\t') != npos) {
            split_delimited(record, '\t', fields_);
        } else if (sql_table_ != nullptr && record.starts_with('(')) {
            split_sql_tuple(record, fields_);
        } else {
            // The members of a wrapping object are records only if they hold an address.
            if (between.find('}') != npos && between.find("\":") != npos) read_json(between, {});
            if (record.find_first_of("{[\"") == 0) read_json(record, line_);
            return;
        }
        if (fields_.size() > most_columns) return;
        if (sql_table_->columns.size() < fields_.size()) sql_table_->columns.resize(fields_.size());
        count_row(*sql_table_);
    }

    void read_sql_heads(std::string_view between) {
        constexpr size_t shortest_head = 12;
        // Some dumps have the same INSERT before each row.
        if (between.size() < shortest_head || between == last_between_) return;
        last_between_ = between;
        for (const SqlTableHead& head : find_sql_table_heads(between)) {
            if (sql_tables_.size() >= most_tables && !sql_tables_.contains(head.table)) {
                judge_block_before_line();
                sql_tables_.clear();
            }
            TableCounts& table = sql_tables_[head.table];
            roles_.clear();
            for (const std::string& name : head.columns) roles_.push_back(role_of_column(name));
            if (!std::ranges::equal(roles_, table.columns, {}, {}, &ColumnCounts::role) && !roles_.empty()) {
                judge_block_before_line();
                table.columns.clear();
                for (const ColumnRole role : roles_) table.columns.push_back({.role = role});
            }
            sql_table_ = &table;
            is_copy_ = head.verb == SqlTableHead::Verb::copy;
        }
    }

    void read_json(std::string_view json, std::span<AddressCandidate> candidates) {
        fields_.clear();
        split_json_values(json, fields_);
        count_row(json_, candidates, [&](size_t at) { return json_column(fields_[at]); });
    }

    size_t json_column(const RecordField& field) {
        constexpr size_t last_list_index = 15;
        // All values that are filed under addresses form one column.
        const std::string_view key = field.key.find('@') == npos ? field.key : "@";
        const uint64_t name = hash64(key) + std::min(field.list_index, last_list_index);
        if (const auto found = json_columns_.find(name); found != json_columns_.end()) return found->second;
        if (json_.columns.size() == most_columns) return npos;
        json_.columns.push_back({.role = role_of_column(key)});
        return json_columns_[name] = json_.columns.size() - 1;
    }

    void count_row(TableCounts& table) {
        count_row(table, line_, [](size_t at) { return at; });
    }

    template <class FindColumn>
    void count_row(TableCounts& table, std::span<AddressCandidate> candidates, FindColumn column_of_field) {
        auto next = candidates.begin();
        size_t last_with_address = npos;
        for (size_t at = 0; at < fields_.size(); ++at) {
            const std::string_view cell = fields_[at].text;
            while (next != candidates.end() && next->text.begin() < cell.begin()) ++next;
            const auto first = next;
            while (next != candidates.end() && next->text.begin() < cell.end()) ++next;
            const size_t column = is_null(cell) ? npos : column_of_field(at);
            if (column == npos) continue;
            const size_t first_word_size = first == next ? 0 : std::min(cell.find(' '), cell.size());
            for (auto each = first; each != next; ++each) {
                each->table = &table;
                each->column = static_cast<uint32_t>(column);
                each->in_line = static_cast<uint32_t>(line_.size());
                each->is_in_first_word = each->text.begin() < cell.begin() + first_word_size;
                each->shares_field = each != first;
                each->follows_address_field = at > 0 && last_with_address == at - 1;
            }
            count_cell(table.columns[column], cell, first == next ? nullptr : &*first);
            if (first != next) last_with_address = at;
        }
    }

    void count_cell(ColumnCounts& column, std::string_view cell, AddressCandidate* candidate) {
        ++column.filled;
        column.with_spaces += cell.find(' ') != npos ? 1 : 0;
        column.streak = candidate != nullptr ? column.streak + 1 : 0;
        if (candidate == nullptr) return;
        ++column.with_address;
        const std::string_view ending = after_last(candidate->text, '.');
        const bool is_usual = is_usual_ending(ending);
        const bool has_capital = has_byte(candidate->text, [](auto c) { return (c >= 'A') & (c <= 'Z'); });
        column.typical += is_usual && !has_capital ? 1 : 0;
        column.odd += !is_usual && !equal_ignoring_case(ending, after_last(line_[0].text, '.')) ? 1 : 0;

        candidate->is_in_streak = column.streak >= enough_rows;
        if (column.streak != enough_rows) return;
        uint32_t earlier = enough_rows - 1;
        for (AddressCandidate* each = candidate; earlier > 0 && each != candidates_.data();) {
            --each;
            if (each->table != candidate->table || each->column != candidate->column) continue;
            each->is_in_streak = true;
            --earlier;
        }
    }

    /// Judges the candidates of the earlier lines, before the counts that they refer to are replaced.
    void judge_block_before_line() {
        const std::vector<AddressCandidate> own(line_.begin(), line_.end());
        candidates_.resize(candidates_.size() - own.size());
        judge_block();
        candidates_ = own;
        line_ = candidates_;
    }

    void judge_block() {
        counts_.main_table = nullptr;
        for (auto& [shape, table] : tables_) {
            if (2 * table.rows > counts_.lines) counts_.main_table = &table;
            table.count_address_columns();
        }
        for (const AddressCandidate& candidate : candidates_) {
            if (is_likely_password(candidate, counts_)) passwords_.push_back(candidate.text.data());
        }
        for (const char* password : passwords_) remove_signs(span_, password - span_.data());
        passwords_.clear();
        candidates_.clear();
        line_ = {};
        decay();
    }

    void decay() {
        json_.decay();
        if (sql_table_ != nullptr) sql_table_->decay();
        if (counts_.lines < lines_in_block) return;
        counts_.lines /= 2;
        for (auto& [shape, table] : tables_) {
            table.rows /= 2;
            table.decay();
        }
    }

    const Schema& schema_;
    const KeptDomains& domains_;
    std::string copy_;
    /// The span in hand, within the copy.
    std::span<char> span_;
    TextCounts counts_;
    /// Those not judged yet, and those of them that are on the line in hand.
    std::vector<AddressCandidate> candidates_;
    std::span<AddressCandidate> line_;
    std::vector<const char*> passwords_;
    std::vector<RecordField> fields_;
    std::vector<ColumnRole> roles_;

    /// By separator and number of fields.
    std::map<std::pair<char, size_t>, TableCounts> tables_;
    const TableCounts* last_table_ = nullptr;
    char separator_ = 0;
    /// The cells in the last header that has tabs.
    size_t sheet_width_ = 0;

    std::map<std::string, TableCounts> sql_tables_;
    TableCounts* sql_table_ = nullptr;
    bool is_copy_ = false;
    std::string last_between_;

    TableCounts json_;
    std::unordered_map<uint64_t, size_t> json_columns_;
};

PasswordFilter::PasswordFilter(const Schema& schema) : schema_(schema) {}
PasswordFilter::~PasswordFilter() = default;

void PasswordFilter::reset() {
    census_.reset();
}

std::string_view PasswordFilter::apply(std::string_view document) {
    if (!domains_) domains_.emplace(schema_);
    if (!census_) census_ = std::make_unique<Census>(schema_, *domains_);
    return census_->apply(document);
}

}  // namespace windrow::analysis
