#include <dlfcn.h>

#include <ctime>

#include "mapi_values.h"
#include "recorder.h"
#include "scopes.h"

namespace windrow {
namespace {

using namespace formats;

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr uint32_t top_folder = 0x8022;
constexpr uint32_t inbox = 0x8062;
constexpr uint32_t first_message = 0x200024;

StoreWriter store_with_inbox() {
    StoreWriter store;
    store.add(0x21, 0, {store.properties({{0x35E00102, std::string(20, '\0') + packed(top_folder)}})});
    store.add(StoreWriter::root_folder, StoreWriter::root_folder, {store.properties({{0x3001001E, "Root"}})});
    store.add(top_folder, StoreWriter::root_folder, {store.properties({{0x3001001E, "Top"}})});
    store.add(inbox, top_folder, {store.properties({{0x3001001F, wide(u"Inbox")}})});
    return store;
}

Values note(const std::string& subject) {
    return {{0x001A001E, "IPM.Note"}, {0x0037001E, "\1\1" + subject}};
}

/// With one attachment, whose own subnodes are given.
StoreWriter::Node message_with(StoreWriter& store, StoreWriter::Node attachment) {
    constexpr uint32_t id = 0x8025;
    return {store.properties(note("outer")),
            store.subnodes({{0x671, {store.attachment_table(id)}}, {id, attachment}})};
}

Strings names_in(const Recorder& store) {
    Strings names;
    for (const Child& child : store.children) names.push_back(child.name);
    return names;
}

TEST(Pst, GivesEachItemUnderItsFolders) {
    StoreWriter store = store_with_inbox();
    store.add(0x8042, inbox, {store.properties({{0x3001001E, "a/b"}})});
    const std::string name = "Überlanger Name " + repeated("ü", 40) + ".bin";
    const Values file = {{0x37050003, packed(1)}, {0x3707001E, name}, {0x37010102, random_bytes(1000)}};
    store.add(first_message, 0x8042, message_with(store, {store.properties(file)}));
    store.add(first_message + 32, inbox,
              {store.properties({{0x001A001E, "IPM.Contact"}, {0x3001001E, "Ann"}})});
    store.add(first_message + 64, 0x9002, {store.properties(note("orphan"))});

    const Recorder item = parse(store.finish());
    EXPECT_EQ(item.outcome.reason, "");
    ASSERT_THAT(names_in(item),
                ElementsAre("Inbox/a_b/2097188.eml", "Inbox/2097220.vcf", "Orphans/2097252-0.eml"));
    EXPECT_EQ(item.declared_children, 3);
    const Recorder message = parse(item.children[0].bytes);
    EXPECT_THAT(message.of(Field::subject), ElementsAre("outer"));
    EXPECT_THAT(message.listing(), ElementsAre(name + '=' + random_bytes(1000)));
    EXPECT_THAT(item.children[1].bytes, HasSubstr("FN:Ann\r\n"));
    EXPECT_TRUE(item.children[2].is_recovered);
}

TEST(Pst, AnAttachmentKeepsItsTimesInTheMessagesBytes) {
    StoreWriter store = store_with_inbox();
    const Values file = {{0x37010102, "one"}, {0x30070040, some_time()}, {0x30080040, some_time(1)}};
    store.add(first_message, inbox, message_with(store, {store.properties(file)}));
    const Recorder message = parse(parse(store.finish()).children.at(0).bytes);
    EXPECT_EQ(message.children.at(0).times, (FileTimes{1'000'000'001, 1'000'000'000}));
}

TEST(Pst, TellsAnEmbeddedMessageFromAnItemWithItsId) {
    StoreWriter store = store_with_inbox();
    const StoreWriter::Node attachment = {
        store.properties({{0x37050003, packed(5)}, {0x3701000D, packed(first_message, 0)}}),
        store.subnodes({{first_message, {store.properties(note("inner"))}}})};
    store.add(first_message, inbox, message_with(store, attachment));
    const Recorder message = parse(parse(store.finish()).children.at(0).bytes);
    ASSERT_THAT(names_in(message), ElementsAre("inner.eml"));
    EXPECT_THAT(parse(message.children[0].bytes).of(Field::subject), Contains("inner"));
}

TEST(Pst, NeverTakesLostBytesForEmptyOnes) {
    constexpr uint64_t no_such_block = 0x4000;
    StoreWriter store = store_with_inbox();
    store.add(first_message, inbox, {no_such_block});
    store.add(first_message + 32, inbox,
              {store.properties(note("lost body"), {{0x1000001E, packed(0x803F)}}),
               store.subnodes({{0x803F, {no_such_block}}})});
    store.add(first_message + 64, inbox, {store.properties(note("whole"))});
    EXPECT_THAT(
        parse(store.finish()).listing(),
        ElementsAre("Inbox/2097188:corrupt", "Inbox/2097220.eml:partial", HasSubstr("Subject: whole")));
}

TEST(Pst, ReportsWrongChecksumsAndOutlivesItsPropertyNames) {
    constexpr uint32_t property_names = 0x61;
    StoreWriter store = store_with_inbox();
    store.add(property_names, 0, {0x4000});
    store.add(first_message, inbox, {store.properties(note("altered"))});
    store.add(first_message + 32, inbox, {store.properties(note("whole"))});
    std::string bytes = store.finish();
    bytes[bytes.find("altered")] = 'A';
    const Recorder item = parse(bytes);
    EXPECT_EQ(item.outcome.status, Status::partial);
    EXPECT_THAT(item.listing(), ElementsAre("Inbox/2097188.eml:partial", HasSubstr("Subject: whole")));
}

/// A libpff that is loaded before the format module keeps its own functions.
void read_with_unmended_libpff() {
    ASSERT_NE(::dlopen("libpff.so.1", RTLD_NOW | RTLD_GLOBAL), nullptr);
    StoreWriter store = store_with_inbox();
    const StoreWriter::Node attachment = {
        store.properties({{0x37050003, packed(5)}, {0x3701000D, packed(first_message + 32, 0)}}),
        store.subnodes({{first_message + 32, {store.properties(note("inner"))}}})};
    store.add(first_message, inbox, message_with(store, attachment));
    store.add(first_message + 32, inbox, {store.properties(note("altered"))});
    std::string bytes = store.finish();
    bytes[bytes.find("altered")] = 'A';
    const Recorder item = parse(bytes);
    EXPECT_EQ(item.outcome.status, Status::partial);
    EXPECT_THAT(item.outcome.reason, HasSubstr("damage cannot be detected"));
    ASSERT_THAT(item.listing(), ElementsAre("Inbox/2097188.eml:partial", "Inbox/2097220.eml:partial"));
    EXPECT_THAT(item.children[0].bytes, testing::Not(HasSubstr("Altered")));
    EXPECT_THAT(item.children[1].bytes, HasSubstr("Subject: Altered"));
}

TEST(Pst, CallsNothingSoundThatItsLibraryCannotCheck) {
    // This style starts a new process, which has not loaded the module yet.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT((read_with_unmended_libpff(), std::_Exit(HasFailure())), testing::ExitedWithCode(0), "");
}

TEST(Pst, AnItemThatNeedsLostPropertyNamesIsPartial) {
    StoreWriter store = store_with_inbox();
    store.add(0x61, 0, {0x4000});
    store.add(first_message, inbox,
              {store.properties({{0x001A001E, "IPM.Contact"}, {0x8000001E, "ann@example.org"}})});
    EXPECT_THAT(parse(store.finish()).listing(), ElementsAre("Inbox/2097188.vcf:partial"));
}

TEST(Pst, NoZeroedRunGoesUnnoticed) {
    StoreWriter store = store_with_inbox();
    const StoreWriter::Node attachment = {
        store.properties({{0x37050003, packed(1)}, {0x3707001E, "a.txt"}}, {{0x37010102, packed(0x803F)}}),
        store.subnodes({{0x803F, {store.block(repeated("file ", 60))}}})};
    store.add(first_message, inbox, message_with(store, attachment));
    store.add(first_message + 32, inbox,
              {store.properties(note("long"), {{0x1000001E, packed(0x803F)}}),
               store.subnodes({{0x803F, {store.block(repeated("body ", 60))}}})});
    const std::string whole = store.finish();
    const Recorder sound = parse(whole);
    ASSERT_THAT(sound.listing(), ElementsAre(HasSubstr("a.txt"), HasSubstr("body body")));
    for (size_t at = StoreWriter::first_block; at < whole.size(); at += 64) {
        SCOPED_TRACE(at);
        const Recorder item = parse(std::string(whole).replace(at, 64, 64, '\0'));
        EXPECT_TRUE(item.children.size() >= 2 || !item.outcome.ok());
        for (const Recorder::Member& child : item.children) {
            EXPECT_TRUE(!child.outcome.ok() || child.bytes == sound.children[0].bytes ||
                        child.bytes == sound.children[1].bytes);
            for (const Recorder::Member& file : parse(child.bytes, "message/rfc822").children)
                EXPECT_TRUE(!file.outcome.ok() || file.bytes == repeated("file ", 60));
        }
    }
}

TEST(Pst, ReportsALostPageOfItsIndex) {
    StoreWriter store = store_with_inbox();
    const uint64_t data = store.properties(note("one of many"));
    for (uint32_t number = 0; number < 40; ++number) store.add(first_message + 32 * number, inbox, {data});
    std::string bytes = store.finish();
    // The last leaf lies just before the root.
    bytes.replace(bytes.size() - 1024, 512, 512, '\xFF');
    const Recorder item = parse(bytes);
    EXPECT_EQ(item.outcome.status, Status::partial);
    EXPECT_EQ(item.children.size(), 26);
    EXPECT_EQ(parse(bytes.substr(0, 600)).outcome.status, Status::corrupt);
}

TEST(Pst, GivesALostAttachmentAStatusOfItsOwn) {
    StoreWriter store = store_with_inbox();
    const StoreWriter::Node attachment = {
        store.properties({{0x37050003, packed(1)}, {0x3707001E, "gone.txt"}}, {{0x37010102, packed(0x803F)}}),
        store.subnodes({{0x803F, {0x4000}}})};
    store.add(first_message, inbox, message_with(store, attachment));
    const Recorder message = parse(parse(store.finish()).children.at(0).bytes);
    ASSERT_THAT(message.listing(), ElementsAre("gone.txt:partial"));
    EXPECT_EQ(message.children[0].outcome.reason, "its bytes cannot be read");
}

constexpr std::string_view pst = "application/vnd.ms-outlook-pst";

/// Only a message in the middle has the author's Internet address.
std::string exchange_store() {
    StoreWriter store = store_with_inbox();
    const Values file = {{0x37050003, packed(1)}, {0x3707001E, "a.bin"}, {0x37010102, random_bytes(99)}};
    for (uint32_t number = 0; number < 30; ++number) {
        Values values = note("number " + std::to_string(number));
        values.insert({{0x0064001E, "EX"}, {0x0065001E, "/O=ACME/CN=ANN"}});
        if (number == 15) values[0x5D02001E] = "ann@example.org";
        const uint32_t folder = number % 10 == 9 ? 0x9002 : inbox;
        store.add(first_message + 32 * number, folder, {store.properties(values)});
    }
    store.add(first_message + 32 * 30, inbox, message_with(store, {store.properties(file)}));
    store.add_deleted(first_message + 32 * 31, inbox, {store.properties(note("deleted"))});
    return store.finish();
}

TEST(Pst, ResolvesAnAddressThatAnotherSliceHolds) {
    const Scopes store(exchange_store(), pst);
    const Recorder first = store.parse(Scope::slice, {0, 1});
    ASSERT_THAT(names_in(first), ElementsAre("Inbox/2097188.eml", "Recovered/2098180-0.eml"));
    EXPECT_THAT(parse(first.children[0].bytes).of(Field::from), ElementsAre("ann@example.org"));
}

/// The names of the store's properties from 0x8000 on: a user's "Matter", and a contact's first address.
void add_property_names(StoreWriter& store) {
    const std::string entries = packed(0, 0x5, 0x8083, 0x10006, 0x8084, 0x20006);
    store.add(0x61, 0,
              {store.properties({{0x00020102, packed(0x00062004, 0, 0xC0, 0x46000000)},
                                 {0x00030102, entries},
                                 {0x00040102, packed(12) + wide(u"Matter")}})});
}

TEST(Pst, GivesUsersFields) {
    StoreWriter store = store_with_inbox();
    add_property_names(store);
    Values values = note("filed");
    values[0x8000001F] = wide(u"Müller v. Voss");
    store.add(first_message, inbox, {store.properties(values)});
    store.add(first_message + 32, inbox,
              {store.properties({{0x001A001E, "IPM.Task"}, {0x80000003, packed(41)}})});
    const Recorder items = parse(store.finish());
    EXPECT_THAT(parse(items.children.at(0).bytes).of(Field::header), ElementsAre("Matter: Müller v. Voss"));
    EXPECT_THAT(items.children.at(1).bytes, HasSubstr("COMMENT:Matter: 41\r\n"));
}

Values note_from(const std::string& user, const Values& more = {}) {
    Values values = note("from " + user);
    values.insert({{0x0064001E, "EX"}, {0x0065001E, "/O=ACME/CN=" + user}});
    values.insert(more.begin(), more.end());
    return values;
}

TEST(Pst, FindsAnAddressWhereverTheStoreHasIt) {
    StoreWriter store = store_with_inbox();
    add_property_names(store);
    uint32_t id = first_message;
    const auto add = [&](uint64_t data) { store.add(std::exchange(id, id + 32), inbox, {data}); };
    for (const char* user : {"ANN", "BO", "CY", "DI", "ED"}) add(store.properties(note_from(user)));
    const uint64_t other = store.properties(note("one of many"));
    for (int count = 0; count < 9000; ++count) add(other);
    add(store.properties(note_from("ANN", {{0x5D02001E, "ann@example.org"}})));
    add(store.properties(note_from("BO", {{0x007D001E, "From: Bo <bo@example.org>\r\n"}})));
    add(store.properties(
        {{0x001A001E, "IPM.Contact"}, {0x8001001E, "/o=acme/cn=cy"}, {0x8002001E, "cy@example.org"}}));
    add(store.properties(note_from("FAY", {{0x4025001E, "/O=ACME/CN=DI"}, {0x5D0B001E, "di@example.org"}})));
    const Scopes scopes(store.finish(), pst);
    const auto author_of = [&](uint64_t number) {
        const std::vector<uint64_t> chosen = {first_message + 32 * number};
        return parse(scopes.parse(Scope::chosen, {}, chosen).children.at(0).bytes).of(Field::from).at(0);
    };
    EXPECT_EQ(author_of(0), "ann@example.org");
    EXPECT_EQ(author_of(1), "bo@example.org");
    EXPECT_EQ(author_of(2), "cy@example.org");
    EXPECT_EQ(author_of(3), "di@example.org");
    EXPECT_THAT(author_of(4), HasSubstr("@EX"));
    EXPECT_EQ(author_of(9006), "Bo <bo@example.org>");
}

TEST(Pst, ItsPartsMakeTheWhole) {
    std::mt19937 random(4);
    const std::string whole = exchange_store();
    for (int round = 0; round < rounds(40) && !HasFailure(); ++round) {
        SCOPED_TRACE(round);
        Scopes(round == 0 ? whole : damaged(whole, random, StoreWriter::first_block), pst)
            .expect_parts_make_whole(random);
    }
}

TEST(Pst, StaysOpenBetweenItsParts) {
    const std::string whole = exchange_store();
    const Scopes store(whole, pst);
    const std::vector<uint64_t> all = Scopes::locators_of(store.parse(Scope::outline));
    store.blank({0, 600});
    const std::vector<uint64_t> chosen = {all.at(3), all.at(29), all.at(31)};
    EXPECT_THAT(names_in(store.parse(Scope::chosen, {}, chosen)),
                ElementsAre("Inbox/2097284.eml", "Orphans/2097796-1.eml", "Recovered/2098180-0.eml"));
}

TEST(Pst, ListsALargeFolderInLinearTime) {
    constexpr uint32_t count = 100'000;
    StoreWriter store = store_with_inbox();
    const uint64_t data = store.properties(note("one of many"));
    for (uint32_t number = 0; number < count; ++number) store.add(first_message + 32 * number, inbox, {data});
    const std::string bytes = store.finish();

    struct Listed {};
    struct Lister : Recorder {
        void begin_child(const Child& /*child*/) override { throw Listed(); }
    } lister;
    const std::clock_t start = std::clock();
    EXPECT_THROW(parse_as_typed({Content(bytes), "application/vnd.ms-outlook-pst"}, lister), Listed);
    EXPECT_LT(std::clock() - start, 2 * CLOCKS_PER_SEC);
    EXPECT_EQ(lister.declared_children, count);
}

}  // namespace
}  // namespace windrow
