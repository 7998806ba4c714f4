#pragma once

#include <string>
#include <vector>

#include "index/tags/tagging.h"

namespace windrow::review {

struct TagImport {
    /// One for each tag and each note.
    std::vector<index::TagOrder> orders;
    /// Of all rows, in row order.
    std::vector<RowRef> items;
};

/// Reads the tags and notes of a CSV, DAT or other load file, whose rows name items by id or Bates number.
/// `columns` are the headings of further coding fields. Any row that cannot be followed is a UsageError.
TagImport read_tag_import(const index::Index& index, const std::string& path,
                          const std::vector<std::string>& columns);

}  // namespace windrow::review
