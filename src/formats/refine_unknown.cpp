#include <magic.h>

#include <memory>

#include "base/ascii.h"
#include "base/error.h"
#include "formats/formats.h"
#include "identify/file_types.h"

namespace windrow {
namespace {

magic_t magic_database() {
    thread_local const auto database = [] {
        std::unique_ptr<magic_set, void (*)(magic_t)> opened(
            magic_open(MAGIC_MIME_TYPE | MAGIC_NO_CHECK_COMPRESS | MAGIC_NO_CHECK_TEXT |
                       MAGIC_NO_CHECK_ENCODING | MAGIC_NO_CHECK_CSV | MAGIC_NO_CHECK_JSON),
            magic_close);
        if (!opened || magic_load(opened.get(), nullptr) != 0)
            throw Error("libmagic cannot load its database");
        return opened;
    }();
    return database.get();
}

}  // namespace

std::string refine_unknown(const Content& content) {
    constexpr size_t head_size = size_t{1} << 20;
    std::string buffer;
    const std::string_view head = content.read(0, head_size, buffer);
    const char* answer = magic_buffer(magic_database(), head.data(), head.size());
    const std::string type = to_lower(answer != nullptr ? answer : types::unknown);
    // identify() has ruled out text and mail.
    return type.starts_with("text/") || type.starts_with("message/") ? std::string(types::unknown) : type;
}

}  // namespace windrow
