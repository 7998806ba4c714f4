#include <map>

#include "damaged.h"

namespace windrow {
namespace {

using testing::HasSubstr;

/// The files that make_samples.py wrote.
const std::map<std::string, std::string>& samples() {
    static const auto files = [] {
        std::map<std::string, std::string> found;
        for (const auto& member : parse(read_file(PARQUET_SAMPLES)).children)
            found[member.name] = member.bytes;
        return found;
    }();
    return files;
}

TEST(Parquet, GivesTheRowsThatArrowWrote) {
    size_t compared = 0;
    for (const auto& [name, bytes] : samples()) {
        const auto rows = samples().find(name.substr(0, name.find_first_of("-.")) + ".jsonl");
        if (!name.ends_with(".parquet") || rows == samples().end()) continue;
        const Recorder file = parse(bytes);
        EXPECT_EQ(file.of(Field::body), Strings{rows->second}) << name;
        EXPECT_EQ(file.outcome.reason, "") << name;
        ++compared;
    }
    EXPECT_EQ(compared, 17);
}

TEST(Parquet, GivesFilesAsChildren) {
    EXPECT_THAT(parse(samples().at("with_file.parquet")).listing(),
                testing::ElementsAre(testing::StartsWith("a.pdf=%PDF-1.4\n")));
}

TEST(Parquet, SplitsIntoRecordsForAJob) {
    ParseSettings splitting;
    splitting.schema.records.rows = true;
    const Recorder file = parse(samples().at("flat-snappy.parquet"), {}, {}, splitting);
    ASSERT_EQ(file.children.size(), 300);
    EXPECT_THAT(file.children[299].bytes, HasSubstr(R"("mail":"user19@example.org")"));
}

TEST(Parquet, DamageCostsOnlyItsColumn) {
    std::string bytes = samples().at("flat-plain.parquet");
    bytes[bytes.find("user50@")] = 'x';
    const Recorder file = parse(bytes);
    EXPECT_EQ(file.outcome.reason, "cannot read all of the column mail: a page's checksum is wrong");
    EXPECT_THAT(file.of(Field::body).at(0), HasSubstr(R"("mail":null,"paid":false,"sum":299.25)"));
    EXPECT_EQ(parse(bytes.substr(0, bytes.size() - 1)).outcome.status, Status::corrupt);
    EXPECT_EQ(parse(bytes.substr(0, bytes.size() - 1) + "E").outcome.status, Status::encrypted);
}

TEST(Parquet, SurvivesDamage) {
    for (const char* name : {"nested-1", "nested-2", "types-1", "int96"})
        parse_damaged(samples().at(name + std::string(".parquet")), 500);
    for (const char* name : {"flat-delta-1.0", "flat-split-1.0", "flat-none", "flat-gzip", "flat-lz4"})
        parse_damaged(samples().at(name + std::string(".parquet")), 60);
}

}  // namespace
}  // namespace windrow
