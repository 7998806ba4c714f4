#pragma once

#include <string>
#include <string_view>

#include "index/read/journal.h"

// How a journal entry is stored: a zero byte, and then a tagged record.
namespace windrow::index {

std::string encode_journal_entry(const JournalEntry& entry);
/// Also reads the entries of format 2. Throws DamageError.
JournalEntry decode_journal_entry(std::string_view bytes);

}  // namespace windrow::index
