#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <string>
#include <utility>
#include <vector>

namespace windrow {

using Members = std::vector<std::pair<std::string, std::string>>;

inline std::string zip_of(const Members& members, const char* options = "zip:compression=deflate") {
    std::string bytes(size_t{1} << 20, '\0');
    size_t size = 0;
    archive* writer = archive_write_new();
    archive_write_set_format_zip(writer);
    archive_write_set_options(writer, options);
    archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
    for (const auto& [name, content] : members) {
        archive_entry* entry = archive_entry_new();
        archive_entry_set_pathname(entry, name.c_str());
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, static_cast<la_int64_t>(content.size()));
        archive_write_header(writer, entry);
        archive_write_data(writer, content.data(), content.size());
        archive_entry_free(entry);
    }
    archive_write_free(writer);
    bytes.resize(size);
    return bytes;
}

}  // namespace windrow
