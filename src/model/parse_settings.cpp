#include "model/parse_settings.h"

#include "model/sink.h"

namespace windrow {

const ParseSettings no_settings;

}  // namespace windrow
