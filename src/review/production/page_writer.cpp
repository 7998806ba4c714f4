#include "review/production/page_writer.h"

#include <fmt/core.h>

#include <utility>

#include "base/shared_files.h"
#include "base/stop.h"
#include "index/read/whole_text.h"
#include "review/production/attachments.h"

namespace windrow::review {
namespace {

void require_staged(const std::string& path, std::optional<uint64_t> size) {
    if (!await_file(path, size)) throw Error(path + " is missing or cut short");
}

/// Says no more than the other side needs, and so gives no reason of Windrow's.
std::vector<std::string> slip_sheet_lines(const PlannedDocument& document, const Item& item) {
    if (document.treatment == Treatment::withheld) return {describe_withholding(document)};
    std::vector<std::string> lines;
    if (document.treatment == Treatment::container) lines.emplace_back("The files in this container follow");
    if (document.treatment == Treatment::drawn)
        lines.emplace_back(document.is_locked ? "This file is locked with a password"
                                              : "This file could not be turned into page images");
    if (document.wants_native) lines.emplace_back("Produced in native form");
    lines.emplace_back(item.name());
    return lines;
}

}  // namespace

std::string describe_withholding(const PlannedDocument& document) {
    return "Withheld: " + document.basis;
}

File open_staged_native(const RankContext& context, const PlannedDocument& document, const Item& item) {
    const std::string path = context.work.staged_native(document.serial);
    require_staged(path, item.size);
    return File::open_to_read(path);
}

PageWriter::PageWriter(RankContext& context)
    : context_(context), renderer_(context.extract, context.form.images.value()) {}

void PageWriter::lay_out(Plan& batch) {
    const index::Index& index = context_.index;
    for (PlannedFamily& family : batch) {
        std::map<ItemId, Attachments> attachments = list_attachments(index, family, context_.order.series);
        for (PlannedDocument& document : family.documents) {
            if (document.treatment != Treatment::drawn) continue;
            throw_if_stopped();
            const Item item = index.item(document.row);
            const File file =
                document.is_drawn_from_native(item) ? open_staged_native(context_, document, item) : File();
            const Content native(file, item.size);
            const auto text = [&](const auto& take) {
                if (index.schema().text)
                    index::for_each_text_piece(index, document.row, take, context_.form.dates.zone);
            };
            document.layout =
                renderer_.lay_out(item, file.is_open() ? &native : nullptr, text, attachments[item.id].names,
                                  context_.files.add(context_.work.staged_layout(document.serial)));
            // A signal that stops the job may have ended the renderer too, which is no verdict on the
            // document.
            throw_if_stopped();
            if (document.layout.outcome.status == Status::unreadable && file.is_open())
                throw Error(fmt::format("cannot read {}: {}", file.path(), document.layout.outcome.reason));
            if (!is_incomplete(document)) continue;
            document.wants_native = document.may_have_native;
            document.problems.push_back(
                (document.layout.pages == 0 ? "it has no page images: " : "its pages are incomplete: ") +
                document.layout.outcome.reason);
        }
    }
}

void PageWriter::write(PlannedDocument& document, const Item& item, std::string& opt) {
    const auto number = [&](uint64_t page) { return context_.order.series.format(document.number + page); };
    File file;
    uint64_t size = 0;
    const auto take = [&](const extract::DrawnFile& drawn) {
        if (!file.is_open() || drawn.page > 0) {
            if (file.is_open()) file.close();
            const std::string path =
                context_.path_for("IMAGES", document.number + drawn.page, drawn.extension);
            file = context_.create(path);
            size = 0;
            opt += fmt::format("{},{},{},{}\r\n", number(drawn.page), base_name(context_.request.folder),
                               context_.shown_path(path),
                               drawn.page == 0 ? fmt::format("Y,,,{}", document.numbers()) : ",,,");
            // An attempt that was killed may have drawn this page in the other form.
            if (context_.form.images->keeps_colour) {
                remove_tree(join_path(context_.work.delivery(),
                                      context_.path_for("IMAGES", document.number + drawn.page,
                                                        drawn.extension == "tif" ? "jpg" : "tif")));
            }
        }
        file.write_at(std::exchange(size, size + drawn.bytes.size()), drawn.bytes);
        throw_if_stopped();
    };
    const extract::Stamps stamps{number, document.legend};
    if (document.layout.pages == 0) {
        renderer_.draw_slip_sheet(slip_sheet_lines(document, item), stamps, take);
    } else {
        const std::string layout = context_.work.staged_layout(document.serial);
        require_staged(layout, std::nullopt);
        for (const extract::FailedPage& failed :
             renderer_.draw(layout, document.layout.pages, stamps, take)) {
            if (failed.outcome.status == Status::unreadable)
                throw Error(fmt::format("cannot read {}: {}", layout, failed.outcome.reason));
            document.layout.outcome = failed.outcome;
            document.wants_native = document.may_have_native;
            document.problems.push_back(
                fmt::format("the page {} failed: {}", number(failed.page), failed.outcome.reason));
        }
    }
    throw_if_stopped();
    file.close();
}

}  // namespace windrow::review
