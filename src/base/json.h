#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace windrow::inline base {

/// Builds one JSON value on one line. The result is valid UTF-8 and safe for a terminal, whatever the
/// strings.
class JsonWriter {
  public:
    JsonWriter();
    ~JsonWriter();

    JsonWriter& begin_object();
    JsonWriter& end_object();
    JsonWriter& begin_array();
    JsonWriter& end_array();
    JsonWriter& key(std::string_view name);

    JsonWriter& string(std::string_view text);
    /// Null for an empty string.
    JsonWriter& string_or_null(std::string_view text);
    JsonWriter& number(uint64_t value);
    JsonWriter& real(double value);
    JsonWriter& boolean(bool value);

    /// Returns the value and starts anew.
    std::string take();

  private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace windrow::inline base
