#include "formats/tables/sqlite_file.h"

#include <cstring>

#include "base/bytes.h"
#include "model/status.h"

namespace windrow::formats {
namespace {

constexpr const char* system_name = "windrow";

struct OpenFile {
    sqlite3_file base;
    const Content* content;
};

const Content& content_of(sqlite3_file* file) {
    return *reinterpret_cast<OpenFile*>(file)->content;
}

int read_bytes(sqlite3_file* file, void* out, int size, sqlite3_int64 offset) {
    std::memset(out, 0, size);
    if (static_cast<uint64_t>(offset) >= content_of(file).size()) return SQLITE_IOERR_SHORT_READ;
    try {
        std::string buffer;
        const size_t copied = content_of(file).read(offset, size, buffer).copy(static_cast<char*>(out), size);
        return copied == static_cast<size_t>(size) ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
    } catch (const Trouble&) {
        return SQLITE_IOERR_READ;
    }
}

/// SQLite calls no others on an immutable file.
constexpr sqlite3_io_methods file_methods = {
    .iVersion = 1,
    .xClose = [](sqlite3_file*) { return SQLITE_OK; },
    .xRead = read_bytes,
    .xFileSize =
        [](sqlite3_file* file, sqlite3_int64* size) {
            *size = static_cast<sqlite3_int64>(content_of(file).size());
            return SQLITE_OK;
        },
    .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_IMMUTABLE; },
};

int open_file(sqlite3_vfs* system, const char* /*name*/, sqlite3_file* file, int flags, int* granted) {
    file->pMethods = nullptr;
    if ((flags & SQLITE_OPEN_MAIN_DB) == 0) return SQLITE_CANTOPEN;
    *reinterpret_cast<OpenFile*>(file) = {{&file_methods}, static_cast<const Content*>(system->pAppData)};
    if (granted != nullptr) *granted = SQLITE_OPEN_READONLY;
    return SQLITE_OK;
}

}  // namespace

SqliteFile::SqliteFile(const Content& content) : content_(content), system_(*sqlite3_vfs_find(nullptr)) {
    system_.szOsFile = sizeof(OpenFile);
    system_.zName = system_name;
    system_.pAppData = const_cast<Content*>(&content);
    system_.xOpen = open_file;
    system_.xDelete = [](sqlite3_vfs*, const char*, int) { return SQLITE_READONLY; };
    system_.xAccess = [](sqlite3_vfs*, const char*, int, int* exists) {
        *exists = 0;
        return SQLITE_OK;
    };
    system_.xFullPathname = [](sqlite3_vfs*, const char* name, int size, char* out) {
        sqlite3_snprintf(size, out, "%s", name);
        return SQLITE_OK;
    };
    sqlite3_vfs_register(&system_, 0);
    // A failure shows in the first query.
    if (sqlite3_open_v2("item", &database_, SQLITE_OPEN_READONLY, system_name) != SQLITE_OK) return;
    for (const int feature : {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                              SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION})
        sqlite3_db_config(database_, feature, 0, nullptr);
    sqlite3_drop_modules(database_, nullptr);
    // This makes it read on past a bad entry in the schema, or in a file that is cut short.
    sqlite3_db_config(database_, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr);
    sqlite3_exec(database_, "PRAGMA cell_size_check = ON", nullptr, nullptr, nullptr);
    // A table may name its program's own collation, though a scan compares nothing.
    sqlite3_collation_needed(
        database_, nullptr, [](void*, sqlite3* database, int encoding, const char* name) {
            sqlite3_create_collation(database, name, encoding, nullptr,
                                     [](void*, int, const void*, int, const void*) { return 0; });
        });
}

SqliteFile::~SqliteFile() {
    sqlite3_close(database_);
    sqlite3_vfs_unregister(&system_);
}

bool SqliteFile::is_cut() const {
    constexpr size_t header_size = 100;
    std::string buffer;
    const std::string_view header = content_.read(0, header_size, buffer);
    if (header.size() < header_size) return true;
    const uint64_t stated_size = __builtin_bswap16(load<uint16_t>(&header[16]));
    const uint64_t page_size = stated_size == 1 ? 65536 : stated_size;
    const bool count_is_current = header.substr(24, 4) == header.substr(92, 4);
    return count_is_current && __builtin_bswap32(load<uint32_t>(&header[28])) * page_size > content_.size();
}

}  // namespace windrow::formats
