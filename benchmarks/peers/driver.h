// The command line that the C++ peers share. A peer links driver.cpp and defines the last four functions.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace peer {

std::string read_file(const std::filesystem::path& file);

/// Makes one document of each file, with word positions, in the empty folder `index`.
void build_index(const std::vector<std::filesystem::path>& files, const std::filesystem::path& index);

/// The exact number of documents that hold `phrase`: lower-case words, one space apart.
std::int64_t count_hits(const std::filesystem::path& index, const std::string& phrase);

std::int64_t count_documents(const std::filesystem::path& index);

std::string library_version();

}  // namespace peer
