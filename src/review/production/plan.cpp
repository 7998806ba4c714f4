#include "review/production/plan.h"

#include <fmt/core.h>

#include <set>

#include "base/error.h"

namespace windrow::review {
namespace {

search::Hits find(const index::Index& index, const std::string& query, const Form& form) {
    return search::Searcher(index, {.query = query, .options{.zone = form.dates.zone}}, {.scores = false})
        .hits();
}

/// Gives each document the legends of its tags.
class Legends {
  public:
    Legends(const index::Index& index, const Form& form, const search::Copies& copies) : form_(form) {
        for (const Legend& legend : form.legends) {
            std::set<RowRef>& rows = tagged_.emplace_back();
            if (legend.tag.empty()) continue;
            // A reviewer may have tagged another copy than the one that is delivered.
            for (const search::Hit& hit : find(index, fmt::format("tag:\"{}\"", legend.tag), form)) {
                if (!rows.insert(hit.item).second) continue;
                for (const RowRef copy : copies.identical(hit.item)) rows.insert(copy);
            }
            if (rows.empty())
                print_diagnostic(fmt::format("no item has the tag `{}`, so no page gets the legend `{}`",
                                             legend.tag, legend.text));
        }
    }

    std::string of(RowRef row) const {
        std::string text;
        for (size_t at = 0; at < tagged_.size(); ++at) {
            if (form_.legends[at].tag.empty() || tagged_[at].contains(row))
                (text += text.empty() ? "" : " / ") += form_.legends[at].text;
        }
        return text;
    }

  private:
    const Form& form_;
    std::vector<std::set<RowRef>> tagged_;
};

class Planner {
  public:
    Planner(const index::Index& index, const Selection& selection, const Form& form,
            const ExportRequest& request)
        : index_(index),
          selection_(selection),
          form_(form),
          request_(request),
          legends_(index, form, selection.copies()) {
        if (!form.images || form.native_query == "none") return;
        try {
            natives_ = find(index, form.native_query, form);
        } catch (const UsageError& error) {
            throw UsageError(std::string("--native: ") + error.what());
        }
    }

    PlannedFamily plan(size_t family) {
        const Screening& screening = selection_.screening();
        const std::span<const RowRef> members = selection_.families().members(family);
        PlannedFamily planned{screening.describe(members)};
        // From the head down to the parent of the member in hand: the ids, and the places in the plan.
        std::vector<std::pair<ItemId, size_t>> above;
        for (const RowRef row : in_tree_order(index_, members)) {
            if (selection_.fate(family, row) == Fate::withheld) continue;
            const Item item = index_.item(row);
            while (!above.empty() && above.back().first != item.parent) above.pop_back();
            if (selection_.is_inside_parent(row)) {
                planned.documents[above.back().second].pictures.push_back(row);
                continue;
            }
            PlannedDocument document = plan(row, item);
            if (const std::vector<size_t> lines = screening.lines_withholding(row); !lines.empty()) {
                document = {.row = row, .treatment = Treatment::withheld, .basis = screening.basis_of(lines)};
                for (const auto& [id, place] : above) keep_native_back(planned.documents[place]);
            }
            document.serial = next_serial_++;
            above.emplace_back(item.id, planned.documents.size());
            planned.documents.push_back(std::move(document));
        }
        return planned;
    }

  private:
    PlannedDocument plan(RowRef row, const Item& item) const {
        PlannedDocument document{.row = row,
                                 .may_have_native = request_.with_natives && item.digests.sha256,
                                 .legend = legends_.of(row),
                                 .is_locked = item.outcome.status == Status::encrypted};
        if (!form_.images) {
            document.wants_native = document.may_have_native;
            return document;
        }
        const bool is_opened_container =
            item.kind == Kind::container && item.children > 0 && item.outcome.ok();
        document.treatment = document.may_have_native && search::contains(natives_, row) ? Treatment::native
                             : is_opened_container ? Treatment::container
                                                   : Treatment::drawn;
        document.wants_native = document.may_have_native &&
                                (request_.with_all_natives || document.treatment == Treatment::native);
        return document;
    }

    /// Its bytes hold the withheld attachment.
    static void keep_native_back(PlannedDocument& holder) {
        holder.holds_withheld = true;
        holder.wants_native = holder.may_have_native = false;
        if (holder.treatment == Treatment::native) holder.treatment = Treatment::drawn;
    }

    const index::Index& index_;
    const Selection& selection_;
    const Form& form_;
    const ExportRequest& request_;
    Legends legends_;
    search::Hits natives_;
    uint64_t next_serial_ = 0;
};

}  // namespace

Plan make_plan(const index::Index& index, const Selection& selection, Lineages& lineages, const Form& form,
               const ExportRequest& request, bool marks_inclusive) {
    Planner planner(index, selection, form, request);
    Plan plan;
    for (const size_t family : lineages.in_order(selection, Fate::delivered))
        plan.push_back(planner.plan(family));
    if (!marks_inclusive) return plan;
    for (PlannedFamily& family : plan) {
        for (PlannedDocument& document : family.documents) {
            const std::optional<bool> is_inclusive = selection.inclusive().is_inclusive(document.row);
            if (is_inclusive && document.treatment != Treatment::withheld)
                document.inclusive = *is_inclusive ? "Y" : "N";
        }
    }
    return plan;
}

void assign_numbers(const index::Index& index, Plan& plan, index::ProducedVolume& volume) {
    volume.end = volume.first;
    volume.documents.clear();
    for (PlannedFamily& family : plan) {
        for (PlannedDocument& document : family.documents) {
            document.number = volume.end;
            volume.add(index, document.row, document.numbers());
        }
    }
}

}  // namespace windrow::review
