#include "formats/audio/tags.h"

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "formats/sdk/blob.h"

namespace windrow::formats {

void MediaTags::add(std::string_view key, std::string_view text) {
    const std::string name = to_lower(key);
    // A file's time of creation is a mere date, but the year of a song is also a word to search for.
    if (name == "creation_time") return void(description_.add_date(Field::document_created, text));
    if (name == "date") description_.add_date(Field::document_created, text);
    const bool is_author = name == "artist" || name == "author";
    description_.add(name == "title" ? Field::title : is_author ? Field::author : Field::body, text);
}

void MediaTags::add_file(std::string_view name, std::string_view bytes) {
    if (bytes.empty()) return;
    ++children_;
    sink_.begin_child({children_,
                       name.empty() ? "object-" + std::to_string(children_) : extract::to_utf8(name),
                       name.empty()});
    sink_.child_bytes(bytes);
    sink_.end_child({});
}

void MediaTags::add_binary(std::string_view bytes) {
    const std::optional<std::string> text = text_of_blob(bytes, input_.settings->schema);
    text ? add({}, *text) : add_file({}, bytes);
}

}  // namespace windrow::formats
