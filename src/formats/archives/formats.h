#pragma once

#include <archive.h>

#include "formats/builtin/archives/archive_reader.h"
#include "model/sink.h"

namespace windrow::formats {

struct Members {
    /// Folders too. It is the last locator that was used.
    uint64_t entries = 0;
    /// Of the archive itself.
    Outcome outcome;
};

Members give_members(const Content& content, ArchiveReader::Setup setup, Sink& sink);

void parse_cabinet(const Input& input, Sink& sink);
void parse_disc(const Input& input, Sink& sink);
void parse_rar(const Input& input, Sink& sink);

}  // namespace windrow::formats
