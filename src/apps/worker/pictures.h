#pragma once

#include "pipeline/config/picture_request.h"

namespace windrow::apps {

/// Answers the server's orders until its input ends, or none has come for some minutes.
void draw_pictures(const pipeline::PictureRequest& request);

}  // namespace windrow::apps
