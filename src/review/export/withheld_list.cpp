#include "review/export/withheld_list.h"

#include <map>
#include <set>

#include "review/export/delivery.h"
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

/// Numbers and not the terms, as a privilege log that is made from this list goes to the other side.
Values lines_matching(const Screening& screening, RowRef item) {
    Values numbers;
    for (size_t line = 0; line < screening.matches().size(); ++line) {
        if (search::contains(screening.matches()[line], item)) numbers.push_back(std::to_string(line + 1));
    }
    return numbers;
}

}  // namespace

void write_withheld_list(const std::string& path, const index::Index& index, const Selection& selection,
                         Lineages& lineages, const DateStyle& dates) {
    const Screening& screening = selection.screening();
    std::map<RowRef, Values> delivered_as;
    for (const auto& [head, numbers] : screening.clawbacks())
        delivered_as[head].push_back(describe_numbers(*numbers));

    // Of the family that is being written.
    Values reasons;
    Values numbers;
    std::vector<LoadField> fields = choose_fields(index, described_by, dates);
    fields.insert(
        fields.end(),
        {{"MATCHED", Shape::text,
          [&](const Document& of) {
              return Values{lines_matching(screening, of.row).empty() ? "no" : "yes"};
          }},
         {"WITHHELD", Shape::list, [&](const Document&) { return reasons; }},
         {"SCREENLINES", Shape::list, [&](const Document& of) { return lines_matching(screening, of.row); }},
         {"COPYOF", Shape::text,
          [&](const Document& of) { return Values{screening.original_of(of.row).hex()}; }},
         {"DELIVEREDAS", Shape::list, [&](const Document&) { return numbers; }}});
    for (LoadField& field : choose_fields(index, "STATUS,REASON", dates)) fields.push_back(std::move(field));
    LoadFile list(path, LoadFormat::csv, std::move(fields));

    std::set<RowRef> written;
    const auto write_family = [&](std::span<const RowRef> members) {
        if (!written.insert(members[0]).second) return;
        reasons = name_reasons(screening.reasons(members));
        numbers = delivered_as[members[0]];
        const FamilyFacts facts = gather_family_facts(index, selection.copies(), members[0], false);
        for (const RowRef row : in_tree_order(index, members)) list.add({row, index.item(row), facts});
    };
    for (const Fate fate : {Fate::withheld, Fate::withheld_copy, Fate::unscreened}) {
        for (const size_t family : lineages.in_order(selection, fate))
            write_family(selection.families().members(family));
    }
    for (const auto& clawback : screening.clawbacks())
        write_family(search::Families(index, {{clawback.head}}).members(0));
    list.finish();
}

}  // namespace windrow::review
