#pragma once

#include <string_view>

#include "index/read/journal.h"

namespace windrow::index::format2 {

/// Reads a journal entry that Windrow 0.4 or earlier packed by position. Those releases recorded no versions
/// of readers, so the entry gets those of 0.4.0.
JournalEntry decode_journal_entry(std::string_view bytes);

}  // namespace windrow::index::format2
