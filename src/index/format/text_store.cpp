#include "index/format/text_store.h"

#include "base/bytes.h"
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

TextReader::TextReader(const std::string& path) : source_(path, ByteSource::ReadAhead::by_fetch) {
    const uint64_t size = source_.size();
    if (size < version_frame_size + seek_footer_size ||
        source_.read_value<uint32_t>(0) != version_frame_magic ||
        source_.read_value<uint32_t>(size - sizeof(uint32_t)) != seekable_magic) {
        throw DamageError(path + " is damaged: it is not a text store");
    }
    check_version(FileKind::text, source_.read_value<uint32_t>(8), path);

    // The table gives each frame's compressed and uncompressed size, in four bytes each.
    const uint64_t table_end = size - seek_footer_size;
    const uint64_t table_size = uint64_t{source_.read_value<uint32_t>(table_end)} * 8;
    const std::string_view table = source_.read(table_end - table_size, table_size);
    uint64_t start = 0;
    for (size_t at = 0; at < table.size(); at += 8)
        frame_starts_.push_back(start += load<uint32_t>(&table[at]));
    if (start > table_end) throw DamageError(path + " is damaged: its table of frames is wrong");
}

std::string TextReader::read(uint64_t begin, uint64_t end) {
    std::string text;
    while (begin < end) {
        const size_t number = begin / frame_size;
        if (number != frame_number_ && number + 1 < frame_starts_.size()) {
            frame_number_ = SIZE_MAX;
            const uint64_t start = frame_starts_[number];
            decompress_frame(source_.fetch(start, frame_starts_[number + 1] - start), frame_, source_.path());
            frame_number_ = number;
        }
        if (number != frame_number_ || begin % frame_size >= frame_.size()) {
            throw DamageError(source_.path() +
                              " is damaged: it ends before a document that the catalog lists");
        }
        const std::string_view piece = std::string_view(frame_).substr(begin % frame_size, end - begin);
        text += piece;
        begin += piece.size();
    }
    return text;
}

}  // namespace windrow::index
