#include "store/unfinished.h"

#include "base/file.h"
#include "base/serial.h"
#include "store/manifest.h"

namespace windrow {
namespace {

constexpr std::string_view file_name = "unfinished";

}  // namespace

std::vector<std::string> read_unfinished(const std::string& index) {
    const std::string path = join_path(index, file_name);
    if (!path_exists(path)) return {};
    const std::string bytes = read_file(path);
    ByteReader in(bytes);
    check_format_version(in.varint(), path);
    return unpack<std::vector<std::string>>(in.rest());
}

void write_unfinished(const std::string& index, const std::vector<std::string>& paths) {
    replace_file(join_path(index, file_name), pack(format_version) + pack(paths));
}

std::vector<std::string> describe_unfinished(const std::string& index) {
    std::vector<std::string> sentences = read_unfinished(index);
    for (std::string& path : sentences) path += " is not wholly indexed: its job has not finished";
    return sentences;
}

}  // namespace windrow
