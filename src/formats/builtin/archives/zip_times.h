#pragma once

#include <cstdint>
#include <string_view>

#include "model/content.h"
#include "model/file_times.h"

// libarchive skips the NTFS field, and reads a DOS time in this machine's zone without saying so.
namespace windrow::formats {

/// The times in a header's extra fields, which are in UTC.
FileTimes read_zip_extra_times(std::string_view extra_fields);

/// The times of the member whose local header lies at `offset`. The directory's extra fields count first,
/// then the local header's, and then its DOS time.
FileTimes read_zip_times(const Content& content, uint64_t offset, FileTimes listed = {});

/// The same without a directory, for the member whose bytes begin at `data_offset`.
FileTimes find_zip_times(const Content& content, uint64_t data_offset);

}  // namespace windrow::formats
