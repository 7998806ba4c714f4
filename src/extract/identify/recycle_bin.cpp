#include "extract/identify/recycle_bin.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/error.h"
#include "base/open_without_links.h"
#include "base/time.h"
#include "extract/charset/charset.h"

namespace windrow::extract {
namespace {

constexpr size_t npos = std::string_view::npos;
/// In characters, where the space for a path is fixed.
constexpr size_t longest_path = 260;
constexpr size_t info2_header_size = 20;
constexpr size_t narrow_record_size = longest_path + 20;
constexpr size_t wide_record_size = narrow_record_size + 2 * longest_path;

/// Zero unless the FILETIME lies between 1980 and 2200.
int64_t time_at(std::string_view bytes, size_t at) {
    const auto seconds = static_cast<int64_t>(load<uint64_t>(&bytes[at]) / 10'000'000) - 11'644'473'600;
    return seconds > 315'532'800 && seconds < 7'258'118'400 ? seconds : 0;
}

std::string wide_path(std::string_view bytes) {
    size_t size = 0;
    while (size + 1 < bytes.size() && load<uint16_t>(&bytes[size]) != 0) size += 2;
    return to_utf8(bytes.substr(0, size), "UTF-16LE");
}

/// A $I file has its version, the file's size and the time. Version 2 adds the path's length. Empty if it is
/// no such file.
std::string_view path_of_i_file(std::string_view bytes) {
    constexpr size_t least_size = 34;
    if (bytes.size() < least_size) return {};
    const auto version = load<uint64_t>(bytes.data());
    if (version != 1 && version != 2) return {};
    // Some releases of Vista wrote the size in seven bytes.
    const size_t start = version == 2 ? 28 : bytes.size() == 23 + 2 * longest_path ? 23 : 24;
    const std::string_view path = bytes.substr(start);
    return path[1] == '\0' && (path[2] == ':' || path[2] == '\\') && path[3] == '\0' ? path : "";
}

size_t time_offset_of_i_file(std::string_view bytes, std::string_view path) {
    return bytes.size() - path.size() == 23 ? 15 : 16;
}

/// Zero if it is no INFO2.
size_t record_size_of_info2(std::string_view bytes) {
    if (bytes.size() < info2_header_size || load<uint32_t>(bytes.data()) > 5) return 0;
    const size_t size = load<uint32_t>(&bytes[12]);
    if (size != narrow_record_size && size != wide_record_size) return 0;
    if (bytes.size() == info2_header_size) return size;
    const std::string_view first = bytes.substr(info2_header_size, size);
    return first.size() == size && (first[1] == ':' || first[1] == '\\') ? size : 0;
}

/// It has the path in the system's code page, a number, the drive, the time, the size, and the path in
/// UTF-16.
RecycledFile read_info2_record(std::string_view record) {
    const auto drive = load<uint32_t>(&record[longest_path + 4]);
    const char letter = drive < 26 ? static_cast<char>('a' + drive) : '@';
    // Windows wipes the first byte once the file has left the bin.
    std::string narrow(record.substr(0, std::min(record.find('\0', 1), longest_path)));
    if (narrow[0] == '\0') narrow[0] = drive < 26 ? static_cast<char>('A' + drive) : '\\';
    return {
        record.size() == wide_record_size ? wide_path(record.substr(narrow_record_size)) : to_utf8(narrow),
        time_at(record, longest_path + 8),
        fmt::format("D{}{}", letter, load<uint32_t>(&record[longest_path]))};
}

/// Whether it is "$", the letter, six letters or digits, and any extension.
bool is_vista_name(std::string_view name, char letter) {
    const std::string_view stem = name.substr(0, name.find('.'));
    return stem.size() == 8 && stem[0] == '$' && to_lower(stem[1]) == letter &&
           std::ranges::all_of(stem.substr(2), is_alphanumeric) && !equal_ignoring_case(stem, "$recycle");
}

bool is_info2_stem(std::string_view stem) {
    return stem.size() > 2 && to_lower(stem[0]) == 'd' && (is_letter(stem[1]) || stem[1] == '@') &&
           std::ranges::all_of(stem.substr(2), is_digit);
}

}  // namespace

std::vector<FieldValue> RecycledFile::properties() const {
    const std::string_view name = std::string_view(original_path).substr(original_path.rfind('\\') + 1);
    return {{Field::property, make_property(original_name_property, name)},
            {Field::property, make_property("original_path", original_path)},
            {Field::property, make_property("deleted", deleted == 0 ? "" : format_utc(deleted))}};
}

bool starts_as_recycle_index(std::string_view head) {
    const std::string_view path = path_of_i_file(head);
    return path.empty() ? record_size_of_info2(head) > 0
                        : time_at(head, time_offset_of_i_file(head, path)) != 0;
}

std::vector<RecycledFile> read_recycle_index(std::string_view bytes) {
    if (const std::string_view path = path_of_i_file(bytes); !path.empty())
        return {{wide_path(path), time_at(bytes, time_offset_of_i_file(bytes, path))}};
    std::vector<RecycledFile> files;
    const size_t size = record_size_of_info2(bytes);
    for (size_t at = info2_header_size; size > 0 && at + size <= bytes.size(); at += size)
        files.push_back(read_info2_record(bytes.substr(at, size)));
    return files;
}

bool names_recycle_index(std::string_view path) {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    return is_vista_name(name, 'i') || equal_ignoring_case(name, "info2");
}

std::optional<PlaceInBin> find_place_in_bin(std::string_view path) {
    for (size_t start = 0, end = 0; start < path.size(); start = end + 1) {
        end = std::min(path.find('/', start), path.size());
        if (path[start] != '$' && to_lower(path[start]) != 'd') continue;
        const std::string_view folder = path.substr(0, start);
        const std::string_view name = path.substr(start, end - start);
        if (is_vista_name(name, 'r')) {
            std::string index(path.substr(0, end));
            index[start + 1] = name[1] == 'R' ? 'I' : 'i';
            return PlaceInBin{index, {}, path.substr(end)};
        }
        // Cameras and people give such names too.
        const std::string_view stem = name.substr(0, name.find('.'));
        if (is_info2_stem(stem) && to_lower(folder).find("recycle") != npos)
            return PlaceInBin{std::string(folder) + "INFO2", stem, path.substr(end)};
    }
    return std::nullopt;
}

void RecycleBins::add_index(std::string_view path, std::string_view bytes) {
    for (const RecycledFile& file : read_recycle_index(bytes))
        files_[to_lower(path) + '/' + to_lower(file.stem)] = file;
}

std::vector<FieldValue> RecycleBins::describe(std::string_view path) const {
    const std::optional<PlaceInBin> place = files_.empty() ? std::nullopt : find_place_in_bin(path);
    if (!place) return {};
    const auto found = files_.find(to_lower(place->index) + '/' + to_lower(place->stem));
    if (found == files_.end()) return {};
    std::string below = to_utf8(place->below);
    std::ranges::replace(below, '/', '\\');
    std::vector<FieldValue> values =
        RecycledFile{found->second.original_path + below, found->second.deleted}.properties();
    values.push_back({Field::flag, std::string(recycled_flag)});
    return values;
}

std::vector<FieldValue> describe_loose_recycled_file(const std::string& path) try {
    const std::optional<PlaceInBin> place = find_place_in_bin(path);
    if (!place) return {};
    const File index(open_without_links(place->index, O_RDONLY | O_NONBLOCK | O_CLOEXEC), place->index);
    if (!index.is_open()) return {};
    std::string bytes(std::min(index.size(), largest_recycle_index), '\0');
    bytes.resize(index.read_at(0, bytes));
    RecycleBins bins;
    bins.add_index(place->index, bytes);
    return bins.describe(path);
} catch (const SystemError&) {
    // The index file's own item reports why it cannot be read.
    return {};
}

}  // namespace windrow::extract
