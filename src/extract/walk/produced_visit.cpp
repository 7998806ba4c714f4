#include "extract/walk/produced_visit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/activity.h"
#include "base/ascii.h"
#include "base/quantity.h"
#include "base/serial.h"
#include "extract/charset/charset.h"
#include "extract/digest/sha256.h"
#include "extract/identify/file_types.h"
#include "extract/identify/identify.h"
#include "model/family_date.h"

namespace windrow::extract {
namespace {

constexpr size_t most_faults_shown = 4;

/// A document without text often has a text file all the same.
bool is_blank(const Content& text) {
    constexpr size_t longest = 256;
    return text.size() <= longest && trim(to_utf8(text.bytes())).empty();
}

}  // namespace

ProducedVisit::ProducedVisit(Walk& walk, WorkItem row, size_t level_number)
    : Visit(walk, std::move(row), level_number), packed_(work_item_.content.value()) {
    std::string buffer;
    document_ = unpack<ProducedDocument>(packed_.read(0, packed_.size(), buffer));
    for (const FieldValue& value : document_.values) given_.set(static_cast<size_t>(value.field));
    // The native's own date would come before the row's as the date of the family.
    if (std::ranges::any_of(family_date_fields,
                            [&](Field field) { return given_[static_cast<size_t>(field)]; }))
        given_.set(static_cast<size_t>(Field::date));
    for (const Field field : {Field::flag, Field::header, Field::property})
        given_.reset(static_cast<size_t>(field));
}

Tags ProducedVisit::read() {
    const Doing doing(Activity::reading);
    const bool is_poison = take_in_hand();
    work_item_.content.reset();
    work_item_.is_produced = false;
    item_.type = types::produced_document;
    restart();
    if (is_poison) return {};
    if (!document_.fault.empty()) note_fault(document_.fault);

    OpenedFile text_file;
    const std::optional<Content> supplied = open_supplied_text(text_file);
    has_supplied_text_ = supplied.has_value();
    if (const std::optional<Found> native = find(document_.files.native, "native")) {
        if (Tags needs = read_native(*native); !needs.empty()) return needs;
    }
    if (supplied) read_supplied_text(*supplied);
    return read_pages();
}

WorkItem ProducedVisit::rest() {
    WorkItem row = Visit::rest();
    row.item.outcome = {};
    row.item.size = 0;
    row.around.allowance = UINT64_MAX;
    row.is_produced = true;
    row.content = packed_;
    return row;
}

ProductionFolder& ProducedVisit::folder() {
    if (!tools_.production || tools_.production->load_file() != item_.source)
        tools_.production = std::make_shared<ProductionFolder>(item_.source);
    return *tools_.production;
}

std::optional<ProducedVisit::Found> ProducedVisit::find(std::string& path, std::string_view what) {
    if (path.empty()) return std::nullopt;
    std::optional<Found> found = folder().find(path);
    if (found) {
        path = found->relative_path;
    } else {
        note_fault(fmt::format("its {} `{}` {}", what, path, folder().problem()));
        document_.files.missing.push_back(path);
    }
    return found;
}

void ProducedVisit::note_fault(std::string fault) {
    if (++fault_count_ <= most_faults_shown) faults_.push_back(std::move(fault));
}

void ProducedVisit::note_outcome(const Outcome& outcome, std::string_view what) {
    // These two have a later job take up the item again.
    if (outcome.status == Status::unreadable || outcome.status == Status::pending) {
        if (item_.outcome.status != Status::unreadable)
            item_.outcome = {outcome.status, fmt::format("its {}: {}", what, outcome.reason)};
    } else if (!outcome.ok()) {
        note_fault(fmt::format("its {}: {}", what, outcome.reason));
    }
}

void ProducedVisit::add_allowance(uint64_t size) {
    unpack_ceiling_ = walk_.budget.unpacked() + walk_.budget.allowance_for(size);
}

std::optional<Content> ProducedVisit::open_supplied_text(OpenedFile& file) {
    try {
        if (const std::optional<Found> found = find(document_.files.text, "text")) {
            if (const Content text = file.open(found->path, found->signature.size); !is_blank(text))
                return text;
        }
    } catch (const Trouble& trouble) {
        note_outcome(trouble.outcome(), "text");
    }
    return document_.text.empty() ? std::nullopt : std::optional(Content(document_.text));
}

Tags ProducedVisit::read_native(const Found& native) {
    try {
        const Content& content = work_item_.content.emplace(open(native.path, native.signature.size));
        item_.size = content.size();
        add_allowance(content.size());
        item_.type = identify(content, {}, {}, tools_.settings.formats.schema);
        if (!item_.type.starts_with("text/") && (has_supplied_text_ || tools_.steering.steers_types()))
            item_.type = tools_.parsers.find_free().refine_type(content, item_.type);
    } catch (const Trouble& trouble) {
        work_item_.content.reset();
        note_outcome(trouble.outcome(), "native");
        return {};
    }
    // Supplied text covers all that is embedded in a document, but not a message's attachments.
    const Kind kind = kind_of_type(item_.type);
    const bool may_hide_items =
        document_.attachments == 0 && (kind == Kind::message || kind == Kind::container);
    if (has_supplied_text_ && !may_hide_items) return start_hashing(), Tags();

    Tags needs = tools_.steering.needs_of_type(item_.type);
    if (!tools_.steering.is_here(needs)) return needs;
    start_hashing();
    if (!parse(needs)) return tools_.steering.with_ocr(needs);
    // No parser sees plain text.
    has_body_ |= item_.type == types::text && !is_blank(*work_item_.content);
    return {};
}

void ProducedVisit::read_supplied_text(const Content& content) {
    stage_ = Stage::supplied_text;
    begin_value(Field::body);
    if (content.file() == nullptr && tools_.settings.formats.annotator.empty()) {
        const std::string_view bytes =
            content.bytes().substr(content.bytes().starts_with(utf8_mark) ? utf8_mark.size() : 0);
        if (is_own_text(types::text, bytes, {})) return level_.text.append(bytes);
    }
    add_allowance(content.size());
    Content for_parser = content;
    if (content.file() == nullptr && content.size() > largest_item_in_memory) {
        level_.child.reset();
        level_.child.append(content.bytes());
        for_parser = level_.child.content();
    }
    note_outcome(run_parser({.content = for_parser, .type = types::text}, OcrMode::off).outcome, "text");
}

Tags ProducedVisit::read_pages() {
    stage_ = Stage::pages;
    const Status status = item_.outcome.status;
    const bool has_only_strings = status == Status::unsupported || status == Status::corrupt;
    const bool needs_text = !has_supplied_text_ && (!has_body_ || has_only_strings);
    // Other ranks can share only the pages of the item's own bytes.
    shares_ocr_ = shares_typed_pages_ = true;
    OpenedFile file;
    const ProducedPage* before = nullptr;
    for (ProducedPage& page : document_.files.pages) {
        const std::optional<Found> found = find(page.file, "page");
        if (!found) continue;
        // Each page of one TIFF or PDF file may have a line of its own.
        if (before != nullptr && before->file == page.file) {
            page.size = before->size;
            page.sha256 = before->sha256;
            continue;
        }
        before = &page;
        Outcome outcome;
        try {
            const Content content = file.open(found->path, page.size = found->signature.size);
            page.sha256 = sha256_of(content);
            if (needs_text) {
                const Input input{
                    .content = content, .type = identify(content), .identity = page.sha256.bytes()};
                const Tags needs = tools_.steering.needs_of_type(input.type);
                if (!tools_.steering.is_here(needs)) return needs;
                add_allowance(content.size());
                begin_value(Field::body);
                const ParseResult result = run_parser(input, choose_ocr(needs));
                if (result.needs_ocr) return tools_.steering.with_ocr(needs);
                outcome = result.outcome;
            }
        } catch (const Trouble& trouble) {
            outcome = trouble.outcome();
        }
        if (!outcome.ok()) note_outcome(outcome, "page " + page.number);
        end_step(0);
    }
    return {};
}

void ProducedVisit::restart() {
    Visit::restart();
    has_body_ = false;
    flags_.clear();
    for (const FieldValue& value : document_.values) {
        if (value.field == Field::flag) {
            flags_.push_back(value.text);
        } else {
            level_.text.add(value.field, value.text);
        }
    }
    begin_value(Field::body);
}

void ProducedVisit::set_type(std::string_view type) {
    if (stage_ == Stage::native) Visit::set_type(type);
}

void ProducedVisit::begin_value(Field field) {
    const bool is_wanted = stage_ == Stage::native
                               ? !has_supplied_text_ && !given_[static_cast<size_t>(field)]
                           : stage_ == Stage::pages
                               ? field == Field::body || field == Field::flag || field >= Field::first_custom
                               : true;
    field_ = is_wanted ? std::optional(field) : std::nullopt;
    if (field_ == Field::flag) {
        flags_.emplace_back();
    } else if (is_wanted) {
        Visit::begin_value(field);
    }
}

void ProducedVisit::text(std::string_view utf8) {
    if (field_ == Field::flag) {
        flags_.back() += utf8;
    } else if (field_) {
        has_body_ |= field_ == Field::body && !trim(utf8).empty();
        Visit::text(utf8);
    }
}

void ProducedVisit::declare_children(uint64_t count) {
    if (stage_ == Stage::native && document_.attachments == 0) Visit::declare_children(count);
}

void ProducedVisit::begin_child(const Child& child) {
    if (stage_ == Stage::native && document_.attachments == 0) Visit::begin_child(child);
}

/// A restart point would be an offset in only one of the item's files.
void ProducedVisit::note_scanned(uint64_t /*offset*/) {
    end_step(0);
}

Meta ProducedVisit::complete_item() {
    std::ranges::sort(flags_);
    flags_.erase(std::unique(flags_.begin(), flags_.end()), flags_.end());
    for (const std::string& flag : flags_) level_.text.add(Field::flag, flag);

    if (!work_item_.content || document_.kind == Kind::message) item_.kind = document_.kind;
    // A container is never delivered by itself, but this one was produced as a document.
    if (item_.kind == Kind::container && item_.family == item_.id) item_.kind = Kind::document;
    item_.children = std::max(item_.children, document_.attachments);
    if (fault_count_ > most_faults_shown)
        faults_.push_back(format_count(fault_count_ - most_faults_shown, "more fault"));
    if (!faults_.empty()) {
        if (!item_.outcome.ok()) faults_.push_back(item_.outcome.reason);
        item_.outcome = {item_.outcome.ok() ? Status::partial : item_.outcome.status,
                         fmt::to_string(fmt::join(faults_, "; "))};
    }
    return document_.files.to_meta();
}

}  // namespace windrow::extract
