#include "review/production/write_pass.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "base/csv.h"
#include "base/stop.h"
#include "extract/charset/charset.h"
#include "index/read/whole_text.h"
#include "review/export/family_facts.h"
#include "review/export/load_file.h"
#include "review/production/attachments.h"

namespace windrow::review {
namespace {

/// What the other side is told, in fixed words.
std::vector<std::string> name_exceptions(const PlannedDocument& document, const Item& item) {
    if (document.treatment == Treatment::withheld) return {"withheld"};
    std::vector<std::string> names;
    if (document.is_locked) names.emplace_back("locked");
    if (!item.digests.sha256) names.emplace_back("unreadable");
    if (document.holds_withheld) names.emplace_back("attachment withheld");
    if (PageWriter::is_incomplete(document))
        names.emplace_back(document.layout.pages == 0 ? "no images" : "images incomplete");
    return names;
}

void account_for(const PlannedDocument& document, const Item& item, const std::string& number,
                 WrittenBatch& written) {
    Tally& tally = written.tally;
    if (document.treatment == Treatment::withheld) {
        ++tally.withheld_attachments;
        return;
    }
    tally.in_trouble += uint64_t{is_trouble(item.outcome.status)};
    tally.without_bytes += uint64_t{!item.digests.sha256};
    tally.locked += uint64_t{document.is_locked};
    tally.not_drawn += uint64_t{PageWriter::is_incomplete(document)};
    if (!is_trouble(item.outcome.status) && !document.is_locked && document.problems.empty()) return;
    ++tally.exceptions;
    written.exceptions += csv_line({number, item.id.hex(), index::location_of(item),
                                    fmt::to_string(fmt::join(name_exceptions(document, item), "; ")),
                                    std::string(name_of(item.outcome.status)), item.outcome.reason,
                                    fmt::to_string(fmt::join(document.problems, "; "))});
}

}  // namespace

void Tally::operator+=(const Tally& other) {
    in_trouble += other.in_trouble;
    without_bytes += other.without_bytes;
    locked += other.locked;
    withheld_attachments += other.withheld_attachments;
    not_drawn += other.not_drawn;
    exceptions += other.exceptions;
}

std::string exceptions_heading() {
    return std::string(extract::utf8_mark) +
           csv_line({"BEGBATES", "ITEMID", "LOCATION", "EXCEPTION", "STATUS", "REASON", "PROBLEM"});
}

WritePass::WritePass(RankContext& context, PageWriter* pages)
    : context_(context),
      pages_(pages),
      natives_(context),
      copies_(context.index),
      fields_(choose_fields(context.index, context.order.style.fields, context.form.dates)) {}

WrittenBatch WritePass::run(Plan& batch) {
    WrittenBatch written;
    for (PlannedFamily& family : batch) write_family(family, written);
    return written;
}

void WritePass::write_family(PlannedFamily& family, WrittenBatch& written) {
    const index::Index& index = context_.index;
    const index::BatesSeries& series = context_.order.series;
    FamilyFacts facts =
        gather_family_facts(index, copies_, family.documents.front().row, context_.request.criteria.unique);
    facts.first_number = series.format(family.documents.front().number);
    facts.last_number = series.format(family.documents.back().last_number());
    BatesRange& range = written.families.emplace_back(
        BatesRange{facts.first_number, facts.last_number, family.record, {}, hash_copies(facts)});

    std::map<ItemId, Attachments> attachments = list_attachments(index, family, series);
    std::map<ItemId, std::string> parents;
    for (PlannedDocument& planned : family.documents) {
        throw_if_stopped();
        Item item = index.item(planned.row);
        write_files(planned, item, written.opt);
        Document document{.row = planned.row,
                          .item = item,
                          .family = facts,
                          .number = series.format(planned.number),
                          .last_number = series.format(planned.last_number()),
                          .pages = pages_ != nullptr ? planned.numbers() : 0,
                          .volume = base_name(context_.request.folder),
                          .parent_number = parents[item.parent],
                          .legend = planned.legend,
                          .inclusive = planned.inclusive,
                          .exceptions = name_exceptions(planned, item),
                          .is_withheld = planned.treatment == Treatment::withheld};
        if (auto own = attachments.extract(item.id)) {
            document.attachments = std::move(own.mapped());
            parents[item.id] = document.number;
        }
        if (context_.request.with_text)
            document.text_path = context_.shown_path(context_.path_for("TEXT", planned.number, "txt"));
        account_for(planned, item, document.number, written);
        if (const DeliveredNative& native = planned.native; !native.extension.empty()) {
            document.native_path =
                context_.shown_path(context_.path_for("NATIVES", planned.number, native.extension));
            // The other side checks these against the file that it gets.
            item.size = native.size;
            item.digests = native.digests;
        }
        written.load_file += load_file_line(context_.request.format, fields_, document);
        range.documents.push_back(document.number);
    }
}

void WritePass::write_files(PlannedDocument& planned, const Item& item, std::string& opt) {
    if (context_.request.with_text) write_text(planned);
    if (pages_ == nullptr) return;
    pages_->write(planned, item, opt);
    if (!planned.wants_native) return;
    const File staged = open_staged_native(context_, planned, item);
    natives_.write(planned, item, Content(staged, item.size));
}

void WritePass::write_text(const PlannedDocument& planned) {
    File file = context_.create(context_.path_for("TEXT", planned.number, "txt"));
    // Without the mark, a review platform reads the text in whatever charset its operator chose.
    std::string text(extract::utf8_mark);
    uint64_t size = 0;
    const auto flush = [&] {
        file.write_at(std::exchange(size, size + text.size()), text);
        text.clear();
    };
    const auto add = [&](std::string_view piece) {
        if ((text += piece).size() > Content::chunk_size) flush();
    };
    if (planned.treatment == Treatment::withheld) {
        add(describe_withholding(planned) + '\n');
    } else {
        index::for_each_text_piece(context_.index, planned.row, add, context_.form.dates.zone);
    }
    // The text of its inline pictures follows its own, so that a review platform finds the same hits.
    for (const RowRef picture : planned.pictures) {
        std::string_view separator = "\n";
        const auto add_after_break = [&](std::string_view piece) {
            add(std::exchange(separator, {}));
            add(piece);
        };
        index::for_each_text_piece(context_.index, picture, add_after_break, context_.form.dates.zone);
    }
    flush();
    file.close();
}

}  // namespace windrow::review
