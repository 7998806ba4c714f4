#pragma once

#include <cstdint>
#include <string_view>

#include "formats/ole/binary.h"

namespace windrow::formats::ole {

/// A Word document's streams, and the header that says where their parts lie.
struct WordFile {
    /// Offsets in the header.
    enum Field : uint16_t {
        version = 0x02,
        language = 0x06,
        next_header_page = 0x08,
        options = 0x0A,
        encryption = 0x0E,
        character_set = 0x14,
        text_begin = 0x18,
        text_end = 0x1C,
        table_count = 0x98,
        old_character_page_count = 0x18E,
        old_paragraph_page_count = 0x190,
    };

    enum Option : uint16_t {
        fast_saved = 0x4,
        encrypted = 0x100,
        second_table = 0x200,
        /// Before Word 97, this option says that all text is in UTF-16.
        wide_characters = 0x1000,
        obfuscated = 0x8000,
    };

    /// Numbers in the header's list of tables.
    enum Table : uint8_t {
        styles = 1,
        character_pages = 12,
        paragraph_pages,
        fonts = 15,
        commands = 24,
        associations = 32,
        pieces,
        comment_authors = 36,
        merge_state = 44,
        drawings = 50,
        revision_authors,
        variables = 60,
        save_history = 71,
        file_names,
        lists,
        list_overrides,
        newer_merge_state = 126,
        merge_source,
    };

    /// It lies in the document stream, and runs on to that stream's end.
    std::string_view header;
    std::string_view document = header;
    /// Before Word 97 the tables are in the document stream too.
    std::string_view tables = document;
    std::string_view data = {};

    bool is_old() const { return at<uint16_t>(header, version) < 106; }
    bool has(Option option) const { return (at<uint16_t>(header, options) & option) != 0; }
    /// Empty if this version of Word has none. Throws DamageError.
    std::string_view table(Table number) const;
    /// The same, and all that follows it in its stream.
    std::string_view from_table(Table number) const;
};

}  // namespace windrow::formats::ole
