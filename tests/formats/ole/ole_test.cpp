#include <openssl/evp.h>
#include <zlib.h>

#include <array>
#include <map>
#include <numeric>

#include "base/bytes.h"
#include "formats/ole/storage.h"
#include "model/parse_settings.h"
#include "recorder.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

std::string u16(size_t value) {
    return std::string(bytes_of(static_cast<uint16_t>(value)));
}

std::string u32(size_t value) {
    return std::string(bytes_of(static_cast<uint32_t>(value)));
}

std::string zeros(size_t size) {
    return std::string(size, '\0');
}

std::string wide(std::u16string_view text) {
    return std::string(bytes_of_array<char16_t>(text));
}

/// A path such as "a/b" makes a storage of its own for that stream.
std::string compound(const std::map<std::string, std::string>& streams) {
    StorageWriter writer;
    for (const auto& [path, bytes] : streams) {
        size_t start = 0;
        int depth = 0;
        for (size_t slash = 0; (slash = path.find('/', start)) != std::string::npos;
             start = slash + 1, ++depth)
            writer.enter(path.substr(start, slash - start));
        writer.add(path.substr(start), bytes);
        while (depth-- > 0) writer.leave();
    }
    return writer.finish();
}

std::string body(const Recorder& recorder) {
    const Strings values = recorder.of(Field::body);
    return std::accumulate(values.begin(), values.end(), ""s);
}

std::string packaged(const std::string& name, const std::string& bytes) {
    const std::string native = u16(2) + name + '\0' + "C:\\x" + '\0' + u16(0) + u16(3) + u32(2) + "t" + '\0' +
                               u32(bytes.size()) + bytes;
    return u32(native.size()) + native;
}

std::string compressed(const std::string& object) {
    std::string packed = zeros(object.size());
    uLongf size = packed.size();
    compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(object.data()),
             object.size());
    return u32(object.size()) + packed.substr(0, size);
}

std::string digest(const EVP_MD* method, const std::string& bytes) {
    std::string result = zeros(EVP_MD_get_size(method));
    EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(result.data()), nullptr, method,
               nullptr);
    return result;
}

std::string aes(const std::string& key, const std::string& iv, std::string bytes) {
    bytes.resize((bytes.size() + 15) / 16 * 16);
    auto* data = reinterpret_cast<unsigned char*>(bytes.data());
    EVP_CIPHER_CTX* context = EVP_CIPHER_CTX_new();
    EVP_EncryptInit(context, iv.empty() ? EVP_aes_128_ecb() : EVP_aes_128_cbc(),
                    reinterpret_cast<const unsigned char*>(key.data()),
                    reinterpret_cast<const unsigned char*>(iv.data()));
    int size = 0;
    EVP_EncryptUpdate(context, data, &size, data, static_cast<int>(bytes.size()));
    EVP_CIPHER_CTX_free(context);
    return bytes;
}

std::string rc4(const std::string& key, std::string bytes) {
    std::array<uint8_t, 256> box{};
    std::iota(box.begin(), box.end(), 0);
    for (size_t i = 0, j = 0; i < 256; ++i)
        std::swap(box[i], box[j = (j + box[i] + static_cast<uint8_t>(key[i % key.size()])) % 256]);
    for (size_t n = 0, j = 0; n < bytes.size(); ++n) {
        const size_t i = (n + 1) % 256;
        std::swap(box[i], box[j = (j + box[i]) % 256]);
        bytes[n] = static_cast<char>(bytes[n] ^ box[(box[i] + box[j]) % 256]);
    }
    return bytes;
}

const std::string salt = "0123456789abcdef";
const std::string verifier = "sixteen at will.";

std::string crypto_api_header(const std::string& encrypted_verifier) {
    return u16(4) + u16(2) + u32(4) + u32(32) + zeros(16) + u32(128) + zeros(12) + u32(16) + salt +
           encrypted_verifier.substr(0, 16) + u32(20) + encrypted_verifier.substr(16);
}

