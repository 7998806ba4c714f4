#include <archive.h>
#include <archive_entry.h>

#include <functional>

#include "extract/identify/file_types.h"
#include "model/parse_settings.h"
#include "recorder.h"
#include "scopes.h"
#include "workshop.h"

namespace windrow {
namespace {

using namespace extract;

using Setting = int (*)(archive*);

struct Entry {
    std::string name;
    std::string bytes;
    std::function<void(archive_entry*)> adjust = {};
};

std::string pack(Setting format, const std::vector<Entry>& entries, const char* options = "",
                 Setting filter = archive_write_add_filter_none) {
    start_formats();
    std::string packed(size_t{1} << 20, '\0');
    size_t size = 0;
    archive* writer = archive_write_new();
    format(writer);
    filter(writer);
    EXPECT_EQ(archive_write_set_options(writer, options), ARCHIVE_OK);
    archive_write_set_passphrase(writer, "secret");
    archive_write_set_bytes_in_last_block(writer, 1);
    archive_write_open_memory(writer, packed.data(), packed.size(), &size);
    for (const Entry& entry : entries) {
        archive_entry* header = archive_entry_new();
        archive_entry_set_pathname(header, entry.name.c_str());
        archive_entry_set_mode(header, (entry.name.ends_with('/') ? AE_IFDIR : AE_IFREG) | 0644);
        archive_entry_set_size(header, static_cast<la_int64_t>(entry.bytes.size()));
        if (entry.adjust) entry.adjust(header);
        EXPECT_GE(archive_write_header(writer, header), ARCHIVE_WARN);
        if (!entry.bytes.empty()) archive_write_data(writer, entry.bytes.data(), entry.bytes.size());
        archive_entry_free(header);
    }
    archive_write_free(writer);
    packed.resize(size);
    return packed;
}

std::string zip(const std::vector<Entry>& entries, const char* options = "compression=store") {
    return pack(archive_write_set_format_zip, entries, options);
}

std::string tar(const std::vector<Entry>& entries) {
    return pack(archive_write_set_format_pax_restricted, entries);
}

std::string compress(const std::string& bytes, Setting filter = archive_write_add_filter_gzip) {
    return pack(archive_write_set_format_raw, {{"data", bytes}}, "", filter);
}

std::string replaced(std::string bytes, std::string_view old_text, std::string_view new_text) {
    for (size_t at = 0; (at = bytes.find(old_text, at)) != std::string::npos; at += new_text.size())
        bytes.replace(at, old_text.size(), new_text);
    return bytes;
}

const std::vector<Entry> three = {{"a", "first"}, {"d/", ""}, {"d/b", "second"}, {"c", ""}};
const Strings three_listed = {"a=first", "d/b=second", "c="};
const std::vector<Setting> filters = {archive_write_add_filter_gzip, archive_write_add_filter_bzip2,
                                      archive_write_add_filter_xz, archive_write_add_filter_zstd};

void expect_result(const Recorder& result, const Strings& listing, Status status) {
    EXPECT_EQ(result.listing(), listing) << result.type;
    EXPECT_EQ(name_of(result.outcome.status), name_of(status))
        << result.type << ": " << result.outcome.reason;
}

TEST(Archives, GiveTheirFilesButNotTheirFolders) {
    for (const Setting format :
         {archive_write_set_format_zip, archive_write_set_format_ustar, archive_write_set_format_gnutar,
          archive_write_set_format_v7tar, archive_write_set_format_pax})
        expect_result(parse(pack(format, three)), three_listed, Status::ok);
    expect_result(parse(zip({})), {}, Status::ok);
    expect_result(parse(tar({{"%PDF-1.4", "x"}})), {"%PDF-1.4=x"}, Status::ok);
}

TEST(Zip, DecodesNames) {
    EXPECT_EQ(parse(zip({{"合同.txt", ""}})).listing(), Strings{"合同.txt="});
    for (const auto& [stored, name] : std::vector<std::pair<std::string, std::string>>{
             {"M\x81ller.txt", "Müller.txt"},
             {"\x8C\xA9\x90\xCF\x8F\x91.txt", "見積書.txt"},
             {"\xBB\xE1\xD2\xE9\xBC\xC7\xC2\xBC.txt", "会议记录.txt"},
             {"\x84\xAE\xA3\xAE\xA2\xAE\xE0 \xAF\xAE\xE1\xE2\xA0\xA2\xAA\xA8.txt", "Договор поставки.txt"}}) {
        const std::string placeholder(stored.size(), '#');
        EXPECT_EQ(parse(replaced(zip({{placeholder, ""}}), placeholder, stored)).children.at(0).name, name);
    }
}

TEST(Zip, AMemberInTroubleCostsNoOther) {
    expect_result(parse(replaced(zip(three), "first", "fir5t")), {"a:corrupt", "d/b=second", "c="},
                  Status::ok);
    std::string deflated = zip({{"a", repeated("text ", 99)}, {"b", "second"}}, "compression=deflate");
    deflated[31 + deflated[28]] = '\xFF';
    expect_result(parse(deflated), {"a:corrupt", "b=second"}, Status::ok);
    for (const char* options : {"encryption=zipcrypt", "encryption=aes256"})
        expect_result(parse(zip({{"a", "one"}, {"b", "two"}}, options)), {"a:encrypted", "b:encrypted"},
                      Status::ok);
}

TEST(Zip, YieldsWhatADamagedArchiveStillHolds) {
    const std::string whole = zip(three);
    expect_result(parse(whole.substr(0, whole.find("second") + 3)), {"a=first", "d/b:partial"},
                  Status::partial);
    expect_result(parse(whole + std::string(100'000, 'x')), three_listed, Status::ok);
    expect_result(parse(zip({{"z", "joined"}}) + whole), {"a=first", "d/b=second", "c=", "z=joined"},
                  Status::partial);
    std::string bad_header = whole;
    bad_header[whole.rfind("PK\3\4", whole.find("second"))] = 'X';
    expect_result(parse(bad_header), {"a=first", "d/b:corrupt", "c="}, Status::ok);
    expect_result(parse(whole.substr(0, 20)), {}, Status::corrupt);
}

TEST(Zip, FindsItsPasswordAmongWrongOnesThatPassTheCheckByte) {
    for (const auto& [options, wrong] : {std::pair("encryption=zipcrypt,compression=store", 2000),
                                         {"encryption=zipcrypt", 2000},
                                         {"encryption=aes256", 3}}) {
        ParseSettings settings;
        for (int number = 0; number < wrong; ++number) settings.passwords.push_back(std::to_string(number));
        const std::string packed = zip({{"a", "one"}, {"b", "two"}}, options);
        expect_result(parse(packed, {}, {}, settings), {"a:encrypted", "b:encrypted"}, Status::ok);
        settings.passwords.emplace_back("secret");
        expect_result(parse(packed, {}, {}, settings), {"a=one", "b=two"}, Status::ok);
    }
}

TEST(Zip, IsFoundBehindAProgramAndDeclaresItsFiles) {
    const Recorder result = parse("MZ" + random_bytes(5000) + zip(three));
    expect_result(result, three_listed, Status::ok);
    EXPECT_EQ(result.declared_children, 3);
}

TEST(Zip, ReadsDeflate64AndSplitSets) {
    const Workshop shop;
    const std::string text = repeated("text ", 999);
    shop.write("a", text);
    shop.write("b", random_bytes(70'000));
    shop.run("7z a -mm=Deflate64 wide.zip a && 7z a -v40k cut.zip a b && zip -s 64k span.zip a b");
    expect_result(shop.parse("wide.zip"), {"a=" + text}, Status::ok);
    shop.run("mv a MXller; 7z a -mm=Deflate64 -psecret name.zip MXller; mv MXller a");
    expect_result(parse(replaced(shop.read("name.zip"), "MXller", "M\x81ller"), {}, {},
                        {.passwords = {"wrong", "secret"}}),
                  {"Müller=" + text}, Status::ok);
    for (const char* first : {"cut.zip.001", "span.z01"})
        EXPECT_TRUE(shop.parse(first).listing() == (Strings{"a=" + text, "b=" + shop.read("b")})) << first;
    EXPECT_THAT(shop.parse("span.zip").of(Field::flag), testing::ElementsAre("later-volume"));
}

std::vector<Entry> varied_entries(std::mt19937& random, int count, size_t longest) {
    std::vector<Entry> entries = {{"d/", ""}, {"empty", ""}};
    for (int number = 0; number < count; ++number) {
        std::string bytes = random_bytes(random() % longest);
        for (char& byte : bytes) byte = static_cast<char>('a' + (byte & 15));
        entries.push_back({"d/MXller" + std::to_string(number), bytes});
    }
    return entries;
}

TEST(Zip, ItsPartsMakeTheWhole) {
    std::mt19937 random(4);
    const ParseSettings settings{.passwords = {"wrong", "secret"}};
    const std::vector<std::string> archives = {
        replaced(zip(varied_entries(random, 300, 40)), "MXller", "M\x81ller"),
        zip(varied_entries(random, 8, 50'000), "compression=deflate"),
        "MZ" + random_bytes(500) + zip(varied_entries(random, 8, 99), "zip64"),
        zip(three) + zip(varied_entries(random, 8, 99)),
        zip(varied_entries(random, 8, 300), "encryption=zipcrypt"),
        zip(varied_entries(random, 3, 300), "encryption=aes256"),
    };
    for (const std::string& whole : archives) {
        Scopes(whole, types::zip).expect_parts_make_whole(random);
        for (int round = 0; round < rounds(15) && !HasFailure(); ++round)
            Scopes(round == 0 ? whole : damaged(whole, random), types::zip, settings)
                .expect_parts_make_whole(random);
    }
}

TEST(Zip, WhatNeeds7zGoesToTheFirstSlice) {
    const Workshop shop;
    for (const char* name : {"a", "b", "c", "d"}) shop.write(name, repeated(name, 999));
    shop.run("7z a -mm=Deflate64 wide.zip a b c d && 7z a -mm=Deflate64 -psecret locked.zip a b c d");
    std::mt19937 random(7);
    const ParseSettings settings{.passwords = {"secret"}};
    for (const char* name : {"wide.zip", "locked.zip"}) {
        const std::string whole = shop.read(name);
        for (int round = 0; round < rounds(3) && !HasFailure(); ++round)
            Scopes(round == 0 ? whole : damaged(whole, random), types::zip, settings)
                .expect_parts_make_whole(random);
        const Scopes archive(whole, types::zip, settings);
        EXPECT_EQ(archive.parse(Scope::slice, {0, 1}).children.size(), 4);
        EXPECT_EQ(archive.parse(Scope::chosen, {}, std::to_array<uint64_t>({2, 4})).listing(),
                  (Strings{"b=" + shop.read("b"), "d=" + shop.read("d")}));
    }
}

TEST(Zip, APartNeedsOnlyItsOwnMembers) {
    const std::string whole = zip(three);
    const Scopes archive(whole, types::zip);
    const uint64_t second = whole.rfind("PK\3\4", whole.find("second"));
    const uint64_t third = whole.find("PK\3\4", second + 1);
    archive.blank({0, second});
    archive.blank({third, whole.find("PK\1\2")});
    EXPECT_EQ(archive.parse(Scope::outline).listing(), (Strings{"a=", "d/b=", "c="}));
    archive.blank({third, whole.size()});
    EXPECT_EQ(archive.parse(Scope::slice, {second, third}).listing(), Strings{"d/b=second"});
    EXPECT_EQ(archive.parse(Scope::chosen, {}, std::to_array<uint64_t>({3})).listing(),
              Strings{"d/b=second"});
}

TEST(Zip, TellsADamagedFirstMemberFromALockedOne) {
    std::string packed =
        zip({{"a", repeated("one ", 20)}, {"b", "two"}}, "encryption=zipcrypt,compression=store");
    packed[packed.find("PK\7\x08") - 1] ^= 1;
    expect_result(parse(packed, {}, {}, {.passwords = {"secret"}}), {"a:corrupt", "b=two"}, Status::ok);
}

TEST(Mbox, ItsPartsMakeTheWhole) {
    std::mt19937 random(9);
    const std::string whole =
        "\n\n" + repeated("From a Tue Mar 5 10:00:00 2019\nFrom: a@x\n\n>From me\n\n", 20);
    for (int round = 0; round < rounds(30) && !HasFailure(); ++round)
        Scopes(round == 0 ? whole : damaged(whole, random), types::mbox).expect_parts_make_whole(random);
    const Scopes mbox(whole, types::mbox);
    const std::vector<uint64_t> chosen = {mbox.parse(Scope::outline).children.at(7).locator};
    EXPECT_EQ(Scopes::locators_of(mbox.parse(Scope::chosen, {}, chosen)), chosen);
}

TEST(Zip, PackagesGetTheirOwnTypes) {
    EXPECT_EQ(parse(zip({{"word/document.xml", ""}, {"[Content_Types].xml", ""}})).type,
              "application/vnd.openxmlformats-officedocument.wordprocessingml.document");
    EXPECT_EQ(parse(zip({{"mimetype", "application/epub+zip"}})).type, "application/epub+zip");
    EXPECT_EQ(parse(zip({{"word/list.txt", ""}, {"mimetype", "text/plain"}, {"index.xml", ""}})).type,
              types::zip);
}

TEST(Tar, ReportsLinksAndDevices) {
    const auto symbolic = [](archive_entry* entry) {
        archive_entry_set_filetype(entry, AE_IFLNK);
        archive_entry_set_symlink(entry, "/etc/motd");
    };
    const Recorder result =
        parse(tar({{"./a", "x"},
                   {"h", "", [](archive_entry* entry) { archive_entry_set_hardlink(entry, "a"); }},
                   {"s", "", symbolic},
                   {"p", "", [](archive_entry* entry) { archive_entry_set_filetype(entry, AE_IFIFO); }}}));
    ASSERT_EQ(result.listing(), (Strings{"a=x", "h:unsupported", "s:unsupported", "p:unsupported"}));
    EXPECT_EQ(result.children[1].outcome.reason, "a hard link to a");
    EXPECT_EQ(result.children[2].outcome.reason, "a symbolic link to /etc/motd");
}

TEST(Tar, TheListingOfAnIncrementalDumpIsNoMember) {
    std::string packed = pack(archive_write_set_format_gnutar, {{"dx", "Ya"}, {"a", "x"}});
    // Type '0' becomes 'D', and the name keeps the checksum right.
    packed[156] = 'D';
    packed[1] = 'x' - ('D' - '0');
    expect_result(parse(packed), {"a=x"}, Status::ok);
}

TEST(Tar, FillsTheHolesOfSparseMembers) {
    const std::string hole(100'000, '\0');
    const std::string bytes = hole + "island" + hole;
    const std::string packed =
        tar({{"s", bytes, [](archive_entry* entry) { archive_entry_sparse_add_entry(entry, 100'000, 6); }}});
    EXPECT_LT(packed.size(), hole.size());
    EXPECT_TRUE(parse(packed).listing() == Strings{"s=" + bytes});
}

TEST(Tar, YieldsWhatADamagedArchiveStillHolds) {
    const std::string whole = tar(three);
    expect_result(parse(whole.substr(0, whole.find("second") + 3)), {"a=first", "d/b:partial"},
                  Status::partial);
    expect_result(parse(whole.substr(0, 1024)), {"a=first"}, Status::partial);
    expect_result(parse(replaced(whole, "d/b", "d/X")), {"a=first", "c="}, Status::partial);
    expect_result(parse(tar({{"z", "joined"}}) + tar({{"y", "too"}})), {"z=joined", "y=too"}, Status::ok);
}

TEST(Compressed, GivesOneChildOrTheMembersOfATar) {
    for (const Setting filter : filters) {
        expect_result(parse(compress("text", filter), {}, "d/a.txt.GZ"), {"a.txt=text"}, Status::ok);
        expect_result(parse(compress("", filter), {}, "a.xz"), {"a="}, Status::ok);
        expect_result(parse(compress("one", filter) + compress("two", filter), {}, "a.zst"), {"a=onetwo"},
                      Status::ok);
        expect_result(parse(compress(tar(three), filter)), three_listed, Status::ok);
    }
}

TEST(Compressed, DamageShowsInChildAndContainer) {
    const std::string bytes = random_bytes(300'000);
    for (const Setting filter : filters) {
        for (const std::string& content : {bytes, tar({{"a", bytes}})}) {
            const std::string whole = compress(content, filter);
            for (const size_t size : {size_t{30}, whole.size() * 2 / 3}) {
                const Recorder cut = parse(whole.substr(0, size));
                EXPECT_THAT(cut.outcome.status, testing::AnyOf(Status::partial, Status::corrupt)) << cut.type;
                EXPECT_FALSE(cut.children.at(0).outcome.ok()) << cut.type;
                EXPECT_TRUE(bytes.starts_with(cut.children[0].bytes));
            }
        }
        EXPECT_FALSE(parse(compress("text", filter) + "and other bytes after it").outcome.ok());
    }
}

TEST(Gzip, ChecksItsSum) {
    const auto with_bad_sum = [](std::string packed) {
        packed[packed.size() - 8] ^= 1;
        return packed;
    };
    expect_result(parse(with_bad_sum(compress("text")), {}, "a.gz"), {"a:corrupt"}, Status::partial);
    expect_result(parse(with_bad_sum(compress(tar(three)))), three_listed, Status::partial);
}

TEST(Gzip, TellsPaddingFromOtherTrailingBytes) {
    expect_result(parse(compress("text") + std::string(70'000, '\0'), {}, "a.gz"), {"a=text"}, Status::ok);
    expect_result(parse(compress("text") + "more", {}, "a.gz"), {"a=text"}, Status::partial);
}

TEST(Gzip, UsesTheStoredNameIfItsOwnHasNoSuffix) {
    std::string packed = compress("text");
    packed[3] = 8;
    packed.insert(10, "notes.txt", 10);
    EXPECT_EQ(parse(packed, {}, "part-1").listing(), Strings{"notes.txt=text"});
}

/// Recorder checks the sink's contract, and that memory and file agree.
TEST(AllFormats, KeepTheirContractOnDamagedInput) {
    const std::string mail =
        "From a Tue Mar 5 10:00:00 2019\nFrom: =?l1?q?=E9?= <a@x>, g: b@x;\nMessage-ID: <a@x>\n"
        "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html; charset=sjis\n\n"
        "<title>é</title><a href='mailto:%41'>&amp;&#233;<!-- -->\n--b\nContent-Type: a/b; name*0*=l1''%E9\n"
        "Content-Transfer-Encoding: base64\n\naGk=\n--b--\n";
    std::mt19937 random(5);
    for (const std::string& whole : {mail, mail + mail, zip(three), tar(three), compress(tar(three)),
                                     compress(mail, archive_write_add_filter_zstd)}) {
        const std::string type = parse(whole).type;
        for (int round = 0; round < 300 && !HasFailure(); ++round) {
            std::string bytes = whole;
            for (size_t changes = 1 + random() % 6; changes > 0; --changes) {
                const size_t at = random() % bytes.size();
                const size_t removed = random() % 3;
                bytes.replace(at, removed, 1,
                              round % 2 == 0 ? whole[random() % whole.size()] : static_cast<char>(random()));
            }
            if (round % 4 == 0) bytes.resize(random() % bytes.size());
            const Outcome outcome = parse(bytes, type).outcome;
            EXPECT_EQ(outcome.ok(), outcome.reason.empty());
        }
    }
}

}  // namespace
}  // namespace windrow
