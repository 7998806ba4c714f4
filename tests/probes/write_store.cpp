// write-store FILE [ATTACHED]: makes a PST with one message for each line of standard input. A line is a
// body, or a body, subject, author, recipient and perhaps the delegate who sent it, with tabs between them.
// Such mail is sent at the start of 2001. Any cell may instead set a number, as in 00170003=2, or a time in
// seconds since 1970, as in 0E060040=978354000. The store also holds a deleted message, which has an
// attachment if ATTACHED gives its text.

#include <array>
#include <iostream>
#include <sstream>

#include "../formats/outlook/store_writer.h"
#include "base/file.h"

namespace {

std::string file_time(int64_t seconds) {
    return windrow::packed((11'644'473'600 + seconds) * 10'000'000);
}

/// False if the cell is a text.
bool set_number(windrow::Values& values, const std::string& cell) {
    if (cell.find_first_not_of("0123456789ABCDEF") != 8 || cell[8] != '=') return false;
    const auto tag = static_cast<uint32_t>(std::stoul(cell, nullptr, 16));
    const int64_t number = std::stoll(cell.substr(9));
    values[tag] = (tag & 0xFFFF) == 0x40 ? file_time(number) : windrow::packed(static_cast<int32_t>(number));
    return true;
}

}  // namespace

int main(int argument_count, char** arguments) try {
    using windrow::StoreWriter;
    if (argument_count != 2 && argument_count != 3) return 2;
    constexpr uint32_t inbox = 0x8062;
    constexpr int64_t start_of_2001 = 978'307'200;
    constexpr std::array<uint32_t, 5> text_tags = {0x1000001E, 0x0037001E, 0x5D02001E, 0x0E04001E,
                                                   0x5D01001E};
    StoreWriter store;
    store.add(StoreWriter::root_folder, StoreWriter::root_folder, {store.properties({{0x3001001E, "Root"}})});
    store.add(inbox, StoreWriter::root_folder, {store.properties({{0x3001001E, "Inbox"}})});
    uint32_t id = 0x200024;
    std::vector<uint32_t> ids;
    for (std::string line; std::getline(std::cin, line); id += 32) {
        windrow::Values values = {{0x001A001E, "IPM.Note"}};
        std::istringstream cells(line);
        size_t texts = 0;
        for (std::string cell; std::getline(cells, cell, '\t');) {
            if (!set_number(values, cell)) values[text_tags.at(texts++)] = cell;
        }
        if (texts > 1) values.try_emplace(0x00390040, file_time(start_of_2001));
        store.add(id, inbox, {store.properties(values)});
        ids.push_back(id);
    }
    // pffexport finds messages only in their folder's table of contents.
    constexpr uint32_t contents_table = inbox + 12;
    if (!ids.empty() && ids.size() <= 600) store.add(contents_table, 0, {store.table(ids)});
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
