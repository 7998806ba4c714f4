#include "index/format/unfinished.h"

#include "base/file.h"
#include "index/format/packed_file.h"

namespace windrow::index {
namespace {

constexpr std::string_view file_name = "unfinished";

}  // namespace

std::vector<std::string> read_unfinished(const std::string& index) {
    return read_packed_file<std::vector<std::string>>(join_path(index, file_name))
        .value_or(std::vector<std::string>());
}

void write_unfinished(const std::string& index, const std::vector<std::string>& paths) {
    replace_file(join_path(index, file_name), pack_with_version(paths));
}

std::vector<std::string> describe_unfinished(const std::string& index) {
    std::vector<std::string> sentences = read_unfinished(index);
    for (std::string& path : sentences) path += " is not wholly indexed: its job has not finished";
    return sentences;
}

}  // namespace windrow::index
