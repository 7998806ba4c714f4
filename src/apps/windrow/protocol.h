#pragma once

#include <vector>

#include "apps/common/command.h"
#include "review/criteria.h"

namespace windrow::apps {

/// A command line, completed from the file that its --protocol names.
struct Choices {
    /// An option on the command line replaces the protocol's. Lines of the screen and --within add up.
    Arguments arguments;
    /// The terms that the protocol lists itself.
    review::List terms = {};
    /// Without their syntax.
    std::vector<review::ScreenLine> screen = {};
};

/// Throws UsageError, with the line, for a protocol that is wrong.
Choices apply_protocol(const Arguments& given);

}  // namespace windrow::apps
