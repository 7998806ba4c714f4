#pragma once

#include <string_view>

namespace windrow::extract {

/// Whether a text that starts so is HTML although no usual tag starts it. Reporting programs write such
/// fragments, and name them .xls or .doc.
bool is_html_fragment(std::string_view head);

}  // namespace windrow::extract
