#include "formats/records/record_file.h"

#include <utility>

#include "base/quantity.h"
#include "base/simd.h"
#include "formats/builtin/archives/archive_reader.h"

namespace windrow::formats {

RecordFile::RecordFile(const Input& input, Sink& sink, std::string_view record_type)
    : content_(input.content), sink_(sink), record_type_(record_type) {
    if (content_.read(0, 2, chunk_) == "\x1F\x8B") gzip_.emplace(content_);
}

bool RecordFile::decode_if_wide() {
    read_more();
    if (extract::non_ascii_charset(buffer_).empty()) return false;
    decoder_.emplace("", [this](std::string_view text) { buffer_ += text; });
    decoder_->feed(std::exchange(buffer_, {}));
    return true;
}

std::string_view RecordFile::bytes(uint64_t from, uint64_t to) const {
    return std::string_view(buffer_).substr(std::min(from, end()) - buffer_offset_, to - from);
}

std::string_view RecordFile::pull() {
    while (true) {
        try {
            if (gzip_) return gzip_->read();
            content_.note_streamed(content_offset_);
            const std::string_view chunk = content_.read(content_offset_, Content::chunk_size, chunk_);
            content_offset_ += chunk.size();
            return chunk;
        } catch (const Trouble& trouble) {
            if (outcome_.ok()) outcome_ = trouble.outcome();
            if (!gzip_ || !skips_members_ || !gzip_->skip_to_next_member()) return {};
        }
    }
}

bool RecordFile::read_more() {
    if (has_ended_) return false;
    if (const size_t dropped = begin_ - buffer_offset_; dropped > buffer_.size() / 2) {
        buffer_.erase(0, dropped);
        buffer_offset_ = begin_;
    }
    const uint64_t before = end();
    while (end() == before && !has_ended_) {
        const std::string_view chunk = pull();
        has_ended_ = chunk.empty();
        if (!decoder_) {
            buffer_ += chunk;
        } else {
            has_ended_ ? decoder_->finish() : decoder_->feed(chunk);
        }
    }
    return end() > before;
}

bool RecordFile::read_to(uint64_t offset) {
    while (end() < offset && read_more()) continue;
    return end() >= offset;
}

std::optional<uint64_t> RecordFile::find(std::string_view needle, uint64_t from, uint64_t limit) {
    while (from < limit && read_to(from + needle.size())) {
        const std::string_view text = bytes(from, limit + needle.size() - 1);
        if (const size_t found = find_bytes(text, needle); found != text.npos) return from + found;
        from += text.size() - needle.size() + 1;
    }
    return std::nullopt;
}

void RecordFile::begin_record(uint64_t locator, std::string_view charset) {
    sink_.begin_child({.locator = locator,
                       .name = "record " + std::to_string(++records_),
                       .name_is_made_up = true,
                       .charset = std::string(charset),
                       .declared_type = std::string(record_type_)});
}

void RecordFile::give_record(uint64_t offset, const Outcome& outcome, std::string_view charset) {
    begin_record(begin_, charset);
    sink_.child_bytes(bytes(begin_, offset));
    sink_.end_child(outcome);
    drop_to(offset);
}

void RecordFile::finish() const {
    throw_if_damaged(outcome_, records_ > 0);
    if (gzip_ && gzip_->has_trailing_bytes())
        throw Trouble(Status::partial, "other bytes follow the compressed data");
}

std::string_view whole_record(const Content& content, std::string& buffer) {
    // A record that was cut at the limit is a little longer.
    if (content.size() > 2 * longest_held) throw Trouble(Status::limit, too_long().reason);
    return content.read(0, content.size(), buffer);
}

Outcome too_long() {
    return {Status::limit, "the record does not end within " + format_size(longest_held)};
}

}  // namespace windrow::formats
