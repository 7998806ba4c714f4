#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace windrow::analysis {

/// A domain as written, in punycode and in Unicode: folded, and each once. Takes UTF-8 that is not folded,
/// since punycode tells ß from ss.
std::vector<std::string> spellings_of_domain(std::string_view domain);

}  // namespace windrow::analysis
