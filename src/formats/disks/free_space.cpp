#include "formats/disks/free_space.h"

#include <openssl/evp.h>

#include <array>

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/parsing.h"

namespace windrow::formats {

UnpaddedDigest::UnpaddedDigest() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
    if (!context_ || EVP_DigestInit(context_.get(), EVP_sha256()) != 1) throw std::bad_alloc();
}

void UnpaddedDigest::update(std::string_view bytes) {
    static constexpr std::array<char, 4096> zeros{};
    const size_t size = bytes.find_last_not_of('\0') + 1;
    for (uint64_t step = 0; size > 0 && pending_zeros_ > 0; pending_zeros_ -= step) {
        step = std::min<uint64_t>(pending_zeros_, zeros.size());
        EVP_DigestUpdate(context_.get(), zeros.data(), step);
    }
    EVP_DigestUpdate(context_.get(), bytes.data(), size);
    pending_zeros_ += bytes.size() - size;
}

std::string UnpaddedDigest::finish() {
    std::array<unsigned char, 32> digest{};
    EVP_DigestFinal(context_.get(), digest.data(), nullptr);
    return std::string(bytes_of(digest));
}

bool FreeSpace::add_file_system(const Partition& place) {
    constexpr uint64_t lines_a_second = 100'000;
    set_aside(place.begin, place.end);
    // It prints "4096: Size of Addressable Unit".
    const auto block_size =
        number_in<uint64_t>(start_on(image_, place, sink_, {"blkcat", "-s"}).read_line().value_or(""));
    if (block_size == 0) return false;
    // After a heading, it prints a line such as "1234|f" for each free block.
    Program program = start_on(image_, place, sink_, {"blkls", "-l", "-A"});
    const uint64_t blocks = (place.end - place.begin) / block_size;
    Slice run{0, 0};
    for (uint64_t lines = 1; const std::optional<std::string> line = program.read_line(); ++lines) {
        if (lines % lines_a_second == 0) sink_.allow_seconds(1);
        const auto block = number_in<uint64_t>(*line);
        if (!line->ends_with("|f") || !is_digit(line->front()) || block >= blocks) continue;
        const uint64_t offset = place.begin + block * block_size;
        if (offset != run.end) {
            unallocated_.add(run.begin, run.end);
            run.begin = offset;
        }
        run.end = offset + block_size;
    }
    unallocated_.add(run.begin, run.end);
    return succeeded(program);
}

CarvingResult FreeSpace::carve(const Input& input) const {
    Gaps free = unallocated_;
    uint64_t last_end = 0;
    for (const auto& [begin, end] : set_aside_.ranges()) free.add(std::exchange(last_end, end), begin);
    free.add(last_end, disk_.size());

    const auto is_repeat = [&](uint64_t /*offset*/, const Content& content) {
        UnpaddedDigest digest;
        content.for_each_chunk([&](std::string_view bytes) { digest.update(bytes); });
        return recovered_.contains(digest.finish());
    };
    CarvingSpace space{.read = [&](uint64_t offset, std::span<char> buffer) { disk_.read(offset, buffer); },
                       .next_data = [&](uint64_t offset) { return disk_.next_data(offset); },
                       .is_repeat = is_repeat,
                       .is_disk = true};
    for (const auto& [begin, end] : free.ranges()) {
        if (begin < disk_.size()) space.ranges.push_back({begin, std::min(end, disk_.size())});
    }
    return formats::carve(space, input, sink_);
}

}  // namespace windrow::formats
