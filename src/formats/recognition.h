#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "model/sink.h"

// How a format reaches the `ocr` family, whose libraries load only when there is something to recognise.
namespace windrow {

/// An image file. Of a TIFF, the page whose directory is at Input::slice.begin.
constexpr std::string_view pixels_type = "application/x-windrow-pixels";

/// A larger image is scaled down to this, which is A3 at 300 dpi.
constexpr uint64_t most_recognised_pixels = 18'000'000;

constexpr bool could_hold_a_word(uint64_t width, uint64_t height) {
    return std::min(width, height) >= 8 && std::max(width, height) >= 20;
}

/// The recognition of one item's pages. Trouble with one page does not stop the others.
class Recognition {
  public:
    Recognition(const Input& input, Sink& sink) : input_(input), sink_(sink) {}

    /// Call it for a page that needs recognition. If it says no, the item is pending.
    bool is_possible();
    /// The text in an image file. Requires is_possible().
    std::string read(std::string_view image, uint64_t tiff_directory = 0);
    /// Keeps the first trouble.
    void note(const Outcome& trouble);
    /// Flags the item if any text came of it, and throws the trouble, if any.
    void finish();

  private:
    const Input& input_;
    Sink& sink_;
    bool found_text_ = false;
    bool is_ruled_out_ = false;
    Outcome outcome_;
};

}  // namespace windrow
