#include "pipeline/mining/annotate_phase.h"

#include <fmt/core.h>

#include "base/ascii.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "index/read/whole_text.h"
#include "pipeline/mining/column_job.h"
#include "pipeline/mining/item_annotator.h"
#include "search/mining/profile.h"
#include "search/mining/prose.h"

namespace windrow::pipeline {
namespace {

struct AnnotateProgress {
    uint64_t annotated = 0;
    uint64_t failed = 0;
    std::string first_failure;

    auto members() { return std::tie(annotated, failed, first_failure); }
};

/// Some fields that are made together. Their columns lie side by side in a sorter, from `first`.
struct Group {
    size_t first = 0;
    std::vector<ColumnField> fields;

    /// What the index has of an item from the same maker, if that is all.
    std::optional<std::vector<index::ColumnValues>> find_kept(const index::Index& index, RowRef item) const {
        std::vector<index::ColumnValues> kept;
        for (const ColumnField& field : fields) {
            const ColumnField* stored = index.schema().find_column(field.name);
            if (stored == nullptr || stored->maker != field.maker) return std::nullopt;
            std::optional<index::ColumnValues> values =
                find_values(index, *index.side_column(index::column_name(field.name)), item);
            if (!values) return std::nullopt;
            kept.push_back(std::move(*values));
        }
        return kept;
    }
};

/// Leaves out a name that a job or an import has taken.
std::vector<ColumnField> choose_profile_fields(const JobRequest& request, const Schema& schema) {
    const std::vector<JobField>& annotated = request.settings.annotation.fields;
    std::vector<ColumnField> fields;
    // With an annotator to run, a machine that lacks the library is no reason to fail.
    if (request.kind != JobKind::annotate || (!annotated.empty() && !search::has_language_library()))
        return fields;
    for (const ColumnField& field : search::profile_fields()) {
        const ColumnField* stored = schema.find_column(field.name);
        if (!schema.find_field(field.name) &&
            std::ranges::count(annotated, field.name, &JobField::name) == 0 &&
            (stored == nullptr || stored->maker.starts_with("profile")))
            fields.push_back(field);
    }
    return fields;
}

class RankAnnotator {
  public:
    RankAnnotator(const Rank& rank, const index::Index& index)
        : index_(index),
          annotation_(rank.request.settings.annotation),
          keeps_values_(!rank.request.settings.retry),
          profile_{0, choose_profile_fields(rank.request, index.schema())},
          annotated_{profile_.fields.size(), {}},
          annotator_(annotation_.command, rank.request.settings) {
        const std::string maker =
            rank.cluster.broadcast(rank.cluster.is_first() ? identify_annotator(annotation_) : "");
        for (const JobField& field : annotation_.fields)
            annotated_.fields.push_back(
                {field.name, field.type, field.repeats || field.type == "span", maker});
    }

    std::vector<index::SideColumnRecord> columns() const {
        std::vector<index::SideColumnRecord> all;
        for (const Group* group : {&profile_, &annotated_})
            std::ranges::transform(group->fields, std::back_inserter(all), column_for);
        return all;
    }

    /// Has the short texts among these annotated as one batch.
    void prepare(std::span<const RowRef> items) {
        if (annotated_.fields.empty()) return;
        std::vector<std::string> texts;
        for (const RowRef item : items) {
            if (index_.is_in_parts(item) || index_.document_size(item) > extract::longest_piece ||
                (keeps_values_ && annotated_.find_kept(index_, item)))
                continue;
            const search::WordedText text(index_, std::span(&item, 1), true);
            if (!trim(text.text()).empty()) texts.push_back(text.text());
        }
        annotator_.ask_ahead(texts);
    }

