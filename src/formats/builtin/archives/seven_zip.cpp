#include "formats/builtin/archives/seven_zip.h"

#include <zlib.h>

#include <charconv>
#include <optional>
#include <set>

#include "base/ascii.h"
#include "base/time.h"
#include "extract/charset/charset.h"
#include "formats/builtin/archives/archive_reader.h"
#include "formats/builtin/archives/volumes.h"
#include "formats/sdk/program.h"
#include "formats/sdk/take_word.h"
#include "formats/sdk/timestamps.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

struct Member {
    /// As 7z prints it.
    std::string name;
    uint64_t size = 0;
    std::optional<uint64_t> checksum;
    /// The solid block that holds it.
    std::optional<uint64_t> block;
    std::string comment = {};
    /// As printed. 7z runs in UTC, so it prints a DOS time as it is stored.
    FileTimes times = {};
    /// It is in a ZIP, and has an extra field with times in UTC.
    bool has_time_field = false;
    /// The rest of it is in another volume.
    bool is_split = false;
    bool is_folder = false;
    bool is_link = false;
    bool is_encrypted = false;
    bool is_wanted = true;
    /// The running extraction gives it.
    bool is_streamed = false;
};

std::optional<uint64_t> number_in(std::string_view text, int base = 10) {
    uint64_t number = 0;
    if (std::from_chars(text.begin(), text.end(), number, base).ec != std::errc()) return std::nullopt;
    return number;
}

/// For "2001-06-30 12:00:00", which a fraction may follow.
int64_t time_in(std::string_view text) {
    const std::optional<Period> second = parse_period(text.substr(0, text.find('.')));
    return second ? if_set(second->first) : 0;
}

void set_property(Member& member, std::string_view key, std::string_view value) {
    if (key == "Modified") member.times.modified = time_in(value);
    if (key == "Created") member.times.created = time_in(value);
    if (key == "Accessed") member.times.accessed = time_in(value);
    if (key == "Characteristics") {
        for (std::string_view rest = value; !rest.empty();) {
            const std::string_view word = take_word(rest);
            member.has_time_field |=
                word == "NTFS" || word == "UNIX" || word == "UX" || word.starts_with("UT:");
        }
    }
    if (key == "Size") member.size = number_in(value).value_or(0);
    if (key == "CRC") member.checksum = number_in(value, 16);
    if (key == "Block") member.block = number_in(value);
    if (key == "Comment") member.comment = value;
    if (key == "Position") member.is_split = !value.empty();
    if (key == "Encrypted") member.is_encrypted = value == "+";
    if (key == "Folder" || key == "Anti") member.is_folder |= value == "+";
    if (key == "Attributes" || key == "Mode") {
        // Such as "RD drwxr-xr-x", where either word may be missing.
        const std::string_view mode = value.substr(value.rfind(' ') + 1);
        member.is_folder |= value.substr(0, value.find(' ')).find('D') != std::string_view::npos;
        member.is_folder |= mode.starts_with('d');
        member.is_link = mode.starts_with('l');
    }
}

/// 7z tells its errors apart only by their words.
Outcome outcome_of(Program& program) {
    try {
        if (program.wait() <= 1) return {};  // 1 is for warnings.
    } catch (const Trouble& trouble) {
        return trouble.outcome();
    }
    const auto says = [&](std::string_view words) {
        return program.errors().find(words) != std::string::npos;
    };
    if (says("allocate")) return {Status::limit, "unpacking it takes too much memory"};
    if (says("Unsupported Method")) return {Status::unsupported, "its compression method is not supported"};
    if (says("Wrong password")) return needs_password();
    if (says("Unexpected end") || says("Unavailable data") || says("Missing volume"))
        return {Status::partial, "it is cut short, or a volume is missing"};
    return {Status::corrupt, says("CRC Failed") ? "its checksum is wrong" : "its data is damaged"};
}

class SevenZipReader {
  public:
    SevenZipReader(const Input& input, Sink& sink, std::string_view format,
                   const std::vector<std::string>& volumes)
        : input_(input), settings_(*input.settings), sink_(sink), format_(format) {
        if (volumes.empty()) {
            file_.emplace(input);
        } else {
            volumes_.emplace(volumes, settings_);
        }
    }

