#pragma once

#include <sys/types.h>

#include <string>

namespace windrow::inline model {

/// Where a parser process of this machine keeps its named files, so that they can be removed if it dies.
/// `scratch` is that of its ParseSettings.
std::string parser_folder(const std::string& scratch, pid_t parser);

/// Removes the folders of all parsers, as a killed job leaves them. Requires that none is running.
void remove_parser_folders(const std::string& scratch);

}  // namespace windrow::inline model
