#include "model/content.h"

#include <cerrno>

#include "base/error.h"
#include "model/served_file.h"
#include "model/status.h"

namespace windrow {

std::string_view Content::read(uint64_t offset, size_t size, std::string& buffer) const {
    if (offset >= size_) return {};
    size = std::min<uint64_t>(size, size_ - offset);
    if (file_ == nullptr) return bytes_.substr(offset, size);

    if (buffer.size() < size) buffer.resize(size);
    try {
        if (file_->read_at(offset, {buffer.data(), size}) == size) return {buffer.data(), size};
    } catch (const SystemError& error) {
        if (error.code() != ESPIPE) throw Trouble(Status::unreadable, error.cause());
        read_served(*file_, offset, {buffer.data(), size});
        return {buffer.data(), size};
    }
    throw Trouble(Status::unreadable, "the file shrank while it was being read");
}

}  // namespace windrow
