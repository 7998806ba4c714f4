#include "formats/sdk/registry.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/parts.h"
#include "extract/identify/deleted_types.h"
#include "extract/identify/file_types.h"
#include "extract/identify/recycle_bin.h"
#include "formats/builtin/archives/inner_sets.h"
#include "formats/builtin/archives/recycled_files.h"
#include "formats/builtin/archives/zlib_stream.h"
#include "formats/builtin/formats.h"
#include "formats/builtin/text/readable_strings.h"
#include "formats/sdk/format_module.h"

namespace windrow::formats {
namespace {

// clang-format off
constexpr auto built_in_formats = std::to_array<Format>({
    {extract::types::text, parse_text_file, refine_text},
    {extract::types::html, parse_html},
    {extract::types::xhtml, parse_html},
    {extract::types::mail, parse_eml},
    {extract::types::mbox, parse_mbox},
    {extract::types::wide_mail, parse_wide_mail},
    {extract::types::zip, parse_zip, refine_zip},
    {extract::types::tar, parse_tar},
    {extract::types::gzip, parse_compressed},
    {extract::types::bzip2, parse_compressed, unless_disk_image<extract::types::bzip2>},
    {extract::types::xz, parse_compressed, unless_disk_image<extract::types::xz>},
    {extract::types::zstd, parse_compressed},
    {zlib_type, parse_compressed},
    {split_set_type, parse_split_set},
    {extract::recycle_index_type, parse_recycle_index},
    {extract::slack_type, give_readable_strings},
    {extract::types::unknown, nullptr, refine_unknown},
});
// clang-format on

struct FormatModule {
    std::span<const Format> formats;
    /// Why it has none.
    std::string failure = {};
};

/// Null if it fails, and then dlerror says why.
void* open_library(const std::string& path) {
    const std::string name(base_name(path));
    if (void* library = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) return library;
    try {
        // The loader calls a file missing when storage fails it. This read passes through the read guard,
        // which waits for the failure to pass or else ends the parser.
        read_file(path);
    } catch (const SystemError&) {
        // The loader's own message is the better one.
    }
    return ::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
}

const FormatModule& load_module(std::string_view name) {
    static std::map<std::string, FormatModule, std::less<>> modules;
    if (const auto loaded = modules.find(name); loaded != modules.end()) return loaded->second;
    FormatModule& module = modules[std::string(name)];
    if (std::ranges::find(extract::all_readers(), name, &extract::Reader::name)->is_built_in) {
        module.formats = built_in_formats;
        return module;
    }
    void* library = open_library(part_path(name));
    void* list = library == nullptr ? nullptr : ::dlsym(library, "windrow_list_formats");
    if (list == nullptr) {
        module.failure = ::dlerror();
    } else {
        reinterpret_cast<decltype(&windrow_list_formats)>(list)(&module.formats);
    }
    return module;
}

const Format* find_entry(std::string_view type) {
    for (const Format& format : load_module(extract::module_of_type(type)).formats) {
        if (extract::type_fits(type, format.type)) return &format;
    }
    return nullptr;
}

}  // namespace

void start_formats() {
    // libarchive gives names in the locale's charset, and drops those that do not fit it.
    if (std::setlocale(LC_CTYPE, "C.UTF-8") == nullptr) throw Error("this system lacks the locale C.UTF-8");
}

std::string refine_type(const Content& content, std::string_view type) {
    constexpr int most_steps = 4;
    std::string refined(type);
    for (int step = 0; step < most_steps; ++step) {
        const Format* format = find_entry(refined);
        if (format == nullptr || format->refine == nullptr) break;
        if (std::exchange(refined, format->refine(content)) == refined) break;
    }
    return refined;
}

Parse find_format(std::string_view type) {
    const Format* format = find_entry(type);
    return format == nullptr ? nullptr : format->parse;
}

void parse_as_typed(const Input& input, Sink& sink) {
    if (const Parse parse = find_format(input.type)) return parse(input, sink);
    const std::string& failure = load_module(extract::module_of_type(input.type)).failure;
    throw Trouble(Status::unsupported,
                  failure.empty()
                      ? fmt::format("Windrow has no reader for {}", input.type)
                      : fmt::format("this build lacks the reader for {}: {}", input.type, failure));
}

}  // namespace windrow::formats
