#include "mutation.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

std::string definite(char tag, const std::string& bytes) {
    return tag + "\x82"s + big_endian(bytes.size(), 2) + bytes;
}

std::string indefinite(char tag, const std::string& bytes) {
    return tag + "\x80"s + bytes + "\0\0"s;
}

std::string stamped(const std::string& fields, decltype(definite) wrap = definite) {
    const std::string type = "\6\x0B\x2A\x86\x48\x86\xF7\x0D\1\x09\x10\1\x1F";
    return wrap(0x30, type + wrap('\xA0', wrap(0x30, "\2\1\1" + fields + wrap('\xA0', wrap(0x30, "\5\0"s)))));
}

TEST(TimeStampedData, GivesItsFile) {
    const std::string pieces = indefinite(0x24, definite(4, "late ") + definite(4, "harvest"));
    EXPECT_THAT(parse(stamped(pieces, indefinite), {}, "deed.txt.tsd").listing(),
                ElementsAre("deed.txt=late harvest"));
    const std::string named =
        stamped(definite(0x30, "\1\1\0"s + definite(12, "lease.txt")) + definite(4, "oats"));
    EXPECT_THAT(parse(named).listing(), ElementsAre("lease.txt=oats"));
    EXPECT_THAT(parse(stamped(definite(22, "https://example.org/a"))).of(Field::body),
                ElementsAre("https://example.org/a"));
    EXPECT_EQ(parse(named.substr(0, named.size() - 3)).outcome.status, Status::corrupt);
    expect_damage_is_survived(named);
}

}  // namespace
}  // namespace windrow
