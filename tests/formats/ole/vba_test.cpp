#include "formats/sdk/ole_parts.h"
#include "ole_writer.h"

namespace windrow {
namespace {

/// In VBA's compression, with no copies.
std::string packed(const std::string& bytes) {
    std::string chunk;
    for (size_t at = 0; at < bytes.size(); at += 8) chunk += '\0' + bytes.substr(at, 8);
    return "\1" + u16(0xB000 | (chunk.size() - 1)) + chunk;
}

Streams project(const std::string& folder, const std::string& module) {
    const auto entry = [](size_t id, const std::string& data) { return u16(id) + u32(data.size()) + data; };
    const std::string directory = entry(3, u16(1251)) + entry(9, u32(1)) + u16(2) + entry(0x1A, "M") +
                                  entry(0x31, u32(4)) + entry(0x2B, "") + entry(0x10, "");
    return {{folder + "VBA/dir", packed(directory)}, {folder + "VBA/M", "code" + module}};
}

TEST(Vba, SourceIsFoundWhereverItsProjectLies) {
    const std::string module =
        packed("Attribute VB_Name = \"M\"\r\nAttribute VB_Exposed = True\r\n' \xDF\xED\r\n");
    const Streams workbook_streams = {{"Workbook", begin_8 + end_of_sheet}};
    const std::map<std::string, Streams> hosts = {{"", {}},
                                                  {"VBA_Project/", {}},
                                                  {"Macros/", word_streams({{u""}})},
                                                  {"_VBA_PROJECT_CUR/", workbook_streams}};
    for (const auto& [folder, host] : hosts) {
        Streams streams = project(folder, module);
        streams.insert(host.begin(), host.end());
        const Recorder found = parse(compound(streams));
        EXPECT_EQ(body(found), "Attribute VB_Name = \"M\"\n' Ян\n") << folder;
        EXPECT_TRUE(found.outcome.ok()) << folder;
    }
}

TEST(Vba, AFileThatALibraryReadsGivesItsMacrosAndObjectsToo) {
    Streams streams = project("VBA/", packed("Sub Pay()"));
    streams.insert({{"PP40", "?"},
                    {"Object1/Equation Native", "?"},
                    {"Object2/\1Ole10Native", packaged("a.txt", "inner")}});
    const std::string file = compound(streams);
    Recorder found;
    EXPECT_THROW(parse_with_ole_parts({Content(file), "application/x-powerpoint-legacy"}, found), Trouble);
    EXPECT_EQ(body(found), "Sub Pay()\n");
    EXPECT_THAT(found.listing(), ElementsAre("a.txt=inner", testing::StartsWith("object-2=")));
}

TEST(Vba, UnpacksTheExampleInTheSpecification) {
    const std::string module = *from_hex(
        "012fb000236161616263646582660070616768696a013808616b6c00306d6e6f700671027004107273747576107778797a00"
        "3c");
    EXPECT_EQ(body(parse(compound(project("", module)))),
              "#aaabcdefaaaaghijaaaaaklaaamnopqaaaaaaaaaaaarstuvwxyzaaa\n");
    read_cut_and_mutated(project("", module));
}

TEST(Vba, ACutModuleKeepsItsStart) {
    const Recorder found = parse(compound(project("", packed("Sub Pay()\r\nEnd Sub").substr(0, 15))));
    EXPECT_EQ(body(found), "Sub Pay()\n");
    EXPECT_EQ(found.outcome.status, Status::partial);
}

TEST(Vba, FormsGiveTheCaptionsThatLibreOfficeWrote) {
    Streams streams = project("", packed("Attribute VB_Name = \"M\""));
    streams["Form/\3VBFrame"] = "Begin\r\n   Caption = \"Orders\"\r\nEnd";
    streams["Form/f"] = "";
    streams["Form/o"] =
        *from_hex(
            "000230002d020000000000001b0000001600000041007000700072006f007600650020006e006f0077000000b70b0000"
            "e603000000021400570000000000000000000000a500000001010000") +
        *from_hex(
            "000240004501c084010000001b08002c000000000500000002000000100000000100000000000000b70b0000e6030000"
            "300000001e04420432043504420420003404300400021400570000000000000000000000a500000001010000");
    EXPECT_THAT(body(parse(compound(streams))),
                testing::AllOf(HasSubstr("Orders"), HasSubstr("\nApprove now\n"), HasSubstr("\nОтвет да\n")));
    read_cut_and_mutated(streams);
}

TEST(Vba, TheCompiledModulesOfExcel95GiveTheirStrings) {
    EXPECT_EQ(
        body(parse(compound({{"Book", biff(0x809, u16(0x500) + zeros(6)) + end_of_sheet},
                             {"_VBA_PROJECT/1", u32(0xFFC2) + u32(15) + "by Peter Martin" + u16(0xFFFF)}}))),
        "by Peter Martin\n");
}

}  // namespace
}  // namespace windrow
