#include <fmt/core.h>

#include "apps/common/command.h"
#include "apps/common/item_output.h"
#include "apps/common/launch.h"
#include "apps/windrow/related_output.h"
#include "apps/windrow/tag_output.h"
#include "base/ascii.h"
#include "base/output.h"
#include "base/utf8.h"
#include "index/remote/open_folder.h"
#include "pipeline/config/settings_reader.h"

namespace windrow::apps {
namespace {

void print_text(const index::Index& index, RowRef item) {
    bool is_in_line = false;
    index::for_each_text_piece(index, item, [&](std::string_view piece) {
        print(printable_text(piece));
        is_in_line = !piece.ends_with('\n');
    });
    if (is_in_line && output_is_terminal()) print("\n");
}

ExitStatus run(const Arguments& arguments) {
    const std::optional<ItemId> id = ItemId::parse(trim(arguments.operands[1]));
    if (!id)
        throw UsageError(fmt::format("`{}` is not an id, which has 32 hex digits", arguments.operands[1]));
    if (arguments.has("native") && (arguments.has("text") || arguments.has("json"))) {
        throw UsageError("--native gives the item's own bytes, so it goes with neither --text nor --json");
    }
    const index::Index index(index::open_folder(arguments.operands[0]));
    const RowRef item = index.require(*id);

    if (arguments.has("native")) {
        if (output_is_terminal())
            throw UsageError("--native does not write to a terminal; redirect it with > FILE");
        pipeline::Settings settings = pipeline::default_settings();
        settings.passwords = arguments.value("passwords").value_or("");
        pipeline::locate_passwords(settings);
        launch_native({index.folder(), id->hex(), settings});
    }
    if (!arguments.has("text") || arguments.has("json")) index.prefetch_item(item);
    if (arguments.has("json") && arguments.has("text")) {
        ItemPrinter(index, "id,text", false).print_json(index, item);
    } else if (arguments.has("json")) {
        JsonWriter json;
        ItemPrinter(index, std::nullopt, false).write_members(json.begin_object(), index, item);
        ItemPrinter(index, "tags,changed_tags,moved_tags,notes", false).write_members(json, index, item);
        write_related(json, index, item);
        print_line(json.end_object().take());
    } else if (arguments.has("text")) {
        print_text(index, item);
    } else {
        ItemPrinter(index, std::nullopt, false).print_list(index, item);
        print_tags(index, item);
        print_related(index, item);
    }
    return exit_done;
}

}  // namespace

Command show_command() {
    return {"show",
            "INDEX ID",
            "Show one item's facts, copies and thread, or its text or bytes.",
            {{"text", "", "its extracted text, from the index alone"},
             {"native", "", "its bytes, from the source, checked against their hash"},
             passwords_option,
             json_option},
            run};
}

}  // namespace windrow::apps
