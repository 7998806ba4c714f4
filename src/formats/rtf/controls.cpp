#include "formats/rtf/controls.h"

#include <initializer_list>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/sdk/equation_parts.h"

namespace windrow::formats::rtf {
namespace {

using Controls = std::unordered_map<std::string_view, Control>;

Controls list_controls() {
    using enum Action;
    // clang-format off
    Controls controls = {
        {"u", {unicode}}, {"uc", {fallback_size}}, {"upr", {two_versions}},
        {"ansicpg", {document_code_page}},
        {"mac", {character_set, 10000}}, {"pc", {character_set, 437}}, {"pca", {character_set, 850}},
        {"deff", {default_font}}, {"f", {font}}, {"fcharset", {font_charset}}, {"cpg", {font_code_page}},
        {"plain", {plain}}, {"v", {hidden}}, {"deleted", {deleted}}, {"revised", {inserted}},
        {"mvf", {deleted}}, {"mvt", {inserted}}, {"cell", {cell}}, {"row", {row}},
        {"intbl", {in_table}}, {"docvar", {document_variable}},
        {"pard", {plain_paragraph}}, {"dropcapt", {drop_cap}},
        {"fromhtml", {from_html}}, {"htmlrtf", {rtf_only}},
        {"result", {object_result}}, {"sv", {shape_property_value}},
        {"yr", {time_part, 0}}, {"mo", {time_part, 1}}, {"dy", {time_part, 2}},
        {"hr", {time_part, 3}}, {"min", {time_part, 4}}, {"sec", {time_part, 5}},
        {"pngblip", {picture_format, 0, ".png"}}, {"jpegblip", {picture_format, 0, ".jpg"}},
        {"emfblip", {picture_format, 0, ".emf"}}, {"wmetafile", {picture_format, 0, ".wmf"}},
        {"macpict", {picture_format, 0, ".pict"}}, {"dibitmap", {picture_format, 0, ".dib"}},
        {"_", {character, '-'}}, {"endash", {character, 0x2013}}, {"emdash", {character, 0x2014}},
        {"lquote", {character, 0x2018}}, {"rquote", {character, 0x2019}}, {"bullet", {character, 0x2022}},
        {"ldblquote", {character, 0x201C}}, {"rdblquote", {character, 0x201D}},
        {"zwnj", {character, 0x200C}}, {"zwj", {character, 0x200D}},
    };
    // clang-format on
    const auto add = [&](Action action, auto value, std::initializer_list<std::string_view> names) {
        for (const std::string_view name : names)
            controls.emplace(name, Control{action, static_cast<int>(value)});
    };
    add(character, '\n', {"par", "line", "nestrow", "sect", "page", "column"});
    add(character, '\t',
        {"tab", "nestcell", "pmartabql", "pmartabqc", "pmartabqr", "pindtabql", "pindtabqc", "pindtabqr"});
    add(character, ' ', {"~", "emspace", "enspace", "qmspace", "objattph"});
    add(property, Field::title, {"title"});
    add(property, Field::author, {"author"});
    add(property, Field::editor, {"operator"});
    // The last three repeat, for older readers, what stands beside them.
    add(destination, Destination::skipped,
        {"colortbl", "stylesheet", "listtable", "listoverridetable", "printim", "buptim", "pn", "objclass",
         "objname", "objalias", "objsect", "objtime", "rxe", "nonshppict", "shprslt", "nonesttables"});
    // The settings of an equation's parts. Their values are text, such as "undOvr".
    add(destination, Destination::skipped,
        {"maccPr",     "margPr",  "mbarPr",       "mborderBoxPr", "mboxPr",    "mdPr",
         "meqArrPr",   "mfPr",    "mfuncPr",      "mgroupChrPr",  "mlimLowPr", "mlimUppPr",
         "mmPr",       "mnaryPr", "mphantPr",     "mradPr",       "msPrePr",   "msSubPr",
         "msSubSupPr", "msSupPr", "moMathParaPr", "mctrlPr"});
    static const auto equation_words = [] {
        std::vector<std::string> words;
        for (const EquationPart& part : equation_parts) words.push_back('m' + std::string(part.name));
        return words;
    }();
    for (const std::string_view word : equation_words)
        controls.emplace(word, Control{Action::equation_part, 0, word.substr(1)});
    add(destination, Destination::muted,
        {"info", "userprops", "shpinst", "shppict", "picprop", "do", "formfield", "background", "mailmerge",
         "mmodso", "hl"});
    add(destination, Destination::aside,
        {"header",    "headerl",   "headerr",    "headerf",   "footer",  "footerl",    "footerr",
         "footerf",   "footnote",  "annotation", "atnauthor", "shptxt",  "dptxbxtext", "subject",
         "keywords",  "doccomm",   "comment",    "company",   "manager", "category",   "propname",
         "staticval", "ffdeftext", "ffl",        "xe",        "tc"});
    add(destination, Destination::aside,
        {"template", "nextfile", "hlinkbase", "linkval", "ffhelptext", "ffstattext", "mmconnectstr",
         "mmquery", "mmdatasource", "mmheadersource", "mmmailsubject", "mmodsoudl", "mmodsosrc",
         "mmodsotable", "hlsrc", "hlfr"});
    add(destination, Destination::html_tag, {"htmltag"});
    add(destination, Destination::font_table, {"fonttbl"});
    add(destination, Destination::creation_time, {"creatim"});
    add(destination, Destination::revision_time, {"revtim"});
    add(destination, Destination::field_instruction, {"fldinst"});
    add(destination, Destination::revision_authors, {"revtbl"});
    add(destination, Destination::shape_property_name, {"sn"});
    add(destination, Destination::picture, {"pict"});
    add(destination, Destination::object, {"objdata"});
    add(same_destination, 0, {"ud", "nesttableprops", "moMathPara", "listtext"});
    return controls;
}

}  // namespace

const Control* find_control(std::string_view name) {
    static const Controls controls = list_controls();
    const auto found = controls.find(name);
    return found == controls.end() ? nullptr : &found->second;
}

}  // namespace windrow::formats::rtf
