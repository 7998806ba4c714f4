#include "apps/known/set_writer.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <numeric>

#include "base/checksum.h"
#include "base/file_writer.h"

namespace windrow::apps {

using namespace extract::known;

KnownSetWriter::KnownSetWriter(std::string path)
    : path_(std::move(path)), folder_(std::filesystem::path(path_).parent_path()), partitions_(partitions) {
    for (Partition& partition : partitions_) partition.file = File::create_unnamed(folder_);
}

void KnownSetWriter::add(std::string_view digest) {
    digest_sizes_ |= uint64_t{1} << digest.size();
    add(entry_for(digest));
}

void KnownSetWriter::add(const extract::KnownSet& other) {
    digest_sizes_ |= other.digest_sizes();
    other.for_each_entry([&](const Entry& entry) { add(entry); });
}

void KnownSetWriter::add(const Entry& entry) {
    constexpr size_t buffer_size = size_t{128} << 10;
    ++added_;
    Partition& partition = partitions_[entry.value[0]];
    if ((partition.buffer += entry.bytes()).size() < buffer_size) return;
    partition.file.write_at(partition.written, partition.buffer);
    partition.written += partition.buffer.size();
    partition.buffer.clear();
}

std::vector<Entry> KnownSetWriter::take_sorted(Partition& partition) {
    partition.file.write_at(partition.written, partition.buffer);
    std::vector<Entry> entries((partition.written + partition.buffer.size()) / sizeof(Entry));
    partition.file.read_at(0, {reinterpret_cast<char*>(entries.data()), entries.size() * sizeof(Entry)});
    partition = {};
    const auto order = [](const Entry& entry) {
        const char* bytes = entry.bytes().data();
        return __uint128_t{__builtin_bswap64(load<uint64_t>(bytes))} << 64 |
               __builtin_bswap64(load<uint64_t>(bytes + 8));
    };
    std::sort(entries.begin(), entries.end(),
              [&](const Entry& a, const Entry& b) { return order(a) < order(b); });
    entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
    return entries;
}

uint64_t KnownSetWriter::finish() {
    const TemporaryFolder staging(folder_);
    FileWriter file(staging / "set");
    file.append(magic);
    const auto footer = std::make_unique<Footer>();
    for (Partition& partition : partitions_) {
        const std::vector<Entry> entries = take_sorted(partition);
        std::string tags;
        std::string rests;
        for (const Entry& entry : entries) {
            ++footer->starts[bucket_of(entry) + 1];
            tags += entry.bytes().substr(2, tag_size);
            rests += entry.bytes().substr(2 + tag_size);
        }
        file.append(tags);
        file.append(rests);
    }
    std::partial_sum(footer->starts.begin(), footer->starts.end(), footer->starts.begin());
    footer->digest_sizes = digest_sizes_;
    footer->checksum = footer->compute_checksum();
    file.append(bytes_of(*footer));
    file.finish();
    publish_file(staging / "set", path_);
    return footer->starts.back();
}

}  // namespace windrow::apps
