#include "review/production/volume.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/checksum.h"
#include "base/parts.h"
#include "base/quantity.h"
#include "base/serial.h"
#include "base/stop.h"
#include "extract/identify/reader_versions.h"
#include "index/format/unfinished.h"
#include "index/read/whole_text.h"
#include "index/remote/open_folder.h"
#include "review/production/overlay.h"
#include "review/production/withheld_list.h"
#include "review/production/write_pass.h"
#include "review/undated.h"

namespace windrow::review {
namespace {

dev_t device_of(const std::string& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) throw SystemError("examine", path);
    return status.st_dev;
}

void check_folder(const ExportRequest& request, const Form& form) {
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
    if (form.images && base_name(folder).find_first_of(",\r\n") != std::string_view::npos)
        throw UsageError(
            "the folder's name is the volume's, and an OPT file cannot hold a comma or line break in that");
}

VolumeStyle inherit_style(const History& history, const ExportRequest& request, const Criteria& criteria) {
    VolumeStyle style;
    for (const auto& [part, option] : style_options)
        style.*part = history.inherit(part, request.style.*part, option);
    style.timezone = criteria.timezone;
    style.inline_pictures = criteria.inline_pictures;
    if (request.wants_images && (style.image_format.empty() || style.image_format == "none"))
        style.image_format = "tiff";
    return style;
}

/// Other containers are left out because their contents are documents, but not all of these are.
void warn_of_unread_sets(const index::Index& index, const Selection& selection) {
    SplitSets sets(index);
    for (size_t family = 0; family < selection.families().size(); ++family) {
        if (selection.fate(family) != Fate::container) continue;
        const Item head = index.item(selection.families().head(family));
        if (is_trouble(head.outcome.status) && sets.is_first_volume(head) && !sets.is_read_as_joined(head))
            print_diagnostic(
                fmt::format("{} starts a split set that could not be read in full, so no volume of it is "
                            "delivered; unpack it and index that",
                            index::location_of(head)));
    }
}

}  // namespace

Volume::Volume(const ExportRequest& request)
    : request_(request),
      folder_(index::open_folder(request.index)),
      manifest_(index::read_whole_manifest(folder_)),
      index_(folder_, manifest_),
      history_(request.criteria),
      criteria_(history_.inherit(request.criteria)),
      style_(inherit_style(history_, request, criteria_)),
      form_(style_),
      fields_(choose_fields(index_, style_.fields, form_.dates)),
      selector_(index_, criteria_, {.scores = false}),
      lineages_(index_),
      produced_{std::string(base_name(request.folder))},
      work_(request.folder) {
    selector_.require_sound_terms();
    selector_.warn();
    selector_.warn_of_inclusive_queries();
    const auto has_field = [&](LoadField::Role role) {
        return std::ranges::count(fields_, role, &LoadField::role) > 0;
    };
    check_folder(request, form_);
    if (form_.images) extract::require_page_renderer();
    if (form_.mail_as_msg || form_.chats_as_rsmf) require_part("msg", "writing natives as MSG or RSMF");
    if (!form_.images && !form_.legends.empty() && !request.style.legends.empty() &&
        !has_field(LoadField::Role::legend))
        throw UsageError("--legend needs --images, or the field LEGEND");
    choose_first_number();
    for (const std::string& sentence : index::describe_unfinished(folder_)) print_diagnostic(sentence);

    const search::Hits hits = selector_.hits();
    const Selection& selection = selection_.emplace(selector_, hits, criteria_, history_);
    summary_ = ExportSummary(index_, criteria_, selection);
    summary_.undated_families = count_undated_families(selector_, criteria_, hits);
    plan_ = make_plan(index_, selection, lineages_, form_, request, has_field(LoadField::Role::inclusive));
    warn_of_unread_sets(index_, selection);
    claim_work_folder();
}

