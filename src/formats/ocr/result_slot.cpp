#include "formats/ocr/result_slot.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <cerrno>

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/error.h"

namespace windrow {
namespace {

constexpr unsigned file_count = 64;
constexpr uint64_t table_size = sizeof(uint64_t) << 16;

/// The text follows it.
struct Record {
    std::array<char, 32> digest;
    uint64_t previous;
    uint64_t size;
    /// Of the digest and the text.
    uint64_t checksum;
};

/// Lasts until the file is closed. Where a file system has no locks, work may be done twice, and the
/// checksums catch records that were written over each other.
void lock(const File& file, uint64_t offset) {
    struct flock range {};
    range.l_type = F_WRLCK;
    range.l_whence = SEEK_SET;
    range.l_start = static_cast<off_t>(offset);
    range.l_len = sizeof(uint64_t);
    while (::fcntl(file.descriptor(), F_OFD_SETLKW, &range) != 0 && errno == EINTR) {
    }
}

template <class T>
T read_or_zero(const File& file, uint64_t offset) {
    std::array<char, sizeof(T)> bytes{};
    file.read_at(offset, bytes);
    return load<T>(bytes.data());
}

}  // namespace

ResultSlot::ResultSlot(const std::string& scratch, std::string_view sha256)
    : digest_(sha256), chain_(sizeof(uint64_t) * load<uint16_t>(&sha256[1])) {
    if (scratch.empty()) return;
    try {
        const std::string name = fmt::format("ocr-{:02}", load<uint8_t>(sha256.data()) % file_count);
        file_ = File::open(join_path(scratch, name), O_RDWR | O_CREAT);
        lock(file_, chain_);
    } catch (const SystemError&) {
        // Without the file, nothing is found or kept.
    }
}

uint64_t ResultSlot::newest_record() const {
    return read_or_zero<uint64_t>(file_, chain_);
}

std::optional<std::string> ResultSlot::find() const {
    if (!file_.is_open()) return std::nullopt;
    try {
        for (uint64_t end = file_.size(), offset = newest_record(); offset >= table_size && offset < end;) {
            const auto record = read_or_zero<Record>(file_, offset);
            if (bytes_of(record.digest) == digest_ && record.size < end - offset) {
                std::string text(record.size, '\0');
                file_.read_at(offset + sizeof record, text);
                if (hash64(text, hash64(digest_)) == record.checksum) return text;
            }
            end = std::exchange(offset, record.previous);
        }
    } catch (const SystemError&) {
        // It will be recognised again.
    }
    return std::nullopt;
}

void ResultSlot::keep(std::string_view text) const {
    if (!file_.is_open()) return;
    try {
        // The first bytes after the table stand for the right to append.
        lock(file_, table_size);
        const Record record{load<std::array<char, 32>>(digest_.data()), newest_record(), text.size(),
                            hash64(text, hash64(digest_))};
        const uint64_t offset = std::max(file_.size(), table_size);
        file_.write_at(offset, std::string(bytes_of(record)).append(text));
        file_.write_at(chain_, bytes_of(offset));
    } catch (const SystemError&) {
        // It will be recognised again.
    }
}

}  // namespace windrow
