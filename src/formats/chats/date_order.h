#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "extract/identify/whatsapp_syntax.h"

namespace windrow::formats::chats {

enum class DateOrder : uint8_t { day_first, month_first, year_first };

std::string_view name_of(DateOrder order);

/// Days since 1970. None if there is no such date.
std::optional<int64_t> read_day(const std::array<int, 3>& numbers, DateOrder order);

/// Tells from all the lines of a WhatsApp chat in which order its phone wrote dates.
class DateOrderFinder {
  public:
    struct Finding {
        DateOrder order;
        bool is_certain;
    };

    void add(const extract::WhatsAppLine& line);
    Finding finish() const;

  private:
    /// How the dates fare if they are read in one order.
    struct Trial {
        uint64_t impossible = 0;
        uint64_t backward_steps = 0;
        /// How often an attachment's name holds the same date.
        uint64_t confirmations = 0;
        std::optional<int64_t> first;
        int64_t last = 0;
    };

    std::array<Trial, 3> trials_;
    std::array<int, 3> last_date_{};
    bool can_differ_ = false;
    bool has_dots_ = false;
    bool looks_american_ = false;
};

}  // namespace windrow::formats::chats