    void read() {
        Outcome listed = list();
        if (!listed.ok() && members_.empty()) check_7z();
        for (const std::string& password : settings_.passwords) {
            if (listed.status != Status::encrypted) break;
            try_password(password);
            listed = list();
        }
        std::erase_if(members_, [](const Member& member) { return member.is_folder && member.size == 0; });
        if (listed.ok() || !members_.empty()) sink_.declare_children(members_.size());
        const std::string charset = charset_of_names();
        std::string comments;
        for (const Member& member : members_)
            comments.append(member.comment).append(member.comment.empty() ? "" : "\n");
        sink_.value(Field::body, extract::to_utf8(comments));
        const bool lacks_checksums = std::ranges::any_of(
            members_, [](const Member& member) { return member.size > 0 && !member.checksum; });
        const uint64_t last_chosen = input_.chosen.empty() ? 0 : input_.chosen.back();
        const bool unpacks = input_.scope != Scope::outline || lacks_checksums;
        for (size_t index = 0; input_.scope == Scope::chosen && index < members_.size(); ++index)
            members_[index].is_wanted = std::ranges::binary_search(input_.chosen, index + 1);
        for (size_t index = 0; index < members_.size(); ++index) {
            if (!members_[index].is_wanted) {
                if (stream_ && index < last_chosen) pass_over(index, index + 1);
                continue;
            }
            const std::string& name = members_[index].name;
            sink_.begin_child({.locator = index + 1,
                               .name = name.empty() ? "member-" + std::to_string(index + 1)
                                                    : extract::to_utf8(name, charset),
                               .name_is_made_up = name.empty(),
                               .times = times_of(members_[index])});
            const Outcome outcome = unpacks ? give_bytes(index) : Outcome();
            sink_.end_child(outcome.ok() && members_[index].is_split
                                ? Outcome{Status::partial, "the rest of it is in another volume"}
                                : outcome);
        }
        throw_if_damaged(listed, !members_.empty());
        // Without checksums, only this shows that a member came out wrong.
        if (!lacks_checksums || input_.scope == Scope::chosen) return;
        if (stream_ && (!stream_->read().empty() || !outcome_of(*stream_).ok()))
            throw Trouble(Status::partial, "some of its data is damaged, so members may be cut wrongly");
    }

