#pragma once

#include <simdjson.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "extract/identify/window.h"

namespace windrow::formats::chats {

/// A parsed value, or none. Asked for what it does not hold, it gives nothing.
class Json {
  public:
    Json() = default;
    explicit Json(simdjson::dom::element value) : value_(value) {}

    /// False for none and for null.
    explicit operator bool() const { return value_ && !value_->is_null(); }
    bool is_object() const { return value_ && value_->is_object(); }
    bool is_list() const { return value_ && value_->is_array(); }
    bool is_true() const;

    Json operator[](std::string_view key) const;
    /// Of a string.
    std::string_view text() const;
    /// Of a string or a number.
    std::string scalar() const;

    template <class Visit>
    void for_each(Visit visit) const {
        if (simdjson::dom::array list; value_ && value_->get(list) == simdjson::SUCCESS) {
            for (const simdjson::dom::element each : list) visit(Json(each));
        }
    }

    template <class Visit>
    void for_each_member(Visit visit) const {
        if (simdjson::dom::object object; value_ && value_->get(object) == simdjson::SUCCESS) {
            for (const auto [key, each] : object) visit(key, Json(each));
        }
    }

  private:
    std::optional<simdjson::dom::element> value_;
};

class JsonParser {
  public:
    /// None if it is not JSON. Valid until the next call.
    Json parse(std::string_view text);

  private:
    simdjson::dom::parser parser_;
};

/// Walks a UTF-8 file of any size, and parses one value at a time. So a fault in a value costs only that.
class JsonReader {
  public:
    using TakeUnread = std::function<void(Slice)>;

    /// Calls `read` at each value at the top of the file. `unread` gets what is not JSON.
    static void read_file(const Content& content, const TakeUnread& unread,
                          const std::function<void(JsonReader&)>& read);

    bool is_at_object() { return peek() == '{'; }
    bool is_at_list() { return peek() == '['; }

    // Each of these takes the next value. `read` must take one value each time.
    void read_members(const std::function<void(const std::string& key)>& read);
    void read_elements(const std::function<void()>& read);
    /// Calls `visit` with each element that can be parsed.
    void parse_elements(const std::function<void(Json)>& visit);
    /// These two are valid until the reader's next step.
    Json parse();
    std::string_view take_text();

  private:
    JsonReader(const Content& content, const TakeUnread& unread) : window_(content), unread_(unread) {}

    /// Steps past white space and commas. 0 at the end.
    char peek();
    bool take(char sign);
    bool enter(char opener);

    extract::Window window_;
    const TakeUnread& unread_;
    uint64_t at_ = 0;
    JsonParser parser_;
};

}  // namespace windrow::formats::chats