void Volume::choose_first_number() {
    produced_.series = {request_.prefix.empty() ? history_.prefix : request_.prefix,
                        request_.digits == 0 ? history_.digits : request_.digits};
    earlier_ = index::read_produced_volumes(folder_, produced_.series.prefix);
    uint64_t free = history_.first_free(produced_.series.prefix);
    if (request_.start != 0 && request_.start < free)
        throw UsageError(
            fmt::format("the earlier exports used the numbers up to {}; --start above that", free - 1));
    for (const index::ProducedVolume& each : earlier_) free = std::max(free, each.end);
    produced_.first = request_.start != 0 ? request_.start : std::max(history_.next_number, free);
}

void Volume::claim_work_folder() {
    const std::string passwords = request_.settings.passwords.empty()
                                      ? ""
                                      : pack(File::open_to_read(request_.settings.passwords).size());
    const uint64_t hash = hash64(
        pack(plan_), hash64(pack(manifest_) + pack(style_) + pack(produced_.series) + pack(request_.format) +
                            pack(request_.with_text) + pack(criteria_.unique) + pack(request_.start) +
                            passwords + std::string(extract::reader_versions())));
    make_folders(work_.path());
    claim_.emplace(work_.path(), fmt::format("another export is writing {}", request_.folder));

    const std::optional<WorkFolder::Purpose> begun = work_.purpose();
    // An attempt that was killed at its very end has recorded its own numbers as used.
    const auto is_own = [&](const index::ProducedVolume& each) {
        return each.name == produced_.name && each.first == begun->first_number;
    };
    if (begun && begun->hash == hash &&
        (begun->first_number == produced_.first || std::ranges::any_of(earlier_, is_own))) {
        produced_.first = begun->first_number;
        print_diagnostic("going on with the work in " + work_.path());
    } else {
        if (begun)
            print_diagnostic(
                fmt::format("starting over, as the work in {} was for other documents, options or numbers",
                            work_.path()));
        work_.start({hash, produced_.first});
    }
    remove_tree(work_.scratch());
    make_folders(work_.scratch());
}

void Volume::assign_numbers() {
    review::assign_numbers(index_, plan_, produced_);
    if (std::to_string(produced_.end - 1).size() > produced_.series.digits)
        throw UsageError(fmt::format("the control numbers would outgrow their {}; raise --digits",
                                     format_count(produced_.series.digits, "digit")));
    summary_.is_remade = index::is_produced_already(produced_, earlier_);
}

void Volume::give_up() {
    try {
        if (!claim_ || claim_->is_lost()) return;
        const auto has_work = [&](Pass pass) { return !work_.finished_batches(pass).empty(); };
        // A single batch is quickly done again, and its natives should not lie about.
        if (work_.finished_batches(Pass::fetch).size() > 1 || has_work(Pass::lay_out) ||
            has_work(Pass::write) || stop_requested()) {
            if (!stop_requested())
                print_diagnostic(fmt::format(
                    "{} keeps the work so far; run the export again to go on, or delete it", work_.path()));
            return;
        }
        claim_.reset();
        remove_tree(work_.path());
    } catch (const Error&) {
        // The user has been told of the first fault, which is the one that matters.
    }
}

std::vector<BatesRange> Volume::join_batches(size_t batches) {
    FileWriter load_file(work_ / "load");
    FileWriter opt(work_ / "opt");
    FileWriter exceptions(work_ / "exceptions");
    load_file.append(load_file_heading(request_.format, fields_));
    exceptions.append(exceptions_heading());
    std::vector<BatesRange> delivered;
    for (size_t number = 0; number < batches; ++number) {
        auto batch = unpack<WrittenBatch>(work_.read_result(Pass::write, number));
        load_file.append(batch.load_file);
        opt.append(batch.opt);
        exceptions.append(batch.exceptions);
        std::ranges::move(batch.families, std::back_inserter(delivered));
        summary_.tally += batch.tally;
    }
    load_file.finish();
    opt.finish();
    exceptions.finish();
    return delivered;
}

