#pragma once

#include <string>
#include <vector>

#include "review/volume_record.h"

// The record of a delivery by Windrow 0.4 or earlier has no screen, zone or Bates numbers. These functions
// recover what the load file and the withheld list still say. Folders are canonical.
namespace windrow::review {

/// The folder itself, and then the old deliveries beside it that it came after. An old record does not name
/// those, but it includes all their families.
std::vector<std::string> find_old_chain(const std::string& folder, const VolumeRecord& record);

/// Fills in the record's zone and numbers from the chain's load files, where those have the usual columns.
void recover_from_load_files(const std::vector<std::string>& chain, VolumeRecord& record);

/// Each family in a withheld list, with its id and version alone.
std::vector<FamilyRecord> read_withheld_list(const std::string& path);

}  // namespace windrow::review
