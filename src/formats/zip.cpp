#include <archive.h>

#include <algorithm>

#include "base/ascii.h"
#include "base/bytes.h"
#include "formats/archive_reader.h"
#include "formats/formats.h"
#include "formats/program.h"
#include "formats/seven_zip.h"
#include "formats/volumes.h"
#include "formats/zip_keys.h"
#include "model/parse_settings.h"
#include "text/charset.h"

namespace windrow {
namespace {

std::string charset_of_names(const Content& content, ArchiveReader::Setup setup) {
    std::string names;
    for (ArchiveReader reader(content, setup); names.size() < enough_name_bytes && reader.next();) {
        if (!is_utf8(reader.raw_name())) names.append(reader.raw_name()).append("\n");
    }
    return guess_name_charset(names);
}

/// Where the bytes of a member at the very start of the file begin; 0 if none is there.
uint64_t first_data_offset(const Content& content) {
    constexpr size_t header_size = 30;
    std::string buffer;
    const std::string_view header = content.read(0, header_size, buffer);
    if (header.size() < header_size || !header.starts_with("PK\3\4")) return 0;
    return header_size + load<uint16_t>(&header[26]) + load<uint16_t>(&header[28]);
}

class ZipReader {
  public:
    ZipReader(const Input& input, Sink& sink, const std::vector<ListedZipMember>& listed)
        : content_(input.content),
          passwords_(input.settings->passwords),
          sink_(sink),
          listed_(listed),
          keys_(input, sink) {}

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
        ArchiveReader reader(content_, setup, passwords_);
        const uint64_t first_data = first_data_offset(content_);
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
            if (charset_.empty() && !is_utf8(reader.raw_name())) charset_ = charset_of_names(content_, setup);
            give_member(reader, setup == archive_read_support_format_zip_seekable);
        }
        if (entries_ == 0 && first_data > 0) omits_start_ = true;
        return reader.outcome();
    }

    void give_member(ArchiveReader& reader, bool is_listed) {
        const auto after = std::ranges::lower_bound(listed_, reader.position(), {}, &ListedZipMember::offset);
        if (!is_listed || after == listed_.begin() || !after[-1].is_encrypted() || reader.is_folder() ||
            reader.is_link())
            return reader.give_entry(sink_, ++entries_, charset_);
        sink_.begin_child(reader.child(++entries_, charset_));
        sink_.end_child(keys_.give_bytes(after[-1], reader.position()));
    }

    const Content& content_;
    const std::vector<std::string>& passwords_;
    Sink& sink_;
    const std::vector<ListedZipMember>& listed_;
    ZipKeys keys_;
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
    const std::string first(input.source);
    const std::string last = first.substr(0, first.size() - 2) + (first.ends_with("Z01") ? "IP" : "ip");
    if (!is_regular_file(last)) return {};
    std::vector<std::string> paths = volumes_after(first);
    paths.insert(paths.begin(), {last, first});
    return paths;
}

}  // namespace

void parse_zip(const Input& input, Sink& sink) {
    const std::optional<ZipListing> directory = read_zip_listing(input.content);
    if (!directory) {
        if (const auto volumes = spanned_set(input); !volumes.empty())
            return read_with_7z(input, sink, "zip", volumes);
        if (const auto volumes = split_set(input, ".001"); !volumes.empty())
            return read_with_7z(input, sink, "zip.split", volumes);
        return ZipReader(input, sink, {}).read();
    }
    if (directory->ends_split_set) throw later_volume();
    sink.value(Field::body, to_utf8(directory->comment));
    if (std::ranges::any_of(directory->members, &ListedZipMember::needs_7z)) {
        try {
            return read_with_7z(input, sink, "zip");
        } catch (const MissingProgram&) {
            // libarchive can still give the other members.
        }
    }
    sink.declare_children(std::ranges::count(directory->members, false, &ListedZipMember::is_folder));
    ZipReader(input, sink, directory->members).read();
}

}  // namespace windrow
