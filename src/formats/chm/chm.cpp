#include "formats/chm/chm.h"

#include <chm_lib.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <tuple>
#include <vector>

#include "base/ascii.h"
#include "base/bytes.h"
#include "extract/charset/charset.h"
#include "extract/identify/file_types.h"
#include "formats/builtin/text/readable_strings.h"
#include "formats/chm/sitemap.h"
#include "formats/sdk/program_file.h"

namespace windrow::formats {
namespace {

struct Member {
    std::string path;
    int space;
    uint64_t start;
    uint64_t size;
};

struct Directory {
    std::vector<Member> members;
    bool is_whole;
};

Directory read_directory(chmFile* help, uint64_t file_size) {
    struct Listing {
        std::vector<Member> members;
        uint64_t most;
    } listing{{}, file_size / 5};  // An entry takes at least five bytes, so more means a loop.
    const auto add = [](chmFile*, chmUnitInfo* unit, void* context) {
        auto& [members, most] = *static_cast<Listing*>(context);
        members.push_back({unit->path, unit->space, unit->start, unit->length});
        return members.size() < most ? CHM_ENUMERATOR_CONTINUE : CHM_ENUMERATOR_FAILURE;
    };
    const bool is_whole = chm_enumerate(help, CHM_ENUMERATE_NORMAL | CHM_ENUMERATE_FILES, add, &listing) != 0;
    // In the order of their bytes, each compressed block is unpacked once.
    const auto key = [](const Member& member) { return std::tie(member.space, member.start, member.path); };
    std::vector<Member>& members = listing.members;
    std::sort(members.begin(), members.end(),
              [&](const Member& a, const Member& b) { return key(a) < key(b); });
    members.erase(std::unique(members.begin(), members.end(),
                              [&](const Member& a, const Member& b) { return key(a) == key(b); }),
                  members.end());
    return {std::move(members), is_whole};
}

std::string_view read_bytes(chmFile* help, chmUnitInfo& unit, uint64_t offset, std::string& buffer) {
    buffer.resize(std::min<uint64_t>(Content::chunk_size, unit.length - offset));
    const LONGINT64 size = chm_retrieve_object(help, &unit, reinterpret_cast<unsigned char*>(buffer.data()),
                                               offset, static_cast<LONGINT64>(buffer.size()));
    return std::string_view(buffer).substr(0, std::max<LONGINT64>(size, 0));
}

/// #SYSTEM holds a version, and then records that each start with a code and a size.
std::string read_title(chmFile* help) {
    constexpr uint16_t title_code = 3;
    chmUnitInfo unit{};
    if (chm_resolve_object(help, "/#SYSTEM", &unit) != CHM_RESOLVE_SUCCESS) return {};
    std::string buffer;
    const std::string_view records = read_bytes(help, unit, 0, buffer);
    for (size_t at = 4; at + 4 <= records.size();) {
        const std::string_view data = records.substr(at + 4, load<uint16_t>(&records[at + 2]));
        if (load<uint16_t>(&records[at]) == title_code)
            return extract::to_utf8(data.substr(0, data.find('\0')));
        at += 4 + data.size();
    }
    return {};
}

/// The titles of topics, and the keywords of an index that was compiled in place of being stored.
void give_compiled_lists(chmFile* help, Sink& sink) {
    for (const char* path : {"/#STRINGS", "/$WWKeywordLinks/BTree"}) {
        chmUnitInfo unit{};
        if (chm_resolve_object(help, path, &unit) != CHM_RESOLVE_SUCCESS) continue;
        std::string buffer;
        for (uint64_t offset = 0; offset < unit.length; offset += Content::chunk_size) {
            const std::string_view bytes = read_bytes(help, unit, offset, buffer);
            if (bytes.empty()) break;
            give_readable_strings({Content(bytes), extract::types::unknown}, sink);
        }
    }
}

Outcome give_bytes(chmFile* help, const Member& member, Sink& sink, std::string* copy) {
    chmUnitInfo unit{member.start, member.size, member.space};
    std::string buffer;
    for (uint64_t offset = 0; offset < member.size;) {
        const std::string_view bytes = read_bytes(help, unit, offset, buffer);
        if (bytes.empty())
            return {offset == 0 ? Status::corrupt : Status::partial, "its bytes are missing or damaged"};
        sink.child_bytes(bytes);
        if (copy != nullptr) *copy += bytes;
        offset += bytes.size();
    }
    return {};
}

}  // namespace

void parse_chm(const Input& input, Sink& sink) {
    const ProgramFile item(input);
    const std::unique_ptr<chmFile, decltype(&chm_close)> help(
        chm_open(fmt::format("/proc/self/fd/{}", item.file().descriptor()).c_str()), chm_close);
    if (!help) throw Trouble(Status::corrupt, "the help file's header is damaged");
    sink.value(Field::title, read_title(help.get()));
    Directory directory = read_directory(help.get(), input.content.size());
    sink.declare_children(directory.members.size());
    uint64_t locator = 0;
    for (const Member& member : directory.members) {
        sink.begin_child({++locator, extract::to_utf8(member.path.substr(member.path.size() > 1 ? 1 : 0))});
        std::string sitemap;
        const Outcome outcome =
            give_bytes(help.get(), member, sink, is_sitemap(member.path) ? &sitemap : nullptr);
        sink.end_child(outcome);
        sink.value(Field::body, entries_of_sitemap(sitemap));
        directory.is_whole &= outcome.ok();
    }
    const auto is_index = [](const Member& member) { return to_lower(member.path).ends_with(".hhk"); };
    if (std::ranges::none_of(directory.members, is_index)) give_compiled_lists(help.get(), sink);
    if (!directory.is_whole)
        throw Trouble(locator == 0 ? Status::corrupt : Status::partial, "the help file is damaged");
}

}  // namespace windrow::formats
