#pragma once

#include "index/read/index.h"

// Some members of a family are furniture, such as a logo, that unrelated families share. That one of them
// is in a withheld family is no reason to withhold its copies.
namespace windrow::review {

/// Whether the item is a picture within a document or within the body of a message.
bool is_inline_picture(const index::Index& index, const Item& item);

/// Whether it is an inline picture that the native of its parent holds, so that a delivery can do without it.
bool is_shown_by_parent(const index::Index& index, const Item& item);

/// Whether mail programs attach such a file to one message after another: a small picture, the sender's
/// card, or a footer that Exchange has named ATT00001.txt.
bool is_like_a_signature(const Item& item);

}  // namespace windrow::review
