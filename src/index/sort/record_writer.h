#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/padded.h"
#include "base/simd.h"
#include "index/sort/stream.h"

namespace windrow::index {

/// Lays the records of a stream end to end, and samples them.
class RecordWriter {
  public:
    /// `out` has room for them all, and padding.
    RecordWriter(char* out, std::vector<Sample>& samples, uint64_t total_cost)
        : samples_(samples), sample_cost_(total_cost / samples_wanted), start_(out), out_(out) {}

    /// Writes a header, and returns where the record's postings go.
    char* add(std::string_view key, uint64_t postings, uint64_t weight, uint64_t bytes) {
        sample(key, merge_cost(1, postings, bytes));
        out_ = copy_bytes(key, write_varint(out_, key.size()));
        out_ = write_varint(write_varint(write_varint(out_, postings), weight), bytes) + bytes;
        return out_ - bytes;
    }

    /// For a whole record of one posting.
    void copy(std::string_view key, PaddedView record) {
        sample(key, merge_cost(1, 1, (record.size() - key.size()) / 2));
        out_ = record.copy_to(out_);
    }

    uint64_t size() const { return out_ - start_; }

  private:
    static constexpr size_t samples_wanted = 1024;

    void sample(std::string_view key, uint64_t cost) {
        // A heavy key gets a sample of its own, so that its cost is laid at the right door.
        if (samples_.empty() || samples_.back().cost >= sample_cost_ || cost >= sample_cost_) [[unlikely]] {
            samples_.push_back({std::string(key), size()});
        }
        samples_.back().cost += cost;
    }

    std::vector<Sample>& samples_;
    uint64_t sample_cost_;
    char* start_;
    char* out_;
};

}  // namespace windrow::index