std::string crypto_api_rc4(std::u16string_view password, size_t block, const std::string& bytes) {
    return rc4(digest(EVP_sha1(), digest(EVP_sha1(), salt + wide(password)) + u32(block)).substr(0, 16),
               bytes);
}

std::string rc4_header(std::u16string_view password) {
    return crypto_api_header(crypto_api_rc4(password, 0, verifier + digest(EVP_sha1(), verifier)));
}

ParseSettings with_passwords(Strings passwords) {
    ParseSettings settings;
    settings.passwords = std::move(passwords);
    return settings;
}

struct TextRun {
    std::u16string text;
    std::string modifiers = {};
};

const std::string deleted = u16(0x0800) + "\1";
const std::string inserted = u16(0x0801) + "\1";

/// The header, a page of formatting at 1024, and one piece of text at 1536.
std::map<std::string, std::string> word_streams(const std::vector<TextRun>& runs) {
    std::string text;
    std::string bounds = u32(1536);
    std::string places;
    std::string formats;
    for (const TextRun& run : runs) {
        text += wide(run.text);
        bounds += u32(1536 + text.size());
        places += static_cast<char>((256 + formats.size()) / 2);
        formats += static_cast<char>(run.modifiers.size()) + run.modifiers;
        formats.resize((formats.size() + 1) / 2 * 2);
    }
    std::string document = zeros(1536) + text;
    const auto put = [&](size_t offset, const std::string& bytes) {
        document.replace(offset, bytes.size(), bytes);
    };
    put(0, u16(0xA5EC) + u16(193));
    put(0xFA, u32(0) + u32(12));
    put(0x1A2, u32(12) + u32(21));
    put(1024, bounds + places);
    put(1280, formats);
    document[1535] = static_cast<char>(runs.size());
    return {{"WordDocument", document},
            {"0Table", u32(1536) + u32(document.size()) + u32(2) + "\2" + u32(16) + u32(0) +
                           u32(text.size() / 2) + u16(0) + u32(1536) + u16(0)}};
}

std::string biff(size_t type, const std::string& data = {}) {
    return u16(type) + u16(data.size()) + data;
}

const std::string begin_8 = biff(0x809, u16(0x600) + zeros(14));
const std::string end_of_sheet = biff(0x0A);

std::string cell(size_t type, size_t row, size_t format, const std::string& value) {
    return biff(type, u16(row) + u16(0) + u16(format) + value);
}

std::string real(double value) {
    return std::string(bytes_of(std::bit_cast<uint64_t>(value)));
}

std::string workbook() {
    const auto format = [](size_t id) { return biff(0xE0, u16(0) + u16(id)); };
    return begin_8 + format(0) + format(14) + format(9) + biff(0x85, u32(0) + "\1\0\6\0Secret"s) +
           biff(0xFC, u32(1) + u32(1) + u16(6) + "\0caf\xE9"s) + biff(0x3C, "\1" + wide(u"日本")) +
           end_of_sheet + begin_8 + biff(0x14, u16(13) + "\0&LLeft&R&12Up"s) + cell(0xFD, 0, 0, u32(0)) +
           cell(0x203, 0, 0, real(0.1 + 0.2)) + cell(0x27E, 1, 1, u32(37072 << 2 | 2)) +
           cell(0x27E, 1, 2, u32(15 << 2 | 3)) + biff(0x1B6, zeros(10) + u16(6) + zeros(6)) +
           biff(0x3C, "\0remark"s) + end_of_sheet;
}

std::string record(size_t type, const std::string& data, size_t version_and_instance = 0) {
    return u16(version_and_instance) + u16(type) + u32(data.size()) + data;
}

std::string slide(const std::string& atoms) {
    return record(0x03EE, atoms, 0xF);
}

/// `stale` lies in the stream, but not in its directory. If `is_encrypted`, the last record is the header.
std::string presentation(const Strings& records, const std::string& stale = {}, bool is_encrypted = false,
                         const std::string& pictures = {}) {
    std::string stream = stale;
    std::string directory = u32(1 | records.size() << 20);
    for (const std::string& top : records) {
        directory += u32(stream.size());
        stream += top;
    }
    const size_t directory_offset = stream.size();
    stream += record(0x1772, directory);
    const std::string user = zeros(16) + u32(stream.size());
    stream += record(
        0x0FF5, zeros(12) + u32(directory_offset) + zeros(12) + (is_encrypted ? u32(records.size()) : ""));
    return compound({{"PowerPoint Document", stream}, {"Current User", user}, {"Pictures", pictures}});
}

