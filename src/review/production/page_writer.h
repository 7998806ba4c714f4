#pragma once

#include <string>
#include <vector>

#include "review/production/rank_context.h"

namespace windrow::review {

/// Makes a volume's page images, in two passes.
class PageWriter {
  public:
    /// Requires a volume with page images.
    explicit PageWriter(RankContext& context);

    /// Sets the layout of each document that is to be drawn.
    void lay_out(Plan& batch);

    /// Whether some or all of a laid-out document is missing from its pages, so that its native must go too.
    static bool is_incomplete(const PlannedDocument& document) {
        return document.treatment == Treatment::drawn &&
               (document.layout.pages == 0 || !document.layout.outcome.ok());
    }

    /// Writes a numbered document's pages or its slip sheet, and adds their lines to `opt`. A page that fails
    /// changes its layout's outcome.
    void write(PlannedDocument& document, const Item& item, std::string& opt);

  private:
    RankContext& context_;
    extract::PageRenderer renderer_;
};

/// A native that the fetch pass has left in the work folder, on any rank.
File open_staged_native(const RankContext& context, const PlannedDocument& document, const Item& item);

/// What stands on a withheld attachment's slip sheet and in its text file.
std::string describe_withholding(const PlannedDocument& document);

}  // namespace windrow::review
