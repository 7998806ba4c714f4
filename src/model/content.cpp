#include "model/content.h"

#include <cerrno>

#include "base/error.h"
#include "base/scratch.h"
#include "model/fault_note.h"
#include "model/served_file.h"
#include "model/status.h"

namespace windrow::inline model {
namespace {

[[noreturn]] void fail(const File& file, const std::string& cause) {
    end_parser_for_fault(FaultNote::Kind::read, cause, path_of_descriptor(file.descriptor()).data());
    if (is_in_scratch(file.path())) throw ScratchError(file.path(), cause);
    throw Trouble(Status::unreadable, cause);
}

void read_from_server(const File& file, uint64_t offset, std::span<char> buffer) {
    try {
        read_served(file, offset, buffer);
    } catch (const ScratchError& error) {
        end_parser_for_fault(FaultNote::Kind::scratch, error.what());
        throw;
    } catch (const Trouble& trouble) {
        fail(file, trouble.what());
    }
}

}  // namespace

std::string_view Content::read(uint64_t offset, size_t size, std::string& buffer) const {
    if (offset >= size_) return {};
    size = std::min<uint64_t>(size, size_ - offset);
    if (file_ == nullptr) return bytes_.substr(offset, size);

    if (buffer.size() < size) buffer.resize(size);
    try {
        if (file_->read_at(offset, {buffer.data(), size}) == size) return {buffer.data(), size};
    } catch (const SystemError& error) {
        if (error.code() != ESPIPE) fail(*file_, error.cause());
        read_from_server(*file_, offset, {buffer.data(), size});
        return {buffer.data(), size};
    }
    fail(*file_, "the file shrank while it was being read");
}

}  // namespace windrow::inline model
