#pragma once

#include <cstdint>

// Reading a mapped file raises SIGBUS if the storage fails, or if another node has deleted the file.
// A program chooses one of these two ways to meet that.
namespace windrow::inline base {

/// Ends the program with a message and the status of a failure.
void exit_on_mapping_faults();

/// Lets the page read as zeros, and counts the fault. Whatever was computed while the count rose is void,
/// and so is every MappedFile that was open then.
void count_mapping_faults();
uint64_t mapping_faults();

}  // namespace windrow::inline base
