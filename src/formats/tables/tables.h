#pragma once

#include "model/sink.h"

namespace windrow::formats {

void parse_sqlite(const Input& input, Sink& sink);
/// A write-ahead log, by itself.
void parse_sqlite_log(const Input& input, Sink& sink);
void parse_dbf(const Input& input, Sink& sink);
void parse_access(const Input& input, Sink& sink);

}  // namespace windrow::formats
