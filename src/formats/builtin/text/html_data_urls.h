#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/sdk/found_files.h"

namespace windrow::formats {

/// Finds the files in the data: URLs (RFC 2397) of a stream of HTML. It looks at the markup as written, so
/// it finds them in attributes, styles, scripts and comments alike.
class DataUrlFinder {
  public:
    explicit DataUrlFinder(FoundFiles& files) : files_(files) {}

    void feed(std::string_view html);
    void finish();

  private:
    struct Url {
        Child child;
        bool is_base64;
        /// The quote or bracket that ends it. If there is none, white space or the end of its tag does.
        std::string_view closer;
        std::string data = {};
    };

    void scan(bool is_last);
    // Each moves `scanned_` on. False means that more text is needed.
    bool find_start(bool is_last);
    bool take_data(bool is_last);

    FoundFiles& files_;
    /// What is not scanned yet, and a little before it.
    std::string text_;
    size_t scanned_ = 0;
    std::optional<Url> url_;
};

}  // namespace windrow::formats