    void add_fields(RowRef item, ColumnSorter& sorter) {
        bool is_new = false;
        const auto add = [&](const Group& group, const auto& make) {
            if (group.fields.empty()) return;
            std::optional<std::vector<index::ColumnValues>> values =
                keeps_values_ ? group.find_kept(index_, item) : std::nullopt;
            is_new |= !values;
            if (!values) values = make();
            for (size_t at = 0; at < values->size(); ++at) sorter.add(group.first + at, item, (*values)[at]);
        };
        try {
            add(annotated_, [&] { return annotate_item(index_, item, annotation_.fields, annotator_); });
        } catch (const Trouble& trouble) {
            is_new = false;
            if (progress.failed++ == 0)
                progress.first_failure =
                    printable_line(index::location_of(index_.item(item))) + ": " + trouble.what();
        }
        add(profile_, [&] {
            const search::Profile profile = search::take_profile(index_, item);
            std::vector<index::ColumnValues> values;
            for (const ColumnField& field : profile_.fields) values.push_back(profile.values_of(field.name));
            return values;
        });
        progress.annotated += is_new ? 1 : 0;
    }

    /// For an item that a stop has left undone, so that it loses nothing that an earlier job gave it.
    void keep_fields(RowRef item, ColumnSorter& sorter) const {
        for (const Group* group : {&profile_, &annotated_}) {
            const std::optional<std::vector<index::ColumnValues>> values = group->find_kept(index_, item);
            for (size_t at = 0; values && at < values->size(); ++at)
                sorter.add(group->first + at, item, (*values)[at]);
        }
    }

    AnnotateProgress progress;

  private:
    const index::Index& index_;
    const Annotation& annotation_;
    bool keeps_values_;
    Group profile_;
    Group annotated_;
    TimedAnnotator annotator_;
};

/// A bit for each row of an index.
class RowBits {
  public:
    explicit RowBits(const index::Index& index) {
        for (uint32_t segment = 0; segment < index.segment_count(); ++segment)
            starts_.push_back(starts_.back() + index.rows_in(segment));
        words.resize(starts_.back() / 64 + 1);
    }

    void set(RowRef row) { words[number_of(row) / 64] |= uint64_t{1} << number_of(row) % 64; }
    bool has(RowRef row) const { return (words[number_of(row) / 64] >> number_of(row) % 64 & 1) != 0; }

    std::vector<uint64_t> words;

  private:
    uint64_t number_of(RowRef row) const { return starts_[row.segment] + row.row; }

    std::vector<uint64_t> starts_ = {0};
};

}  // namespace

void AnnotatePhase::run(const Rank& rank, PhaseResults& results) {
    rank.monitor.end_phase();
    rank.monitor.begin_phase("annotating", "Annotating");
    index::Manifest manifest = results.manifest;
    manifest.side_columns = rank.state.side_columns;
    const index::Index index(rank.request.index, manifest);
    RankAnnotator annotator(rank, index);
    ColumnSorter sorter(rank, index, annotator.columns());
    RowBits done(index);
    const uint64_t words_in_task = rank.request.settings.annotation.fields.empty() ? 200'000 : 5'000;
    results.is_cut_short = !share_items(
        rank, index, words_in_task,
        [&](RowRef item) {
            annotator.add_fields(item, sorter);
            done.set(item);
        },
        [&](std::span<const RowRef> items) { annotator.prepare(items); });
    if (results.is_cut_short) {
        rank.cluster.unite_bits(done.words);
        int turn = 0;
        index.for_each_item([&](RowRef item) {
            turn = (turn + 1) % rank.cluster.size();
            if (turn == rank.cluster.rank() && !done.has(item)) annotator.keep_fields(item, sorter);
        });
    }
    sorter.finish(!rank.cluster.any(annotator.progress.failed > 0) && !results.is_cut_short);

    AnnotateProgress all;
    rank.cluster.collect(annotator.progress, [&](const AnnotateProgress& some) {
        all.annotated += some.annotated;
        all.failed += some.failed;
        if (all.first_failure.empty()) all.first_failure = some.first_failure;
    });
    results.summary.annotated = all.annotated;
    if (all.failed > 0)
        results.summary.failure =
            fmt::format("the annotator failed on {}, which the next job will try again; {}",
                        format_count(all.failed, "item"), all.first_failure);
}

}  // namespace windrow::pipeline
