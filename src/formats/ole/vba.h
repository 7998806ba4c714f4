#pragma once

#include "formats/ole/findings.h"
#include "formats/ole/storage.h"

namespace windrow::formats::ole {

/// Whether a storage is the root of a VBA project.
bool is_vba_project(const Storage& storage);
/// Gives the source of a project's modules, and the text of its forms.
void read_vba_project(const Storage& project, Findings& findings);
/// Whether the root's entry of this name is a document's project.
bool holds_macros(const Storage& root, const std::string& name);
/// Reads each such project.
void read_vba_projects(const Storage& root, Findings& findings);

}  // namespace windrow::formats::ole
