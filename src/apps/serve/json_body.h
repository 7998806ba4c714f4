#pragma once

#include <rapidjson/document.h>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace windrow::apps {

/// A request's body: a JSON object, in which null is as good as no value. Every call throws UsageError for
/// what does not fit.
class JsonBody {
  public:
    /// `what` and `example` are for messages, such as "a job" and an object that describes one.
    JsonBody(const std::string& json, std::string_view what, std::string_view example,
             std::initializer_list<std::string_view> keys);

    bool has(const char* key) const { return find(key) != nullptr; }
    /// Empty if there is none.
    std::string text(const char* key, size_t longest = usual_longest) const;
    std::vector<std::string> texts(const char* key) const;
    bool flag(const char* key) const;
    std::optional<uint64_t> number(const char* key, uint64_t least, uint64_t most) const;

  private:
    static constexpr size_t usual_longest = 16'000;

    const rapidjson::Value* find(const char* key) const;

    rapidjson::Document document_;
};

}  // namespace windrow::apps
