#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/produced_files.h"
#include "model/sink.h"

namespace windrow::extract {

namespace types {
constexpr std::string_view load_file = "application/x-load-file";
/// A row without a native.
constexpr std::string_view produced_document = "application/x-produced-document";
}  // namespace types

/// What a row of a load file says of its document, before any of the document's files is opened.
struct ProducedDocument {
    std::vector<FieldValue> values;
    /// The text, if the row itself holds it.
    std::string text;
    ProducedFiles files;
    /// How many of its attachments have rows.
    uint64_t attachments = 0;
    /// It counts if there is no native, or if it is `message`.
    Kind kind = Kind::document;
    /// Unless empty, what is wrong with the row, as a reason.
    std::string fault;

    auto members() { return std::tie(values, text, files, attachments, kind, fault); }
};

}  // namespace windrow::extract
