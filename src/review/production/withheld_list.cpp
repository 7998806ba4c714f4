#include "review/production/withheld_list.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "review/export/family_facts.h"
#include "review/export/load_file.h"
#include "review/screen_summary.h"

namespace windrow::review {
namespace {

using Shape = LoadField::Shape;
using Values = LoadField::Values;

constexpr std::string_view described_by =
    "ITEMID,FAMILYID,CUSTODIAN,ALLCUSTODIANS,FILEPATH,FILENAME,DOCTYPE,DOCDATE,DOCTIME,TIMEZONE,FROM,TO,CC,"
    "BCC,SUBJECT,TITLE,AUTHOR,SHA256HASH";

Values name_reasons(Reasons reasons) {
    Values names;
    if ((reasons & reason::screen) != 0) {
        names.emplace_back("screen");
    } else if ((reasons & reason::withheld_earlier) != 0) {
        names.emplace_back("withheld earlier");
    }
    if ((reasons & reason::copy) != 0) names.emplace_back("copy of a withheld attachment");
    if ((reasons & reason::unscreened) != 0) names.emplace_back("unscreened");
    return names;
}

Values lines_matching(const Screening& screening, RowRef item) {
    Values numbers;
    for (size_t line = 0; line < screening.matches().size(); ++line) {
        if (search::contains(screening.matches()[line], item)) numbers.push_back(std::to_string(line + 1));
    }
    return numbers;
}

/// Why the document in hand is kept back.
struct Grounds {
    Values reasons;
    std::string basis;
    std::vector<size_t> lines;
    Values delivered_as = {};
    std::string slip_sheet = {};
};

std::vector<LoadField> list_fields(const index::Index& index, const Screening& screening,
                                   const DateStyle& dates, const Grounds& grounds) {
    const auto rules = [&](const Document&) {
        Values texts;
        for (const size_t line : grounds.lines)
            texts.push_back(fmt::format("#{} {}", line + 1, screening.lines()[line].text));
        return texts.empty() ? grounds.reasons : texts;
    };
    std::vector<LoadField> fields = choose_fields(index, described_by, dates);
    fields.insert(
        fields.end(),
        {{"MATCHED", Shape::text,
          [&](const Document& of) {
              return Values{lines_matching(screening, of.row).empty() ? "no" : "yes"};
          }},
         {"WITHHELD", Shape::list, [&](const Document&) { return grounds.reasons; }},
         {"SCREENLINES", Shape::list, [&](const Document& of) { return lines_matching(screening, of.row); }},
         {"COPYOF", Shape::text,
          [&](const Document& of) { return Values{screening.original_of(of.row).hex()}; }},
         {"DELIVEREDAS", Shape::list, [&](const Document&) { return grounds.delivered_as; }}});
    for (LoadField& field : choose_fields(index, "STATUS,REASON", dates)) fields.push_back(std::move(field));
    fields.insert(fields.end(),
                  {{"SLIPSHEET", Shape::text, [&](const Document&) { return Values{grounds.slip_sheet}; }},
                   {"BASIS", Shape::text, [&](const Document&) { return Values{grounds.basis}; }},
                   {"RULE", Shape::list, rules}});
    return fields;
}

Grounds grounds_of_family(const index::Index& index, const Screening& screening,
                          std::span<const RowRef> members) {
    const Reasons reasons = screening.reasons(members);
    std::vector<size_t> lines = screening.lines_holding(members[0]);
    // A copy is withheld on the grounds of its original.
    for (const RowRef row : members) {
        const std::optional<RowRef> original =
            lines.empty() ? index.find(screening.original_of(row)) : std::nullopt;
        if (original) lines = screening.lines_holding(index.require(index.family(*original)));
    }
    return {name_reasons(reasons),
            reasons == reason::unscreened ? "Not yet screened" : screening.basis_of(lines), lines};
}

}  // namespace

void write_withheld_list(const std::string& path, const index::Index& index, const Selection& selection,
                         Lineages& lineages, const DateStyle& dates, const Plan& plan,
                         const index::BatesSeries& series) {
    const Screening& screening = selection.screening();
    std::map<RowRef, Values> delivered_as;
    for (const auto& [head, numbers] : screening.clawbacks())
        delivered_as[head].push_back(describe_numbers(*numbers));

    Grounds grounds;
    LoadFile list(path, LoadFormat::csv, list_fields(index, screening, dates, grounds));
    std::set<RowRef> written;
    const auto write_family = [&](std::span<const RowRef> members,
                                  const std::map<RowRef, std::string>& slip_sheets = {}) {
        if (!written.insert(members[0]).second) return;
        const bool is_whole = screening.reasons(members) != 0;
        grounds = is_whole ? grounds_of_family(index, screening, members) : Grounds{{"attachment"}};
        grounds.delivered_as = delivered_as[members[0]];
        const FamilyFacts facts = gather_family_facts(index, selection.copies(), members[0], false);
        for (const RowRef row : in_tree_order(index, members)) {
            if (!is_whole) {
                if ((grounds.lines = screening.lines_withholding(row)).empty()) continue;
                grounds.basis = screening.basis_of(grounds.lines);
                // What lies inside a withheld attachment follows it, and shares its slip sheet.
                if (const auto own = slip_sheets.find(row); own != slip_sheets.end())
                    grounds.slip_sheet = own->second;
            }
            list.add({row, index.item(row), facts});
        }
    };
    for (const Fate fate : {Fate::withheld, Fate::withheld_copy, Fate::unscreened}) {
        for (const size_t family : lineages.in_order(selection, fate))
            write_family(selection.families().members(family));
    }
    for (const PlannedFamily& family : plan) {
        std::map<RowRef, std::string> slip_sheets;
        for (const PlannedDocument& document : family.documents) {
            if (document.treatment == Treatment::withheld)
                slip_sheets[document.row] = series.format(document.number);
        }
        if (!slip_sheets.empty())
            write_family(search::Families(index, {{family.documents.front().row}}).members(0), slip_sheets);
    }
    for (const auto& clawback : screening.clawbacks())
        write_family(search::Families(index, {{clawback.head}}).members(0));
    list.finish();
}

}  // namespace windrow::review