void Volume::write_records(std::vector<BatesRange> delivered) {
    const size_t added = delivered.size();
    history_.prefix = produced_.series.prefix;
    history_.digits = produced_.series.digits;
    history_.next_number = produced_.end;
    VolumeRecord record = history_.record_with(std::move(delivered), style_, has_screen());
    summary_.overlay_rows = write_overlay(work_ / "overlay", index_, *selection_, request_, fields_,
                                          std::span(record.extension.numbers).subspan(added));
    const uint64_t checksum = write_volume_record(work_ / "record", record);
    if (!has_screen()) return;

    write_withheld_list(work_ / "withheld", index_, *selection_, lineages_, form_.dates, plan_,
                        produced_.series);
    // An unscreened family is not remembered: it may go out once it has been read and screened.
    std::vector<size_t> withheld;
    for (size_t family = 0; family < selection_->families().size(); ++family) {
        const Fate fate = selection_->fate(family);
        if (fate == Fate::withheld || fate == Fate::withheld_copy) withheld.push_back(family);
    }
    ScreenRecord screen = selection_->screening().record(withheld);
    screen.volume_checksum = checksum;
    write_screen_record(work_ / "screen", screen);
}

void Volume::remember() const {
    if (produced_.documents.empty()) return;
    if (folder_.remote() != nullptr || ::access(folder_.path().c_str(), W_OK) != 0)
        return print_diagnostic(fmt::format(
            "{} cannot be written, so it will not remember these numbers; give --after to the next export",
            folder_.path()));
    try {
        index::add_produced_volume(folder_.path(), produced_);
    } catch (const UsageError&) {
        throw Error("another export has taken some of these numbers meanwhile; run this one again");
    }
}

void Volume::warn_of_repeats() const {
    if (summary_.is_remade || !criteria_.after.empty() || earlier_.empty()) return;
    std::set<ItemId> before;
    earlier_.back().for_each_document([&](const index::ProducedDocument& each) { before.insert(each.id); });
    uint64_t repeats = 0;
    produced_.for_each_document(
        [&](const index::ProducedDocument& each) { repeats += before.count(each.id); });
    if (repeats > 0)
        print_diagnostic(
            fmt::format("{} of this volume went out before, in {}; --after leaves such documents out",
                        format_count(repeats, "document"), earlier_.back().name));
}

void Volume::publish(size_t batches) {
    const std::string& folder = request_.folder;
    const std::string_view extension = load_format_names.at(static_cast<size_t>(request_.format));
    write_records(join_batches(batches));
    remove_tree(work_ / "staged");
    claim_->renew();
    // Before the volume appears, so that no delivered number is ever unknown to the index.
    remember();

    const auto put_inside = [&](std::string_view part, const std::string& ending) {
        const std::string name = produced_.name + ending;
        publish_file(work_ / part, join_path(work_.delivery(), name));
        return join_path(folder, name);
    };
    const auto put_beside = [&](bool is_wanted, std::string_view part, const std::string& path) {
        // One of an earlier volume of this name would be taken for this one's.
        if (!is_wanted) return remove_tree(path), std::string();
        publish_file(work_ / part, path);
        return path;
    };
    summary_.withheld_list = put_beside(has_screen(), "withheld", withheld_list_path(folder));
    summary_.screen_record = put_beside(has_screen(), "screen", screen_record_path(folder));
    summary_.exceptions = put_beside(summary_.tally.exceptions > 0, "exceptions", folder + ".exceptions.csv");
    put_beside(true, "record", volume_record_path(folder));
    if (summary_.overlay_rows > 0)
        summary_.overlay = put_inside("overlay", fmt::format("-overlay.{}", extension));
    if (form_.images) summary_.opt = put_inside("opt", ".opt");
    summary_.load_file = put_inside("load", fmt::format(".{}", extension));
    publish_file(work_.delivery(), folder);
    claim_.reset();
    remove_tree(work_.path());

    warn_of_repeats();
    summary_.note_numbers(plan_, produced_);
    request_.json ? summary_.print_json() : summary_.print();
}

}  // namespace windrow::review
