#include "extract/source/s3/object_file.h"

#include <utility>

#include "base/error.h"

namespace windrow::extract::s3 {
namespace {

constexpr uint64_t block_size = uint64_t{1} << 20;
constexpr size_t cached_blocks = 256;
constexpr uint64_t most_blocks_ahead = 16;

}  // namespace

ObjectFile::ObjectFile(std::string url, const FileSignature& signature, const std::string& scratch,
                       uint64_t start)
    : url_(std::move(url)),
      signature_(signature),
      start_(start),
      cache_(File::create_unnamed(scratch)),
      slots_(cached_blocks, UINT64_MAX),
      served_(url_, [this](uint64_t offset, size_t size, const std::stop_token& closing) {
          return read(offset, size, closing);
      }) {}

std::string ObjectFile::read(uint64_t offset, size_t size, const std::stop_token& closing) {
    std::string bytes(size, '\0');
    for (size_t done = 0; done < size;) {
        const uint64_t block = (offset + done) / block_size;
        const uint64_t within = (offset + done) % block_size;
        request(block);
        if (std::exchange(last_block_, block) != block) read_ahead(block);
        if (!holds(block)) await_block(block, closing);
        const size_t wanted = std::min(size - done, block_size - within);
        if (cache_.read_at(block % cached_blocks * block_size + within, {&bytes[done], wanted}) < wanted)
            throw Error("it was read past its end");
        done += wanted;
    }
    return bytes;
}

void ObjectFile::request(uint64_t block) {
    if (!holds(block)) coming_.try_emplace(block, url_, start_ + block * block_size, block_size);
}

/// The longer the stretch that has been read up to here, the farther ahead.
void ObjectFile::read_ahead(uint64_t block) {
    if (coming_.size() > 3 * most_blocks_ahead) {
        std::erase_if(coming_, [&](const auto& each) { return each.first - block > most_blocks_ahead; });
    }
    const uint64_t end = expected_end_ / block_size;
    const uint64_t floor = block > end ? end + 1 : 0;
    uint64_t stretch = 0;
    while (stretch < most_blocks_ahead / 4 && block - stretch > floor && holds(block - stretch - 1))
        ++stretch;
    const uint64_t last = std::min(
        {block + 4 * stretch, block > end ? UINT64_MAX : end, (signature_.size - start_ - 1) / block_size});
    while (block < last) request(++block);
}

void ObjectFile::await_block(uint64_t block, const std::stop_token& closing) {
    Fetch fetch = std::move(coming_.extract(block).mapped());
    while (!fetch.wait_for(std::chrono::milliseconds(100))) {
        if (closing.stop_requested()) throw Error("it was closed");
    }
    const Bytes got = fetch.take();
    if (got.signature != signature_) throw Error("the object changed while it was being read");
    slots_[block % cached_blocks] = UINT64_MAX;
    cache_.write_at(block % cached_blocks * block_size, got.bytes);
    slots_[block % cached_blocks] = block;
}

}  // namespace windrow::extract::s3
