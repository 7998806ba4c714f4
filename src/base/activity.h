#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

// Where this process's time and disk space go. Its main thread says what it does; any thread may ask.
namespace windrow::inline base {

enum class Activity : uint8_t { waiting, listing, reading, parsing, ocr, indexing, committing, merging };
constexpr std::array<std::string_view, 8> activity_names = {"waiting", "listing",  "reading",    "parsing",
                                                            "ocr",     "indexing", "committing", "merging"};

/// Counts the time until it goes, less that of others within it. Outside all of them, the process is waiting.
class Doing {
  public:
    explicit Doing(Activity activity) : outer_(switch_to(activity)) {}
    Doing(const Doing&) = delete;
    Doing& operator=(const Doing&) = delete;
    ~Doing() { switch_to(outer_); }

    /// Changes the innermost activity, and returns what it was.
    static Activity switch_to(Activity activity);

  private:
    Activity outer_;
};

Activity current_activity();
std::array<uint64_t, activity_names.size()> milliseconds_spent();

void note_disk_taken(uint64_t bytes);
void note_disk_freed(uint64_t bytes);
/// Negative for a process that has freed what others took.
int64_t disk_held();

}  // namespace windrow::inline base
