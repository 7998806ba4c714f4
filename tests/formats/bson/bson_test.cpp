#include <bson/bson.h>

#include "analysis/records/record_marks.h"
#include "damaged.h"
#include "encoded.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

std::string bson_of(const std::string& json) {
    bson_t* document = bson_new_from_json(reinterpret_cast<const uint8_t*>(json.c_str()), -1, nullptr);
    std::string bytes(reinterpret_cast<const char*>(bson_get_data(document)), document->len);
    bson_destroy(document);
    return bytes;
}

std::string person(const std::string& name) {
    return bson_of(R"({"_id": 1, "name": ")" + name + "\"}");
}

const std::string of_all_types = bson_of(
    R"({"_id": {"$oid": "507f1f77bcf86cd799439011"}, "a": [1.5, true, null, {"b": "Zoë\nLee"}],)"
    R"("at": {"$date": "1969-07-20T20:17:40.5Z"}, "n": {"$numberLong": "-9000000000"},)"
    R"("d": {"$numberDecimal": "12.50"}, "hash": {"$binary": {"base64": "AAH+/w==", "subType": "00"}},)"
    R"("f": {"$code": "go", "$scope": {"x": "y"}}})");

TEST(Bson, GivesADocumentALine) {
    const Recorder file = parse(of_all_types + person("Ann"));
    const std::string text = file.of(Field::body).at(0);
    EXPECT_EQ(
        analysis::record_on_line(text.substr(0, text.find('\n'))),
        R"({"_id":"507f1f77bcf86cd799439011","a":[1.5,true,null,{"b":"Zoë\nLee"}],)"
        R"("at":"1969-07-20T20:17:40.5Z","n":-9000000000,"d":"12.50","hash":"0001feff","f":["go",{"x":"y"}]})");
    EXPECT_THAT(text, testing::EndsWith("\n{\"_id\":1,\"name\":\"Ann\"}\n"));
    EXPECT_TRUE(file.outcome.ok());
}

TEST(Bson, GivesFilesAsChildren) {
    const Recorder file = parse(bson_of(R"({"data": {"$binary": {"base64": ")" + base64_of(some_pdf) +
                                        R"(", "subType": "00"}}, "name": "a.pdf"})"));
    EXPECT_TRUE(file.listing() == Strings{"a.pdf=" + some_pdf});
}

TEST(Bson, ReadsAnArchive) {
    const std::string end = "\xFF\xFF\xFF\xFF";
    const std::string archive = "\x6D\xE2\x99\x81" + bson_of(R"({"version": "0.1"})") + end +
                                bson_of(R"({"collection": "staff"})") + person("Ann") + person("Bo");
    EXPECT_THAT(parse(archive + end).of(Field::body).at(0),
                HasSubstr("staff\"}\n{\"_id\":1,\"name\":\"Ann\"}\n"));
    EXPECT_TRUE(parse(archive + end).outcome.ok());
    EXPECT_EQ(parse(archive).outcome.status, Status::partial);
    ParseSettings splitting;
    splitting.schema.records.json = true;
    EXPECT_EQ(parse(archive + end, {}, {}, splitting).listing(),
              (Strings{R"(record 1={"_id":1,"name":"Ann"})", R"(record 2={"_id":1,"name":"Bo"})"}));
}

TEST(Bson, GoesOnAfterDamage) {
    const Recorder file = parse(person("Ann") + person("broken one").substr(2) + person("Bo") + "\x40\0"s);
    EXPECT_THAT(file.of(Field::body), testing::ElementsAre(HasSubstr("\"Bo\""), HasSubstr("broken one")));
    EXPECT_EQ(file.outcome.status, Status::partial);
    std::string wrong_type = of_all_types;
    wrong_type[wrong_type.find("hash") - 1] = '\x55';
    EXPECT_EQ(parse(wrong_type).outcome.status, Status::partial);
    parse_damaged(of_all_types + person("Ann"), 2000);
}

}  // namespace
}  // namespace windrow
