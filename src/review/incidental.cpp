#include "review/incidental.h"

#include <algorithm>

#include "base/ascii.h"
#include "extract/identify/file_types.h"
#include "model/document.h"
#include "model/inline_pictures.h"
#include "model/produced_files.h"
#include "model/schema.h"

namespace windrow::review {
namespace {

/// Whether the name is `stem`, at least three digits and an extension.
bool is_numbered(std::string_view name, std::string_view stem) {
    name = name.substr(0, name.rfind('.'));
    return name.starts_with(stem) && name.size() >= stem.size() + 3 &&
           std::ranges::all_of(name.substr(stem.size()), is_digit);
}

}  // namespace

bool is_inline_picture(const index::Index& index, const Item& item) {
    if (item.kind != Kind::image || item.family == item.id) return false;
    const RowRef parent = index.require(item.parent);
    const Kind parent_kind = index.item(parent).kind;
    if (parent_kind != Kind::message) return parent_kind != Kind::container;
    // Outlook's name for a picture in the body, such as image001.png.
    if (is_numbered(item.name(), "image")) return true;
    if (!index.schema().text) return false;

    const std::string mark = inline_picture_header(item.locator);
    const std::string document = index.document(parent);
    DocumentReader reader(document);
    for (Span span; reader.next(span);) {
        if (span.field == Field::header && span.text == mark) return true;
    }
    return false;
}

bool is_shown_by_parent(const index::Index& index, const Item& item) {
    if (item.children > 0 || !item.digests.sha256 || !is_inline_picture(index, item)) return false;
    // A received production, a chat and some mail stores keep such a picture in a file of its own.
    if (is_produced(item)) return false;
    const Item parent = index.item(index.require(item.parent));
    return parent.digests.sha256 && (parent.kind != Kind::message || parent.type == extract::types::mail ||
                                     parent.type == "application/vnd.ms-outlook");
}

bool is_like_a_signature(const Item& item) {
    // Nearly all logos are smaller, and a legible scan or photograph of a page is larger.
    constexpr uint64_t largest = uint64_t{20} << 10;
    return item.size <= largest &&
           (item.kind == Kind::image || item.kind == Kind::contact || is_numbered(item.name(), "ATT"));
}

}  // namespace windrow::review
