#include "review/export/export.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <xapian.h>

#include <algorithm>
#include <csignal>

#include "base/output.h"
#include "base/quantity.h"
#include "base/stop.h"
#include "base/utf8.h"
#include "index/format/unfinished.h"
#include "index/read/whole_text.h"
#include "index/remote/open_folder.h"
#include "pipeline/config/request.h"
#include "review/export/delivery.h"
#include "review/export/withheld_list.h"
#include "review/screen_summary.h"
#include "review/undated.h"

namespace windrow::review {
namespace {

dev_t device_of(const std::string& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) throw SystemError("examine", path);
    return status.st_dev;
}

void check_folder(const ExportRequest& request) {
    const std::string& folder = request.folder;
    if (!list_folder(folder).empty())
        throw Error(folder + " is not empty; an export needs a folder of its own");
    if (path_exists(folder) && device_of(folder) != device_of(parent_folder(folder)))
        throw Error(folder + " is the top of a file system; name a new folder in it");
    std::vector<std::string> others = request.criteria.after;
    others.push_back(request.index);
    for (const std::string& other : others) {
        if (is_within(folder, canonical_path(other)))
            throw UsageError(fmt::format("{} lies inside {}; name a folder beside it", folder, other));
    }
}

void settle_numbering(History& history, const ExportRequest& request) {
    if (!request.prefix.empty()) history.prefix = request.prefix;
    const uint64_t free = history.first_free(history.prefix);
    if (request.start != 0 && request.start < free)
        throw UsageError(
            fmt::format("the earlier exports used the numbers up to {}; --start above that", free - 1));
    history.next_number = request.start != 0 ? request.start : std::max(history.next_number, free);
    if (request.digits != 0) history.digits = request.digits;
}

class Export {
  public:
    explicit Export(const ExportRequest& request)
        : request_(request),
          index_(index::open_folder(request.index)),
          history_(request.criteria),
          criteria_(history_.inherit(request.criteria)),
          style_{criteria_.timezone,
                 history_.inherit(&VolumeStyle::date_format, request.date_format, "--date-format"),
                 history_.inherit(&VolumeStyle::fields, request.fields, "--fields"),
                 criteria_.inline_pictures},
          selector_(index_, criteria_, {.scores = false}),
          dates_{selector_.zone(), style_.date_format.empty() ? "%E4Y-%m-%d" : style_.date_format},
          fields_(choose_fields(index_, style_.fields, dates_)),
          lineages_(index_) {
        selector_.require_sound_terms();
        selector_.warn();
        selector_.warn_of_inclusive_queries();
        check_folder(request);
        settle_numbering(history_, request);
        first_number_ = history_.next_number;
        for (const std::string& sentence : index::describe_unfinished(index_.storage()))
            print_diagnostic(sentence);
    }

    void run() {
        const search::Hits hits = selector_.hits();
        const Selection selection(selector_, hits, criteria_, history_);
        undated_families_ = count_undated_families(selector_, criteria_, hits);
        if (std::to_string(first_number_ + selection.count(Fate::delivered).documents - 1).size() >
            history_.digits)
            throw UsageError(fmt::format("the control numbers would outgrow their {}; raise --digits",
                                         format_count(history_.digits, "digit")));

        const ScreenSummary screen(index_, criteria_, selection.screening());
        screen.warn();
        warn_of_unread_sets(selection);

        catch_stop_signals();
        make_folders(parent_folder(request_.folder));
        // Beside its final place, so that one rename delivers it all.
        const TemporaryFolder work(parent_folder(request_.folder));
        const std::string folder = work / "unfinished";
        make_folders(folder);
        std::vector<BatesRange> delivered = write_documents(selection, work, folder);
        if (has_screen()) write_withheld_list(work / "withheld", index_, selection, lineages_, dates_);

        // What a killed export leaves has neither a load file nor a record.
        const uint64_t checksum =
            write_volume_record(folder, history_.record_with(std::move(delivered), style_, has_screen()));
        if (has_screen()) write_screen(selection, checksum, work / "screen");
        publish_file(work / "load", join_path(folder, base_name(load_path())));
        if (has_screen()) {
            publish_file(work / "withheld", withheld_path());
            publish_file(work / "screen", screen_record_path(request_.folder));
        }
        publish_file(folder, request_.folder);
        request_.json ? print_json(selection, screen) : print_summary(selection, screen);
    }

  private:
    bool has_screen() const { return !criteria_.screen.empty() || !history_.screen().withheld.empty(); }
    std::string withheld_path() const { return withheld_list_path(request_.folder); }

    /// Other containers are left out because their contents are documents, but not all of these are.
    void warn_of_unread_sets(const Selection& selection) const {
        SplitSets sets(index_);
        for (size_t family = 0; family < selection.families().size(); ++family) {
            if (selection.fate(family) != Fate::container) continue;
            const Item head = index_.item(selection.families().head(family));
            if (is_trouble(head.outcome.status) && sets.is_first_volume(head) &&
                !sets.is_read_as_joined(head))
                print_diagnostic(
                    fmt::format("{} starts a split set that could not be read in full, so no volume of it is "
                                "delivered; unpack it and index that",
                                index::location_of(head)));
        }
    }

    std::string load_path() const {
        return join_path(request_.folder,
                         fmt::format("{}.{}", base_name(request_.folder),
                                     load_format_names.at(static_cast<size_t>(request_.format))));
    }

