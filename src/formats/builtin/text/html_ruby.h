#pragma once

#include <string>
#include <string_view>

#include "formats/builtin/text/html_tokenizer.h"

namespace windrow::formats {

/// Sets the readings of a page's ruby text (furigana) apart, so that the base text runs on unbroken.
class HtmlRuby {
  public:
    void take(const HtmlTag& tag, bool is_block);
    /// Returns what of this text belongs in the page's own, which so far ends with `before`.
    std::string_view base_of(std::string_view text, std::string_view before);

    size_t held_bytes() const { return readings_.size(); }
    std::string take_readings();

  private:
    enum class Place : uint8_t { outside, base, reading, bracket };

    Place place_ = Place::outside;
    std::string readings_;
    /// The next reading does not go on with the last one's word.
    bool starts_word_ = false;
};

}  // namespace windrow::formats
