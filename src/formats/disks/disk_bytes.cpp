#include "formats/disks/disk_bytes.h"

#include <libewf.h>
#include <unistd.h>

#include <cerrno>

#include "formats/disks/acquisition.h"

namespace windrow::formats {
namespace {

class EwfBytes : public DiskBytes {
  public:
    explicit EwfBytes(std::vector<std::string> paths) {
        const ScopedUtc utc;
        if (libewf_handle_initialize(&handle_, nullptr) != 1) throw std::bad_alloc();
        std::vector<char*> names(paths.size());
        std::ranges::transform(paths, names.begin(), [](std::string& path) { return path.data(); });
        if (libewf_handle_open(handle_, names.data(), static_cast<int>(names.size()), LIBEWF_OPEN_READ,
                               nullptr) != 1)
            return;
        libewf_handle_get_media_size(handle_, &size_, nullptr);
        libewf_handle_get_bytes_per_sector(handle_, &sector_size_, nullptr);
        record_ = read_acquisition_record(handle_);
    }
    EwfBytes(const EwfBytes&) = delete;
    EwfBytes& operator=(const EwfBytes&) = delete;
    ~EwfBytes() override { libewf_handle_free(&handle_, nullptr); }

    uint64_t size() const override { return size_; }
    void read(uint64_t offset, std::span<char> buffer) const override { fill(offset, buffer); }
    uint64_t next_data(uint64_t offset) const override { return is_past_all_data(offset) ? size_ : offset; }
    std::vector<FieldValue> acquisition_record() const override { return record_; }

    /// libewf does not fail on a chunk that is wrong or missing. It only notes it in a list.
    void find_gaps(Gaps& gaps, Sink& sink) const override {
        constexpr uint64_t bytes_a_second = 32 << 20;
        if (size_ == 0) gaps.add(0, UINT64_MAX);
        std::string block(1 << 20, '\0');
        uint64_t offset = 0;
        for (; offset < size_ && !is_past_all_data(offset); offset += block.size()) {
            if (offset % bytes_a_second == 0) sink.allow_seconds(1);
            block.resize(std::min(block.size(), size_ - offset));
            if (!fill(offset, block)) gaps.add(offset, offset + block.size());
        }
        gaps.add(offset, size_);
        for (uint32_t index = 0; index < error_count(); ++index) {
            const auto [begin, end] = error(index);
            gaps.add(begin, end);
        }
        // Where the drive itself could not be read, the image has filler under a right checksum.
        uint32_t unread = 0;
        libewf_handle_get_number_of_acquiry_errors(handle_, &unread, nullptr);
        for (uint32_t index = 0; index < unread; ++index) {
            const auto [begin, end] = error(index, libewf_handle_get_acquiry_error);
            gaps.add(begin, end);
        }
    }

  private:
    bool fill(uint64_t offset, std::span<char> buffer) const {
        return offset < size_ &&
               libewf_handle_read_random(handle_, buffer.data(), buffer.size(), static_cast<off64_t>(offset),
                                         nullptr) == std::ssize(buffer);
    }

    uint32_t error_count() const {
        uint32_t count = 0;
        libewf_handle_get_number_of_checksum_errors(handle_, &count, nullptr);
        return count;
    }

    std::pair<uint64_t, uint64_t> error(uint32_t index, decltype(&libewf_handle_get_checksum_error) get =
                                                            libewf_handle_get_checksum_error) const {
        uint64_t first = 0;
        uint64_t sectors = 0;
        get(handle_, index, &first, &sectors, nullptr);
        return {first * sector_size_, (first + sectors) * sector_size_};
    }

    /// After a long run of errors the rest counts as missing, since a small file may claim any size.
    bool is_past_all_data(uint64_t offset) const {
        constexpr uint64_t long_run = uint64_t{1} << 30;
        const uint32_t count = error_count();
        if (count == 0) return false;
        const auto [begin, end] = error(count - 1);
        return end - begin >= long_run && offset >= begin;
    }

    libewf_handle_t* handle_ = nullptr;
    size64_t size_ = 0;
    uint32_t sector_size_ = 0;
    std::vector<FieldValue> record_;
};

/// A set may have more volumes than a process may hold open.
class RawSetBytes : public DiskBytes {
  public:
    explicit RawSetBytes(const std::vector<std::string>& paths) : paths_(paths) {
        for (const std::string& path : paths)
            starts_.push_back(starts_.back() + File::open_to_read(path).size());
    }

    uint64_t size() const override { return starts_.back(); }
    void read(uint64_t offset, std::span<char> buffer) const override {
        size_t volume = std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1;
        for (offset -= starts_[volume]; volume < paths_.size() && !buffer.empty(); offset = 0)
            buffer = buffer.subspan(File::open_to_read(paths_[volume++]).read_at(offset, buffer));
    }

  private:
    const std::vector<std::string>& paths_;
    std::vector<uint64_t> starts_ = {0};
};

class RawBytes : public DiskBytes {
  public:
    explicit RawBytes(const File& file) : file_(file), size_(file.size()) {}

    uint64_t size() const override { return size_; }
    void read(uint64_t offset, std::span<char> buffer) const override {
        if (offset < size_) file_.read_at(offset, buffer);
    }
    uint64_t next_data(uint64_t offset) const override {
        const off_t found = ::lseek(file_.descriptor(), static_cast<off_t>(offset), SEEK_DATA);
        if (found >= 0) return found;
        return errno == ENXIO ? size_ : offset;
    }

  private:
    const File& file_;
    uint64_t size_;
};

}  // namespace

std::unique_ptr<DiskBytes> open_disk(const DiskImage& image) {
    if (image.format == "ewf") {
        if (!image.volumes.empty()) return std::make_unique<EwfBytes>(image.volumes);
        return std::make_unique<EwfBytes>(
            std::vector{"/proc/self/fd/" + std::to_string(image.file->descriptor())});
    }
    if (!image.volumes.empty()) return std::make_unique<RawSetBytes>(image.volumes);
    return std::make_unique<RawBytes>(*image.file);
}

}  // namespace windrow::formats
