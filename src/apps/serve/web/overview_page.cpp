#include "apps/serve/web/overview_page.h"

#include <fmt/core.h>

#include <sstream>

#include "apps/serve/web/assets.h"
#include "search/overview.h"

namespace windrow::apps {
namespace {

/// A page in a file cannot import modules, so they become one.
std::string join_modules(std::initializer_list<std::string_view> names) {
    std::string script;
    for (const std::string_view name : names) {
        std::istringstream lines(std::string(find_asset(name).value()));
        for (std::string line; std::getline(lines, line);) {
            if (!line.starts_with("import ")) script += line + '\n';
        }
    }
    return script;
}

/// Without a '<', nothing in the JSON can end its script element.
std::string escape_for_script(std::string_view json) {
    std::string escaped;
    for (const char c : json) escaped += c == '<' ? "\\u003c" : std::string_view(&c, 1);
    return escaped;
}

}  // namespace

std::string make_overview_page(const index::Index& index) {
    const std::string style = std::string(find_asset("base.css").value()) += find_asset("charts.css").value();
    const std::string overview = search::add_warnings(search::count_overview(index, [] {}), index.storage());
    return fmt::format(fmt::runtime(find_asset("report.html").value()), fmt::arg("style", style),
                       fmt::arg("overview", escape_for_script(overview)),
                       fmt::arg("script", join_modules({"dom.js", "format.js", "timeline.js", "treemap.js",
                                                        "overview.js", "report.js"})));
}

}  // namespace windrow::apps
