#pragma once

#include <string>

namespace windrow::extract {

/// The folder of LibreOffice's libraries. Throws UsageError, naming what to install.
std::string find_libreoffice();

}  // namespace windrow::extract
