#include "apps/windrow/version.h"

#include <string>

#include "base/output.h"
#include "base/parts.h"
#include "extract/identify/file_types.h"

namespace windrow::apps {

void print_version() {
    std::string with = "with:";
    std::string without = "without:";
    const auto note = [&](const std::string& name, bool is_in) { (is_in ? with : without) += ' ' + name; };
    note("s3", has_part("s3"));
    note("server", has_part("server"));
    note("sru", WINDROW_HAS_SRU != 0 && has_part("server"));
    for (const extract::Reader& reader : extract::all_readers()) {
        // A media type that has a version of its own is listed as a reader too.
        const bool is_module = !reader.is_built_in && reader.name.find('/') == std::string::npos;
        if (is_module) note(reader.name, has_part(reader.name));
    }
    print_line("windrow " WINDROW_VERSION);
    print_line(with);
    if (!without.ends_with(':')) print_line(without);
}

}  // namespace windrow::apps
