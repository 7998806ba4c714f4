#include "extract/walk/visit.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/activity.h"
#include "base/checksum.h"
#include "base/serial.h"
#include "extract/identify/file_types.h"
#include "extract/identify/identify.h"
#include "extract/identify/record_types.h"

namespace windrow::extract {
namespace {

/// Whether a top-level file can still be cut into slices.
bool is_uncut(const WorkUnit& unit, const ItemProgress& progress) {
    return unit.number == 0 && unit.version.slice_size == 0 && progress.children == 0 && progress.parts == 0;
}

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

Walker::Visit::Visit(Walker& walker, WorkItem work_item, size_t level_number)
    : walker_(walker),
      host_(walker.host_),
      work_item_(std::move(work_item)),
      item_(work_item_.item),
      level_number_(level_number),
      level_(walker.level(level_number)),
      id_in_hand_(item_.id),
      unpack_ceiling_(walker.unpacked_ +
                      std::min(walker.allowance_for(item_.size), work_item_.around.allowance)) {
    if (walker.checkpoint_.levels.size() == level_number)
        walker.checkpoint_.levels.push_back(work_item_.progress);
    item_.family = work_item_.around.family ? work_item_.around.family : item_.id;
    if (is_file() && walker.unit_->version.slice_size > 0)
        scope_ = walker.unit_->is<Slice>() ? Scope::slice : Scope::outline;
    if (scope_ == Scope::slice) id_in_hand_ = slice_stand_in().item.id;
    restart();
}

Walker::Visit::~Visit() {
    // A job that is stopping commits its checkpoint afterwards.
    if (level_.hashing && walker_.checkpoint_.levels.size() > level_number_)
        progress().hashing = level_.hashing->state();
    level_.hashing.reset();
    if (!shared_scan_.empty()) remove_spill(shared_scan_);
}

WorkItem Walker::Visit::slice_stand_in() const {
    const Slice slice = walker_.unit_->version.slice(walker_.unit_->number);
    return stand_in(work_item_, slice.begin,
                    fmt::format("bytes {} to {}", slice.begin, std::min(slice.end, item_.size)));
}

WorkItem Walker::Visit::rest() {
    WorkItem work_item = work_item_;
    work_item.progress = progress();
    work_item.progress.hashing = level_.hashing ? level_.hashing->state() : std::string();
    work_item.around.allowance = unpack_ceiling_ - walker_.unpacked_;
    return work_item;
}

Tags Walker::Visit::read() {
    if (!work_item_.content) return {};
    const Doing doing(Activity::reading);
    host_.note_in_hand(id_in_hand_, progress());
    work_item_.progress = progress();
    try {
        if (host_.is_deadly(id_in_hand_, work_item_)) {
            item_.outcome = deadly_outcome();
            start_hashing();
            return {};
        }
        settle_type();
    } catch (const Trouble& trouble) {
        item_.outcome = trouble.outcome();
        return {};
    }
    if (is_known()) {
        item_.outcome = {Status::known, "its hash is in the set of known files"};
        return {};
    }
    const Steering& steering = walker_.steering_;
    const Tags needs = steering.needs_of_type(item_.type);
    if (!steering.is_here(needs)) return needs;
    if (is_file() && is_uncut(*walker_.unit_, progress())) cut_into_slices(needs);
    start_hashing();
    return parse(needs) ? Tags() : steering.with_ocr(needs);
}

void Walker::Visit::settle_type() {
    const Content& content = *work_item_.content;
    if (item_.type.empty())
        item_.type =
            identify(content, work_item_.declared_type, work_item_.charset, walker_.settings_.formats.schema);
    // Only a parser can tell a ZIP from a document in one, and as a rule it does so as it parses.
    const bool may_be_sliced = is_file() && is_uncut(*walker_.unit_, progress()) &&
                               item_.size > walker_.settings_.slice_size && is_sliceable(item_.type);
    if (scope_ == Scope::whole && (may_be_sliced || walker_.steering_.steers_types()))
        item_.type = walker_.parsers_.find_free().refine_type(content, item_.type);
}

bool Walker::Visit::is_known() {
    const bool is_begun = scope_ != Scope::whole || progress().children > 0 || progress().parts > 0;
    if (!walker_.known_ || work_item_.around.family || !item_.outcome.ok() || is_begun) return false;
    start_hashing();
    finish_hashing();
    return walker_.known_->contains(item_.digests);
}

void Walker::Visit::cut_into_slices(const Tags& needs) {
    const ExtractSettings& settings = walker_.settings_;
    const uint64_t slice_size = size_of_slices(item_, settings.slice_size);
    // A slice does not refine its type.
    if (item_.size <= slice_size || !is_sliceable(item_.type) ||
        has_converter(settings.formats, item_.type) ||
        item_.type != identify(*work_item_.content, {}, {}, settings.formats.schema))
        return;
    walker_.unit_->version.slice_size = slice_size;
    scope_ = Scope::outline;
    host_.share_slices(needs);
}

void Walker::Visit::start_hashing() {
    if (scope_ == Scope::slice || item_.digests.sha256) return;
    const Content& content = *work_item_.content;
    if (content.file() != nullptr) {
        level_.hashing.emplace(content, progress().hashing);
        return;
    }
    walker_.digester_.reset();
    walker_.digester_.update(content.bytes());
    item_.digests = walker_.digester_.finish();
}

void Walker::Visit::finish_hashing() {
    if (!level_.hashing) return;
    const Doing doing(Activity::reading);
    while (!level_.hashing->is_done()) host_.poll();
    try {
        item_.digests = level_.hashing->finish();
    } catch (const Trouble& trouble) {
        item_.outcome = trouble.outcome();
    }
    level_.hashing.reset();
}

std::string Walker::Visit::identity() const {
    if (item_.digests.sha256) return std::string(item_.digests.sha256.bytes());
    return std::string(item_.id.bytes()) + hash128(pack(walker_.unit_->version.signature));
}

Input Walker::Visit::input() const {
    const WorkUnit& unit = *walker_.unit_;
    return {.content = *work_item_.content,
            .name = item_.name(),
            .charset = work_item_.charset,
            .scope = scope_,
            .slice = scope_ == Scope::slice ? unit.version.slice(unit.number) : Slice(),
            .source = work_item_.local_path,
            .is_in_message = work_item_.around.is_in_message};
}

bool Walker::Visit::parse(const Tags& needs) {
    const Content& content = *work_item_.content;
    const ParseSettings& formats = walker_.settings_.formats;
    if (content.file() == nullptr && is_own_text(item_.type, content.bytes(), work_item_.charset) &&
        scope_ == Scope::whole && !has_converter(formats, item_.type) && formats.annotator.empty()) {
        level_.text.append(content.bytes());
        return true;
    }
    const WorkUnit& unit = *walker_.unit_;
    const Tags needs_for_ocr = walker_.steering_.with_ocr(needs);
    OcrMode ocr = OcrMode::as_set;
    if (unit.version.keeps_ocr) finish_hashing();
    if (unit.overlay != OcrOverlay::none || (unit.version.keeps_ocr && host_.was_recognised(item_)))
        ocr = OcrMode::forced;
    if (!walker_.steering_.is_here(needs_for_ocr) && (ocr == OcrMode::forced || formats.ocr.enabled))
        ocr = walker_.steering_.is_anywhere(needs_for_ocr) ? OcrMode::elsewhere : OcrMode::off;

    const std::string type = item_.type;
    const std::string content_identity = identity();
    Input whole = input();
    whole.type = type;
    whole.identity = content_identity;
    if (is_record_type(type) && !has_converter(formats, type) && formats.annotator.empty())
        walker_.parse_ahead(whole, level_number_);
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

void Walker::Visit::note_if_unreadable(const Outcome& outcome) {
    if (outcome.status == Status::unreadable) item_.outcome = outcome;
}

ParseResult Walker::Visit::run_parser(const Input& input, OcrMode ocr) {
    const Doing doing(Activity::parsing);
    ParserProcess& parser = walker_.parsers_.find_free(input.type);
    level_.parser = &parser;
    try {
        return parser.parse(input, *this, ocr);
    } catch (const Trouble& trouble) {
        return {trouble.outcome()};
    }
}

void Walker::Visit::finish(const std::function<Outcome()>& last_check) {
    finish_hashing();
    std::string_view thumbnails;
    try {
        if (work_item_.content) thumbnails = walker_.thumbnailer_.make(item_, *work_item_.content);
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
        walker_.checkpoint_.levels.resize(level_number_ + 1);
        return walker_.deliver(std::move(lost), level_number_ + 1, false);
    }
    if (item_.type.empty()) item_.type = types::unknown;
    item_.kind = kind_of_type(item_.type);
    item_.children = std::max(item_.children, progress().children);
    if (work_item_.is_recovered) {
        level_.text.begin_value(Field::flag);
        level_.text.append(flags::recovered);
    }
    item_.meta = level_.text.take_meta();
    const std::string_view name = work_item_.name_is_made_up ? std::string_view() : item_.name();
    host_.add({item_, false, level_.text.finish(item_, name, progress().parts), thumbnails});
}

}  // namespace windrow::extract
