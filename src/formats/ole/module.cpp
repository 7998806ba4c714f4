#include "formats/sdk/format_module.h"

#include <array>

#include "formats/builtin/text/readable_strings.h"
#include "formats/ole/formats.h"
#include "formats/ole/vba.h"
#include "formats/sdk/ole_parts.h"

namespace windrow::formats::ole {
namespace {

using ReadRoot = void (*)(const Storage&, const Input&, Findings&);
using ReadBytes = void (*)(std::string_view, const Input&, Findings&);

template <ReadRoot Read>
void parse_compound(const Input& input, Sink& sink) {
    const Storage root(input.content);
    Findings findings(sink);
    std::string properties;
    findings.attempt([&] { Read(root, input, findings); });
    findings.attempt([&] { read_vba_projects(root, findings); });
    findings.attempt([&] { properties = read_summary(root, findings); });
    findings.attempt([&] { root.throw_if_incomplete(); });
    findings.end_value();
    findings.line(properties);
    // The caller looks for strings only in an item that has given nothing.
    if (findings.outcome().status == Status::unsupported && findings.has_yielded()) {
        findings.end_value();
        give_readable_strings(input, sink);
    }
    findings.finish();
}

template <ReadRoot Read, ReadBytes ReadBare>
void parse_compound_or_bare(const Input& input, Sink& sink) {
    constexpr size_t largest_bare = size_t{256} << 20;
    std::string buffer;
    if (input.content.read(0, 4, buffer) == compound_magic) return parse_compound<Read>(input, sink);
    Findings findings(sink);
    findings.attempt([&] { ReadBare(input.content.read(0, largest_bare, buffer), input, findings); });
    if (input.content.size() > largest_bare) findings.note({Status::limit, "it is over 256 MiB"});
    findings.finish();
}

void parse_parts(const Input& input, Sink& sink) {
    std::string buffer;
    if (input.content.read(0, compound_magic.size(), buffer) != compound_magic) return;
    const Storage root(input.content);
    Findings findings(sink);
    give_inner_documents(root, findings);
    findings.attempt([&] { read_vba_projects(root, findings); });
    findings.finish();
}

std::string refine_compound(const Content& content) {
    try {
        return std::string(type_of_storage(Storage(content)));
    } catch (const Trouble&) {
        return std::string(generic_type);  // Parsing it reports the damage.
    }
}

constexpr auto all_formats = std::to_array<Format>({
    {generic_type, parse_compound<read_wrapper>, refine_compound},
    {word_type, parse_compound_or_bare<read_word, read_bare_word>},
    {excel_type, parse_compound_or_bare<read_excel, read_bare_excel>},
    {powerpoint_type, parse_compound<read_powerpoint>},
    {equation_type, parse_compound<read_equation>},
    {hwp_type, parse_compound<read_hwp>},
    {mso_type, parse_mso, refine_mso},
    {ole_parts_type, parse_parts},
    {encrypted_type, parse_encrypted_package},
    {"application/onenote", parse_onenote},
});

}  // namespace
}  // namespace windrow::formats::ole

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    *formats = windrow::formats::ole::all_formats;
}
