#include "pipeline/config/picture_request.h"

#include <unistd.h>

#include <cerrno>

namespace windrow::pipeline {
namespace {

std::optional<std::string> read_exactly(int pipe, size_t size) {
    std::string bytes(size, '\0');
    for (size_t done = 0; done < size;) {
        const ssize_t got = TEMP_FAILURE_RETRY(::read(pipe, bytes.data() + done, size - done));
        if (got <= 0) return std::nullopt;
        done += got;
    }
    return bytes;
}

}  // namespace

bool send_message(int pipe, std::string_view message) {
    const uint64_t size = message.size();
    const std::string framed = std::string(bytes_of(size)) += message;
    for (std::string_view rest = framed; !rest.empty();) {
        const ssize_t written = TEMP_FAILURE_RETRY(::write(pipe, rest.data(), rest.size()));
        if (written < 0) return false;
        rest.remove_prefix(written);
    }
    return true;
}

std::optional<std::string> receive_message(int pipe) {
    const std::optional<std::string> size = read_exactly(pipe, sizeof(uint64_t));
    return size ? read_exactly(pipe, load<uint64_t>(size->data())) : std::nullopt;
}

}  // namespace windrow::pipeline
