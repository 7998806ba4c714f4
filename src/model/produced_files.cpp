#include "model/produced_files.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/parsing.h"

namespace windrow::inline model {
namespace {

enum Name : uint8_t { line_name, native_name, text_name, missing_name, numbers, files, sizes, hashes };

constexpr std::array<std::string_view, 8> names = {"load_file_line", "native_file",  "text_file",
                                                   "missing_files",  "page_numbers", "page_files",
                                                   "page_sizes",     "page_sha256"};

std::string locate(const std::string& load_file, std::string_view path) {
    const std::string folder = parent_folder(load_file);
    return take_prefix(path, "../") ? join_path(parent_folder(folder), path) : join_path(folder, path);
}

}  // namespace

ProducedFiles ProducedFiles::of(const Item& item) {
    std::array<std::vector<std::string>, names.size()> values;
    for (MetaField& field : parse_meta(item.meta)) {
        if (const auto name = find_named<Name>(names, field.name)) values.at(*name) = std::move(field.values);
    }
    const auto at = [&](Name name, size_t number = 0) {
        return number < values.at(name).size() ? values.at(name)[number] : std::string();
    };
    ProducedFiles found{number_in<uint64_t>(at(line_name)), at(native_name), at(text_name)};
    found.missing = std::move(values[missing_name]);
    for (size_t page = 0; page < values[files].size(); ++page) {
        found.pages.push_back({at(numbers, page), at(files, page), number_in<uint64_t>(at(sizes, page)),
                               Hash<32>::parse(at(hashes, page)).value_or(Hash<32>())});
    }
    return found;
}

Meta ProducedFiles::to_meta() const {
    Meta meta;
    const auto add = [&](Name name, std::string value) {
        if (!value.empty()) meta.push_back({std::string(names.at(name)), {std::move(value)}});
    };
    const auto add_for_pages = [&](Name name, auto get) {
        MetaField& field = meta.emplace_back(MetaField{std::string(names.at(name)), {}, true});
        for (const ProducedPage& page : pages) field.values.push_back(get(page));
    };
    add(line_name, std::to_string(line));
    add(native_name, native);
    add(text_name, text);
    if (!missing.empty()) meta.push_back({std::string(names[missing_name]), missing, true});
    if (pages.empty()) return meta;
    add_for_pages(numbers, [](const ProducedPage& page) { return page.number; });
    add_for_pages(files, [](const ProducedPage& page) { return page.file; });
    add_for_pages(sizes, [](const ProducedPage& page) { return std::to_string(page.size); });
    add_for_pages(hashes, [](const ProducedPage& page) { return page.sha256.hex(); });
    return meta;
}

bool ProducedFiles::is_meta_name(std::string_view name) {
    return std::ranges::count(names, name) > 0;
}

bool is_produced(const Item& item) {
    // Within a JSON string, a backslash would come before the second quote.
    static const std::string key = '"' + std::string(names[line_name]) + "\":";
    return item.parent && ::memmem(item.meta.data(), item.meta.size(), key.data(), key.size()) != nullptr;
}

std::vector<Item> native_and_pages_of(const Item& item) {
    const ProducedFiles produced = ProducedFiles::of(item);
    std::vector<Item> found;
    if (item.digests.sha256)
        found.push_back(
            {.source = locate(item.source, produced.native), .size = item.size, .digests = item.digests});
    for (const ProducedPage& page : produced.pages) {
        if (page.sha256)
            found.push_back({.source = locate(item.source, page.file),
                             .size = page.size,
                             .digests{.sha256 = page.sha256}});
    }
    return found;
}

}  // namespace windrow::inline model
