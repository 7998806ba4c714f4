#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "analysis/records/rows.h"
#include "apps/known/hash_sources.h"
#include "base/ascii.h"
#include "base/error.h"
#include "base/quantity.h"
#include "extract/charset/lists.h"

namespace windrow::apps {
namespace {

constexpr size_t npos = std::string_view::npos;

/// 0 for SHA-256, 1 for SHA-1, 2 for MD5, and 3 for a heading that names none of them.
size_t rank_of(std::string_view heading) {
    constexpr auto names = std::to_array<std::string_view>({"sha256", "sha1", "md5"});
    std::string name = to_lower(heading);
    std::erase_if(name, [](char c) { return !is_alphanumeric(c); });
    for (const std::string_view filler : {"file", "hash", "checksum", "sum", "digest", "value"}) {
        if (const size_t at = name.find(filler); at != npos) name.erase(at, filler.size());
    }
    return std::ranges::find(names, name) - names.begin();
}

class HashListReader {
  public:
    explicit HashListReader(KnownSetWriter& set) : set_(set) {}

    /// False if it should have held a hash.
    bool read_line(std::string_view line, char separator) {
        if (columns_.empty() && !has_begun_ && read_heading(line, separator)) return true;
        const std::string_view text = trim(line);
        if (text.empty() || text[0] == '#' || text[0] == '%' || text.starts_with("//") ||
            text.starts_with("-- "))
            return true;
        const bool has_hash = add_hex(text, set_) || add_from_line(line);
        has_begun_ |= has_hash;
        return has_hash || (!has_begun_ && columns_.empty() && !has_long_hex(text));
    }

  private:
    /// Titles have none, and a hash that has lost a digit has.
    static bool has_long_hex(std::string_view text) {
        constexpr int least = 24;
        const auto is_hex = [](char c, bool) {
            return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'f');
        };
        return std::search_n(text.begin(), text.end(), least, true, is_hex) != text.end();
    }

    bool read_heading(std::string_view line, char separator) {
        if (has_long_hex(line)) return false;
        // Rows of uneven width show no separator.
        separator_ = separator == 0 ? ',' : separator;
        const std::vector<std::string> headings = analysis::split_cells(line, separator_);
        width_ = headings.size();
        for (size_t rank = 0; rank < 3 && width_ > 1; ++rank) {
            const auto column = std::ranges::find(headings, rank, rank_of);
            if (column != headings.end()) columns_.push_back(column - headings.begin());
        }
        return !columns_.empty();
    }

    bool add_from_line(std::string_view line) {
        if (!columns_.empty()) {
            const std::vector<std::string> cells = analysis::split_cells(line, separator_);
            const auto add = [&](size_t column) {
                return column < cells.size() && add_hex(trim(cells[column]), set_);
            };
            if (std::ranges::any_of(columns_, add)) return true;
            if (cells.size() == width_) return false;
        }
        // Only one hash a line, as a file's name may be another's: "SHA1 (name) = hash", or else the first.
        const size_t bracket = line.find('(');
        if (bracket != npos && to_lower(line[0]) >= 'm' && line.rfind('=') != npos &&
            line.rfind('=') > bracket && add_hex(trim(line.substr(line.rfind('=') + 1)), set_))
            return true;
        if (line.starts_with('\\')) line.remove_prefix(1);
        for (size_t start = 0, end = 0; start < line.size(); start = end + 1) {
            end = std::min(line.find_first_of(" \t\r,;:|=\"'[]", start), line.size());
            if (add_hex(line.substr(start, end - start), set_)) return true;
        }
        return false;
    }

    KnownSetWriter& set_;
    /// Those that a heading names as hashes, the strongest first.
    std::vector<size_t> columns_;
    size_t width_ = 0;
    char separator_ = 0;
    bool has_begun_ = false;
};

}  // namespace

bool add_hex(std::string_view text, KnownSetWriter& set) {
    if (text.starts_with("0x")) text.remove_prefix(2);
    if (text.size() != 32 && text.size() != 40 && text.size() != 64) return false;
    const std::optional<std::string> digest = from_hex(text);
    // Some lists fill a column that they lack with zeros.
    if (!digest || digest->find_first_not_of('\0') == npos) return false;
    set.add(*digest);
    return true;
}

Error no_hashes_in(const std::string& path) {
    return Error(path + " holds no MD5, SHA-1 or SHA-256 hashes");
}

std::optional<uint64_t> add_hash_list(const std::string& path, KnownSetWriter& set, NsrlRelease& release) {
    HashListReader reader(set);
    const uint64_t before = set.added();
    uint64_t skipped = 0;
    uint64_t first_skipped = 0;
    bool is_delta = false;
    extract::for_each_list_row(path, [&](const extract::ListRow& row) {
        if (!is_delta && set.added() == before && starts_sql_script(row.text)) {
            is_delta = true;
            release.begin_delta(path);
        }
        if (is_delta) return release.add_delta_line(row.text, row.line);
        // A stray quote in a file's name joins lines into one row.
        uint64_t line = row.line;
        for (size_t start = 0, end = 0; start < row.text.size(); start = end + 1, ++line) {
            end = std::min(row.text.find('\n', start), row.text.size());
            if (!reader.read_line(row.text.substr(start, end - start), row.separator) && skipped++ == 0)
                first_skipped = line;
        }
    });
    if (is_delta) {
        release.end_delta();
        return std::nullopt;
    }
    if (skipped > 0 && set.added() > before) {
        print_diagnostic(fmt::format("{}: skipped {} without an MD5, SHA-1 or SHA-256; the first is line {}",
                                     path, format_count(skipped, "line"), first_skipped));
    }
    return skipped;
}

}  // namespace windrow::apps
