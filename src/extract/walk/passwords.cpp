#include "extract/walk/passwords.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/records/rows.h"
#include "base/ascii.h"
#include "base/error.h"
#include "base/file.h"
#include "base/quantity.h"
#include "extract/charset/charset.h"

namespace windrow::extract {

std::vector<std::string> read_passwords(const std::string& path) {
    constexpr uint64_t largest_file = uint64_t{512} << 10;
    if (path.empty()) return {};
    if (File::open_to_read(path).size() > largest_file) {
        throw Error(fmt::format("{} is over {}; a list of passwords is tried on each locked file, one by one",
                                path, format_size(largest_file)));
    }
    const std::string bytes = read_file(path);
    std::string text = to_utf8(bytes);
    // A few accents are too little to guess a charset from, so the commonest is tried as well.
    if (!is_utf8(bytes) && non_ascii_charset(bytes).empty()) (text += '\n') += from_code_page(bytes, 1252);
    std::vector<std::string> passwords;
    std::set<std::string> seen = {""};
    const auto add = [&](std::string_view password) {
        if (seen.emplace(password).second) passwords.emplace_back(password);
    };
    const char separator = analysis::find_table_shape(text).separator;
    for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find_first_of("\r\n", start), text.size());
        const std::string_view line = std::string_view(text).substr(start, end - start);
        add(line);
        add(trim(line));
        // A spreadsheet quotes some passwords, and may have saved other columns too.
        std::ranges::for_each(analysis::split_cells(line, separator), add);
    }
    return passwords;
}

}  // namespace windrow::extract
