#pragma once

#include <string>
#include <vector>

#include "index/read/index.h"

namespace windrow::search {

/// The custodians who have an item in the index, sorted. Of names that differ only in case, one is given.
std::vector<std::string> list_custodians(const index::Index& index);

/// The first of the names that equals this one, ignoring case as queries do, or their end.
std::vector<std::string>::const_iterator find_custodian(const std::vector<std::string>& names,
                                                        const std::string& name);

/// Says which of the names, of which there must be one, are nearest to a wrong one.
std::string describe_nearest(const std::string& wrong, std::vector<std::string> names);

/// Says that no custodian has this name, and which of `custodians` are nearest to it.
std::string describe_unknown_custodian(const std::string& name, std::vector<std::string> custodians);

}  // namespace windrow::search
