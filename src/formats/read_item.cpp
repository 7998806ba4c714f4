#include "formats/read_item.h"

#include "formats/registry.h"

namespace windrow {

void read_item(const Input& input, Sink& sink) {
    parse_as_typed(input, sink);
}

}  // namespace windrow
