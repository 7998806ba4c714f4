#include "apps/windrow/html_report.h"

#include <sys/stat.h>

#include <filesystem>

#include "apps/serve/web/overview_page.h"
#include "base/output.h"

namespace windrow::apps {

bool wants_html_report(const Arguments& arguments) {
    return arguments.has("html") || arguments.has("output");
}

ExitStatus write_html_report(const Arguments& arguments) {
    const std::optional<std::string> path = arguments.value("output");
    if (!arguments.has("html")) throw UsageError("-o goes with --html");
    if (arguments.options.size() > (path ? 2 : 1))
        throw UsageError("--html gives the overview of the whole index, and takes no option but -o");
    if (!path && output_is_terminal()) throw UsageError("--html does not write to a terminal; give -o FILE");

    const std::string page = make_overview_page(index::Index(arguments.operands[0]));
    if (path) {
        ::umask(S_IRWXG | S_IRWXO);
        // One that is there already would keep its permissions.
        if (std::filesystem::is_regular_file(std::filesystem::symlink_status(*path))) remove_tree(*path);
        write_file(*path, page);
    } else {
        print(page);
    }
    return exit_done;
}

}  // namespace windrow::apps
