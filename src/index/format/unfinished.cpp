#include "index/format/unfinished.h"

#include "base/file.h"
#include "index/format/record_file.h"

namespace windrow::index {
namespace {

constexpr std::string_view file_name = "unfinished";

struct Unfinished {
    std::vector<std::string> paths;

    void tagged_fields(auto&& field) { field(1, paths); }
};

}  // namespace

std::vector<std::string> read_unfinished(const Folder& index) {
    return read_record_file<Unfinished>(FileKind::unfinished, index, file_name).value_or(Unfinished()).paths;
}

void write_unfinished(const std::string& index, const std::vector<std::string>& paths) {
    write_record_file(FileKind::unfinished, join_path(index, file_name), Unfinished{paths});
}

std::vector<std::string> describe_unfinished(const Folder& index) {
    std::vector<std::string> sentences = read_unfinished(index);
    for (std::string& path : sentences) path += " is not wholly indexed: its job has not finished";
    return sentences;
}

}  // namespace windrow::index
