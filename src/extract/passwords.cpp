#include "extract/passwords.h"

#include <fmt/core.h>

#include <set>

#include "base/ascii.h"
#include "base/error.h"
#include "base/file.h"
#include "base/quantity.h"
#include "text/charset.h"

namespace windrow {

std::vector<std::string> read_passwords(const std::string& path) {
    constexpr uint64_t largest_file = uint64_t{512} << 10;
    if (path.empty()) return {};
    if (File::open_to_read(path).size() > largest_file) {
        throw Error(fmt::format("{} is over {}; a list of passwords is tried on each locked file, one by one",
                                path, format_size(largest_file)));
    }
    const std::string text = to_utf8(read_file(path));
    std::vector<std::string> passwords;
    std::set<std::string_view> seen = {""};
    for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find_first_of("\r\n", start), text.size());
        const std::string_view line = std::string_view(text).substr(start, end - start);
        for (const std::string_view password : {line, trim(line)}) {
            if (seen.insert(password).second) passwords.emplace_back(password);
        }
    }
    return passwords;
}

}  // namespace windrow