TEST(Ole, TypesComeFromStreamNamesInAnyCase) {
    const std::map<std::string, std::string> types = {
        {"worddocument", "application/msword"},
        {"Book", "application/vnd.ms-excel"},
        {"VisioDocument", "application/vnd.visio"},
        {"__properties_version1.0", "application/vnd.ms-outlook"},
        {"Other", "application/x-ole-storage"}};
    for (const auto& [name, type] : types)
        EXPECT_EQ(refine_type(Content(compound({{name, "x"}})), "application/x-ole-storage"), type);
    EXPECT_EQ(parse(compound({{"Other", "x"}})).outcome.status, Status::unsupported);
}

TEST(Ole, AWrapperYieldsItsFile) {
    EXPECT_THAT(parse(compound({{"\1Ole10Native", packaged("D:\\a\\note.txt", "hello")}})).listing(),
                ElementsAre("note.txt=hello"));
    EXPECT_THAT(parse(compound({{"CONTENTS", "%PDF-1.4"}})).listing(), ElementsAre("object-1=%PDF-1.4"));
    EXPECT_THAT(parse(compound({{"_1", compressed(compound({{"Package", "inner"}}))}})).listing(),
                ElementsAre("object-1=inner"));
    const std::string whole = packaged("a", "hello");
    EXPECT_THAT(parse(compound({{"\1Ole10Native", whole.substr(0, whole.size() - 1)}})).listing(),
                ElementsAre("a:partial"));
}

