#include <archive.h>

#include <algorithm>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "formats/builtin/archives/archive_reader.h"
#include "formats/builtin/archives/seven_zip.h"
#include "formats/builtin/archives/volumes.h"
#include "formats/builtin/archives/zip_members.h"
#include "formats/builtin/formats.h"
#include "formats/sdk/program.h"
#include "formats/sdk/slicing.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

std::string charset_of_names(const Content& content, ArchiveReader::Setup setup) {
    std::string names;
    for (ArchiveReader reader(content, setup); names.size() < enough_name_bytes && reader.next();) {
        if (!extract::is_utf8(reader.raw_name())) names.append(reader.raw_name()).append("\n");
    }
    return guess_name_charset(names);
}

/// For an archive whose directory is missing or cannot be trusted.
class ZipSalvager {
  public:
    /// `listed` may be null.
    ZipSalvager(const Input& input, Sink& sink, ZipMembers* listed)
        : input_(input), sink_(sink), listed_(listed) {}

    void read() {
        const Outcome listed = read_members(archive_read_support_format_zip_seekable, 0);
        if (listed.ok() && !omits_start_) return;
        // Walking the members themselves finds what a missing or damaged directory hides.
        const uint64_t listed_entries = entries_;
        const Outcome walked =
            read_members(archive_read_support_format_zip_streamable, omits_start_ ? 0 : entries_);
        if (listed_entries > 0) throw_if_damaged(listed, true);
        throw_if_damaged(walked, entries_ > 0);
        if (omits_start_ && listed_entries > 0)
            throw Trouble(Status::partial, "its directory does not list all its members");
    }

  private:
    Outcome read_members(ArchiveReader::Setup setup, uint64_t skipped) {
        ArchiveReader reader(input_.content, setup, input_.settings->passwords);
        const uint64_t first_data = zip_data_offset(input_.content, 0);
        while (reader.next()) {
            if (skipped > 0) {
                --skipped;
                continue;
            }
            if (entries_ == 0 && !omits_start_ && first_data > 0 && reader.position() > first_data &&
                !reader.is_link()) {
                // As when two archives are joined. Only a link's target is read with its header.
                omits_start_ = true;
                first_listed_ = reader.position();
            } else if (setup == archive_read_support_format_zip_streamable &&
                       reader.position() >= first_listed_) {
                break;
            }
            if (charset_.empty() && !extract::is_utf8(reader.raw_name()))
                charset_ = charset_of_names(input_.content, setup);
            give_member(reader, setup == archive_read_support_format_zip_seekable);
        }
        if (entries_ == 0 && first_data > 0) omits_start_ = true;
        return reader.outcome();
    }

    /// The encrypted member that the reader stands in, if the directory has it.
    const ListedZipMember* find_locked(const ArchiveReader& reader) const {
        if (listed_ == nullptr || reader.is_folder() || reader.is_link()) return nullptr;
        const std::vector<ListedZipMember>& members = listed_->listing().members;
        const auto after = std::ranges::lower_bound(members, reader.position(), {}, &ListedZipMember::offset);
        return after != members.begin() && after[-1].is_encrypted() ? &after[-1] : nullptr;
    }

    void give_member(ArchiveReader& reader, bool is_listed) {
        const ListedZipMember* locked = is_listed ? find_locked(reader) : nullptr;
        if (locked == nullptr) return void(reader.give_entry(sink_, ++entries_, charset_));
        sink_.begin_child(reader.child(++entries_, charset_));
        sink_.end_child(listed_->keys().give_bytes(input_, *locked, sink_));
    }

    const Input& input_;
    Sink& sink_;
    ZipMembers* listed_;
    std::string charset_;
    uint64_t entries_ = 0;
    /// The directory does not list the member that the file starts with.
    bool omits_start_ = false;
    /// Then, where the bytes of the first listed member begin.
    uint64_t first_listed_ = UINT64_MAX;
};

/// The volumes a.z01, a.z02 and so on end with a.zip, which comes first here as it holds the directory.
std::vector<std::string> spanned_set(const Input& input) {
    if (!to_lower(input.source).ends_with(".z01")) return {};
    std::vector<std::string> paths = later_volumes(input.source);
    if (paths.empty() || !to_lower(paths.back()).ends_with(".zip")) return {};
    paths.insert(paths.begin(), {paths.back(), std::string(input.source)});
    paths.pop_back();
    return paths;
}

/// Passes on what the scope asks for, from a reader that gives all.
class ScopedSink : public Sink {
  public:
    ScopedSink(const Input& input, Sink& sink) : input_(input), sink_(sink) {}

    void begin_value(Field field) override {
        if (wants_outline(input_)) sink_.begin_value(field);
    }
    void text(std::string_view utf8) override {
        if (wants_outline(input_)) sink_.text(utf8);
    }
    void declare_children(uint64_t count) override {
        if (wants_outline(input_)) sink_.declare_children(count);
    }
    void begin_child(const Child& child) override { sink_.begin_child(child); }
    void child_bytes(std::string_view bytes) override {
        if (input_.scope != Scope::outline) sink_.child_bytes(bytes);
    }
    void end_child(const Outcome& outcome) override { sink_.end_child(outcome); }
    void allow_seconds(uint64_t seconds) override { sink_.allow_seconds(seconds); }

  private:
    const Input& input_;
    Sink& sink_;
};

/// If not, libarchive can still give the members that it knows.
bool could_read_with_7z(const Input& input, Sink& sink) try {
    read_with_7z(input, sink, "zip");
    return true;
} catch (const MissingProgram&) {
    return false;
}

void read_unlisted(const Input& input, Sink& sink) {
    if (const auto volumes = spanned_set(input); !volumes.empty())
        return read_with_7z(input, sink, "zip", volumes);
    if (const auto volumes = split_set(input, ".001"); !volumes.empty())
        return read_with_7z(input, sink, "zip.split", volumes);
    if (is_cut_zip_for_7z(input.content) && could_read_with_7z(input, sink)) return;
    ZipSalvager(input, sink, nullptr).read();
}

void read_listed(const Input& input, Sink& sink, ZipMembers& members) {
    const ZipListing& listing = members.listing();
    if (listing.ends_split_set) throw later_volume(sink);
    sink.value(Field::body, extract::to_utf8(listing.comment));
    if (members.needs_7z() && could_read_with_7z(input, sink)) return;
    if (wants_outline(input))
        sink.declare_children(std::ranges::count(listing.members, false, &ListedZipMember::is_folder));
    if (!members.is_sound()) return ZipSalvager(input, sink, &members).read();
    Input part = input;
    if (members.needs_7z()) part.slice = {};
    members.give(part, sink);
}

}  // namespace

void parse_zip(const Input& input, Sink& sink) {
    using Directory = std::optional<ZipMembers>;
    const auto open = [&] {
        auto directory = std::make_shared<Directory>();
        if (std::optional<ZipListing> listing = read_zip_listing(input.content))
            directory->emplace(input.content, std::move(*listing));
        return directory;
    };
    with_kept<Directory>(input, open, [&](Directory& directory) {
        const bool can_be_cut = directory && directory->is_sound() && !directory->needs_7z();
        if (!can_be_cut && is_later_slice(input)) return;
        ScopedSink scoped(input, sink);
        try {
            directory ? read_listed(input, scoped, *directory) : read_unlisted(input, scoped);
        } catch (const Trouble& trouble) {
            if (input.scope != Scope::slice || is_passing(trouble)) throw;
        }
    });
}

}  // namespace windrow::formats
