#include "index/format/text_store.h"

#include <algorithm>
#include <cassert>

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/error.h"
#include "index/format/compression.h"
#include "index/format/versions.h"

namespace windrow::index {
namespace {

constexpr size_t frame_size = size_t{128} << 10;

constexpr uint32_t version_frame_magic = 0x184D2A57;
constexpr uint32_t seek_table_magic = 0x184D2A5E;
constexpr uint32_t seekable_magic = 0x8F92EAB1;
constexpr size_t seek_footer_size = 9;
constexpr size_t version_frame_size = 12;
constexpr uint64_t frames_between_checkpoints = 256;

/// An entry of the seek table.
struct FrameSize {
    uint32_t stored;
    uint32_t text;
};

struct SeekTable {
    uint64_t offset;
    /// The version's frame counts too.
    uint64_t frames;
};

SeekTable find_seek_table(const ByteSource& source) {
    const uint64_t size = source.size();
    if (size < version_frame_size + seek_footer_size ||
        source.read_value<uint32_t>(0) != version_frame_magic ||
        source.read_value<uint32_t>(size - sizeof(uint32_t)) != seekable_magic) {
        throw DamageError(source.path() + " is damaged: it is not a text store");
    }
    check_version(FileKind::text, source.read_value<uint32_t>(8), source.path());
    const uint64_t end = size - seek_footer_size;
    const uint64_t frames = source.read_value<uint32_t>(end);
    if (frames == 0 || frames > end / sizeof(FrameSize))
        throw DamageError(source.path() + " is damaged: its table of frames is wrong");
    return {end - frames * sizeof(FrameSize), frames};
}

std::string skippable_frame(uint32_t magic, std::string_view content) {
    return (std::string(bytes_of(magic)) += bytes_of(static_cast<uint32_t>(content.size()))) += content;
}

}  // namespace

TextWriter::TextWriter(const std::string& path, const Schema& schema)
    : file_(path), has_fulltext_(schema.fulltext), seek_table_{version_frame_size, 0} {
    file_.append(skippable_frame(version_frame_magic, bytes_of(current_version(FileKind::text))));
}

void TextWriter::append(std::string_view document) {
    while (pending_.size() + document.size() >= frame_size) {
        const size_t taken = frame_size - pending_.size();
        write_frame(pending_.empty() ? document.substr(0, taken) : pending_ += document.substr(0, taken));
        pending_.clear();
        document.remove_prefix(taken);
    }
    pending_ += document;
}

void TextWriter::append_store(const std::string& index, const StoredFile& store) {
    assert(pending_.empty());
    const std::string path = locate(index, store);
    const ByteSource source(path);
    const SeekTable table = find_seek_table(source);
    uint64_t frames_end = version_frame_size;
    for (uint64_t number = 1; number < table.frames; ++number) {
        const auto size = source.read_value<FrameSize>(table.offset + number * sizeof(FrameSize));
        seek_table_.insert(seek_table_.end(), {size.stored, size.text});
        frames_end += size.stored;
    }

    // The frames are read and not mapped, as they would otherwise count towards the rank's memory.
    const File file = File::open_to_read(path);
    std::string buffer(32 * checksum_page_size, '\0');
    uint64_t checksum = 0;
    for (uint64_t offset = 0; offset < store.size; offset += buffer.size()) {
        const std::string_view bytes(buffer.data(), file.read_at(offset, buffer));
        checksum += checksum_pages(bytes, offset);
        if (offset < frames_end)
            file_.append(bytes.substr(0, frames_end - offset).substr(offset == 0 ? version_frame_size : 0));
    }
    require_checksum(path, store, checksum);
}

/// An index without words is of dumps. Some repeat the names of their columns in each record, but in many the
/// search for repeats finds next to nothing.
Effort TextWriter::choose_effort(std::string_view bytes) {
    constexpr size_t frames_between_trials = 64;
    if (has_fulltext_) return Effort::usual;
    const size_t frames_of_text = seek_table_.size() / 2 - 1;
    if (frames_of_text % frames_between_trials == 0) {
        const std::string_view sample = bytes.substr(0, frame_size / 4);
        const size_t with_search = compress_frame(sample, Effort::least).size();
        const bool is_worth_it = compress_frame(sample, Effort::codes_only).size() > with_search * 21 / 20;
        effort_ = is_worth_it ? Effort::least : Effort::codes_only;
    }
    return effort_;
}

void TextWriter::write_frame(std::string_view bytes) {
    const std::string_view frame = compress_frame(bytes, choose_effort(bytes));
    file_.append(frame);
    seek_table_.push_back(static_cast<uint32_t>(frame.size()));
    seek_table_.push_back(static_cast<uint32_t>(bytes.size()));
}

uint64_t TextWriter::finish() {
    if (!pending_.empty()) write_frame(pending_);
    std::string table(bytes_of_array<uint32_t>(seek_table_));
    table += bytes_of(static_cast<uint32_t>(seek_table_.size() / 2));
    table += '\0';  // The table holds no checksums: the frames do.
    table += bytes_of(seekable_magic);
    file_.append(skippable_frame(seek_table_magic, table));
    return file_.finish();
}

TextReader::TextReader(FileRef file) : source_(std::move(file), ByteSource::ReadAhead::by_fetch) {
    source_.prefetch_tail(2048);
    source_.prefetch(0, version_frame_size);
    const SeekTable table = find_seek_table(source_);
    table_ = table.offset;
    frames_ = table.frames;
    const Bytes sizes = source_.fetch(table_, frames_ * sizeof(FrameSize));
    FrameStart start;
    for (uint64_t number = 0; number < frames_; ++number) {
        if (number % frames_between_checkpoints == 0) checkpoints_.push_back(start);
        const auto size = load<FrameSize>(sizes.data() + number * sizeof(FrameSize));
        start = {start.stored + size.stored, start.text + size.text};
    }
}

void TextReader::load_frame(uint64_t offset) {
    const auto checkpoint = std::prev(std::ranges::upper_bound(checkpoints_, offset, {}, &FrameStart::text));
    const uint64_t first = (checkpoint - checkpoints_.begin()) * frames_between_checkpoints;
    const Bytes sizes =
        source_.read(table_ + first * sizeof(FrameSize),
                     std::min(frames_ - first, frames_between_checkpoints) * sizeof(FrameSize));
    FrameStart start = *checkpoint;
    for (size_t at = 0; at < sizes.size(); at += sizeof(FrameSize)) {
        const auto size = load<FrameSize>(sizes.data() + at);
        if (offset < start.text + size.text) {
            // If this throws, the frame in hand covers no offset.
            frame_start_ = UINT64_MAX;
            decompress_frame(source_.fetch(start.stored, size.stored).view(), frame_, source_.path());
            if (frame_.size() != size.text) break;
            frame_start_ = start.text;
            return;
        }
        start = {start.stored + size.stored, start.text + size.text};
    }
    throw DamageError(source_.path() + " is damaged: it lacks a document that the catalog lists");
}

std::string TextReader::read(uint64_t begin, uint64_t end) {
    std::string text;
    while (begin < end) {
        if (begin < frame_start_ || begin - frame_start_ >= frame_.size()) load_frame(begin);
        const std::string_view piece = std::string_view(frame_).substr(begin - frame_start_, end - begin);
        text += piece;
        begin += piece.size();
    }
    return text;
}

}  // namespace windrow::index
