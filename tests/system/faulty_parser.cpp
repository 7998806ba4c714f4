// Stands in for windrow-parser in tests. It reads as the real one does, and then misbehaves if the item is
// HTML or a record that holds <!--FAULT:crash-->, or hang, exit, memory, throw or kill.

#include <unistd.h>

#include <csignal>
#include <stdexcept>
#include <vector>

#include "extract/sandbox/server.h"
#include "formats/sdk/read_item.h"
#include "formats/sdk/registry.h"

namespace {

void eat_memory() {
    std::vector<std::string> hoard;
    while (true) hoard.emplace_back(size_t{16} << 20, 'x');
}

void parse_then_fail(const windrow::Input& input, windrow::Sink& sink) {
    windrow::formats::read_item(input, sink);
    if (input.type != "text/html" && !input.type.ends_with("-record")) return;
    std::string buffer;
    const std::string_view head = input.content.read(0, 4096, buffer);
    const auto wants = [&](const std::string& fault) {
        return head.find("<!--FAULT:" + fault + "-->") != std::string_view::npos;
    };
    if (wants("crash")) std::raise(SIGSEGV);
    if (wants("kill")) std::raise(SIGKILL);
    if (wants("exit")) ::_exit(7);
    if (wants("memory")) eat_memory();
    if (wants("throw")) throw std::logic_error("on purpose");
    while (wants("hang")) ::pause();
}

}  // namespace

int main(int argument_count, char** arguments) {
    windrow::formats::start_formats();
    return windrow::extract::serve_rank(argument_count, arguments,
                                        {windrow::formats::refine_type, parse_then_fail});
}
