// write-store FILE: makes a PST with one message for each line of standard input.

#include <iostream>

#include "../formats/outlook/store_writer.h"
#include "base/file.h"

int main(int argument_count, char** arguments) try {
    using windrow::StoreWriter;
    if (argument_count != 2) return 2;
    constexpr uint32_t inbox = 0x8062;
    StoreWriter store;
    store.add(StoreWriter::root_folder, StoreWriter::root_folder, {store.properties({{0x3001001E, "Root"}})});
    store.add(inbox, StoreWriter::root_folder, {store.properties({{0x3001001E, "Inbox"}})});
    uint32_t id = 0x200024;
    for (std::string line; std::getline(std::cin, line); id += 32)
        store.add(id, inbox, {store.properties({{0x001A001E, "IPM.Note"}, {0x1000001E, line}})});
    store.add_deleted(id, inbox, {store.properties({{0x001A001E, "IPM.Note"}, {0x1000001E, "deleted"}})});
    windrow::File::create(arguments[1]).write_at(0, store.finish());
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
