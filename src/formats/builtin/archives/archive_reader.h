#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "model/sink.h"

struct archive;
struct archive_entry;

namespace windrow::formats {

/// Gives the next bytes of a stream, and none at its end. Throws Trouble if it is damaged.
using ByteSource = std::function<std::string_view()>;

/// One pass of libarchive over an input.
class ArchiveReader {
  public:
    /// Enables one format or filter. With more, libarchive claims files that are not archives.
    using Setup = int (*)(archive*);
    using Passwords = std::span<const std::string>;

    ArchiveReader(const Content& content, Setup setup, Passwords passwords = {});
    /// For a format that looks for its directory at the end: it finds this one, at offset_of_directory.
    ArchiveReader(const Content& content, std::string_view directory, Setup setup);
    /// Reads `head` in place of as many of the first bytes.
    ArchiveReader(std::string head, const Content& content, Setup setup);
    ArchiveReader(ByteSource source, Setup setup, Passwords passwords = {});
    ArchiveReader(const ArchiveReader&) = delete;
    ArchiveReader& operator=(const ArchiveReader&) = delete;

    static uint64_t offset_of_directory(const Content& content);

    /// Steps to the next entry. False at the end, or where damage bars the way.
    bool next();

    /// The entry's name as stored, which may not be UTF-8.
    std::string_view raw_name() const;
    bool is_link() const;
    bool is_folder() const;
    uint64_t size() const;
    /// The next bytes of the entry, holes included; none at its end. Throws Trouble.
    std::string_view read();
    /// The entry as a child. `charset` is that of names that are not UTF-8.
    Child child(uint64_t locator, std::string_view charset = {}) const;
    /// Gives the entry's bytes to the sink's open child, and says how that ended.
    Outcome give_bytes(Sink& sink, std::string_view charset = {});
    /// Gives the entry to the sink, unless it is a folder, and says how that ended.
    Outcome give_entry(Sink& sink, uint64_t locator, std::string_view charset = {});

    /// What went wrong with the archive itself, so far.
    const Outcome& outcome() const { return outcome_; }
    /// How many of the input's bytes libarchive has used.
    uint64_t position() const;
    bool is_filtered() const;
    /// Whether the input ended where an entry might have begun.
    bool ended_abruptly() const;

  private:
    void open_content(Setup setup, Passwords passwords);
    std::string_view read_content();
    void open(Setup setup, Passwords passwords);
    Outcome failure() const;
    FileTimes times() const;
    bool lha_has_dos_time(int64_t clock) const;

    const Content* content_ = nullptr;
    std::string head_;
    /// Padding and the directory that was given, if any.
    std::string tail_;
    uint64_t offset_ = 0;
    std::string buffer_;
    ByteSource source_;
    /// Exceptions must not pass through libarchive, so the source's trouble waits here.
    Outcome source_outcome_;

    std::unique_ptr<archive, int (*)(archive*)> archive_;
    archive_entry* entry_ = nullptr;
    bool has_password_ = false;
    bool ended_ = false;
    Outcome outcome_;

    /// The entry's block that is next to give, and its offset there.
    std::string_view block_;
    uint64_t block_offset_ = 0;
    uint64_t given_ = 0;
    bool entry_ended_ = false;
    Outcome entry_outcome_;
};

/// `charset` is that of a name that is not UTF-8.
Child member_child(uint64_t locator, std::string_view raw_name, std::string_view charset);

/// Gives the sink all of `source` as the bytes of its open child, and says how that ended.
Outcome give_child_bytes(const ByteSource& source, Sink& sink);

/// One name is too short to guess from, so those that are not UTF-8 are judged together, a line each.
std::string guess_name_charset(std::string names);
constexpr size_t enough_name_bytes = 4096;

/// Reads all of `source`, and says how that ended.
Outcome drain(const ByteSource& source);

inline Outcome needs_password() {
    return {Status::encrypted, "it needs a password"};
}

/// Throws the trouble of a container, if it has any: partial once it has yielded something, else corrupt.
void throw_if_damaged(const Outcome& outcome, bool yielded);

/// Gives the sink the members of a tar stream.
void read_tar(ByteSource source, Sink& sink);

/// Gives the sink the one child of a compressed file, or the members of a tar inside it.
void read_compressed(const Input& input, Sink& sink, ArchiveReader::Setup setup);

void enable_raw_format(archive* reader);

/// A setup for read_compressed.
template <int (*EnableFilter)(archive*)>
int enable_stream(archive* reader) {
    enable_raw_format(reader);
    return EnableFilter(reader);
}

}  // namespace windrow::formats
