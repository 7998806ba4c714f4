#include "extract/charset/load_table.h"

#include <fmt/core.h>
#include <rapidjson/document.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <unordered_map>

#include "base/ascii.h"
#include "base/file.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "extract/charset/delimited_row.h"
#include "extract/charset/line_decoder.h"
#include "extract/charset/lists.h"

namespace windrow::extract {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t head_size = size_t{64} << 10;
/// A row may hold a document's whole text.
constexpr size_t longest_row = size_t{64} << 20;
constexpr size_t most_json_keys = 4096;

std::string_view first_line(std::string_view text) {
    return text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
}

/// DOS programs end a file with Ctrl-Z.
bool is_blank(std::string_view cell) {
    return cell.empty() || cell == "\x1A";
}

/// Concordance's quote is a thorn, and is the byte 254 only in Windows-1252 and its kin.
std::string_view declared_charset(std::string_view head) {
    return head.starts_with('\xFE') || head.find("\xFE\x14\xFE") != npos ? "windows-1252" : "";
}

std::string text_of_scalar(const rapidjson::Value& value) {
    if (value.IsString()) return escape_stray_bytes(trim({value.GetString(), value.GetStringLength()}));
    return value.IsTrue() ? "true" : value.IsFalse() ? "false" : "";
}

/// Nothing for a value that nests further.
std::optional<std::string> text_of(const rapidjson::Value& value) {
    if (value.IsObject()) return std::nullopt;
    if (!value.IsArray()) return text_of_scalar(value);
    std::string joined;
    for (const rapidjson::Value& each : value.GetArray()) {
        if (each.IsObject() || each.IsArray()) return std::nullopt;
        (joined += joined.empty() ? "" : "; ") += text_of_scalar(each);
    }
    return joined;
}

}  // namespace

class LoadTableReader::State {
  public:
    State(std::string_view name, std::span<const std::string_view> keys, TakeLoadRow take)
        : name_(name), keys_(keys), take_(std::move(take)) {}

    void feed(std::string_view bytes) {
        if (decoder_) return decoder_->feed(bytes);
        if ((head_ += bytes).size() >= head_size) start_decoding();
    }

    void finish() {
        if (!decoder_) start_decoding();
        if (decoder_) decoder_->finish();
        read_rows(true);
    }

  private:
    void start_decoding() {
        decoder_
            .emplace(declared_charset(std::string_view(head_).substr(0, head_size)),
                     [this](std::string_view text) {
                         if ((pending_ += text).size() >= next_attempt_) read_rows(false);
                     })
            .feed(head_);
    }

    void read_rows(bool is_last) {
        std::string_view rest = pending_;
        if (!is_started_) start(rest);
        while (!rest.empty()) {
            const size_t size = is_in_long_line_ ? first_line(rest).size() : read_row(rest, is_last);
            if (size == 0) break;
            is_in_long_line_ = rest[size - 1] != '\n';
            line_ += std::ranges::count(rest.substr(0, size), '\n');
            rest.remove_prefix(size);
        }
        pending_.erase(0, pending_.size() - rest.size());
        // Doubling keeps a long row from being split again and again.
        next_attempt_ = std::min(2 * pending_.size(), longest_row);
    }

    bool has_key(const std::vector<std::string>& headings) const {
        return keys_.empty() || std::ranges::any_of(headings, [&](const std::string& heading) {
                   return std::ranges::count(keys_, heading_key(heading)) > 0;
               });
    }

    [[noreturn]] void refuse() const {
        throw NoHeadingError(
            fmt::format("{} is not a table with a heading such as `{}`", name_, keys_.front()));
    }

    void start(std::string_view& text) {
        constexpr size_t most_titles = 10;
        is_started_ = true;
        if (trim(text).starts_with('{')) return;
        for (size_t titles = 0; !text.empty() && titles <= most_titles;) {
            const std::string_view line = first_line(text);
            size_t columns = 0;
            for (const Delimiters& each : possible_delimiters(line.substr(0, head_size))) {
                split_row(line.substr(0, head_size), true, each, row_.cells);
                if (trim(line).empty() || row_.cells.size() <= columns || !has_key(row_.cells)) continue;
                columns = row_.cells.size();
                delimiters_ = each;
                if (!keys_.empty()) row_.headings = row_.cells;
            }
            if (delimiters_ && keys_.empty()) return;
            text.remove_prefix(line.size());
            ++line_;
            if (delimiters_) return;
            titles += trim(line).empty() ? 0 : 1;
        }
        if (!keys_.empty()) refuse();
    }

    /// Returns the bytes that it has dealt with, which are none if it needs more.
    size_t read_row(std::string_view text, bool is_last) {
        const bool is_full = text.size() >= longest_row;
        text = text.substr(0, longest_row);
        row_.line = line_;
        row_.fault.clear();
        const size_t size = delimiters_ ? split(text, is_last || is_full, *delimiters_)
                                        : parse_object(text, is_last || is_full);
        if (size == 0) return 0;
        if (size == longest_row) row_.fault = fmt::format("is cut off after {}", format_size(longest_row));
        row_.cells.resize(std::max(row_.cells.size(), row_.headings.size()));
        // Load files that were joined repeat their headings.
        const bool is_row = !std::ranges::all_of(row_.cells, is_blank) && row_.cells != row_.headings;
        if (is_row || (!delimiters_ && !row_.fault.empty())) take_(row_);
        return size;
    }

