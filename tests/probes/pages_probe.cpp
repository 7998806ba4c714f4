// pages-probe INDEX FOLDER [NAME=VALUE]... < IDS
// Draws each item into FOLDER/ID-PAGE.EXTENSION, and prints a line of JSON about it. As in an export, one
// renderer lays out and another draws.

#include <fmt/core.h>

#include <fstream>
#include <iostream>
#include <map>

#include "base/error.h"
#include "base/json.h"
#include "base/quantity.h"
#include "extract/fetch/native.h"
#include "extract/pages/page_renderer.h"
#include "index/read/item_tree.h"
#include "index/read/whole_text.h"

namespace windrow {
namespace {

void write_outcome(JsonWriter& json, const Outcome& outcome) {
    json.key("status").string(name_of(outcome.status)).key("reason").string(outcome.reason);
}

void run(const index::Index& index, const std::string& folder, std::map<std::string, std::string> options) {
    options.insert({{"memory", "1G"}, {"seconds", "60"}, {"zone", "UTC"}});
    const TemporaryFolder scratch(folder);
    const extract::ExtractSettings settings{
        .parser = {parse_size(options["memory"]).value(), std::stoull(options["seconds"]), 0},
        .formats = {.passwords = {"wrong", options["password"]}, .scratch = scratch.path()}};
    const ImageStyle style{options["format"] == "pdf" ? ImageFormat::pdf : ImageFormat::tiff,
                           options.contains("colour"), options["zone"],
                           options["paper"] == "a4" ? Paper::a4 : Paper::letter};
    extract::require_page_renderer();
    extract::PageRenderer first(settings, style);
    extract::PageRenderer second(settings, style);
    const extract::Stamps stamps{[](uint64_t page) { return fmt::format("ABC-{:09}", page + 1); },
                                 options["legend"]};
    for (std::string id; std::getline(std::cin, id);) {
        const RowRef row = index.require(ItemId::parse(id).value());
        const Item item = index.item(row);
        std::string bytes;
        extract::fetch_native(index::lineage_of(index, row), settings,
                              [&](std::string_view more) { bytes += more; });
        std::vector<std::string> attachments;
        for (const RowRef child : index.children(item)) attachments.emplace_back(index.item(child).name());
        const Content native(bytes);
        const extract::Layout layout = first.lay_out(
            item, options.contains("no-natives") ? nullptr : &native,
            [&](const auto& take) { index::for_each_text_piece(index, row, take, TimeZone(style.timezone)); },
            attachments, scratch / "layout");

        const auto take = [&](const extract::DrawnFile& file) {
            std::ofstream(fmt::format("{}/{}-{:04}.{}", folder, id, file.page, file.extension), std::ios::app)
                << file.bytes;
        };
        JsonWriter json;
        write_outcome(json.begin_object().key("id").string(id).key("pages").number(layout.pages),
                      layout.outcome);
        json.key("failed").begin_array();
        if (layout.pages == 0) {
            second.draw_slip_sheet({"Not drawn", std::string(item.name())}, stamps, take);
        } else {
            for (const extract::FailedPage& page :
                 second.draw(scratch / "layout", layout.pages, stamps, take)) {
                write_outcome(json.begin_object().key("page").number(page.page), page.outcome);
                json.end_object();
            }
        }
        std::cout << json.end_array().end_object().take() << '\n' << std::flush;
    }
}

}  // namespace
}  // namespace windrow

int main(int argument_count, char** arguments) try {
    if (argument_count < 3)
        throw windrow::UsageError("usage: pages-probe INDEX FOLDER [NAME=VALUE]... < IDS");
    std::map<std::string, std::string> options;
    for (const std::string option : std::span(arguments + 3, argument_count - 3))
        options[option.substr(0, option.find('='))] = option.substr(option.find('=') + 1);
    windrow::run(windrow::index::Index(std::string(arguments[1])), arguments[2], options);
} catch (const std::exception& error) {
    windrow::print_diagnostic(error.what());
    return windrow::exit_status_for(error);
}
