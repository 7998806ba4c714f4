#include "formats/pages/office/profile.h"

#include <fmt/core.h>

#include <array>
#include <string_view>

#include "base/file.h"

namespace windrow::formats::office {
namespace {

struct Setting {
    std::string_view group;
    std::string_view name;
    std::string_view value;
};

constexpr std::string_view scripting = "Office.Common/Security/Scripting";

constexpr auto settings = std::to_array<Setting>({
    {scripting, "DisableMacrosExecution", "true"},
    {scripting, "MacroSecurityLevel", "3"},
    {scripting, "BlockUntrustedRefererLinks", "true"},
    {scripting, "DisableActiveContent", "true"},
    // Each has its own number for "never".
    {"Office.Writer/Content/Update", "Link", "0"},
    {"Office.Calc/Content/Update", "Link", "1"},
    {"Office.Calc/Formula/Load", "OOXMLRecalcMode", "1"},
    {"Office.Calc/Formula/Load", "ODFRecalcMode", "1"},
    {"Office.Calc/Formula/Calculation", "UseThreadedCalculationForFormulaGroups", "false"},
    {"Office.Common/Misc", "UseOpenCL", "false"},
    {"Office.Common/Misc", "UseLocking", "false"},
    {"Office.Recovery/RecoveryInfo", "Enabled", "false"},
    {"Office.Linguistic/SpellChecking", "IsSpellAuto", "false"},
    {"Office.Linguistic/GrammarChecking", "IsAutoCheck", "false"},
});

}  // namespace

void write_profile(const std::string& folder) {
    std::string xml = R"(<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">)";
    for (const Setting& setting : settings) {
        xml += fmt::format(
            R"(<item oor:path="/org.openoffice.{}"><prop oor:name="{}"><value>{}</value></prop></item>)",
            setting.group, setting.name, setting.value);
    }
    // Otherwise it would open a file that it does not know as one of these, and print its bytes.
    for (const char* type : {"generic_Text", "generic_HTML"}) {
        xml += fmt::format(
            R"(<item oor:path="/org.openoffice.TypeDetection.Types/Types/org.openoffice.TypeDetection.Types:Type['{}']">)"
            R"(<prop oor:name="DetectService"><value>none</value></prop></item>)",
            type);
    }
    make_folders(join_path(folder, "user"));
    write_file(join_path(folder, "user/registrymodifications.xcu"), xml + "</oor:items>");
}

}  // namespace windrow::formats::office
