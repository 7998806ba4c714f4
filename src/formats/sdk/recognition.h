#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "model/sink.h"

// How a format reaches the `ocr` module, whose libraries load only when there is something to recognise.
namespace windrow::formats {

/// An image file, with Picture::part in Input::slice.begin.
constexpr std::string_view pixels_type = "application/x-windrow-pixels";
/// A HEIC or AVIF file.
constexpr std::string_view heif_pixels_type = "application/x-windrow-heif-pixels";

/// A larger image is scaled down to this, which is A3 at 300 dpi.
constexpr uint64_t most_recognised_pixels = 18'000'000;

constexpr bool could_hold_a_word(uint64_t width, uint64_t height) {
    return std::min(width, height) >= 8 && std::max(width, height) >= 20;
}

/// The recognition of one item's pages. Trouble with one page does not stop the others.
class Recognition {
  public:
    struct Picture {
        /// An image file, which must outlive the call to read.
        std::string_view file;
        /// The offset of a TIFF's directory, or the number of a GIF's frame.
        uint64_t part = 0;
        bool is_damaged = false;
        std::string_view type = pixels_type;
    };
    using Draw = std::function<Picture()>;

    Recognition(const Input& input, Sink& sink, uint64_t pages) : input_(input), sink_(sink), pages_(pages) {}

    /// The pages that the input's scope asks for, counted from 0.
    Slice wanted_pages() const;
    /// The text of a page that needs recognition. It is drawn only if no parser of the job has read it.
    std::string read(uint64_t page, const Draw& draw);
    /// Keeps the first trouble.
    void note(const Outcome& trouble);
    /// Flags the item if any text came of it, and throws the trouble, if any.
    void finish();

  private:
    std::string find_or_recognise(uint64_t page, const Draw& draw);

    const Input& input_;
    Sink& sink_;
    uint64_t pages_;
    bool found_text_ = false;
    bool is_ruled_out_ = false;
    Outcome outcome_;
};

}  // namespace windrow::formats
