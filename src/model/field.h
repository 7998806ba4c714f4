#pragma once

#include <cstdint>

namespace windrow::inline model {

/// What a span of text is. The text store holds these numbers: add to the end only.
enum class Field : uint8_t {
    body,
    title,
    author,
    subject,
    from,  ///< This and the next three: one mailbox a value, as "Name <address>" or the address alone.
    to,
    cc,
    bcc,
    date,  ///< When a message was sent, or a document's own date. Every date is as format_utc writes it.
    url,
    message_id,   ///< With its angle brackets.
    in_reply_to,  ///< This and the next: one message id a value.
    references,
    header,  ///< Another mail header that holds an address or someone's words, as "Name: value" on one line.
    flag,    ///< One of `flags`, at most once each.
    name,    ///< The rank that finishes an item adds this.
    // The next eight come from the catalog. Text that was stored in format 2 repeats them.
    type,
    kind,
    status,
    custodian,
    size,
    md5,
    sha1,
    sha256,
    // A job's own field may have the name of one of the next eight, and then hides it.
    modified,  ///< This and the next two: the FileTimes that the item's disk or container gives.
    created,
    accessed,
    received,          ///< When a message arrived.
    document_created,  ///< This and the next: what a document says of itself.
    document_modified,
    editor,    ///< Who saved a document last.
    property,  ///< "name=value", as make_property writes it. It appears in `meta` under its own name.
    /// From here to 127 are the fields that job files define.
    first_custom = 32,
};

}  // namespace windrow::inline model
