#include "review/production/summary.h"

#include <fmt/core.h>

#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "review/undated.h"

namespace windrow::review {

ExportSummary::ExportSummary(const index::Index& index, const Criteria& criteria, const Selection& selection)
    : selection_(&selection), screen_(index, criteria, selection.screening()) {
    screen_.warn();
}

void ExportSummary::note_numbers(const Plan& plan, const index::ProducedVolume& volume) {
    families_ = plan.size();
    for (const PlannedFamily& family : plan) documents_ += family.documents.size();
    if (documents_ == 0) return;
    pages_ = opt.empty() ? 0 : volume.end - volume.first;
    first_ = volume.series.format(volume.first);
    last_ = volume.series.format(volume.end - 1);
}

void ExportSummary::print_json() const {
    JsonWriter json;
    json.begin_object().key("load_file").string(load_file).key("opt").string_or_null(opt);
    json.key("documents").number(documents_).key("families").number(families_).key("pages").number(pages_);
    json.key("first").string_or_null(first_).key("last").string_or_null(last_);
    json.key("in_trouble").number(tally.in_trouble).key("without_bytes").number(tally.without_bytes);
    json.key("locked").number(tally.locked).key("not_drawn").number(tally.not_drawn);
    json.key("withheld_attachments").number(tally.withheld_attachments);
    for (const LeftOut& kind : left_out) json.key(kind.key).number(selection_->count(kind.fate).documents);
    add_undated_families(json, undated_families);
    screen_.add_to(json);
    json.key("overlay").string_or_null(overlay).key("overlay_rows").number(overlay_rows);
    json.key("exceptions").string_or_null(exceptions).key("withheld_list").string_or_null(withheld_list);
    print_line(json.end_object().take());
}

void ExportSummary::print() const {
    print_line(printable_line(fmt::format(
        "{}: {} in {} {}{}{}{}", load_file, format_count(documents_, "document"), format_count(families_),
        families_ == 1 ? "family" : "families", pages_ == 0 ? "" : ", " + format_count(pages_, "page"),
        documents_ == 0 ? "" : fmt::format(", {} to {}", first_, last_),
        is_remade ? ", as they were numbered before" : "")));
    const auto note = [](uint64_t count, std::string_view what) {
        if (count > 0) print_line(printable_line(fmt::format("{:>12}  {}", format_count(count), what)));
    };
    note(tally.in_trouble, "of them in trouble, so not searched or screened in full");
    note(tally.without_bytes, "of them without a native, as their bytes could never be read");
    note(tally.locked, "of them locked with a password");
    note(tally.not_drawn, "of them with missing or incomplete page images");
    note(tally.withheld_attachments, "of them only standing in for withheld attachments");
    for (const LeftOut& kind : left_out) note(selection_->count(kind.fate).documents, kind.words);
    if (undated_families) print_line(describe_undated_families(*undated_families));
    for (const std::string& line : screen_.describe_lines()) print_line(line);
    const auto name = [](const std::string& path, const std::string& what) {
        if (!path.empty()) print_line(printable_line(path + ' ' + what));
    };
    const std::string kept = " It is not part of the delivery.";
    name(overlay, fmt::format("updates {} of earlier volumes.", format_count(overlay_rows, "document")));
    name(exceptions, "says what went wrong with " + format_count(tally.exceptions, "document") + '.' + kept);
    name(withheld_list, "lists what is withheld." + kept);
    name(screen_record, "keeps the screen for --after." + kept);
}

}  // namespace windrow::review
