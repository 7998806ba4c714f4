// windrow-parser: the child process in which formats run.

#include "extract/sandbox/server.h"
#include "formats/sdk/read_item.h"
#include "formats/sdk/registry.h"

int main(int argument_count, char** arguments) {
    windrow::start_formats();
    return windrow::serve_rank(argument_count, arguments, {windrow::refine_type, windrow::read_item});
}
