#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

// Catalogs store these enumerations as numbers: add to the end only.
namespace windrow::inline model {

enum class Kind : uint8_t { container, message, document, image, contact, event, record, other };

constexpr std::array<std::string_view, 8> kind_names = {"container", "message", "document", "image",
                                                        "contact",   "event",   "record",   "other"};

enum class Status : uint8_t {
    ok,
    known,
    pending,
    partial,
    encrypted,
    corrupt,
    unsupported,
    unreadable,
    limit,
    crashed,
};

constexpr std::array<std::string_view, 10> status_names = {
    "ok",      "known",       "pending",    "partial", "encrypted",
    "corrupt", "unsupported", "unreadable", "limit",   "crashed"};

constexpr std::string_view name_of(Kind kind) {
    return kind_names.at(static_cast<size_t>(kind));
}

constexpr std::string_view name_of(Status status) {
    return status_names.at(static_cast<size_t>(status));
}

template <class Enum, size_t Count>
constexpr std::optional<Enum> find_named(const std::array<std::string_view, Count>& names,
                                         std::string_view name) {
    for (size_t number = 0; number < Count; ++number) {
        if (names[number] == name) return static_cast<Enum>(number);
    }
    return std::nullopt;
}

constexpr bool is_trouble(Status status) {
    return status != Status::ok && status != Status::known;
}

/// How the work on one item ended.
struct Outcome {
    Status status = Status::ok;
    std::string reason;

    bool ok() const { return status == Status::ok; }
};

/// Thrown to give up on one item. What it has yielded so far is kept, and the job goes on.
class Trouble : public std::runtime_error {
  public:
    Trouble(Status status, const std::string& reason) : std::runtime_error(reason), status_(status) {}

    Outcome outcome() const { return {status_, what()}; }

  private:
    Status status_;
};

}  // namespace windrow::inline model
