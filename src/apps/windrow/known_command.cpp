#include "apps/common/command.h"
#include "apps/common/launch.h"
#include "base/file.h"

namespace windrow::apps {
namespace {

ExitStatus run(const Arguments& arguments) {
    const std::string output = arguments.value("output").value_or("");
    if (output.empty()) throw UsageError("-o SET is missing: the file to write the set to");
    std::vector<std::string> words{sibling_program("windrow-known"), arguments.has("json") ? "json" : "text",
                                   output};
    words.insert(words.end(), arguments.operands.begin(), arguments.operands.end());
    become(words);
}

}  // namespace

Command known_command() {
    return {"known",
            "HASHLIST...",
            "Make a set for --known from NSRL, hash lists or other indexes.",
            {{"output,o", "SET", "the file to write; required"}, json_option},
            run};
}

}  // namespace windrow::apps
