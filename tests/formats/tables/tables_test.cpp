#include <sqlite3.h>
#include <zlib.h>

#include <cstdlib>
#include <filesystem>

#include "base/bytes.h"
#include "recorder.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::Contains;
using testing::HasSubstr;

std::string database_of(const std::string& script) {
    sqlite3* database = nullptr;
    sqlite3_open(":memory:", &database);
    sqlite3_create_collation(database, "local", SQLITE_UTF8, nullptr,
                             [](void*, int, const void*, int, const void*) { return 1; });
    EXPECT_EQ(sqlite3_exec(database, script.c_str(), nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_int64 size = 0;
    unsigned char* image = sqlite3_serialize(database, "main", &size, 0);
    std::string bytes(reinterpret_cast<const char*>(image), size);
    sqlite3_free(image);
    sqlite3_close(database);
    return bytes;
}

std::string column(std::string name, char type, char size) {
    name.resize(32);
    name[11] = type;
    name[16] = size;
    return name;
}

TEST(Sqlite, GivesARowALineAndFilesAsChildren) {
    std::string bytes =
        database_of(R"(CREATE TABLE "a""b"(who TEXT PRIMARY KEY COLLATE local, n, file) WITHOUT ROWID;)"
                    R"(INSERT INTO "a""b" VALUES ('Zoë' || char(10) || 'Lee', 7, CAST('%PDF-1.4' AS BLOB)))");
    bytes[18] = bytes[19] = 2;  // As in write-ahead mode.
    const Recorder database = parse(bytes);
    EXPECT_EQ(database.of(Field::body), Strings{"a\"b\nwho\tn\tfile\nZoë Lee\t7\n"});
    EXPECT_EQ(database.listing(), Strings{"a\"b/file-1=%PDF-1.4"});
    EXPECT_TRUE(database.outcome.ok());
}

TEST(Sqlite, RunsNothingThatTheDatabaseDefines) {
    const Recorder database = parse(database_of(
        "CREATE TABLE t(a, b AS (upper(a))); INSERT INTO t VALUES ('x');"
        "CREATE VIEW v AS WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT n FROM r"));
    EXPECT_EQ(database.of(Field::body), Strings{"t\na\nx\n"});
    EXPECT_TRUE(database.outcome.ok());
}

TEST(Sqlite, ReadsWhatACutFileStillHolds) {
    const std::string bytes =
        database_of("CREATE TABLE a(x); INSERT INTO a VALUES ('kept'); CREATE TABLE b(x)");
    const Recorder cut = parse(bytes.substr(0, bytes.size() / 3 * 2));
    EXPECT_EQ(cut.outcome.status, Status::partial);
    EXPECT_THAT(cut.of(Field::body), Contains(HasSubstr("kept")));
    EXPECT_EQ(parse(bytes.substr(0, 50)).outcome.status, Status::corrupt);
}

TEST(Dbf, ReadsRowsInTheTablesCodePage) {
    std::string table = "\x30\1\1\1\2\0\0\0\x81\0\x11\0"s + std::string(17, '\0') + "\x65\0\0"s +
                        column("WHO", 'C', 4) + column("DAY", 'D', 8) + column("N", 'I', 4) +
                        "\r \x8F\xA8\xE0 20190305\7\0\0\0*gone        \0\0\0\0"s;
    const Recorder whole = parse(table + "\x1A");
    EXPECT_EQ(whole.of(Field::body), Strings{"WHO\tDAY\tN\nПир\t2019-03-05\t7\ngone\t\t0\n"});
    EXPECT_EQ(whole.of(Field::flag), Strings{"hidden"});
    table.pop_back();
    EXPECT_EQ(parse(table).outcome.status, Status::partial);
}

std::string sized(const std::string& bytes) {
    return std::string(bytes_of(static_cast<uint32_t>(bytes.size()))) + bytes;
}

std::string compressed_attachment(const std::string& file) {
    const std::string data = "\x0C\0\0\0\1\0\0\0\0\0\0\0"s + file;
    std::string packed(compressBound(data.size()), '\0');
    uLongf size = packed.size();
    compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(data.data()),
             data.size());
    return "\1\0\0\0"s + sized(data).substr(0, 4) + packed.substr(0, size);
}

/// mdbtools cannot make a database, so scripts stand in for its programs.
TEST(Access, GivesRowsAndUnwrapsFiles) {
    const std::string object = repeated("object ", 30);
    const std::string ole_cell =
        "\x15\x1C\4\0\1\5\0\0\2\0\0\0"s + sized("Paint\0"s) + sized("") + sized("") + sized(object);
    const TemporaryFolder folder;
    replace_file(folder / "mdb-tables", "#!/bin/sh\nprintf 'MSysACEs\\nf_1\\n'\n");
    replace_file(folder / "mdb-export",
                 "#!/bin/sh\nprintf 'FileData\x1F"
                 "FileName\x1FOle\x1E" +
                     to_hex(compressed_attachment("words")) +
                     "\x1F"
                     "a\nb\x1F" +
                     to_hex(ole_cell) + "\x1E'\nexit 1\n");
    for (const char* name : {"mdb-tables", "mdb-export"})
        std::filesystem::permissions(folder / name, std::filesystem::perms::owner_all);
    const std::string path = std::getenv("PATH");
    ::setenv("PATH", folder.path().c_str(), 1);
    const Recorder database = parse("\0\1\0\0Standard ACE DB\0"s);
    ::setenv("PATH", path.c_str(), 1);
    EXPECT_EQ(database.of(Field::body), Strings{"f_1\nFileData\tFileName\tOle\n\ta b\n"});
    EXPECT_EQ(database.listing(), (Strings{"a\nb=words", "f_1/object-2=" + object}));
    EXPECT_EQ(database.outcome.status, Status::partial);
}

TEST(Access, ADamagedFileIsNotTakenForAnEmptyOne) {
    const Recorder database = parse("\0\1\0\0Standard Jet DB\0"s + std::string(100, '\0'));
    EXPECT_EQ(database.type, "application/x-msaccess");
    EXPECT_FALSE(database.outcome.ok());
}

}  // namespace
}  // namespace windrow