  private:
    void start(std::optional<Program>& program, std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), "7z");
        // Alternate streams are asked for, since listing and extracting differ in whether they are by
        // default.
        arguments.insert(arguments.end(), {"-mmt=1", "-sccUTF-8", "-sns"});
        if (!format_.empty()) arguments.push_back("-t" + format_);
        arguments.push_back(volumes_ ? volumes_->links().front() : Program::file_path);
        program.emplace(Invocation{arguments, volumes_ ? nullptr : &file_->file(), password_ + "\n"});
    }

    FileTimes times_of(const Member& member) const {
        const FileTimes& times = member.times;
        const bool is_local = format_ == "arj" || (format_.starts_with("zip") && !member.has_time_field);
        if (!is_local) return times;
        return {from_local_clock(times.modified), from_local_clock(times.created),
                from_local_clock(times.accessed)};
    }

    std::string charset_of_names() const {
        std::string names;
        for (const Member& member : members_) {
            if (names.size() < enough_name_bytes && !extract::is_utf8(member.name))
                names += member.name + "\n";
        }
        return names.empty() ? names : guess_name_charset(names);
    }

    void try_password(const std::string& password) {
        sink_.allow_seconds(1);
        password_ = password;
    }

    Outcome list() {
        members_.clear();
        std::optional<Program> program;
        start(program, {"l", "-slt", "-ba"});
        bool in_comment = false;
        while (const std::optional<std::string> line = program->read_line()) {
            // A value of several lines stands between braces.
            if (*line == "{" || *line == "}") in_comment = *line == "{";
            if (in_comment && *line != "{" && !members_.empty()) members_.back().comment += *line + '\n';
            const size_t equals = line->find(" = ");
            if (in_comment || equals == std::string::npos) continue;
            const std::string_view key = std::string_view(*line).substr(0, equals);
            const std::string_view value = std::string_view(*line).substr(equals + 3);
            if (key == "Path") members_.push_back({std::string(value)});
            if (!members_.empty()) set_property(members_.back(), key, value);
        }
        return outcome_of(*program);
    }

    bool is_locked(const Member& member) const { return member.is_encrypted && !has_password_; }

    /// Starts on the members from `first` to before `end`, and passes over earlier ones of the same names.
    void extract(size_t first, size_t end) {
        std::set<std::string_view> names;
        size_t wanted = 0;
        for (size_t index = first; index < end; ++index) {
            if (index > first && (is_locked(members_[index]) || !members_[index].is_wanted)) continue;
            names.insert(members_[index].name);
            ++wanted;
        }
        std::string lines;
        for (const std::string_view name : names) lines.append("\"").append(name).append("\"\n");
        // 7z cannot be asked for names that are not UTF-8.
        const bool takes_all = wanted == members_.size() || !extract::is_utf8(lines);
        if (takes_all) {
            start(stream_, {"x", "-so"});
        } else {
            if (!folder_) folder_.emplace(settings_.scratch);
            write_file(*folder_ / "names", lines);
            start(stream_, {"x", "-so", "-spd", "-scsUTF-8", "-i@" + *folder_ / "names"});
        }
        for (Member& member : members_) member.is_streamed = takes_all || names.contains(member.name);
        pass_over(0, first);
    }

    void pass_over(size_t first, size_t end) {
        for (size_t index = first; index < end; ++index) {
            if (members_[index].is_streamed) take(members_[index], [](std::string_view) {});
        }
    }

    /// Whether the stream's next bytes are all of the member, with the right checksum.
    bool take(const Member& member, const std::function<void(std::string_view)>& use) {
        uint64_t left = member.size;
        uLong checksum = 0;
        for (std::string_view bytes; !(bytes = stream_->read(left)).empty(); left -= bytes.size()) {
            checksum = crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
            use(bytes);
        }
        return left == 0 && member.checksum.value_or(checksum) == checksum;
    }

    /// Leaves in password_ the one that opens the member, if any does.
    bool find_password(size_t index) {
        // An archive seldom has more than one password, and each try takes a run of 7z.
        constexpr int most_failures = 3;
        if (failures_ >= most_failures || settings_.passwords.empty()) return false;
        const std::string before = password_;
        // One that opened the directory comes first.
        std::vector<std::string> passwords = settings_.passwords;
        std::stable_partition(passwords.begin(), passwords.end(),
                              [&](const auto& it) { return it == before; });
        for (const std::string& password : passwords) {
            try_password(password);
            extract(index, index + 1);
            const bool fits = take(members_[index], [](std::string_view) {}) && outcome_of(*stream_).ok();
            stream_.reset();
            if (fits) return has_password_ = true;
        }
        ++failures_;
        password_ = before;
        return false;
    }

    Outcome give_bytes(size_t index) {
        // Members come with nothing between them, so a damaged one may run into the next. Those that fit in
        // memory are therefore checked before they are given.
        constexpr uint64_t most_held = uint64_t{32} << 20;
        const Member& member = members_[index];
        if (member.size == 0) return {};
        if (member.block && member.block == failed_block_) return block_outcome_;
        if (is_locked(member) && !find_password(index)) return fail(member, needs_password());
        if (!stream_) extract(index, members_.size());
        const bool is_held = member.size <= most_held;
        const auto give = [&](std::string_view bytes) { sink_.child_bytes(bytes); };
        std::string held;
        if (take(member, [&](std::string_view bytes) { is_held ? void(held += bytes) : give(bytes); })) {
            if (member.is_link) return {Status::unsupported, "a symbolic link to " + extract::to_utf8(held)};
            give(held);
            return {};
        }
        if (is_held && member.is_encrypted) find_password(index);
        extract(index, index + 1);
        const bool is_whole = take(member, [&](std::string_view bytes) { is_held ? give(bytes) : void(); });
        const Outcome outcome = outcome_of(*stream_);
        stream_.reset();
        if (is_whole && is_held) return {};
        return fail(member, outcome.ok() ? Outcome{Status::corrupt, "its data is damaged"} : outcome);
    }

    /// What follows in a solid block cannot be read either.
    Outcome fail(const Member& member, Outcome outcome) {
        failed_block_ = member.block;
        block_outcome_ = outcome;
        return outcome;
    }

    const Input& input_;
    const ParseSettings& settings_;
    Sink& sink_;
    std::string format_;
    std::optional<ProgramFile> file_;
    std::optional<LinkedVolumes> volumes_;
    std::optional<TemporaryFolder> folder_;
    std::vector<Member> members_;
    std::optional<Program> stream_;
    std::string password_;
    bool has_password_ = false;
    int failures_ = 0;
    std::optional<uint64_t> failed_block_;
    Outcome block_outcome_;
};

}  // namespace

void check_7z() {
    Program program({{"7z", "i"}});
    while (const std::optional<std::string> line = program.read_line()) {
        // Its list of codecs has this one whenever it has found them.
        if (line->ends_with(" LZMA2")) return;
    }
    throw MissingProgram("7z", "cannot load its codecs");
}

void read_with_7z(const Input& input, Sink& sink, std::string_view format,
                  const std::vector<std::string>& volumes) {
    SevenZipReader(input, sink, format, volumes).read();
}

}  // namespace windrow::formats
