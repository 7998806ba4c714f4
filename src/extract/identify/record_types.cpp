#include "extract/identify/record_types.h"

#include <algorithm>
#include <array>

#include "analysis/records/table_header.h"
#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "extract/identify/file_types.h"
#include "extract/identify/window.h"
#include "model/schema.h"

namespace windrow::extract {
namespace {

constexpr size_t npos = std::string_view::npos;

bool is_name_byte(char byte) {
    return is_alphanumeric(byte) || !is_ascii(byte) || byte == '_' || byte == '-' || byte == '.';
}

/// Without its prefix. Empty unless the text starts as markup.
std::string_view root_name(std::string_view text) {
    if (!trim(text.substr(text.starts_with(utf8_mark) ? utf8_mark.size() : 0)).starts_with('<')) return {};
    for (size_t at = text.find('<'); at < text.size() - 1; at = text.find('<', at + 1)) {
        if (text.substr(at).starts_with("<!--")) at = std::min(text.find("-->", at), text.size()) + 1;
        if (at + 1 >= text.size() || !is_name_byte(text[at + 1])) continue;
        const std::string_view name = text.substr(at + 1, text.find_first_of(" \t\r\n/>", at) - at - 1);
        return name.substr(name.find(':') + 1);
    }
    return {};
}

bool has_element(const Content& content, std::string_view name) {
    constexpr uint64_t reach = 100;
    Window window(content);
    for (uint64_t at = 0; (at = window.find({at, content.size()}, name)) < content.size(); ++at) {
        const uint64_t begin = at - std::min(at, reach);
        if (tag_named_at(window.first({begin}, 2 * reach + name.size()), at - begin, name.size()))
            return true;
    }
    return false;
}

std::string_view xml_type(std::string_view type, std::string_view head, const Content& content,
                          const Schema& schema) {
    constexpr auto marc_roots =
        std::to_array<std::string_view>({"collection", "record", "OAI-PMH", "searchRetrieveResponse"});
    const std::string_view root = root_name(head);
    if (root.empty()) return type;
    const std::vector<std::string>& names = schema.records.xml;
    const bool is_pubmed = root == "PubmedArticleSet" || root == "PubmedBookArticleSet";
    if (is_pubmed && std::ranges::count(names, "PubmedArticle") > 0) return types::pubmed;
    const bool is_marc =
        std::ranges::count(marc_roots, root) > 0 && has_element(Content(head), "leader") &&
        (has_element(Content(head), "controlfield") || has_element(Content(head), "subfield"));
    if (is_marc &&
        std::ranges::any_of(schema.fields, [](const JobField& field) { return !field.marc.empty(); }))
        return types::marcxml;
    if (std::ranges::any_of(names, [&](const std::string& name) { return has_element(content, name); }))
        return types::xml_records;
    return is_pubmed ? types::pubmed : is_marc ? types::marcxml : type;
}

}  // namespace

bool is_record_type(std::string_view type) {
    return type.ends_with("-record") && kind_of_type(type) == Kind::record;
}

bool holds_records(std::string_view type) {
    return module_of_type(type) == "records" && kind_of_type(type) == Kind::container;
}

bool starts_with_marc_leader(std::string_view bytes) {
    constexpr size_t with_first_entry = 36;
    const auto are_digits = [&](size_t at, size_t count) {
        return std::ranges::all_of(bytes.substr(at, count), is_digit);
    };
    return bytes.size() > with_first_entry && is_letter(bytes[5]) && are_digits(0, 5) && are_digits(12, 5) &&
           bytes.substr(20, 2) == "45" && are_digits(27, 9);
}

std::optional<XmlTag> tag_named_at(std::string_view text, size_t at, size_t size) {
    constexpr size_t longest_prefix = 64;
    if (at == 0 || at + size >= text.size()) return std::nullopt;
    const char next = text[at + size];
    if (next != '>' && next != '/' && !is_space(next)) return std::nullopt;
    size_t before = at - 1;
    if (text[before] == ':' && before > 0) {
        for (--before; before > 0 && at - before < longest_prefix && is_name_byte(text[before]);) --before;
    }
    const bool closes = text[before] == '/' && before > 0;
    if (closes) --before;
    return text[before] == '<' ? std::optional(XmlTag{before, closes}) : std::nullopt;
}

std::string_view with_records(std::string_view type, std::string_view head, const Content& content,
                              const Schema& schema) {
    const std::string_view start = trim(head.substr(head.starts_with(utf8_mark) ? utf8_mark.size() : 0));
    if (starts_with_marc_leader(start) && start.find('\x1E') != npos) return types::marc;
    if ((start.starts_with("WARC/1.") || start.starts_with("WARC/0.")) && start.find("\nWARC-") != npos)
        return types::warc;

    const RecordRules& rules = schema.records;
    if (type == types::json || type == types::json_lines) return rules.json ? types::json_records : type;
    const bool is_table = type == types::csv || type == types::tsv;
    if (rules.rows && (is_table || type == types::text)) {
        if (is_table) return types::row_records;
        const analysis::TableHeader header = analysis::find_table_header(to_utf8(head), schema);
        if (header.names_columns || header.is_padded_table) return types::row_records;
    }
    // A broken record among the first makes JSON look like text, and a root such as <table> makes XML HTML.
    if (rules.json && type == types::text && (start.starts_with("{\"") || start.starts_with("[{")))
        return types::json_records;
    if (!rules.text.empty() && (is_table || type == types::text) && root_name(head).empty())
        return types::text_records;
    const bool may_be_xml =
        type == types::html && !rules.xml.empty() && !equal_ignoring_case(root_name(head), "html");
    if (type != types::xml && type != types::text && !may_be_xml) return type;
    if (type == types::text || non_ascii_charset(head).empty()) return xml_type(type, head, content, schema);
    const std::string text = to_utf8(head);
    return xml_type(type, text, Content(text), schema);
}

}  // namespace windrow::extract
