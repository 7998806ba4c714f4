#include "index/remote/disk_cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/error.h"
#include "base/quantity.h"
#include "extract/source/s3/profile.h"

namespace windrow::index {

/// The page follows it.
struct DiskCache::Header {
    using Key = std::array<uint64_t, 2>;

    static Header of(std::string_view name, std::string_view page = {}) {
        return {load<Key>(hash128(name).data()), hash64(page, hash64(name))};
    }

    Key key{};
    uint64_t checksum = 0;
};

namespace {

using extract::s3::variable;

constexpr uint64_t ways = 4;
constexpr uint64_t header_size = 24;
constexpr uint64_t slot_size = header_size + remote_page_size;

uint64_t read_limit() {
    constexpr uint64_t usual_limit = uint64_t{1} << 30;
    const std::string given = variable("WINDROW_CACHE_SIZE");
    const std::optional<uint64_t> limit = given.empty() ? usual_limit : parse_size(given);
    if (!limit)
        throw UsageError(fmt::format("WINDROW_CACHE_SIZE is a size such as 4G, or 0, not `{}`", given));
    return *limit;
}

/// A write past it would end the process.
uint64_t largest_file() {
    rlimit limit{};
    return ::getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

/// Empty if the user has none.
std::string users_cache_folder() {
    if (std::string folder = variable("XDG_CACHE_HOME"); folder.starts_with('/')) return folder;
    const std::string home = variable("HOME");
    return home.starts_with('/') ? join_path(home, ".cache") : std::string();
}

/// Returns false if it cannot be made private.
bool make_private(const File& file, mode_t mode) {
    struct stat status {};
    if (!file.is_open() || ::fstat(file.descriptor(), &status) != 0) return false;
    if (status.st_uid != ::geteuid()) {
        print_diagnostic(file.path() + " belongs to another user, so nothing is cached there");
        return false;
    }
    return (status.st_mode & ALLPERMS) == mode || ::fchmod(file.descriptor(), mode) == 0;
}

/// The file is not open if there can be no cache.
File open_cache_file() {
    constexpr const char* name = "pages";
    const std::string parent = users_cache_folder();
    if (parent.empty()) return {};
    const std::string path = join_path(parent, "windrow");
    for (const std::string& each : {parent, path}) ::mkdir(each.c_str(), S_IRWXU);
    const File folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), path);
    if (!make_private(folder, S_IRWXU)) return {};
    constexpr mode_t mode = S_IRUSR | S_IWUSR;
    File file(::openat(folder.descriptor(), name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, mode),
              join_path(path, name));
    return make_private(file, mode) ? std::move(file) : File();
}

/// File::read_at would wait for storage that fails, which a cache is not worth.
bool read_all(const File& file, uint64_t offset, void* out, size_t size) {
    return ::pread(file.descriptor(), out, size, static_cast<off_t>(offset)) == static_cast<ssize_t>(size);
}

}  // namespace

DiskCache::DiskCache() {
    static_assert(sizeof(Header) == header_size);
    const uint64_t limit = read_limit();
    const uint64_t sets = std::min(limit, largest_file()) / (ways * slot_size);
    if (sets == 0) return;
    file_ = open_cache_file();
    // The limit may have been lowered.
    if (file_.is_open() && (file_.size() <= limit || ::ftruncate(file_.descriptor(), 0) == 0)) sets_ = sets;
}

uint64_t DiskCache::slot_offset(const Header& header, uint64_t way) const {
    return (header.key[0] % sets_ * ways + way) * slot_size;
}

std::optional<uint64_t> DiskCache::find_slot(const Header& wanted, bool may_be_empty) const {
    // A set's slots fill in order.
    for (uint64_t way = 0; way < ways; ++way) {
        const uint64_t offset = slot_offset(wanted, way);
        Header found;
        if (!read_all(file_, offset, &found, sizeof found) || found.key == Header::Key())
            return may_be_empty ? std::optional(offset) : std::nullopt;
        if (found.key == wanted.key) return offset;
    }
    return std::nullopt;
}

std::optional<std::string> DiskCache::find(std::string_view name, size_t size) const {
    const std::optional<uint64_t> slot = sets_ == 0 ? std::nullopt : find_slot(Header::of(name), false);
    if (!slot) return std::nullopt;
    std::string bytes(header_size + size, '\0');
    if (!read_all(file_, *slot, bytes.data(), bytes.size())) return std::nullopt;
    const auto stored = load<Header>(bytes.data());
    bytes.erase(0, header_size);
    if (stored.checksum != Header::of(name, bytes).checksum) return std::nullopt;
    return bytes;
}

void DiskCache::store(std::string_view name, std::string_view page) {
    if (sets_ == 0) return;
    const Header header = Header::of(name, page);
    const uint64_t slot =
        find_slot(header, true).value_or(slot_offset(header, (header.key[1] + stores_++) % ways));
    const std::string bytes = std::string(bytes_of(header)) += page;
    [[maybe_unused]] const ssize_t written =
        ::pwrite(file_.descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(slot));
}

}  // namespace windrow::index