    size_t split(std::string_view text, bool is_last, const Delimiters& delimiters) {
        const size_t columns = row_.headings.size();
        std::vector<std::string>& cells = row_.cells;
        size_t size = split_row(text, is_last, delimiters, cells);
        const std::string_view line = first_line(text);
        if (size > line.size() && has_swallowed_rows(text.substr(0, size), delimiters))
            size = split_row(line, true, delimiters, cells);
        while (cells.size() > columns && cells.back().empty()) cells.pop_back();
        // A spreadsheet may leave out the last cells if they are empty, but Concordance never does.
        if (columns > 0 &&
            (cells.size() > columns || (cells.size() < columns && delimiters.is_concordance())))
            row_.fault = fmt::format("has {} under {}", format_count(cells.size(), "cell"),
                                     format_count(columns, "heading"));
        return size;
    }

    /// Whether a row of several lines is rather the work of a stray quote.
    bool has_swallowed_rows(std::string_view lines, const Delimiters& delimiters) const {
        constexpr size_t most_commas_by_chance = 4;
        const size_t columns = row_.headings.size();
        const size_t cells = row_.cells.size();
        if (cells > columns || (cells < columns && delimiters.is_concordance())) return true;
        if (columns <= 1 + (delimiters.separator == "," ? most_commas_by_chance : 0)) return false;
        std::vector<std::string> own_cells;
        for (; !lines.empty(); lines.remove_prefix(first_line(lines).size())) {
            split_row(first_line(lines), true, delimiters, own_cells);
            if (own_cells.size() != columns) return false;
        }
        return true;
    }

    size_t parse_object(std::string_view text, bool is_last) {
        const std::string_view line = first_line(text);
        if (!is_last && !line.ends_with('\n')) return 0;
        for (std::string& cell : row_.cells) cell.clear();
        if (is_blank(trim(line))) return line.size();
        rapidjson::Document object;
        object.Parse<rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag>(line.data(),
                                                                                             line.size());
        const bool is_first = row_.headings.empty();
        if (object.HasParseError() || !object.IsObject()) {
            row_.fault = "is not a JSON object";
        } else {
            for (const auto& member : object.GetObject())
                add_member(text_of_scalar(member.name), member.value);
        }
        if (is_first && !has_key(row_.headings)) refuse();
        return line.size();
    }

    void add_member(const std::string& key, const rapidjson::Value& value) {
        const std::optional<std::string> text = text_of(value);
        if (!text || (!json_columns_.contains(key) && json_columns_.size() == most_json_keys)) {
            row_.fault = fmt::format("has a value for `{}` that fits in no column", key);
            return;
        }
        const auto [column, is_new] = json_columns_.try_emplace(key, json_columns_.size());
        if (is_new) row_.headings.push_back(key);
        row_.cells.resize(row_.headings.size());
        row_.cells[column->second] = *text;
    }

    std::string_view name_;
    std::span<const std::string_view> keys_;
    TakeLoadRow take_;
    std::string head_;
    std::optional<LineDecoder> decoder_;
    std::string pending_;
    size_t next_attempt_ = head_size;
    bool is_started_ = false;
    bool is_in_long_line_ = false;
    /// Nothing for JSON Lines.
    std::optional<Delimiters> delimiters_;
    std::unordered_map<std::string, size_t> json_columns_;
    uint64_t line_ = 1;
    LoadRow row_;
};

std::string heading_key(std::string_view heading) {
    std::string key = to_lower(heading);
    std::erase_if(key, [](char c) { return is_ascii(c) && !is_alphanumeric(c); });
    return key;
}

std::string_view LoadRow::find(std::span<const std::string_view> keys) const {
    const auto fits = [](std::string_view heading, std::string_view key) {
        return heading.size() >= key.size() && heading_key(heading) == key;
    };
    for (const std::string_view key : keys) {
        for (size_t column = 0; column < headings.size(); ++column) {
            if (fits(headings[column], key)) return cells[column];
        }
    }
    return {};
}

LoadTableReader::LoadTableReader(std::string_view name, std::span<const std::string_view> keys,
                                 TakeLoadRow take)
    : state_(std::make_unique<State>(name, keys, std::move(take))) {}

LoadTableReader::~LoadTableReader() = default;

void LoadTableReader::feed(std::string_view bytes) {
    state_->feed(bytes);
}

void LoadTableReader::finish() {
    state_->finish();
}

bool is_dat_or_json(const std::string& path) {
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
    std::string head(head_size, '\0');
    head.resize(File::open_to_read(path).read_at(0, head));
    const std::string text = to_utf8(head, declared_charset(head));
    const bool is_dat = text.starts_with("þ") || text.find('\x14') != npos;
    return (is_dat || trim(text).starts_with('{')) && text.find('\0') == npos;
}

void for_each_load_row(const std::string& path, std::span<const std::string_view> keys,
                       const TakeLoadRow& take) {
    LoadTableReader reader(path, keys, take);
    for_each_chunk_of_file(path, [&](std::string_view bytes) { reader.feed(bytes); });
    reader.finish();
}

}  // namespace windrow::extract
