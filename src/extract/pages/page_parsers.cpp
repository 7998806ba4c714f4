#include "extract/pages/page_parsers.h"

#include "base/spawn.h"
#include "model/page_requests.h"

namespace windrow::extract {

PageParsers::PageParsers(const ExtractSettings& settings)
    : settings_{.passwords = settings.formats.passwords, .scratch = settings.formats.scratch},
      renderer_(settings.parser, settings_),
      office_(settings.parser, settings_) {}

ParseResult PageParsers::ask(std::string_view type, std::string_view request, const Content& content,
                             Answers& answers, Slice slice) {
    if (request.size() > SharedMemory::message_capacity / 2)
        return {{Status::limit, "its headers are too long"}};
    if (content.file() == nullptr && content.size() > sizeof(SharedMemory::content)) {
        const File copy = memory_file("a copy in memory", content.bytes());
        return ask(type, request, Content(copy, content.size()), answers, slice);
    }
    slice.end = std::min(slice.end, content.size());
    // With this scope, a parser neither refines the type nor looks for readable strings after a failure.
    const Input input{
        .content = content, .type = type, .name = request, .scope = Scope::slice, .slice = slice};
    return (type == pages::office_type ? office_ : renderer_).parse(input, answers);
}

}  // namespace windrow::extract
