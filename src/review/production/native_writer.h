#pragma once

#include <string_view>

#include "extract/sandbox/process.h"
#include "review/production/rank_context.h"

namespace windrow::review {

/// Puts natives into a volume, in the form that its style asks for.
class NativeWriter {
  public:
    explicit NativeWriter(RankContext& context)
        : context_(context), parser_(context.extract.parser, context.extract.formats) {}

    /// Requires the document's number. Sets its `native`.
    void write(PlannedDocument& document, const Item& item, const Content& content);

  private:
    /// False, with a problem noted, if the native cannot be converted.
    bool convert(PlannedDocument& document, const Item& item, const Content& content,
                 std::string_view extension);

    RankContext& context_;
    extract::ParserProcess parser_;
};

/// Writes and closes the file. Throws Error unless the bytes are the item's.
void copy_native(const Item& item, const Content& content, File file);

}  // namespace windrow::review
