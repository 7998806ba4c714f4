#include "formats/sdk/result_slot.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/error.h"
#include "base/retry.h"
#include "extract/identify/reader_versions.h"
#include "model/fresh_signature.h"

namespace windrow::formats {
namespace {

constexpr std::array<std::string_view, 3> table_names = {"typed-pages", "ocr-pages", "ocr-pixels"};
constexpr unsigned file_count = 64;
constexpr uint64_t table_size = sizeof(uint64_t) << 16;

/// The key and the text follow it.
struct Record {
    uint64_t key_hash;
    uint64_t previous;
    /// These are of the key and the text together.
    uint64_t size;
    uint64_t checksum;
};

/// Lasts until the file is closed. Where a file system has no locks, work may be done twice, and the
/// checksums catch records that were written over each other.
bool lock(const File& file, uint64_t offset, int command = F_OFD_SETLKW) {
    struct flock range {};
    range.l_type = F_WRLCK;
    range.l_whence = SEEK_SET;
    range.l_start = static_cast<off_t>(offset);
    range.l_len = sizeof(uint64_t);
    return TEMP_FAILURE_RETRY(::fcntl(file.descriptor(), command, &range)) == 0 || errno != EAGAIN;
}

template <class T>
T read_or_zero(const File& file, uint64_t offset) {
    std::array<char, sizeof(T)> bytes{};
    file.read_at(offset, bytes);
    return load<T>(bytes.data());
}

}  // namespace

ResultSlot::ResultSlot(const std::string& scratch, Table table, std::string key, Use use)
    : key_(std::move(key) + hash128(extract::reader_versions())),
      hash_(hash64(key_)),
      chain_(sizeof(uint64_t) * (hash_ >> 48)) {
    if (scratch.empty()) return;
    try {
        const std::string name =
            fmt::format("{}-{:02}", table_names.at(static_cast<size_t>(table)), hash_ % file_count);
        file_ = File::open(join_path(scratch, name), use == Use::find_only ? O_RDWR : O_RDWR | O_CREAT);
    } catch (const SystemError&) {
        // Without the file, nothing is found or kept.
    }
}

void ResultSlot::take() const {
    // The holder has a deadline of its own, which a stall of storage may lengthen.
    const WaitingForStorage waiting;
    if (file_.is_open()) lock(file_, chain_);
}

bool ResultSlot::try_to_take() const {
    return !file_.is_open() || lock(file_, chain_, F_OFD_SETLK);
}

uint64_t ResultSlot::newest_record() const {
    return read_or_zero<uint64_t>(file_, chain_);
}

std::optional<std::string> ResultSlot::find() const {
    if (!file_.is_open()) return std::nullopt;
    try {
        for (uint64_t end = fresh_signature(file_).size, offset = newest_record();
             offset >= table_size && offset < end;) {
            const auto record = read_or_zero<Record>(file_, offset);
            if (record.key_hash == hash_ && record.size < end - offset) {
                std::string bytes(record.size, '\0');
                file_.read_at(offset + sizeof record, bytes);
                if (hash64(bytes) == record.checksum && bytes.starts_with(key_))
                    return bytes.substr(key_.size());
            }
            end = std::exchange(offset, record.previous);
        }
    } catch (const SystemError&) {
        // It will be read again.
    }
    return std::nullopt;
}

void ResultSlot::keep(std::string_view text) const {
    if (!file_.is_open()) return;
    try {
        // The first bytes after the table stand for the right to append.
        lock(file_, table_size);
        const std::string bytes = std::string(key_).append(text);
        const Record record{hash_, newest_record(), bytes.size(), hash64(bytes)};
        // With a cached size, this record would overwrite those that other nodes have added.
        const uint64_t offset = std::max(fresh_signature(file_).size, table_size);
        file_.write_at(offset, std::string(bytes_of(record)).append(bytes));
        file_.write_at(chain_, bytes_of(offset));
    } catch (const SystemError&) {
        // It will be read again.
    }
}

}  // namespace windrow::formats