TEST(Ole, SummaryPropertiesFollowTheirCodePage) {
    auto streams = word_streams({{u"x"}});
    streams["\5SummaryInformation"] = u16(0xFFFE) + zeros(22) + u32(1) + zeros(16) + u32(48) + u32(64) +
                                      u32(3) + u32(1) + u32(32) + u32(4) + u32(40) + u32(13) + u32(52) +
                                      u32(2) + u32(1251) + u32(30) + u32(4) + "\xDF\xED\0\0"s + u32(64) +
                                      std::string(bytes_of(uint64_t{126'444'736'000'000'000}));
    const Recorder found = parse(compound(streams));
    EXPECT_THAT(found.of(Field::author), ElementsAre("Ян"));
    EXPECT_THAT(found.of(Field::date), ElementsAre("2001-09-09T01:46:40Z"));
}

TEST(Word, ChangedTextReadsAsItIsAndAsItWas) {
    const Recorder found = parse(compound(word_streams(
        {{u"pay "}, {u"ten", deleted}, {u"six", inserted}, {u" €\r"}, {u"aside\r", u16(0x083C) + "\1"}})));
    EXPECT_EQ(body(found), "pay six €\naside\npay ten €\n");
    EXPECT_THAT(found.of(Field::flag), ElementsAre("hidden", "revisions"));
    EXPECT_TRUE(found.outcome.ok());
}

TEST(Word, FieldInstructionsBreakNoPhrase) {
    EXPECT_EQ(body(parse(compound(word_streams({{u"see \023HYPERLINK \"mailto:a@b.org\"\024this\025 page "
                                                 u"\023PAGE\0241\025\r\023never closed\rrest"}})))),
              "see this page 1\n\nrest\nHYPERLINK \"mailto:a@b.org\"\nnever closed\n");
}

std::string counted(std::u16string_view text) {
    return u16(text.size()) + wide(text);
}

using Streams = std::map<std::string, std::string>;

void add_table(Streams& streams, size_t header_offset, const std::string& table) {
    streams["WordDocument"].replace(header_offset, 8, u32(streams["0Table"].size()) + u32(table.size()));
    streams["0Table"] += table;
}

/// Gives the first `length` characters a paragraph's style and modifiers.
void format_paragraph(Streams& streams, size_t length, const std::string& format) {
    std::string page = u32(1536) + u32(1536 + 2 * length) + '\x20';
    page.resize(64);
    page += zeros(1) + static_cast<char>((format.size() + 1) / 2) + format;
    page.resize(511);
    streams["WordDocument"].resize(2048);
    streams["WordDocument"] += page + '\1';
    add_table(streams, 0x102, u32(1536) + u32(1536 + 2 * length) + u32(4));
}

TEST(Word, OnlyStylesAndListsInUseCount) {
    const auto sized = [](const std::string& bytes) {
        return u16(bytes.size()) + bytes + zeros(bytes.size() % 2);
    };
    const auto style = [&](size_t kind, size_t base, const std::string& formats) {
        return sized(u16(0) + u16(base << 4 | kind) + zeros(6) + counted(u"n") + u16(0) + formats);
    };
    const std::string hidden = sized(u16(0x083C) + "\1");
    const std::string styles = sized(u16(5) + u16(10)) + sized("") + style(1, 0xFFF, sized(u16(1)) + hidden) +
                               style(1, 1, sized(u16(2)) + sized("")) + style(2, 0xFFF, hidden) +
                               style(1, 0, sized(u16(4) + u16(0x460B) + u16(1)) + sized(""));
    const auto level = [](const std::u16string& words) { return zeros(28) + counted(words + u'\0'); };
    const auto read = [&](const std::string& paragraph, const std::string& characters = {}) {
        auto streams = word_streams({{u"x\r", characters}});
        format_paragraph(streams, 2, paragraph);
        add_table(streams, 0xA2, styles);
        add_table(streams, 0x2E2, u16(1) + u32(77) + zeros(22) + u16(1));
        streams["0Table"] += level(u"Request ");
        add_table(streams, 0x2EA,
                  u32(2) + u32(77) + zeros(12) + u32(77) + zeros(8) + u32(1) + zeros(12) + u32(0x20) +
                      level(u"Exhibit "));
        const Recorder found = parse(compound(streams));
        return body(found) + (found.of(Field::flag).empty() ? "" : found.of(Field::flag)[0]);
    };
    EXPECT_EQ(read(u16(0)), "x\n");
    EXPECT_EQ(read(u16(2)), "x\nhidden");
    EXPECT_EQ(read(u16(0), u16(0x4A30) + u16(3)), "x\nhidden");
    EXPECT_EQ(read(u16(4)), "x\nRequest\n");
    EXPECT_EQ(read(u16(0) + u16(0x460B) + u16(2)), "x\nExhibit\n");
}

TEST(Word, ADroppedCapitalStaysInItsWord) {
    auto streams = word_streams({{u"O\rnce\rupon"}});
    format_paragraph(streams, 2, u16(0) + u16(0x442C) + u16(3 << 3 | 1));
    EXPECT_EQ(body(parse(compound(streams))), "Once\nupon");
}

TEST(Word, ADroppedWordStaysApart) {
    auto streams = word_streams({{u"Once\rupon"}});
    format_paragraph(streams, 5, u16(0) + u16(0x442C) + u16(3 << 3 | 1));
    EXPECT_EQ(body(parse(compound(streams))), "Once\nupon");
}

TEST(Word, GivesDropDownsAndRevisers) {
    const auto strings = [](std::u16string_view first, std::u16string_view second) {
        return u16(0xFFFF) + u16(2) + u16(0) + counted(first) + counted(second);
    };
    auto streams = word_streams(
        {{u"say \023FORMDROPDOWN"}, {u"\1", u16(0x6A03) + u32(4) + u16(0x0806) + "\1"}, {u"\025 now\r"}});
    const std::string form =
        u32(0xFFFFFFFF) + u16(1 << 2 | 2) + zeros(4) + counted(u"n") + zeros(24) + strings(u"no", u"yes");
    streams["Data"] = "junk" + u32(68 + form.size()) + u16(68) + zeros(62) + form;
    add_table(streams, 0x232, strings(u"Unknown", u"Zoë"));
    EXPECT_EQ(body(parse(compound(streams))), "say yes now\nno\nyes\nZoë\n");
}

TEST(Word, Version6TakesItsCharsetFromItsLanguage) {
    std::string document = u16(0xA5DC) + u16(101) + u16(0) + u16(0x415) + zeros(16) + u32(768) + u32(772);
    document.resize(768);
    EXPECT_EQ(body(parse(compound({{"WordDocument", document + "\xA3\xF3\x64\x9F"}}))), "Łódź");
}

TEST(Word, ObjectsAndPicturesAreChildren) {
    auto streams = word_streams({{u"x"}});
    streams["ObjectPool/_1/Workbook"] = workbook();
    streams["Data"] = "junk" + record(0xF01E, zeros(17) + "\x89PNG.", 0x6E00);
    const Recorder found = parse(compound(streams));
    ASSERT_EQ(found.children.size(), 2);
    EXPECT_EQ(found.declared_children, 2);
    EXPECT_THAT(body(parse(found.children[0].bytes)), HasSubstr("café日本"));
    EXPECT_EQ(found.children[1].bytes, "\x89PNG.");
}

TEST(Excel, GivesCellsAndTheTextAroundThem) {
    const Recorder found = parse(compound({{"Workbook", workbook()}}));
    EXPECT_EQ(body(found), "Secret\nLeft Up\ncafé日本\t0.3\n6/30/2001\t2001-06-30\t15%\nremark\n");
    EXPECT_THAT(found.of(Field::flag), ElementsAre("hidden"));
    EXPECT_TRUE(found.outcome.ok());
}

TEST(Excel, GivesNamesTooltipsAndAllowedValues) {
    const auto name = [](size_t options, const std::string& text) {
        return biff(0x18, u16(options) + u16(text.size() << 8) + zeros(11) + text);
    };
    const std::string validation = zeros(4) + repeated(u16(1) + zeros(2), 4) + u32(9) + "\x17\6\0no\0yes"s;
    EXPECT_EQ(body(parse(compound(
                  {{"Workbook", begin_8 + name(0, "Bonus") + name(0x20, "A") + biff(0x1BE, validation) +
                                    biff(0x800, zeros(10) + wide(u"tip") + u16(0)) + end_of_sheet}}))),
              "Bonus\nno\nyes\ntip\n");
}

TEST(Excel, ReadsOldVersions) {
    const std::string sheet = biff(0x42, u16(1251)) + cell(0x204, 0, 0, u16(2) + "\xDF\xED") + end_of_sheet;
    EXPECT_EQ(body(parse(compound({{"Book", biff(0x809, u16(0x500) + zeros(6)) + sheet}}))), "Ян");
    EXPECT_EQ(body(parse(biff(0x409, zeros(6)) + sheet)), "Ян");
}

TEST(Excel, ACutWorkbookKeepsItsText) {
    const Recorder found = parse(compound({{"Workbook", workbook().substr(0, workbook().size() - 8)}}));
    EXPECT_THAT(body(found), HasSubstr("15%"));
    EXPECT_EQ(found.outcome.status, Status::partial);
}

TEST(Excel, TheDefaultPasswordIsAlwaysTried) {
    const std::string head = begin_8 + biff(0x2F, u16(1) + rc4_header(u"VelvetSweatshop"));
    const std::string label = cell(0x204, 0, 0, u16(4) + "\0open"s);
    const std::string data = crypto_api_rc4(u"VelvetSweatshop", 0, head + label).substr(head.size() + 4);
    EXPECT_EQ(body(parse(compound({{"Workbook", head + biff(0x204, data) + end_of_sheet}}))), "open");
}

std::string metafile_description(size_t size) {
    return u32(size) + zeros(28) + "\0\xFE"s;
}

TEST(Ole, MetafilesComeAfterAllOtherChildren) {
    const std::string drawn = repeated("drawn ", 20'000);
    const std::string packed = compressed(drawn).substr(4);
    const auto emf = [&](size_t cut) {
        return record(0xF01A,
                      zeros(16) + metafile_description(drawn.size()) + packed.substr(0, packed.size() - cut),
                      0x3D40);
    };
    const std::string pictures = emf(0) + record(0xF01B, zeros(64) + "\xFE\xFEwmf", 0x2170) +
                                 record(0xF01E, zeros(17) + "\x89PNG.", 0x6E00) + emf(4) + emf(40);
    const Recorder excel = parse(
        compound({{"Workbook", begin_8 + biff(0xEB, pictures) + end_of_sheet}, {"MBD1/CONTENTS", "%PDF"}}));
    EXPECT_THAT(excel.listing(), ElementsAre("picture-1=\x89PNG.", "object-2=%PDF", "picture-3=" + drawn,
                                             "picture-4=wmf", "picture-5=" + drawn, "picture-6:partial"));

    auto streams = word_streams({{u"x"}});
    streams["WordDocument"] += emf(0);
    streams["Data"] = record(0xF01E, zeros(17) + "\x89PNG.", 0x6E00);
    EXPECT_THAT(parse(compound(streams)).listing(), ElementsAre("picture-1=\x89PNG.", "picture-2=" + drawn));
}

TEST(PowerPoint, ReadsLiveSlidesAndTheirObjects) {
    const std::string object = compound({{"\1Ole10Native", packaged("a.txt", "inner")}});
    const Recorder found = parse(presentation(
        {slide(record(0x0FA0, wide(u"één\rtwee")) + record(0x03F9, zeros(10) + u16(4) + zeros(4)) +
               record(0x138B, record(0x2EE0, record(0x0FBA, wide(u"remark"), 0x10), 0xF))),
         record(0x1011, compressed(object), 0x10), record(0x1011, u32(99) + "not deflated", 0x10)},
        slide(record(0x0FA8, "stale"))));
    EXPECT_EQ(body(found), "één\ntwee\nremark\n");
    EXPECT_THAT(found.of(Field::flag), ElementsAre("hidden"));
    EXPECT_THAT(found.listing(), ElementsAre("a.txt=inner", "object-2:corrupt"));
}

TEST(PowerPoint, WithoutItsDirectoryAllRecordsAreRead) {
    const Recorder found = parse(compound({{"PowerPoint Document", slide(record(0x0FA8, "kept"))}}));
    EXPECT_EQ(body(found), "kept\n");
    EXPECT_EQ(found.outcome.status, Status::partial);
}

TEST(PowerPoint, NeedsItsPassword) {
    const std::string file = presentation({crypto_api_rc4(u"sésame", 1, slide(record(0x0FA8, "open"))),
                                           record(0x2F14, rc4_header(u"sésame"), 0xF)},
                                          {}, true);
    EXPECT_EQ(parse(file, {}, {}, with_passwords({"wrong"})).outcome.status, Status::encrypted);
    EXPECT_EQ(body(parse(file, {}, {}, with_passwords({"wrong", "sésame"}))), "open\n");
}

TEST(PowerPoint, DecryptsEachFieldOfAMetafile) {
    const std::string drawn = repeated("drawn ", 20);
    const std::string packed = compressed(drawn).substr(4);
    std::string pictures;
    for (const std::string& field : {u16(0x3D40) + u16(0xF01A) + u32(50 + packed.size()), zeros(16),
                                     metafile_description(drawn.size()), packed})
        pictures += crypto_api_rc4(u"key", 0, field);
    const std::string file = presentation({record(0x2F14, rc4_header(u"key"), 0xF)}, {}, true, pictures);
    EXPECT_THAT(parse(file, {}, {}, with_passwords({"key"})).listing(), ElementsAre("picture-1=" + drawn));
}

std::string stretched(size_t rounds) {
    std::string hash = digest(EVP_sha1(), salt + wide(u"key"));
    for (size_t round = 0; round < rounds; ++round) hash = digest(EVP_sha1(), u32(round).append(hash));
    return hash;
}

void expect_opens(const std::string& info, const std::string& encrypted, const std::string& plain) {
    const std::string file =
        compound({{"EncryptionInfo", info}, {"EncryptedPackage", u32(plain.size()) + u32(0) + encrypted}});
    EXPECT_EQ(parse(file).outcome.status, Status::encrypted);
    const Recorder found = parse(file, {}, {}, with_passwords({"key"}));
    EXPECT_TRUE(found.outcome.ok() && body(found) == plain) << found.outcome.reason;
}

TEST(EncryptedPackage, Standard) {
    std::string padded = digest(EVP_sha1(), stretched(50'000) + u32(0)) + zeros(44);
    for (char& byte : padded) byte ^= 0x36;
    const std::string key = digest(EVP_sha1(), padded);
    const std::string plain = repeated("plain words\n", 30'000);
    expect_opens(crypto_api_header(aes(key, {}, verifier + digest(EVP_sha1(), verifier))),
                 aes(key, {}, plain), plain);
}

TEST(EncryptedPackage, Agile) {
    const auto base64 = [](const std::string& bytes) {
        std::string text = zeros(2 * bytes.size());
        text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                                    reinterpret_cast<const unsigned char*>(bytes.data()),
                                    static_cast<int>(bytes.size())));
        return text;
    };
    const auto locked = [&](const std::string& purpose, const std::string& bytes) {
        return base64(aes(digest(EVP_sha1(), stretched(10) + *from_hex(purpose)), salt, bytes));
    };
    const std::string key = "the package key.";
    const std::string common =
        " keyBits='128' cipherAlgorithm='AES' cipherChaining='ChainingModeCBC' hashAlgorithm='SHA1' "
        "saltValue='" +
        base64(salt) + "'/>";
    const std::string xml =
        "<?xml version='1.0'?>\r\n<encryption><keyData" + common +
        "<p:encryptedKey spinCount='10' encryptedVerifierHashInput='" + locked("fea7d2763b4b9e79", verifier) +
        "' encryptedVerifierHashValue='" + locked("d7aa0f6d3061344e", digest(EVP_sha1(), verifier)) +
        "' encryptedKeyValue='" + locked("146e0be7abacd0d6", key) + "'" + common + "</encryption>";
    const std::string plain = repeated("plain words\n", 500);
    std::string encrypted;
    for (const size_t segment : {0, 1})
        encrypted += aes(key, digest(EVP_sha1(), salt + u32(segment)), plain.substr(segment * 4096, 4096));
    expect_opens(u16(4) + u16(4) + u32(0x40) + xml, encrypted, plain);
}

std::string section() {
    const auto chunk = [](size_t offset, size_t size) { return u32(offset) + u32(0) + u32(size); };
    const auto node = [&](size_t id, size_t offset, size_t size) {
        return u32(id | 16 << 10 | 1 << 27) + chunk(offset, size);
    };
    const std::string object =
        u32(0x80000000) + u16(2) + u32(0x14001C01) + u32(0x1C001C22) + u32(7) + u32(8) + wide(u"nöte");
    const std::string file = zeros(16) + u32(5) + zeros(16) + "inner";
    const std::string list = *from_hex("c4f4f7f5b17a56a4") + zeros(8) + node(0xA4, 184, object.size()) +
                             node(0x94, 184 + object.size(), file.size()) + std::string(8, '\xFF') +
                             zeros(12);
    return *from_hex("e4525c7b8cd8a74d") + zeros(40) + u32(0x109ADD3F) + zeros(120) +
           chunk(184 + object.size() + file.size(), list.size()) + object + file + list;
}

TEST(OneNote, GivesTextAndFiles) {
    const Recorder found = parse(section());
    EXPECT_EQ(body(found), "nöte\n");
    EXPECT_THAT(found.listing(), ElementsAre("file-1=inner"));
    EXPECT_EQ(parse(section().substr(0, 250)).outcome.status, Status::corrupt);
}

TEST(Ole, ACutFileIsNeverOk) {
    for (const std::string& file : {compound(word_streams({{u"x"}})), compound({{"Workbook", workbook()}})}) {
        for (size_t size = 8; size + 512 < file.size(); size += 250)
            EXPECT_FALSE(parse(file.substr(0, size)).outcome.ok()) << size;
    }
}

}  // namespace
}  // namespace windrow
