#include "formats/chats/exports.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "extract/identify/file_types.h"
#include "extract/identify/identify.h"
#include "formats/builtin/archives/zip_members.h"
#include "formats/builtin/formats.h"
#include "formats/chats/chat_file.h"
#include "formats/chats/day_archive.h"
#include "formats/chats/formats.h"
#include "formats/sdk/forwarding_sink.h"
#include "model/chat_export.h"
#include "model/parse_settings.h"

namespace windrow::formats::chats {
namespace {

struct Platform {
    std::string_view type;
    void (*read)(const ChatFile& file);
    /// A conversation may go on in other files of the same folder.
    bool has_parts = false;
};

constexpr auto platforms = std::to_array<Platform>({
    {chat_types::slack, read_slack, true},
    {chat_types::facebook, read_facebook, true},
    {chat_types::teams, read_teams, true},
    {chat_types::telegram, read_telegram},
    {chat_types::whatsapp, read_whatsapp},
    {chat_types::sms, read_sms},
    {chat_types::rsmf_manifest, read_rsmf_manifest},
});

/// Null if there is none.
const Platform* find_platform(std::string_view type) {
    const auto* found = std::ranges::find(platforms, type, &Platform::type);
    return found == platforms.end() ? nullptr : found;
}

struct Loaded {
    /// Null unless it is a file of messages.
    const Platform* platform = nullptr;
    Outcome outcome;
};

/// Puts a file into the spool, but stops early if its start shows that it holds no messages.
Loaded load_if_chat(ExportFiles& files, const std::string& path, const Input& input, Spool& spool) {
    constexpr uint64_t head_size = uint64_t{64} << 10;
    struct NoChat {};
    const auto find = [&] {
        const std::string_view type = extract::identify(spool.content(), {}, {}, input.settings->schema);
        // A long list of participants may hide what a manifest is.
        const bool is_manifest = type == extract::types::json && base_name(path) == manifest_name;
        return find_platform(is_manifest ? chat_types::rsmf_manifest : type);
    };
    Loaded loaded;
    spool.clear();
    try {
        loaded.outcome = files.read(path, [&](std::string_view bytes) {
            if (loaded.platform == nullptr && spool.size() >= head_size &&
                (loaded.platform = find()) == nullptr)
                throw NoChat();
            spool.append(bytes);
        });
    } catch (const NoChat&) {
        return {};
    }
    if (loaded.platform == nullptr) loaded.platform = find();
    return loaded;
}

void read_archive_chats(const Input& input, ZipFiles& files, Days& days) {
    Spool spool(input.settings->scratch);
    const Platform* last_platform = nullptr;
    std::string last_folder;
    for (const std::string& path : files.paths()) {
        const std::string_view extension = std::string_view(path).substr(path.rfind('.') + 1);
        if (!is_one_of_ignoring_case(extension, {"json", "txt", "xml"})) continue;
        const auto [platform, outcome] = load_if_chat(files, path, input, spool);
        if (platform == nullptr) continue;
        if (platform != last_platform || !platform->has_parts || folder_of(path) != last_folder)
            days.give_days();
        last_platform = platform;
        last_folder = folder_of(path);
        // A damaged file also stays an item of its own.
        outcome.ok() ? files.note_used(path) : days.report(fmt::format("{}: {}", path, outcome.reason));
        platform->read({spool.content(), path, input.name, *input.settings, files, days});
    }
    days.give_days();
}

class OtherFilesSink : public ForwardingSink {
  public:
    using ForwardingSink::ForwardingSink;

    void begin_child(const Child& child) override {
        Child moved = child;
        moved.locator += first_file_locator;
        sink_.begin_child(moved);
    }
};

/// Gives the members that no day holds, as the reader of ZIP files would.
void give_other_files(const Input& input, ZipMembers& members, const ZipFiles& files, Sink& sink) {
    std::vector<uint64_t> locators;
    if (input.scope == Scope::chosen) {
        for (const uint64_t locator : input.chosen) {
            if (locator >= first_file_locator) locators.push_back(locator - first_file_locator);
        }
    } else {
        const std::vector<uint64_t> used = files.used_offsets();
        for (uint64_t locator = 1; const ListedZipMember& member : members.listing().members) {
            if (!std::ranges::binary_search(used, member.offset)) locators.push_back(locator);
            ++locator;
        }
    }
    Input part = input;
    part.scope = Scope::chosen;
    part.chosen = locators;
    OtherFilesSink others(sink);
    members.give(part, others);
}

}  // namespace

void read_archive(const Input& input, Sink& sink, const std::function<void(Days&)>& prepare) {
    ZipFiles files(input.content);
    Days days(input, sink, files);
    prepare(days);
    std::optional<ZipMembers> members;
    if (std::optional<ZipListing> listing = read_zip_listing(input.content))
        members.emplace(input.content, std::move(*listing));
    const bool is_sound = files.is_whole() && members && members->is_sound() && !members->needs_7z();
    const bool wants_days = input.scope != Scope::chosen || input.chosen.front() < first_file_locator;
    if (is_sound && wants_days) read_archive_chats(input, files, days);
    days.give_all();
    if (!is_sound) {
        // The reader of ZIP files salvages more. Each file of messages is then read by itself.
        Input whole = input;
        whole.scope = Scope::whole;
        OtherFilesSink others(sink);
        return parse_zip(whole, others);
    }
    days.note(extract::to_utf8(members->listing().comment));
    give_other_files(input, *members, files, sink);
    days.throw_if_partial();
}

void parse_file(const Input& input, Sink& sink) {
    const std::string_view folder = chat_export_folder(input.type, input.source);
    const std::string path(folder.empty() ? input.name : input.source.substr(folder.size()));
    FolderFiles files(folder);
    Days days(input, sink, files);
    const Platform& platform = *find_platform(input.type);
    const AdjacentParts parts =
        platform.has_parts ? adjacent_parts(path).value_or(AdjacentParts()) : AdjacentParts();
    const auto read_part = [&](const std::string& other, Days::Part part) {
        Spool spool(input.settings->scratch);
        if (other.empty() || !files.has(other) ||
            load_if_chat(files, other, input, spool).platform != &platform)
            return;
        days.set_part(part);
        platform.read({spool.content(), other, {}, *input.settings, files, days});
        days.set_part(Days::own_part);
    };
    read_part(parts.previous, Days::previous_part);
    platform.read({input.content, path, {}, *input.settings, files, days});
    read_part(parts.next, Days::next_part);

    const std::string next = std::string(folder) + parts.next;
    const auto holds_next = [&](const std::string& place) { return is_within(next, place); };
    if (input.scope != Scope::chosen && std::ranges::any_of(input.settings->whole_folders, holds_next))
        days.leave_days_to_next_part();
    days.give_all();
    days.throw_if_partial();
}

void parse_archive(const Input& input, Sink& sink) {
    read_archive(input, sink, [](Days&) {});
}

}  // namespace windrow::formats::chats
