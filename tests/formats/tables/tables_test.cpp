#include <fmt/core.h>
#include <sqlite3.h>
#include <zlib.h>

#include <cstdlib>
#include <filesystem>
#include <map>

#include "base/bytes.h"
#include "damaged.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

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
    EXPECT_EQ(database.of(Field::body), Strings{"⟦sheet: a\"b⟧\nwho\tn\tfile\nZoë Lee\t7\n\n"});
    EXPECT_EQ(database.listing(), Strings{"a\"b/file-1=%PDF-1.4"});
    EXPECT_TRUE(database.outcome.ok());
}

TEST(Sqlite, RunsNothingThatTheDatabaseDefines) {
    const Recorder database = parse(database_of(
        "CREATE TABLE t(a, b AS (upper(a))); INSERT INTO t VALUES ('x');"
        "CREATE VIEW v AS WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT n FROM r"));
    EXPECT_THAT(database.of(Field::body),
                ElementsAre("⟦sheet: t⟧\na\nx\n\n", StartsWith("CREATE VIEW v AS WITH")));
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

TEST(Sqlite, ReadsPastDamagedPages) {
    constexpr size_t page = 4096;
    std::string bytes = database_of(
        "PRAGMA page_size = 4096; CREATE TABLE t(a, b); WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL "
        "SELECT n + 1 FROM r WHERE n < 2000) INSERT INTO t SELECT 'entry ' || n || ' here', 7 FROM r");
    for (const char* row : {"entry 500 ", "entry 1500 "})
        bytes.replace(bytes.rfind(row) / page * page, page, page, '\0');
    const Recorder database = parse(bytes);
    EXPECT_EQ(database.outcome.status, Status::partial);
    EXPECT_THAT(database.of(Field::body),
                ElementsAre(StartsWith("⟦sheet: t⟧\na\tb\nentry 1 here\t7\n"),
                            StartsWith("⟦sheet: t⟧\nentry 2000 here\t7\n"), HasSubstr("entry 1000 here")));
}

TEST(Sqlite, KeepsTheWordsInSmallBlobs) {
    const auto cell_of = [](const std::string& blob) {
        const std::string script = "CREATE TABLE t(a); INSERT INTO t VALUES (X'" + to_hex(blob) + "')";
        return parse(database_of(script)).of(Field::body).at(0);
    };
    const std::string binary = "\4\0\0\1\2\0\3\0"s;
    EXPECT_EQ(
        cell_of(binary + "Müller, договор" + binary + "Z\0o\0\xEB\0 \0L\0e\0e\0"s + binary + "A1-B2-C3"),
        "⟦sheet: t⟧\na\nMüller, договор Zoë Lee A1-B2-C3\n\n");
    EXPECT_THAT(cell_of(random_bytes(200) + "\1Ann Lee\1"), HasSubstr("Ann Lee"));
}

TEST(Sqlite, KeepsColumnsAndDecodesJsonInCells) {
    const Recorder database = parse(database_of(
        R"(CREATE TABLE t(a, debit, credit); INSERT INTO t VALUES ('{"b":"one\ntwo"}', NULL, 5), ('C:\new', 6, ''))"));
    EXPECT_EQ(database.of(Field::body),
              Strings{"⟦sheet: t⟧\na\tdebit\tcredit\n{\"b\":\"one two\"}\t\t5\nC:\\new\t6\n\n"});
}

const std::string two_thousand_rows =
    "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 2000) "
    "INSERT INTO t(name, mail, age) SELECT 'Name ' || n, 'u' || n || '@example.org', n + 5 FROM r;";

TEST(Sqlite, FindsDeletedRows) {
    for (const std::string start : {"CREATE TABLE t(id INTEGER PRIMARY KEY, ", "CREATE TABLE t(",
                                    "PRAGMA encoding = 'UTF-16'; CREATE TABLE t(id INTEGER PRIMARY KEY, "}) {
        const std::string table =
            "PRAGMA secure_delete = OFF;" + start + "name, mail, age);" + two_thousand_rows;
        EXPECT_EQ(parse(database_of(table)).of(Field::flag), Strings{}) << start;
        const Recorder database = parse(database_of(
            table + "DELETE FROM t WHERE rowid IN (7, 300, 301, 302) OR rowid BETWEEN 1000 AND 1600"));
        const std::string found = database.of(Field::body).back();
        for (const int row : {7, 300, 301, 302, 1300}) {
            EXPECT_THAT(found, HasSubstr(fmt::format(
                                   "⟦deleted: Name {0}⟧\t⟦deleted: u{0}@example.org⟧\t⟦deleted: {1}⟧\n", row,
                                   row + 5)))
                << start;
        }
        EXPECT_THAT(found, Not(HasSubstr("u8@")));
        EXPECT_EQ(database.of(Field::flag), Strings{"hidden"});
        EXPECT_TRUE(database.outcome.ok());
    }
}

std::string log_of(const std::string& script) {
    const TemporaryFolder folder;
    sqlite3* database = nullptr;
    sqlite3_open((folder / "a").c_str(), &database);
    EXPECT_EQ(
        sqlite3_exec(database, ("PRAGMA journal_mode = WAL;" + script).c_str(), nullptr, nullptr, nullptr),
        SQLITE_OK);
    std::string log = read_file(folder / "a-wal");
    sqlite3_close(database);
    return log;
}

TEST(Sqlite, ReadsALogByItself) {
    const std::string script =
        "CREATE TABLE t(a, b UNIQUE); INSERT INTO t VALUES ('Ann', 'a@example.org');"
        "INSERT INTO t VALUES ('Bo', '" +
        repeated("long ", 2000) + "closing words');";
    const Recorder log = parse(log_of(script));
    const std::string text = log.of(Field::body).at(0);
    EXPECT_THAT(text, testing::AllOf(HasSubstr("\nAnn\ta@example.org\n"), HasSubstr("\nBo\tlong long"),
                                     HasSubstr("long closing words")));
    EXPECT_EQ(text.find("Ann"), text.rfind("Ann"));
    EXPECT_TRUE(log.outcome.ok());
    EXPECT_EQ(parse(log_of(script + "INSERT INTO t VALUES (randomblob(9000), 1)")).outcome.status,
              Status::partial);
}

TEST(Sqlite, SurvivesDamageToFreeSpaceAndLogs) {
    const std::string script =
        "PRAGMA secure_delete = OFF; PRAGMA page_size = 512; CREATE TABLE t(name, mail, age);" +
        two_thousand_rows + "DELETE FROM t WHERE rowid % 3 = 0 OR rowid > 200";
    parse_damaged(database_of(script).substr(0, 16'384), 40);
    parse_damaged(log_of(script).substr(0, 16'384), 40);
}

std::string dbf_cell(char driver, const std::string& cell) {
    const auto size = static_cast<char>(cell.size());
    const std::string table = "\3\1\1\1\1\0\0\0\x41\0"s + static_cast<char>(size + 1) +
                              std::string(18, '\0') + driver + "\0\0"s + column("A", 'C', size) + "\r " +
                              cell + "\x1A";
    const std::string text = parse(table).of(Field::body).at(0);
    return text.substr(2, text.size() - 3);
}

TEST(Dbf, KnowsNationalDrivers) {
    EXPECT_EQ(dbf_cell('\x0F', "\x81\x9B"), "ü¢");
    EXPECT_EQ(dbf_cell('\x10', "\x81\x9B"), "üø");
    EXPECT_EQ(dbf_cell('\x1C', "\x84"), "Â");
    EXPECT_EQ(dbf_cell('\x23', "\x9D"), "Ł");
    EXPECT_EQ(dbf_cell('\x24', "\x84"), "ã");
    EXPECT_EQ(dbf_cell('\x86', "\x80"), "Α");
    EXPECT_EQ(dbf_cell('\x96', "\x80"), "А");
    EXPECT_EQ(dbf_cell('\x97', "\xFC"), "Ł");
    EXPECT_EQ(dbf_cell('\x98', "\xA1"), "Γ");
}

TEST(Dbf, ReadsRowsInTheTablesCodePage) {
    std::string table = "\x30\1\1\1\2\0\0\0\x81\0\x11\0"s + std::string(17, '\0') + "\x65\0\0"s +
                        column("WHO", 'C', 4) + column("DAY", 'D', 8) + column("N", 'I', 4) +
                        "\r \x8F\xA8\xE0 20190305\7\0\0\0*gone        \0\0\0\0"s;
    const Recorder whole = parse(table + "\x1A");
    EXPECT_EQ(whole.of(Field::body),
              Strings{"WHO\tDAY\tN\nПир\t2019-03-05\t7\n⟦deleted: gone⟧\t\t⟦deleted: 0⟧\n"});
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
Recorder parse_access_with(const std::string& tables, const std::string& rows, const std::string& count) {
    const TemporaryFolder folder;
    const std::map<std::string, std::string> scripts = {
        {"mdb-tables", tables}, {"mdb-export", rows}, {"mdb-count", count}};
    for (const auto& [name, script] : scripts) {
        replace_file(folder / name, "#!/bin/sh\n" + script + "\n");
        std::filesystem::permissions(folder / name, std::filesystem::perms::owner_all);
    }
    const std::string path = std::getenv("PATH");
    ::setenv("PATH", folder.path().c_str(), 1);
    Recorder database = parse("\0\1\0\0Standard ACE DB\0"s);
    ::setenv("PATH", path.c_str(), 1);
    return database;
}

TEST(Access, GivesRowsAndUnwrapsFiles) {
    const std::string object = repeated("object ", 30);
    const std::string ole_cell =
        "\x15\x1C\4\0\1\5\0\0\2\0\0\0"s + sized("Paint\0"s) + sized("") + sized("") + sized(object);
    const Recorder database =
        parse_access_with("printf 'MSysObjects\\nf_1\\n'",
                          "printf 'FileData\037FileName\037Ole\036" + to_hex(compressed_attachment("words")) +
                              "\037a\nb\037" + to_hex(ole_cell) + "\036'",
                          "echo 1");
    EXPECT_EQ(database.of(Field::body), Strings{"⟦sheet: f_1⟧\nFileData\tFileName\tOle\n\ta b\n\n"});
    EXPECT_EQ(database.listing(), (Strings{"a\nb=words", "f_1/object-2=" + object}));
    EXPECT_TRUE(database.outcome.ok());
}

TEST(Access, ReadsRichText) {
    const Recorder database = parse_access_with(
        "echo MSysObjects; echo t",
        "printf 'a\036<div><font color=red>fox</font> jumped</div>\036<a b=c>\036'", "echo 2");
    EXPECT_EQ(database.of(Field::body), Strings{"⟦sheet: t⟧\na\nfox jumped\n<a b=c>\n\n"});
}

TEST(Access, ReadsQueriesAndLinksAndSaysThatFormsAreNotRead) {
    const auto with_objects = [](const std::string& objects) {
        return parse_access_with("echo MSysObjects",
                                 "case $* in *MSysObjects) printf 'Id\037Name\037Type\037Connect\036" +
                                     objects +
                                     "';; *) printf 'ObjectId\037Expression\0361\037a > 5\036';; esac",
                                 "");
    };
    const Recorder database = with_objects("1\037Debts\0375\037\0362\037Far\0374\037DSN=main\036");
    EXPECT_EQ(database.of(Field::body), Strings{"Debts a > 5\nFar DSN=main\n"});
    EXPECT_TRUE(database.outcome.ok());
    EXPECT_EQ(with_objects("3\037Entry\037-32768\037\036").outcome.status, Status::partial);
}

TEST(Access, NoticesDamageThatMdbtoolsPassesOver) {
    const std::string tables = "echo MSysObjects; echo t";
    const std::string row = "printf 'a\036x\036'";
    EXPECT_TRUE(parse_access_with("echo MSysObjects", "", "").outcome.ok());
    EXPECT_TRUE(parse_access_with(tables, row, "echo 0").outcome.ok());
    EXPECT_EQ(parse_access_with("", "", "").outcome.status, Status::corrupt);
    for (const Recorder& database :
         {parse_access_with(tables + "; echo warning >&2", row, "echo 1"),
          parse_access_with(tables, row + "; exit 1", "echo 1"), parse_access_with(tables, row, "echo 2")}) {
        EXPECT_EQ(database.outcome.status, Status::partial);
        EXPECT_EQ(database.of(Field::body), (Strings{"⟦sheet: t⟧\na\nx\n\n", "Standard ACE DB\n"}));
    }
}

TEST(Access, ADamagedFileIsNotTakenForAnEmptyOne) {
    const Recorder database = parse("\0\1\0\0Standard Jet DB\0"s + std::string(100, '\0'));
    EXPECT_EQ(database.type, "application/x-msaccess");
    EXPECT_FALSE(database.outcome.ok());
}

}  // namespace
}  // namespace windrow
