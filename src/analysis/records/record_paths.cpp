#include "analysis/records/record_paths.h"

#include <fmt/core.h>

#include "analysis/words/folding.h"
#include "base/ascii.h"
#include "base/error.h"
#include "base/parsing.h"

namespace windrow::analysis {
namespace {

constexpr size_t npos = std::string_view::npos;

/// Each of these takes one step from the start of `text`.
bool take_bracket(std::string_view& text, JsonStep& step) {
    const bool is_quoted = text.starts_with("['") || text.starts_with("[\"");
    const size_t end = is_quoted ? text.find(std::string{text[1], ']'}, 2) : text.find(']');
    if (end == npos) return false;
    const std::string_view inside = text.substr(1, end - 1);
    text.remove_prefix(end + (is_quoted ? 2 : 1));
    if (is_quoted) step.name = inside.substr(1);
    if (!is_quoted) step.index = exact_number<int64_t>(inside);
    return is_quoted || inside == "*" || step.index;
}

bool take_name(std::string_view& text, JsonStep& step) {
    const std::string_view name = text.substr(0, text.find_first_of(".["));
    text.remove_prefix(name.size());
    if (name == "*") return true;
    step.name = name;
    return !name.empty() && name.find_first_of("]*?()/'\" ") == npos;
}

}  // namespace

JsonPath read_json_path(std::string_view text) {
    const std::string rooted = text.starts_with('$')                            ? std::string(text.substr(1))
                               : text.starts_with('.') || text.starts_with('[') ? std::string(text)
                                                                                : '.' + std::string(text);
    JsonPath path;
    for (std::string_view rest = rooted; !rest.empty();) {
        JsonStep& step = path.emplace_back(JsonStep{.at_any_depth = rest.starts_with("..")});
        const size_t dots = step.at_any_depth ? 2 : rest.starts_with('.') ? 1 : 0;
        rest.remove_prefix(dots);
        if (rest.starts_with('[') ? take_bracket(rest, step) : dots > 0 && take_name(rest, step)) continue;
        throw UsageError(
            fmt::format("`{}` is not a JSON path such as $.a.b, $['a b'], $.a[0], $.a[*].b or $..b", text));
    }
    return path;
}

bool MarcPath::has_tag(std::string_view other) const {
    return std::equal(tag.begin(), tag.end(), other.begin(), other.end(),
                      [](char wanted, char c) { return wanted == c || (wanted == 'X' && is_digit(c)); });
}

bool MarcPath::has_code(char code) const {
    return codes.empty() ? !is_digit(code) : codes.find(code) != npos;
}

MarcPath read_marc_path(std::string_view text) {
    const auto require = [&](bool holds) {
        if (!holds)
            throw UsageError(fmt::format("`{}` is not a MARC tag such as 245ab, 6XX or 008/07-10", text));
    };
    const size_t slash = text.find('/');
    std::string head = to_lower(text.substr(0, slash));
    std::erase_if(head, [](char c) { return c == '$' || c == ' '; });
    MarcPath path{std::string(leader_tag), {}};
    if (head != "leader" && head != "ldr") {
        require(head.size() >= 3 && head.find_first_not_of("0123456789x") >= 3 &&
                !(head.size() > 3 && is_digit(head[3]) && text.find('$') == npos) &&
                std::all_of(head.begin(), head.end(), is_alphanumeric));
        path = {head.substr(0, 3), head.substr(3)};
        std::replace(path.tag.begin(), path.tag.end(), 'x', 'X');
        require(path.codes.empty() || !path.tag.starts_with("00"));
    }
    if (slash == npos) return path;
    const std::string_view range = text.substr(slash + 1);
    const std::optional<size_t> first = exact_number<size_t>(range.substr(0, range.find('-')));
    const std::optional<size_t> last = exact_number<size_t>(range.substr(range.find('-') + 1));
    require(first && last && *first <= *last && (path.tag.starts_with("00") || path.tag == leader_tag));
    path.first = first.value();
    path.count = last.value() - path.first + 1;
    return path;
}

std::optional<size_t> column_number(std::string_view column) {
    // A higher number is a year that heads a column.
    constexpr size_t most_columns = 1000;
    const std::optional<size_t> number = exact_number<size_t>(column);
    return number && *number <= most_columns ? number : std::nullopt;
}

std::string fold_column_name(std::string_view name) {
    std::string folded = fold_case(name);
    std::erase_if(folded, [](char c) { return is_space(c) || c == '_' || c == '-'; });
    return folded;
}

}  // namespace windrow::analysis
