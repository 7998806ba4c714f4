#include "model/parse_settings.h"

#include "model/sink.h"

namespace windrow::inline model {

const ParseSettings no_settings;

}  // namespace windrow::inline model
