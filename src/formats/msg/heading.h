#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/outlook/addresses.h"
#include "model/sink.h"

namespace windrow::formats::mapi {

/// The fields that Windrow's own reader finds in a message, so that a converted native says what the load
/// file does.
class Heading : private Sink {
  public:
    explicit Heading(const Input& input);

    /// These give the first value, and are empty if there is none.
    std::string text(Field field) const;
    std::string property(std::string_view name) const;
    std::optional<int64_t> time(Field field) const;

    std::vector<std::string> all(Field field) const;
    std::vector<Mailbox> mailboxes(Field field) const;

  private:
    void begin_value(Field field) override { value_ = &values_[field].emplace_back(); }
    void text(std::string_view utf8) override { *value_ += utf8; }
    void begin_child(const Child& /*child*/) override {}
    void child_bytes(std::string_view /*bytes*/) override {}
    void end_child(const Outcome& /*outcome*/) override {}

    std::map<Field, std::vector<std::string>> values_;
    std::string* value_ = nullptr;
};

}  // namespace windrow::formats::mapi
