// windrow-parser: the child process in which formats run.

#include "formats/read_item.h"
#include "formats/registry.h"
#include "parser/server.h"

int main(int argument_count, char** arguments) {
    windrow::start_formats();
    return windrow::serve_rank(argument_count, arguments, {windrow::refine_type, windrow::read_item});
}
