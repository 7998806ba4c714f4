#include "formats/sdk/program_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "base/scratch.h"
#include "base/shared_files.h"
#include "base/spawn.h"
#include "model/fault_note.h"
#include "model/parser_folder.h"

namespace windrow::formats {
namespace {

/// A file may go on after the content, and the socket of a served file has no size.
bool is_whole_file(const Content& content) {
    return content.file() != nullptr && content.file()->size() == content.size();
}

bool can_be_reopened(const File& file) {
    const bool is_unlinked =
        std::string_view(path_of_descriptor(file.descriptor()).data()).ends_with(" (deleted)");
    return !is_unlinked || !is_on_shared_file_system(path_for_others(file));
}

void copy_into(const File& copy, const Content& content) {
    uint64_t offset = 0;
    content.for_each_chunk([&](std::string_view bytes) {
        copy.write_at(offset, bytes);
        offset += bytes.size();
    });
    check_writes(copy);
}

}  // namespace

ProgramFile::ProgramFile(const ParseSettings& settings) {
    create(settings);
}

ProgramFile::ProgramFile(const Input& input) {
    const Content& content = input.content;
    if (content.file() == nullptr || (is_whole_file(content) && can_be_reopened(*content.file()))) {
        file_ = content.file() == nullptr ? memory_file("a copy in memory", content.bytes())
                                          : duplicate(*content.file());
        return;
    }
    ProgramFile copy(*input.settings);
    copy_into(copy.file_, content);
    file_ = std::move(copy.file_);
    has_name_ = std::exchange(copy.has_name_, false);
}

ProgramFile::~ProgramFile() {
    if (!has_name_) return;
    // It is closed first, or NFS would keep it under another name.
    const std::string path = std::exchange(file_, File()).path();
    ::unlink(path.c_str());
}

void ProgramFile::create(const ParseSettings& settings) {
    if (settings.scratch.empty() || !is_on_shared_file_system(settings.scratch)) {
        file_ = File::create_unnamed(settings.scratch);
    } else if (!settings.schema.text) {
        // Such a job promises that no text reaches a named file, so it makes do with this node's own space.
        const std::string local = std::filesystem::temp_directory_path();
        file_ =
            is_on_shared_file_system(local) ? memory_file("a copy in memory") : File::create_unnamed(local);
    } else {
        const std::string folder = parser_folder(settings.scratch, ::getpid());
        make_folders(folder);
        std::string path = join_path(folder, "input-XXXXXX");
        const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
        if (descriptor < 0) throw SystemError("create a file in", folder);
        file_ = File(descriptor, path);
        has_name_ = true;
    }
}

}  // namespace windrow::formats
