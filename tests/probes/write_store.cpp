// write-store FILE [ATTACHED]: makes a PST with one message for each line of standard input. A line is a
// body, or a body, subject, author, recipient and perhaps the delegate who sent it, with tabs between them.
// Such mail is sent at the start of 2001. The store also holds a deleted message, which has an attachment if
// ATTACHED gives its text.

#include <iostream>
#include <sstream>

#include "../formats/outlook/store_writer.h"
#include "base/file.h"

int main(int argument_count, char** arguments) try {
    using windrow::StoreWriter;
    if (argument_count != 2 && argument_count != 3) return 2;
    constexpr uint32_t inbox = 0x8062;
    constexpr uint64_t start_of_2001 = (11'644'473'600 + 978'307'200) * 10'000'000;
    StoreWriter store;
    store.add(StoreWriter::root_folder, StoreWriter::root_folder, {store.properties({{0x3001001E, "Root"}})});
    store.add(inbox, StoreWriter::root_folder, {store.properties({{0x3001001E, "Inbox"}})});
    uint32_t id = 0x200024;
    for (std::string line; std::getline(std::cin, line); id += 32) {
        windrow::Values values = {{0x001A001E, "IPM.Note"}};
        std::istringstream cells(line);
        for (const uint32_t tag : {0x1000001E, 0x0037001E, 0x5D02001E, 0x0E04001E, 0x5D01001E}) {
            if (std::string cell; std::getline(cells, cell, '\t')) values[tag] = cell;
        }
        if (values.size() > 2) values[0x00390040] = windrow::packed(start_of_2001);
        store.add(id, inbox, {store.properties(values)});
    }
    uint64_t attachments = 0;
    if (argument_count == 3) {
        const StoreWriter::Node file = {
            store.properties({{0x37050003, windrow::packed(1)}, {0x3707001E, "attached.txt"}},
                             {{0x37010102, windrow::packed(0x803F)}}),
            store.subnodes({{0x803F, {store.block(arguments[2])}}})};
        attachments = store.subnodes({{0x671, {store.attachment_table(0x8025)}}, {0x8025, file}});
    }
    store.add_deleted(id, inbox,
                      {store.properties({{0x001A001E, "IPM.Note"}, {0x1000001E, "deleted"}}), attachments},
                      attachments == 0 ? 1 : 6);
    windrow::File::create(arguments[1]).write_at(0, store.finish());
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