    std::vector<BatesRange> write_documents(const Selection& selection, const TemporaryFolder& work,
                                            const std::string& folder) {
        const TemporaryFolder scratch(work.path());
        extract::ExtractSettings extract = pipeline::prepare_extraction(request_.settings, scratch.path());
        extract.formats.ocr.enabled = false;
        LoadFile load_file(work / "load", request_.format, fields_);
        Delivery delivery(index_, request_, folder, dates_.zone, extract, history_, load_file);
        std::vector<BatesRange> delivered;
        for (const size_t family : lineages_.in_order(selection, Fate::delivered)) {
            const std::span<const RowRef> members = selection.families().members(family);
            const uint64_t first = history_.next_number;
            FamilyFacts facts = gather_family_facts(index_, selection.copies(), members[0], criteria_.unique);
            facts.inclusive = &selection.inclusive();
            for (const RowRef row : in_tree_order(index_, members)) {
                if (selection.is_inside_parent(row)) facts.pictures[index_.item(row).parent].push_back(row);
            }
            delivery.add_family(selection.documents(family), std::move(facts),
                                lineages_.above(index_.item(members[0])));
            delivered.push_back({control_number(history_, first),
                                 control_number(history_, history_.next_number - 1),
                                 describe_family(index_, selection.copies(), members)});
        }
        delivery.finish();
        load_file.finish();
        in_trouble_ = delivery.in_trouble();
        without_bytes_ = delivery.without_bytes();
        return delivered;
    }

    void write_screen(const Selection& selection, uint64_t volume_checksum, const std::string& path) const {
        // An unscreened family is not remembered: it may go out once it has been read and screened.
        std::vector<size_t> withheld;
        for (size_t family = 0; family < selection.families().size(); ++family) {
            const Fate fate = selection.fate(family);
            if (fate == Fate::withheld || fate == Fate::withheld_copy) withheld.push_back(family);
        }
        ScreenRecord record = selection.screening().record(withheld);
        record.volume_checksum = volume_checksum;
        write_screen_record(path, record);
    }

    void print_json(const Selection& selection, const ScreenSummary& screen) const {
        const Selection::Count delivered = selection.count(Fate::delivered);
        const auto number = [&](uint64_t value) {
            return delivered.documents == 0 ? std::string() : control_number(history_, value);
        };
        JsonWriter json;
        json.begin_object().key("load_file").string(load_path());
        json.key("documents").number(delivered.documents).key("families").number(delivered.families);
        json.key("first")
            .string_or_null(number(first_number_))
            .key("last")
            .string_or_null(number(history_.next_number - 1));
        json.key("in_trouble").number(in_trouble_).key("without_bytes").number(without_bytes_);
        for (const LeftOut& kind : left_out) json.key(kind.key).number(selection.count(kind.fate).documents);
        add_undated_families(json, undated_families_);
        screen.add_to(json);
        print_line(json.key("withheld_list")
                       .string_or_null(has_screen() ? withheld_path() : "")
                       .end_object()
                       .take());
    }

    void print_summary(const Selection& selection, const ScreenSummary& screen) const {
        const Selection::Count delivered = selection.count(Fate::delivered);
        const std::string range = fmt::format(", {} to {}", control_number(history_, first_number_),
                                              control_number(history_, history_.next_number - 1));
        print_line(printable_line(
            fmt::format("{}: {} in {} {}{}", load_path(), format_count(delivered.documents, "document"),
                        format_count(delivered.families), delivered.families == 1 ? "family" : "families",
                        delivered.documents == 0 ? "" : range)));
        const auto note = [](uint64_t count, std::string_view what) {
            if (count > 0) print_line(printable_line(fmt::format("{:>12}  {}", format_count(count), what)));
        };
        note(in_trouble_, "of them in trouble, so not searched or screened in full");
        note(without_bytes_, "of them without a native, as their bytes could never be read");
        for (const LeftOut& kind : left_out) note(selection.count(kind.fate).documents, kind.words);
        if (undated_families_) print_line(describe_undated_families(*undated_families_));
        for (const std::string& line : screen.describe_lines()) print_line(line);
        if (!has_screen()) return;
        print_line(
            printable_line(withheld_path() + " lists what is withheld. It is not part of the delivery."));
        print_line(printable_line(screen_record_path(request_.folder) +
                                  " keeps the screen for --after. It is not part of the delivery."));
    }

    const ExportRequest& request_;
    index::Index index_;
    History history_;
    /// The request's, with what they inherit.
    Criteria criteria_;
    VolumeStyle style_;
    Selector selector_;
    DateStyle dates_;
    std::vector<LoadField> fields_;
    Lineages lineages_;
    uint64_t first_number_ = 0;
    uint64_t in_trouble_ = 0;
    uint64_t without_bytes_ = 0;
    std::optional<uint64_t> undated_families_;
};

}  // namespace

ExitStatus run_export(const ExportRequest& request) {
    ::umask(0077);
    // So that a limit on file size is an error, as a full disk is, and the unfinished folder goes.
    std::signal(SIGXFSZ, SIG_IGN);
    try {
        Export(request).run();
    } catch (const Stopped&) {
        print_diagnostic("stopped early; nothing is delivered");
        return exit_stopped;
    } catch (const Xapian::Error& error) {
        throw Error("cannot read the full-text index: " + error.get_description());
    }
    finish_output();
    return exit_done;
}

}  // namespace windrow::review
