#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

// What the matchers need of a segment's inverted index. These are concepts, since a virtual call for each
// posting would cost more than decoding it. A docid is a row's number in its segment, plus one.
namespace windrow::index {

/// The docid or position of a cursor that has passed its last.
constexpr uint32_t end_of_list = UINT32_MAX;

/// Steps forward through the documents that have a term. A new cursor is at the first of them.
template <class Cursor>
concept PostingCursor = std::move_constructible<Cursor> && requires(Cursor cursor, uint32_t docid) {
    // The number of documents in the whole list, removed ones included.
    { cursor.size() } -> std::same_as<uint64_t>;
    { cursor.docid() } -> std::same_as<uint32_t>;
    // How often the term occurs in this document.
    { cursor.count() } -> std::same_as<uint32_t>;
    cursor.next();
    // Moves to the first document from `docid` on, but never back, and returns that document's docid.
    { cursor.skip_to(docid) } -> std::same_as<uint32_t>;
};

/// Steps forward through a term's positions in one document after another.
template <class Cursor>
concept PositionCursor = std::move_constructible<Cursor> && requires(Cursor cursor, uint32_t docid) {
    // Moves to the first position in a document, and returns it.
    { cursor.open(docid) } -> std::same_as<uint32_t>;
    { cursor.position() } -> std::same_as<uint32_t>;
    { cursor.next() } -> std::same_as<uint32_t>;
};

/// Makes the cursors of one segment, which it must outlive. An unknown term has an empty list.
template <class Source>
concept PostingSource = requires(const Source& source, std::string_view term) {
    { source.postings_of(term) } -> PostingCursor;
    { source.positions_of(term) } -> PositionCursor;
    // Every document, with its length for a count.
    { source.lengths() } -> PostingCursor;
    { source.has_term_starting(term) } -> std::same_as<bool>;
};

}  // namespace windrow::index
