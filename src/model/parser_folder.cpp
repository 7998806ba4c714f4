#include "model/parser_folder.h"

#include <fmt/core.h>

#include "base/file.h"
#include "base/process_identity.h"

namespace windrow::inline model {
namespace {

constexpr std::string_view prefix = "parser-";

}  // namespace

std::string parser_folder(const std::string& scratch, pid_t parser) {
    static const uint64_t machine = ProcessIdentity::own().machine;
    return join_path(scratch, fmt::format("{}{:x}-{}", prefix, machine, parser));
}

void remove_parser_folders(const std::string& scratch) {
    for (const std::string& name : list_folder(scratch)) {
        if (name.starts_with(prefix)) remove_tree(join_path(scratch, name));
    }
}

}  // namespace windrow::inline model
