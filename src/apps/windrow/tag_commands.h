#pragma once

#include "apps/common/command.h"

namespace windrow::apps {

Command tag_command();
Command predict_command();

}  // namespace windrow::apps
