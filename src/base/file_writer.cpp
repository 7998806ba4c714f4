#include "base/file_writer.h"

#include "base/checksum.h"
#include "base/direct_writer.h"
#include "base/simd.h"

namespace windrow::inline base {
namespace {

constexpr size_t buffer_size = 128 * checksum_page_size;

}  // namespace

struct FileWriter::Output {
    File file;
    DirectWriter writer{file, buffer_size};
};

FileWriter::FileWriter(const std::string& path) : output_(new Output{File::create(path)}) {}
FileWriter::~FileWriter() = default;

void FileWriter::append(std::string_view bytes) {
    while (!bytes.empty()) {
        const size_t held = size_ % buffer_size;
        const std::string_view taken = bytes.substr(0, buffer_size - held);
        copy_bytes(taken, output_->writer.buffer() + held);
        bytes.remove_prefix(taken.size());
        if ((size_ += taken.size()) % buffer_size == 0) write(buffer_size);
    }
}

uint64_t FileWriter::finish() {
    write(size_ % buffer_size);
    output_->writer.wait();
    output_->file.finish();
    return checksum_;
}

void FileWriter::write(size_t size) {
    checksum_ += checksum_pages({output_->writer.buffer(), size}, size_ - size);
    output_->writer.write(size_ - size, size);
}

}  // namespace windrow::inline base
