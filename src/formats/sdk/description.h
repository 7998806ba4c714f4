#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "model/sink.h"

namespace windrow::formats {

/// What a file says about itself. Files say the same in several places, so each text is kept once.
class Description {
  public:
    /// Takes a title, an author or, as body, any other text. Titles after the first become body.
    void add(Field field, std::string_view text);
    /// Takes a date as ISO 8601, EXIF, IPTC or PDF write it; one without a zone is local. The first date of
    /// creation counts, or else the first of any kind. Returns whether it was a date.
    bool add_date(std::string_view text, bool is_of_creation);

    void write(Sink& sink) const;

  private:
    std::string title_;
    std::vector<std::string> authors_;
    std::optional<int64_t> date_;
    bool date_is_of_creation_ = false;
    std::string body_;
    std::unordered_set<std::string> seen_;
};

}  // namespace windrow::formats
