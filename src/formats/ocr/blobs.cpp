#include "formats/ocr/blobs.h"

#include <bit>

namespace windrow::formats {
namespace {

constexpr int none = -1;

struct Run {
    int left;
    int right;
    bool is_light;
    int blob = none;
};

/// The row is in Leptonica's form: 32 pixels to a word, from the highest bit, which is set for dark.
void split_row(const l_uint32* row, int width, std::vector<Run>& runs) {
    runs.assign(1, {0, width, (row[0] >> 31) == 0});
    for (int start = 0; start < width; start += 32) {
        const l_uint32 word = row[start / 32];
        for (l_uint32 edges = word ^ (word >> 1 | (runs.back().is_light ? 0 : 1U << 31)); edges != 0;) {
            const int bit = std::countl_zero(edges);
            if (start + bit >= width) return;
            edges ^= 1U << (31 - bit);
            runs.back().right = start + bit;
            runs.push_back({start + bit, width, !runs.back().is_light});
        }
    }
}

class BlobFinder {
  public:
    void add_row(int y, std::vector<Run>& runs) {
        size_t first = 0;
        for (Run& run : runs) {
            const Blob own{{run.left, y, run.right, y + 1}, run.right - run.left, run.is_light};
            while (first < above_.size() && above_[first].right < run.left) ++first;
            for (size_t at = first; at < above_.size() && above_[at].left <= run.right; ++at) {
                if (above_[at].is_light != run.is_light) continue;
                const int other = root_of(above_[at].blob);
                if (run.blob == none) {
                    grow(run.blob = other, own);
                } else if (other != run.blob) {
                    grow(open_[other].parent = run.blob, open_[other].blob);
                }
            }
            if (run.blob != none) continue;
            run.blob = static_cast<int>(open_.size());
            open_.push_back({own, run.blob});
        }
        close_all_but(runs);
        std::swap(above_, runs);
    }

    std::vector<Blob> finish() {
        above_.clear();
        close_all_but(above_);
        return std::move(found_);
    }

  private:
    struct Node {
        Blob blob;
        int parent;
        int successor = none;
    };

    int root_of(int node) {
        while (open_[node].parent != node) node = open_[node].parent = open_[open_[node].parent].parent;
        return node;
    }

    void grow(int node, const Blob& more) {
        Blob& blob = open_[node].blob;
        blob.box = blob.box | more.box;
        blob.pixels += more.pixels;
    }

    void close_all_but(std::vector<Run>& runs) {
        constexpr int smallest_letter = 4;
        kept_.clear();
        for (Run& run : runs) {
            Node& root = open_[root_of(run.blob)];
            if (root.successor == none) {
                root.successor = static_cast<int>(kept_.size());
                kept_.push_back({root.blob, root.successor});
            }
            run.blob = root.successor;
        }
        for (int node = 0; node < std::ssize(open_); ++node) {
            const Blob& blob = open_[node].blob;
            if (open_[node].parent == node && open_[node].successor == none &&
                std::max(blob.box.width(), blob.box.height()) >= smallest_letter)
                found_.push_back(blob);
        }
        std::swap(open_, kept_);
    }

    std::vector<Run> above_;
    std::vector<Node> open_;
    std::vector<Node> kept_;
    std::vector<Blob> found_;
};

}  // namespace

std::vector<Blob> find_blobs(Pix& grey, int threshold) {
    const Pixels dark = own(pixThresholdToBinary(&grey, threshold));
    BlobFinder finder;
    std::vector<Run> runs;
    for (int y = 0; y < pixGetHeight(&grey); ++y) {
        split_row(pixGetData(dark.get()) + ptrdiff_t{y} * pixGetWpl(dark.get()), pixGetWidth(&grey), runs);
        finder.add_row(y, runs);
    }
    return finder.finish();
}

}  // namespace windrow::formats
