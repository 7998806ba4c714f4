// What lets the stored format grow: versions, defaults and optional columns.

#include <gmock/gmock.h>

#include "base/checksum.h"
#include "index/format/catalog.h"
#include "index/format/record_file.h"
#include "index/format/unfinished.h"
#include "index/write/hdf5/column_file.h"
#include "test_index.h"

namespace windrow {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string with_checksum(const std::string& bytes) {
    return bytes + std::string(bytes_of(hash64(bytes)));
}

TEST(RecordFile, AnyChangedOrMissingByteIsDamage) {
    const TemporaryFolder folder;
    write_unfinished(folder.path(), {"/a", "/b"});
    ASSERT_THAT(read_unfinished(folder.path()), testing::ElementsAre("/a", "/b"));
    const std::string sound = read_file(folder / "unfinished");
    for (size_t at = 0; at < sound.size(); ++at) {
        for (const int bit : {0, 6}) {
            std::string changed = sound;
            changed[at] = static_cast<char>(changed[at] ^ 1 << bit);
            EXPECT_THROW(unframe_record(FileKind::unfinished, changed, "it"), DamageError) << at;
        }
        EXPECT_THROW(unframe_record(FileKind::unfinished, sound.substr(0, at), "it"), DamageError) << at;
    }
}

TEST(RecordFile, ALaterFieldIsSkippedAndALaterVersionRefused) {
    const TemporaryFolder folder;
    // The path "/a", and then a number in field 9.
    const std::string record = from_hex("0a022f614801").value();
    write_file(folder / "unfinished", with_checksum('\3' + record));
    EXPECT_THAT(read_unfinished(folder.path()), testing::ElementsAre("/a"));
    write_file(folder / "unfinished", with_checksum('\4' + record));
    EXPECT_THAT([&] { read_unfinished(folder.path()); },
                ThrowsMessage<Error>(HasSubstr("has format version 4, and this Windrow reads up to 3")));
}

TEST(RecordFile, EachKindHasItsOwnVersion) {
    EXPECT_NO_THROW(check_version(FileKind::manifest, 2, "it"));
    EXPECT_NO_THROW(check_version(FileKind::manifest, 3, "it"));
    EXPECT_THROW(check_version(FileKind::table, 3, "it"), Error);
}

TEST(ManifestFile, AbsentSettingsHaveDefaultsAndUnknownOnesAreIgnored) {
    const TemporaryFolder folder;
    const auto read_with = [&](const std::string& settings) {
        write_file(folder / "manifest.json",
                   R"({"version":3,"generation":1,"segments":[],"later":{},"schema":{)" + settings +
                       R"(,"fields":[{"name":"farm"}]}})");
        return read_manifest_file(folder.path()).value();
    };
    Schema expected;
    expected.positions = false;
    expected.xapian = "full";
    expected.analysis = 1;
    expected.fields = {{"farm"}};
    const Manifest manifest = read_with(R"("index.positions":false,"index.later":1)");
    EXPECT_EQ(pack(manifest.schema), pack(expected));
    EXPECT_TRUE(manifest.side_columns.empty());
    EXPECT_THROW(read_with(R"("index.positions":"no")"), DamageError);
}

}  // namespace
}  // namespace windrow
