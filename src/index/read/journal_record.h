#pragma once

#include <string>
#include <string_view>

#include "index/read/journal.h"

// How a journal entry is stored: a zero byte, and then a tagged record. The versions of its readers are long
// and seldom differ, so the record holds only their hash, and the manifest the text.
namespace windrow::index {

uint32_t hash_readers(std::string_view readers);

std::string encode_journal_entry(const JournalEntry& entry);
/// Also reads the entries of format 2. Throws DamageError.
JournalEntry decode_journal_entry(std::string_view bytes, const Index& index);

}  // namespace windrow::index
