// windrow-parser: the child process in which formats run.

#include "extract/sandbox/server.h"
#include "formats/sdk/read_item.h"
#include "formats/sdk/registry.h"

int main(int argument_count, char** arguments) {
    using namespace windrow;
    formats::start_formats();
    return extract::serve_rank(argument_count, arguments, {formats::refine_type, formats::read_item});
}
