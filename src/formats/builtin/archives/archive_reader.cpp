#include "formats/builtin/archives/archive_reader.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <utility>

#include "base/ascii.h"
#include "base/bytes.h"
#include "extract/charset/charset.h"
#include "formats/builtin/archives/zip_times.h"
#include "formats/sdk/timestamps.h"

namespace windrow::formats {
namespace {

constexpr size_t read_size = size_t{64} << 10;
/// A directory that is given lies behind a gap that reads as the end, so that no damaged entry runs into it,
/// and behind enough padding that a search from the end does not reach the gap.
constexpr uint64_t tail_gap = 1;
constexpr size_t tail_padding = size_t{128} << 10;

std::string_view or_empty(const char* text) {
    return text != nullptr ? text : "";
}

/// Why an entry has no bytes to read; else ok.
Outcome obstacle(archive_entry* entry, std::string_view charset) {
    if (const char* target = archive_entry_hardlink(entry);
        target != nullptr && archive_entry_size(entry) == 0)
        return {Status::unsupported, "a hard link to " + extract::to_utf8(target, charset)};
    switch (archive_entry_filetype(entry)) {
        case AE_IFLNK:
            return {
                Status::unsupported,
                "a symbolic link to " + extract::to_utf8(or_empty(archive_entry_symlink(entry)), charset)};
        case AE_IFCHR:
        case AE_IFBLK:
        case AE_IFIFO:
        case AE_IFSOCK:
            // ZIP marks what it read from a pipe as one.
            if (archive_entry_size(entry) == 0) return {Status::unsupported, "a device, pipe or socket"};
            return {};
        default: return {};
    }
}

}  // namespace

ArchiveReader::ArchiveReader(const Content& content, Setup setup, Passwords passwords)
    : content_(&content), archive_(archive_read_new(), archive_read_free) {
    open_content(setup, passwords);
}

ArchiveReader::ArchiveReader(const Content& content, std::string_view directory, Setup setup)
    : content_(&content),
      tail_(std::string(tail_padding, '\0').append(directory)),
      archive_(archive_read_new(), archive_read_free) {
    open_content(setup, {});
}

ArchiveReader::ArchiveReader(std::string head, const Content& content, Setup setup)
    : content_(&content), head_(std::move(head)), archive_(archive_read_new(), archive_read_free) {
    open_content(setup, {});
}

uint64_t ArchiveReader::offset_of_directory(const Content& content) {
    return content.size() + tail_gap + tail_padding;
}

std::string_view ArchiveReader::read_content() {
    if (offset_ < head_.size()) return std::string_view(head_).substr(std::exchange(offset_, head_.size()));
    const uint64_t tail_start = content_->size() + tail_gap;
    // How much of a damaged entry comes out depends on where reads end, so they end at fixed offsets.
    const std::string_view bytes =
        offset_ < tail_start ? content_->read(offset_, read_size - offset_ % read_size, buffer_)
                             : std::string_view(tail_).substr(std::min(offset_ - tail_start, tail_.size()));
    offset_ += bytes.size();
    return bytes;
}

void ArchiveReader::open_content(Setup setup, Passwords passwords) {
    source_ = [this] { return read_content(); };
    archive_read_set_seek_callback(archive_.get(), [](archive*, void* self, la_int64_t offset, int whence) {
        auto& reader = *static_cast<ArchiveReader*>(self);
        const uint64_t end =
            reader.content_->size() + (reader.tail_.empty() ? 0 : tail_gap + reader.tail_.size());
        if (whence != SEEK_SET) offset += static_cast<la_int64_t>(whence == SEEK_CUR ? reader.offset_ : end);
        if (offset < 0) return la_int64_t{ARCHIVE_FATAL};
        reader.offset_ = offset;
        return offset;
    });
    open(setup, passwords);
}

ArchiveReader::ArchiveReader(ByteSource source, Setup setup, Passwords passwords)
    : source_(std::move(source)), archive_(archive_read_new(), archive_read_free) {
    open(setup, passwords);
}

void ArchiveReader::open(Setup setup, Passwords passwords) {
    // A warning means that libarchive would start another program.
    if (setup(archive_.get()) != ARCHIVE_OK)
        throw Trouble(Status::unsupported, "this system's libarchive cannot read it");
    for (const std::string& password : passwords)
        has_password_ |= archive_read_add_passphrase(archive_.get(), password.c_str()) == ARCHIVE_OK;
    archive_read_set_callback_data(archive_.get(), this);
    archive_read_set_read_callback(archive_.get(),
                                   [](archive*, void* self, const void** block) -> la_ssize_t {
                                       auto& reader = *static_cast<ArchiveReader*>(self);
                                       try {
                                           const std::string_view bytes = reader.source_();
                                           *block = bytes.data();
                                           return static_cast<la_ssize_t>(bytes.size());
                                       } catch (const Trouble& trouble) {
                                           reader.source_outcome_ = trouble.outcome();
                                           return ARCHIVE_FATAL;
                                       }
                                   });
    if (archive_read_open1(archive_.get()) >= ARCHIVE_WARN) return;
    outcome_ = failure();
    ended_ = true;
}

/// libarchive tells its errors apart only by their words.
Outcome ArchiveReader::failure() const {
    if (!source_outcome_.ok()) return source_outcome_;
    const std::string message = to_lower(or_empty(archive_error_string(archive_.get())));
    const auto says = [&](std::string_view word) { return message.find(word) != std::string::npos; };
    if (archive_errno(archive_.get()) == ENOMEM) return {Status::limit, "unpacking it takes too much memory"};
    if (says("encrypt") || says("passphrase")) return needs_password();
    if (says("unsupported") && says("compression"))
        return {Status::unsupported, "its compression method is not supported"};
    if (says("truncated") || says("premature") || says("no progress"))
        return {Status::partial, "it is cut short"};
    if (says("crc") || says("checksum")) return {Status::corrupt, "its checksum is wrong"};
    return {Status::corrupt, "its data is damaged"};
}

bool ArchiveReader::next() {
    while (!ended_) {
        const uint64_t before = position();
        const int result = archive_read_next_header(archive_.get(), &entry_);
        // Warnings are about names and attributes.
        if (result == ARCHIVE_OK || result == ARCHIVE_WARN) {
            block_ = {};
            block_offset_ = given_ = 0;
            entry_ended_ = false;
            entry_outcome_ = {};
            return true;
        }
        if (result != ARCHIVE_EOF && outcome_.ok())
            outcome_ = entry_outcome_.ok() ? failure() : entry_outcome_;
        ended_ = result == ARCHIVE_EOF || result == ARCHIVE_FATAL || position() == before;
    }
    if (!source_outcome_.ok()) outcome_ = source_outcome_;
    return false;
}

std::string_view ArchiveReader::raw_name() const {
    return or_empty(archive_entry_pathname(entry_));
}

bool ArchiveReader::is_link() const {
    return archive_entry_filetype(entry_) == AE_IFLNK;
}

uint64_t ArchiveReader::position() const {
    return archive_filter_bytes(archive_.get(), -1);
}

bool ArchiveReader::is_filtered() const {
    return archive_filter_count(archive_.get()) > 1;
}

bool ArchiveReader::ended_abruptly() const {
    return static_cast<uint64_t>(archive_read_header_position(archive_.get())) == position();
}

std::string_view ArchiveReader::read() {
    while (block_.empty() && !entry_ended_) {
        const void* bytes = nullptr;
        size_t size = 0;
        la_int64_t offset = 0;
        const int result = archive_read_data_block(archive_.get(), &bytes, &size, &offset);
        entry_ended_ = result != ARCHIVE_OK;
        if (result < ARCHIVE_OK) entry_outcome_ = failure();
        if (result >= ARCHIVE_WARN && bytes != nullptr && size > 0) {
            block_ = {static_cast<const char*>(bytes), size};
            block_offset_ = offset;
        } else if (result == ARCHIVE_EOF && archive_entry_sparse_count(entry_) > 0) {
            block_offset_ = archive_entry_size(entry_);
        }
    }
    static const std::string zeros(read_size, '\0');
    const std::string_view bytes = given_ < block_offset_
                                       ? std::string_view(zeros).substr(0, block_offset_ - given_)
                                       : std::exchange(block_, {});
    given_ += bytes.size();
    if (!bytes.empty()) return bytes;
    if (!entry_outcome_.ok()) throw Trouble(entry_outcome_.status, entry_outcome_.reason);
    if (given_ < static_cast<uint64_t>(archive_entry_size(entry_)))
        throw Trouble(Status::partial, "it is cut short");
    return {};
}

bool ArchiveReader::is_folder() const {
    // The bytes of a folder in an incremental tar are its listing. In a ZIP they may be a misnamed file.
    const bool is_zip = (archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
    return archive_entry_filetype(entry_) == AE_IFDIR && (!is_zip || archive_entry_size(entry_) == 0);
}

uint64_t ArchiveReader::size() const {
    return archive_entry_size(entry_);
}

Child ArchiveReader::child(uint64_t locator, std::string_view charset) const {
    Child child = member_child(locator, raw_name(), charset);
    child.times = times();
    return child;
}

FileTimes ArchiveReader::times() const {
    const int format = archive_format(archive_.get());
    const int family = format & ARCHIVE_FORMAT_BASE_MASK;
    // A directory that was given has no times, so whoever wrote it must set them.
    if (family == ARCHIVE_FORMAT_ZIP)
        return content_ != nullptr && tail_.empty() ? find_zip_times(*content_, position()) : FileTimes();

    const time_t modified = archive_entry_mtime(entry_);
    FileTimes times{if_set(modified), if_set(archive_entry_birthtime(entry_)),
                    if_set(archive_entry_atime(entry_))};
    // Without Rock Ridge a disc has one time, which libarchive gives as all three.
    if (format == ARCHIVE_FORMAT_ISO9660) times.accessed = 0;
    if (family == ARCHIVE_FORMAT_CAB || family == ARCHIVE_FORMAT_LHA) {
        // libarchive has read a DOS time in this machine's zone.
        constexpr int64_t start_of_1980 = 315'532'800;
        std::tm parts{};
        const int64_t clock = ::localtime_r(&modified, &parts) != nullptr ? ::timegm(&parts) : 0;
        if (family == ARCHIVE_FORMAT_CAB || lha_has_dos_time(clock))
            times.modified = clock < start_of_1980 ? 0 : from_local_clock(clock);
    }
    return times;
}

/// Headers of level 0 and 1 have a DOS time, and a time in UTC too if Unix wrote them.
bool ArchiveReader::lha_has_dos_time(int64_t clock) const {
    constexpr size_t name_offset = 22;
    std::string buffer;
    const uint64_t offset =
        std::min<uint64_t>(archive_read_header_position(archive_.get()), content_->size());
    const std::string_view header = content_->read(offset, name_offset + UINT8_MAX + 3, buffer);
    if (header.size() < name_offset || header[20] > 1) return false;
    const size_t system = name_offset + static_cast<uint8_t>(header[21]) + 2;
    if (system < header.size() && system < static_cast<uint8_t>(header[0]) + 2U && header[system] == 'U')
        return false;
    const int64_t stored = read_dos_clock(load<uint32_t>(&header[15]));
    return stored == clock || stored == 0;
}

Outcome ArchiveReader::give_bytes(Sink& sink, std::string_view charset) {
    const bool is_encrypted = archive_entry_is_encrypted(entry_) != 0;
    Outcome outcome = is_encrypted && !has_password_ ? needs_password() : obstacle(entry_, charset);
    if (outcome.ok()) outcome = give_child_bytes([this] { return read(); }, sink);
    // A wrong password may pass the format's check.
    return is_encrypted && outcome.status == Status::corrupt ? needs_password() : outcome;
}

Outcome ArchiveReader::give_entry(Sink& sink, uint64_t locator, std::string_view charset) {
    if (is_folder()) return {};
    sink.begin_child(child(locator, charset));
    Outcome outcome = give_bytes(sink, charset);
    sink.end_child(outcome);
    return outcome;
}

Child member_child(uint64_t locator, std::string_view raw_name, std::string_view charset) {
    while (raw_name.starts_with("./")) raw_name.remove_prefix(2);
    return {locator,
            raw_name.empty() ? "member-" + std::to_string(locator) : extract::to_utf8(raw_name, charset),
            raw_name.empty()};
}

Outcome give_child_bytes(const ByteSource& source, Sink& sink) {
    while (true) {
        std::string_view bytes;
        try {
            bytes = source();
        } catch (const Trouble& trouble) {
            return trouble.outcome();
        }
        if (bytes.empty()) return {};
        // Outside the try: trouble from the sink is not this child's.
        sink.child_bytes(bytes);
    }
}

std::string guess_name_charset(std::string names) {
    // ZIP's own default is the DOS code page, which the guesser does not know.
    const bool dos_letters = std::all_of(names.begin(), names.end(),
                                         [](unsigned char byte) { return byte <= 0xA5 || byte == 0xE1; });
    // The guesser ventures no multibyte charset on a few characters, however telling they are.
    while (!names.empty() && names.size() < enough_name_bytes / 4) names += names;
    std::string guess = extract::guess_charset(names);
    return dos_letters && guess != "SHIFT_JIS" && guess != "IBM866" ? "IBM437" : std::move(guess);
}

Outcome drain(const ByteSource& source) {
    try {
        while (!source().empty()) continue;
    } catch (const Trouble& trouble) {
        return trouble.outcome();
    }
    return {};
}

void throw_if_damaged(const Outcome& outcome, bool yielded) {
    if (outcome.ok()) return;
    const bool is_damage = outcome.status == Status::partial || outcome.status == Status::corrupt;
    if (!is_damage) throw Trouble(outcome.status, outcome.reason);
    throw Trouble(yielded ? Status::partial : Status::corrupt, outcome.reason);
}

}  // namespace windrow::formats
