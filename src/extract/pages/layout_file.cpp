#include "extract/pages/layout_file.h"

#include "base/checksum.h"
#include "base/error.h"
#include "base/serial.h"

namespace windrow::extract {
namespace {

struct Trailer {
    uint64_t index_offset;
    uint64_t index_checksum;
};

}  // namespace

void LayoutWriter::append(std::string_view bytes) {
    file_.write_at(size_, bytes);
    size_ += bytes.size();
}

void LayoutWriter::finish(const LayoutIndex& index) {
    const std::string packed = pack(index);
    const Trailer trailer{size_, hash64(packed)};
    append(packed + std::string(bytes_of(trailer)));
    file_.close();
}

LayoutIndex read_layout_index(const File& file) {
    const auto read = [&](uint64_t begin, uint64_t end) {
        std::string bytes(end - begin, '\0');
        file.read_at(begin, bytes);
        return bytes;
    };
    if (const uint64_t size = file.size(); size >= sizeof(Trailer)) {
        const uint64_t end = size - sizeof(Trailer);
        const auto trailer = load<Trailer>(read(end, size).data());
        const std::string packed = read(std::min(trailer.index_offset, end), end);
        if (hash64(packed) == trailer.index_checksum) return unpack<LayoutIndex>(packed);
    }
    throw DamageError(file.path() + " is damaged");
}

}  // namespace windrow::extract
