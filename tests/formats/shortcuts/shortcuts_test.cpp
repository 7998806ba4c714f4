#include "base/bytes.h"
#include "formats/sdk/utf16.h"
#include "mutation.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string counted(const std::string& text) {
    const std::string units = to_utf16(text);
    return std::string(bytes_of(static_cast<uint16_t>(units.size() / 2))) + units;
}

TEST(Shortcut, GivesItsTargetArgumentsAndDate) {
    const std::string signature = "\x4C\0\0\0\1\x14\2\0\0\0\0\0\xC0\0\0\0\0\0\0\x46"s;
    constexpr uint32_t has_three_unicode_strings = 0xAC;
    constexpr uint64_t start_of_2001 = 126'227'808'000'000'000;
    const std::string file = signature + std::string(bytes_of(has_three_unicode_strings)) +
                             std::string(20, '\0') + std::string(bytes_of(start_of_2001)) +
                             std::string(24, '\0') + counted("契約書") + counted("..\\bid.xls") +
                             counted("/x") + std::string(4, '\0');
    const Recorder read = parse(file);
    EXPECT_THAT(whole_body(read),
                AllOf(HasSubstr("契約書\n"), HasSubstr("..\\bid.xls\n"), HasSubstr("/x\n")));
    EXPECT_THAT(read.of(Field::date), ElementsAre("2001-01-01T00:00:00Z"));
    EXPECT_TRUE(read.outcome.ok());
    EXPECT_EQ(parse(file.substr(0, 80)).outcome.status, Status::corrupt);
    expect_damage_is_survived(file);
}

}  // namespace
}  // namespace windrow
