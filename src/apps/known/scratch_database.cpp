#include "apps/known/scratch_database.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"

namespace windrow::apps {

/// The main file of the database, as SQLite's file system interface wants it.
struct ScratchDatabase::Handle : sqlite3_file {
    ScratchDatabase* database;

    static ScratchDatabase& of(sqlite3_file* file) { return *static_cast<Handle*>(file)->database; }

    /// No exception may pass through SQLite.
    template <class Work>
    static int guarded(sqlite3_file* file, Work work) {
        try {
            return work(of(file));
        } catch (const std::exception&) {
            of(file).file_error_ = std::current_exception();
            return SQLITE_IOERR;
        }
    }

    static int read(sqlite3_file* file, void* buffer, int size, sqlite3_int64 offset) {
        return guarded(file, [&](const ScratchDatabase& database) {
            database.read({static_cast<char*>(buffer), static_cast<size_t>(size)}, offset);
            return static_cast<uint64_t>(offset + size) > database.size_ ? SQLITE_IOERR_SHORT_READ
                                                                         : SQLITE_OK;
        });
    }

    static int write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
        return guarded(file, [&](ScratchDatabase& database) {
            database.write({static_cast<const char*>(bytes), static_cast<size_t>(size)}, offset);
            return SQLITE_OK;
        });
    }

    static int truncate(sqlite3_file* file, sqlite3_int64 size) {
        of(file).size_ = size;
        return SQLITE_OK;
    }

    static int tell_size(sqlite3_file* file, sqlite3_int64* size) {
        *size = static_cast<sqlite3_int64>(of(file).size_);
        return SQLITE_OK;
    }

    static int answer_no(int* answer) {
        *answer = 0;
        return SQLITE_OK;
    }

    static int open(sqlite3_vfs* vfs, const char* name, sqlite3_file* file, int flags, int* given_flags) {
        if ((flags & SQLITE_OPEN_MAIN_DB) == 0) {
            sqlite3_vfs* usual = sqlite3_vfs_find(nullptr);
            return usual->xOpen(usual, name, file, flags, given_flags);
        }
        static const sqlite3_io_methods methods = [] {
            sqlite3_io_methods all{};
            all.iVersion = 1;
            all.xRead = read;
            all.xWrite = write;
            all.xTruncate = truncate;
            all.xFileSize = tell_size;
            all.xClose = all.xSectorSize = all.xDeviceCharacteristics = [](sqlite3_file*) { return 0; };
            all.xSync = all.xLock = all.xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; };
            all.xCheckReservedLock = [](sqlite3_file*, int* is_locked) { return answer_no(is_locked); };
            all.xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; };
            return all;
        }();
        file->pMethods = &methods;
        static_cast<Handle*>(file)->database = static_cast<ScratchDatabase*>(vfs->pAppData);
        if (given_flags != nullptr) *given_flags = flags;
        return SQLITE_OK;
    }
};

ScratchDatabase::ScratchDatabase(const std::string& base, const std::string& scratch_folder)
    : base_(base.empty() ? File() : File::open_to_read(base)),
      scratch_(File::create_unnamed(scratch_folder)),
      size_(base.empty() ? 0 : base_.size()),
      vfs_name_(fmt::format("scratch-{}", scratch_.descriptor())),
      vfs_(*sqlite3_vfs_find(nullptr)) {
    vfs_.zName = vfs_name_.c_str();
    vfs_.pAppData = this;
    vfs_.szOsFile = std::max<int>(vfs_.szOsFile, sizeof(Handle));
    vfs_.xOpen = Handle::open;
    // It has no journal.
    vfs_.xAccess = [](sqlite3_vfs*, const char*, int, int* exists) { return Handle::answer_no(exists); };
    sqlite3_vfs_register(&vfs_, 0);

    sqlite3* opened = nullptr;
    sqlite3_open_v2(vfs_.zName, &opened, SQLITE_OPEN_READWRITE, vfs_.zName);
    connection_.reset(opened);
    constexpr const char* settings = "PRAGMA journal_mode = OFF; PRAGMA cache_size = -262144";
    if (sqlite3_exec(opened, settings, nullptr, nullptr, nullptr) != SQLITE_OK) {
        const std::string cause = sqlite3_errmsg(opened);
        connection_.reset();
        sqlite3_vfs_unregister(&vfs_);
        throw Error(fmt::format("cannot read {}: {}", base, cause));
    }
}

ScratchDatabase::~ScratchDatabase() {
    connection_.reset();
    sqlite3_vfs_unregister(&vfs_);
}

void ScratchDatabase::rethrow_file_error() const {
    if (file_error_) std::rethrow_exception(file_error_);
}

/// SQLite never reads across the end of a page.
void ScratchDatabase::read(std::span<char> buffer, uint64_t offset) const {
    const uint64_t within = page_size_ == 0 ? 0 : offset % page_size_;
    std::ranges::fill(buffer, '\0');
    if (const auto page = changed_.find(offset - within); page != changed_.end()) {
        scratch_.read_at(page->second + within, buffer);
    } else if (base_.is_open()) {
        base_.read_at(offset, buffer);
        // These two bytes of the header would ask for a write-ahead log.
        constexpr size_t versions = 18;
        if (offset == 0 && buffer.size() > versions + 1) buffer[versions] = buffer[versions + 1] = 1;
    }
}

/// SQLite writes only whole pages.
void ScratchDatabase::write(std::string_view page, uint64_t offset) {
    page_size_ = page.size();
    scratch_.write_at(changed_.try_emplace(offset, changed_.size() * page_size_).first->second, page);
    size_ = std::max(size_, offset + page_size_);
}

}  // namespace windrow::apps
