#include "extract/walk/visit.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/activity.h"
#include "base/checksum.h"
#include "base/serial.h"
#include "extract/identify/deleted_types.h"
#include "extract/identify/extensions.h"
#include "extract/identify/file_types.h"
#include "extract/identify/identify.h"
#include "extract/identify/record_types.h"
#include "extract/walk/forensics.h"
#include "extract/walk/produced_visit.h"

namespace windrow::extract {
namespace {

bool has_converter(const ParseSettings& settings, std::string_view type) {
    return std::ranges::any_of(settings.converters,
                               [&](const Converter& each) { return type_fits(type, each.type); });
}

uint64_t size_of_slices(const Item& file, uint64_t usual) {
    // Each parser that meets the file has to open its directory, which must not cost more than a slice does.
    constexpr uint64_t most_slices = 1024;
    if (const uint64_t slices = wanted_slices(file.type); slices > 0)
        usual = std::clamp(file.size / slices + 1, usual / 16, usual * 8);
    return std::max(usual, file.size / most_slices + 1);
}

}  // namespace

void visit_or_donate(Walk& walk, WorkItem work_item, size_t level_number, bool may_donate) {
    std::vector<ItemProgress>& levels = walk.progress.checkpoint.levels;
    const bool is_begun = levels.size() > level_number;
    if (may_donate && !is_begun && work_item.content && work_item.content->file() == nullptr &&
        walk.donor.is_donating())
        return walk.donor.donate(work_item);
    walk.donor.flush();
    const auto complete = [&](Visit&& visit) {
        if (const Tags needs = visit.read(); needs.empty()) {
            visit.finish();
        } else {
            walk.donor.send(visit.rest(), needs);
        }
        levels.resize(level_number);
    };
    if (work_item.is_produced) return complete(ProducedVisit(walk, std::move(work_item), level_number));
    complete(Visit(walk, std::move(work_item), level_number));
}

Visit::Visit(Walk& walk, WorkItem work_item, size_t level_number)
    : walk_(walk),
      tools_(walk.tools),
      work_item_(std::move(work_item)),
      item_(work_item_.item),
      level_number_(level_number),
      level_(tools_.level(level_number)),
      id_in_hand_(item_.id),
      unpack_ceiling_(walk_.budget.unpacked() +
                      std::min(walk_.budget.allowance_for(item_.size), work_item_.around.allowance)) {
    if (walk_.progress.checkpoint.levels.size() == level_number)
        walk_.progress.checkpoint.levels.push_back(work_item_.progress);
    item_.family = work_item_.around.family ? work_item_.around.family : item_.id;
    if (is_file() && walk_.progress.slice_size > 0)
        scope_ = walk_.unit.is<Slice>() ? Scope::slice : Scope::outline;
    if (scope_ == Scope::slice) id_in_hand_ = slice_stand_in().item.id;
    Visit::restart();
}

Visit::~Visit() {
    // A job that is stopping commits its checkpoint afterwards.
    if (level_.hashing && walk_.progress.checkpoint.levels.size() > level_number_)
        progress().hashing = level_.hashing->state();
    level_.hashing.reset();
    if (!pages_spill_.empty()) remove_spill(pages_spill_);
}

WorkItem Visit::slice_stand_in() const {
    const Slice slice = walk_.unit.as<Slice>();
    return stand_in(work_item_, slice.begin,
                    fmt::format("bytes {} to {}", slice.begin, std::min(slice.end, item_.size)));
}

WorkItem Visit::rest() {
    WorkItem work_item = work_item_;
    work_item.progress = progress();
    work_item.progress.hashing = level_.hashing ? level_.hashing->state() : std::string();
    work_item.around.allowance = unpack_ceiling_ - walk_.budget.unpacked();
    return work_item;
}

bool Visit::take_in_hand() {
    walk_.host.checkpointer.note_in_hand(id_in_hand_, progress());
    work_item_.progress = progress();
    if (!walk_.host.checkpointer.is_poison(id_in_hand_, work_item_)) return false;
    item_.outcome = poison_outcome();
    return true;
}

Tags Visit::read() {
    if (!work_item_.content) return {};
    const Doing doing(Activity::reading);
    try {
        if (take_in_hand()) {
            start_hashing();
            return {};
        }
        find_type();
    } catch (const Trouble& trouble) {
        item_.outcome = trouble.outcome();
        return {};
    }
    if (is_known()) {
        item_.outcome = {Status::known, "its hash is in the set of known files"};
        return {};
    }
    const Steering& steering = tools_.steering;
    const Tags needs = steering.needs_of_type(item_.type);
    if (!steering.is_here(needs)) return needs;
    if (is_uncut()) cut_into_slices(needs);
    start_hashing();
    return parse(needs) ? Tags() : steering.with_ocr(needs);
}

void Visit::find_type() {
    const Content& content = *work_item_.content;
    if (has_flag(work_item_, flags::slack)) item_.type = slack_type;
    if (item_.type.empty())
        item_.type =
            identify(content, work_item_.declared_type, work_item_.charset, tools_.settings.formats.schema);
    // Only a parser can tell a ZIP from a document in one, and as a rule it does so as it parses.
    const bool may_be_sliced =
        is_uncut() && item_.size > tools_.settings.slice_size && is_sliceable(item_.type);
    if (scope_ == Scope::whole && (may_be_sliced || tools_.steering.steers_types()))
        item_.type = tools_.parsers.find_free().refine_type(content, item_.type);
    if (scope_ == Scope::whole || item_.type != types::zip) return;
    // It may be an OLM. Telling reads its whole directory, so that is not done again for each slice.
    if (tools_.sliced_zip.first != identity())
        tools_.sliced_zip = {identity(), tools_.parsers.find_free().refine_type(content, item_.type)};
    item_.type = tools_.sliced_zip.second;
}

bool Visit::is_known() {
    const bool is_begun = scope_ != Scope::whole || progress().children > 0 || progress().parts > 0;
    if (!tools_.known || work_item_.around.family || !item_.outcome.ok() || is_begun) return false;
    start_hashing();
    finish_hashing();
    return tools_.known->contains(item_.digests);
}

bool Visit::is_uncut() {
    return level_number_ == 0 && walk_.unit.is<TopLevelItem>() && walk_.progress.slice_size == 0 &&
           progress().children == 0 && progress().parts == 0;
}

void Visit::cut_into_slices(const Tags& needs) {
    const ExtractSettings& settings = tools_.settings;
    const uint64_t slice_size = size_of_slices(item_, settings.slice_size);
    // A slice refines its type only if it is a ZIP.
    if (item_.size <= slice_size || !is_sliceable(item_.type) || has_converter(settings.formats, item_.type))
        return;
    const std::string_view plain_type = identify(*work_item_.content, {}, {}, settings.formats.schema);
    if (plain_type != item_.type && plain_type != types::zip) return;
    walk_.progress.slice_size = slice_size;
    scope_ = Scope::outline;
    walk_.host.sharer.share_slices(slice_size, needs);
}

void Visit::start_hashing() {
    if (scope_ == Scope::slice || item_.digests.sha256) return;
    const Content& content = *work_item_.content;
    if (content.file() != nullptr) {
        level_.hashing.emplace(content, progress().hashing);
        return;
    }
    tools_.digester.reset();
    tools_.digester.update(content.bytes());
    item_.digests = tools_.digester.finish();
}

void Visit::finish_hashing() {
    if (!level_.hashing) return;
    const Doing doing(Activity::reading);
    while (!level_.hashing->is_done()) walk_.host.checkpointer.poll();
    try {
        item_.digests = level_.hashing->finish();
    } catch (const Trouble& trouble) {
        item_.outcome = trouble.outcome();
    }
    level_.hashing.reset();
}

std::string Visit::identity() const {
    if (item_.digests.sha256) return std::string(item_.digests.sha256.bytes());
    return std::string(item_.id.bytes()) + hash128(pack(walk_.unit.version.signature));
}

Input Visit::input() const {
    const WorkUnit& unit = walk_.unit;
    return {.content = *work_item_.content,
            .name = item_.name(),
            .charset = work_item_.charset,
            .scope = scope_,
            .slice = scope_ == Scope::slice ? unit.as<Slice>() : Slice(),
            .source = work_item_.local_path,
            .is_in_message = work_item_.around.is_in_message};
}

OcrMode Visit::choose_ocr(const Tags& needs) {
    const WorkUnit& unit = walk_.unit;
    const Tags needs_for_ocr = tools_.steering.with_ocr(needs);
    OcrMode ocr = OcrMode::as_set;
    if (unit.version.keeps_ocr) finish_hashing();
    if (unit.overlay != OcrOverlay::none || (unit.version.keeps_ocr && walk_.host.rows.was_recognised(item_)))
        ocr = OcrMode::forced;
    if (!tools_.steering.is_here(needs_for_ocr) &&
        (ocr == OcrMode::forced || tools_.settings.formats.ocr.enabled))
        ocr = tools_.steering.is_anywhere(needs_for_ocr) ? OcrMode::elsewhere : OcrMode::off;
    return ocr;
}

bool Visit::parse(const Tags& needs) {
    const Content& content = *work_item_.content;
    const ParseSettings& formats = tools_.settings.formats;
    if (content.file() == nullptr && is_own_text(item_.type, content.bytes(), work_item_.charset) &&
        scope_ == Scope::whole && !has_converter(formats, item_.type) && formats.annotator.empty()) {
        level_.text.append(content.bytes());
        return true;
    }
    const OcrMode ocr = choose_ocr(needs);
    const std::string type = item_.type;
    const std::string content_identity = identity();
    Input whole = input();
    whole.type = type;
    whole.identity = content_identity;
    whole.deleted = deleted_data_wanted(work_item_, walk_.unit);
    if (is_record_type(type) && !has_converter(formats, type) && formats.annotator.empty())
        parse_ahead(whole);
    ParseResult result = run_parser(whole, ocr);
    if (result.was_killed) {
        restart();
        result = run_parser(whole, ocr);
    }
    if (result.needs_ocr) return false;
    if (child_) {
        const Status cause = result.outcome.status;
        const Status status = cause == Status::limit || cause == Status::unreadable ? cause : Status::partial;
        end_child({status, "cut off by trouble in its parent: " + result.outcome.reason});
    }
    if (result.was_cut_off && text_size_ == 0 && item_.children == 0 && scope_ == Scope::whole) {
        const std::string found_type = item_.type;
        whole.type = types::strings;
        note_if_unreadable(run_parser(whole, OcrMode::off).outcome);
        item_.type = found_type;
    }
    if (ocr == OcrMode::off && result.outcome.status == Status::pending)
        result.outcome.reason = "it needs OCR, and no rank has the tags for both that and its type";
    if (item_.outcome.ok()) item_.outcome = result.outcome;
    note_if_unreadable(result.outcome);
    return true;
}

void Visit::parse_ahead(const Input& record) {
    ParserProcess& parser = tools_.parsers.find_free();
    RecordBatch batch;
    if (record.content.file() != nullptr || parser.has_parsed(record) ||
        !batch.add(record.type, record.charset, record.content.bytes()))
        return;
    if (level_number_ > 0) {
        tools_.levels[level_number_ - 1].parser->add_coming_children(batch);
    } else if (const std::optional<SpillReader>& spill = walk_.spill) {
        for (size_t number = walk_.progress.checkpoint.work_items + 1; number < spill->work_items();
             ++number) {
            const WorkItem next = spill->read_unchecked(number);
            if (!next.content || !batch.add(next.declared_type, next.charset, next.content->bytes())) break;
        }
    }
    const Doing doing(Activity::parsing);
    if (batch.size() > 1) parser.parse_ahead(std::move(batch));
}

void Visit::note_if_unreadable(const Outcome& outcome) {
    if (outcome.status == Status::unreadable) item_.outcome = outcome;
}

ParseResult Visit::run_parser(Input input, OcrMode ocr) {
    input.scanned = progress().restart.offset;
    const Doing doing(Activity::parsing);
    ParserProcess& parser = tools_.parsers.find_free(input.type);
    level_.parser = &parser;
    try {
        return parser.parse(input, *this, ocr);
    } catch (const Trouble& trouble) {
        return {trouble.outcome()};
    }
}

void Visit::add_outer_values() {
    ItemText& text = level_.text;
    for (const FieldValue& value : work_item_.values) text.add(value.field, value.text);
    if (work_item_.is_recovered) text.add(Field::flag, flags::recovered);
    if (!work_item_.name_is_made_up && has_wrong_extension(item_))
        text.add(Field::flag, flags::wrong_extension);
    text.add_time(Field::modified, work_item_.times.modified);
    text.add_time(Field::created, work_item_.times.created);
    text.add_time(Field::accessed, work_item_.times.accessed);
}

void Visit::finish(const std::function<Outcome()>& last_check) {
    finish_hashing();
    std::string_view thumbnails;
    try {
        if (work_item_.content) thumbnails = tools_.thumbnailer.make(item_, *work_item_.content);
        if (scope_ != Scope::slice)
            add_forensic_values(work_item_, walk_.unit, [&] { walk_.host.checkpointer.poll(); });
    } catch (const Trouble& trouble) {
        note_if_unreadable(trouble.outcome());
    }
    if (const Outcome outcome = last_check ? last_check() : Outcome();
        !outcome.ok() && item_.outcome.status != Status::unreadable)
        item_.outcome = outcome;
    if (scope_ == Scope::slice) {
        if (item_.outcome.ok()) return;
        WorkItem lost = slice_stand_in();
        lost.item.outcome = item_.outcome;
        walk_.progress.checkpoint.levels.resize(level_number_ + 1);
        return visit_or_donate(walk_, std::move(lost), level_number_ + 1, false);
    }
    if (item_.type.empty()) item_.type = types::unknown;
    item_.kind = kind_of_type(item_.type);
    item_.children = std::max(item_.children, progress().children);
    add_outer_values();
    item_.meta = level_.text.take_meta(complete_item());
    const std::string_view name = work_item_.name_is_made_up ? std::string_view() : item_.name();
    walk_.host.rows.add({item_, false, level_.text.finish(name, progress().parts), thumbnails});
}

}  // namespace windrow::extract
