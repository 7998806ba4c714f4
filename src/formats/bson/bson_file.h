#pragma once

#include "model/sink.h"

namespace windrow::formats {

constexpr std::string_view mongodump_archive_type = "application/x-mongodump-archive";

/// A series of BSON documents, or an archive of them as `mongodump --archive` writes it.
void parse_bson(const Input& input, Sink& sink);

}  // namespace windrow::formats
