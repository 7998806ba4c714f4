#include "export/export.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xapian.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/output.h"
#include "base/quantity.h"
#include "base/stop.h"
#include "base/utf8.h"
#include "export/delivery.h"
#include "job/request.h"
#include "store/unfinished.h"
#include "store/whole_text.h"

namespace windrow {
namespace {

constexpr std::string_view withheld_fields =
    "ITEMID,FAMILYID,CUSTODIAN,ALLCUSTODIANS,FILEPATH,FILENAME,DOCTYPE,DOCDATE,DOCTIME,TIMEZONE,FROM,TO,CC,"
    "BCC,"
    "SUBJECT,TITLE,AUTHOR,SHA256HASH";

std::string parent_of(const std::string& path) {
    return path.substr(0, std::max<size_t>(path.rfind('/'), 1));
}

dev_t device_of(const std::string& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) throw SystemError("examine", path);
    return status.st_dev;
}

void check_folder(const ExportRequest& request) {
    const std::string& folder = request.folder;
    if (!list_folder(folder).empty())
        throw Error(folder + " is not empty; an export needs a folder of its own");
    if (path_exists(folder) && device_of(folder) != device_of(parent_of(folder)))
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
          index_(request.index),
          selector_(index_, request.criteria, {.scores = false}),
          dates_{selector_.zone(), request.date_format},
          fields_(choose_fields(index_, request.fields, dates_)),
          history_(request.criteria.after),
          lineages_(index_) {
        selector_.require_sound_terms();
        check_folder(request);
        settle_numbering(history_, request);
        first_number_ = history_.next_number;
        for (const std::string& sentence : describe_unfinished(index_.folder())) print_diagnostic(sentence);
    }

    void run() {
        const Hits matches = selector_.withheld();
        if (has_screen() && matches.empty())
            print_diagnostic("nothing in the index matches what is to be withheld");
        const Selection selection(index_, selector_.hits(), request_.criteria.unique, matches, history_);
        if (std::to_string(first_number_ + selection.count(Fate::delivered).documents - 1).size() >
            history_.digits)
            throw UsageError(fmt::format("the control numbers would outgrow their {}; raise --digits",
                                         format_count(history_.digits, "digit")));

        warn_of_unread_sets(selection);

        catch_stop_signals();
        make_folders(parent_of(request_.folder));
        // Beside its final place, so that one rename delivers it all.
        const TemporaryFolder work(parent_of(request_.folder));
        const std::string folder = work / "unfinished";
        make_folders(folder);
        std::vector<HeldFamily> delivered = write_documents(selection, work, folder);
        if (has_screen()) write_withheld(selection, matches, work / "withheld");
        if (const File open = File::open_to_read(folder); ::syncfs(open.descriptor()) != 0)
            throw SystemError("write", folder);

        // What a killed export leaves has neither a load file nor a record.
        history_.write(folder, std::move(delivered));
        publish_file(work / "load", join_path(folder, base_name(load_path())));
        if (has_screen()) publish_file(work / "withheld", withheld_path());
        publish_file(folder, request_.folder);
        request_.json ? print_json(selection) : print_summary(selection);
    }

  private:
    bool has_screen() const {
        return !request_.criteria.withhold.empty() || !request_.criteria.withhold_terms.path.empty();
    }
    std::string withheld_path() const { return request_.folder + ".withheld.csv"; }

    /// Other containers are left out because their contents are documents, but not all of these are.
    void warn_of_unread_sets(const Selection& selection) const {
        SplitSets sets(index_);
        for (size_t family = 0; family < selection.families().size(); ++family) {
            if (selection.fate(family) != Fate::container) continue;
            const Item head = index_.item(selection.families().head(family));
            if (is_trouble(head.outcome.status) && sets.is_first_volume(head))
                print_diagnostic(
                    fmt::format("{} starts a split set that could not be read in full, so no volume of it is "
                                "delivered; unpack it and index that",
                                location_of(head)));
        }
    }

    std::string load_path() const {
        return join_path(request_.folder,
                         fmt::format("{}.{}", base_name(request_.folder),
                                     load_format_names.at(static_cast<size_t>(request_.format))));
    }

    std::vector<HeldFamily> write_documents(const Selection& selection, const TemporaryFolder& work,
                                            const std::string& folder) {
        const TemporaryFolder scratch(work.path());
        ExtractSettings extract = prepare_extraction(request_.settings, scratch.path());
        extract.formats.ocr.enabled = false;
        LoadFile load_file(work / "load", request_.format, fields_);
        Delivery delivery(index_, request_, folder, extract, history_, load_file);
        std::vector<HeldFamily> delivered;
        for (const size_t family : lineages_.in_order(selection, Fate::delivered)) {
            const std::span<const RowRef> members = selection.families().members(family);
            delivery.add_family(
                members,
                gather_family_facts(index_, selection.copies(), members[0], request_.criteria.unique),
                lineages_.above(index_.item(members[0])));
            delivered.push_back(describe_family(index_, selection.copies(), members));
        }
        delivery.finish();
        load_file.finish();
        in_trouble_ = delivery.in_trouble();
        without_bytes_ = delivery.without_bytes();
        return delivered;
    }

    void write_withheld(const Selection& selection, const Hits& matches, const std::string& path) {
        std::vector<LoadField> fields = choose_fields(index_, withheld_fields, dates_);
        bool is_match = false;
        fields.push_back({"MATCHED", LoadField::Shape::text,
                          [&](const Document&) { return LoadField::Values{is_match ? "yes" : "no"}; }});
        LoadFile list(path, LoadFormat::csv, std::move(fields));
        for (const size_t family : lineages_.in_order(selection, Fate::withheld)) {
            const FamilyFacts facts =
                gather_family_facts(index_, selection.copies(), selection.families().head(family), false);
            for (const RowRef row : in_tree_order(index_, selection.families().members(family))) {
                is_match = contains(matches, row);
                list.add({row, index_.item(row), facts});
            }
        }
        list.finish();
    }

    void print_json(const Selection& selection) const {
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
        print_line(json.key("withheld_list")
                       .string_or_null(has_screen() ? withheld_path() : "")
                       .end_object()
                       .take());
    }

    void print_summary(const Selection& selection) const {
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
        if (has_screen())
            print_line(
                printable_line(withheld_path() + " lists what is withheld. It is not part of the delivery."));
    }

    struct LeftOut {
        Fate fate;
        std::string_view key;
        std::string_view words;
    };

    static constexpr std::array<LeftOut, 5> left_out = {{
        {Fate::withheld, "withheld", "withheld"},
        {Fate::duplicate, "duplicates", "left out as duplicates"},
        {Fate::held, "delivered_earlier", "left out as delivered earlier"},
        {Fate::known, "known", "left out as known files"},
        {Fate::container, "containers", "left out as containers, whose contents are documents of their own"},
    }};

    const ExportRequest& request_;
    Index index_;
    Selector selector_;
    DateStyle dates_;
    std::vector<LoadField> fields_;
    History history_;
    Lineages lineages_;
    uint64_t first_number_ = 0;
    uint64_t in_trouble_ = 0;
    uint64_t without_bytes_ = 0;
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

}  // namespace windrow
