#include <algorithm>
#include <string>
#include <utility>

#include "analysis/records/json_value.h"
#include "analysis/records/record_grammar.h"
#include "base/ascii.h"

namespace windrow::analysis {
namespace {

using Kind = TextPiece::Kind;

constexpr size_t npos = std::string_view::npos;

/// Whether a value is there only to hold records, as {"count": 2, "users": [{…}, {…}]} is. One that has an
/// address of its own, and none in its lists, is a person with orders or the like.
bool is_wrapper(std::string_view value) {
    if (value[0] == '[') return true;
    bool has_scalar = false;
    bool has_list = false;
    bool has_own_address = false;
    bool has_listed_address = false;
    size_t depth = 0;
    for (size_t at = 0; at < value.size(); ++at) {
        const char c = value[at];
        if (c == '"' || c == '[') {
            const size_t size =
                c == '"' ? json_string_end(value.substr(at), 1) : json_container_size(value.substr(at));
            const std::string_view inner = value.substr(at, size);
            const bool is_list = c == '[' && inner.substr(skip_spaces(inner, 1), 1).find_first_of("{[") == 0;
            has_list |= is_list;
            (is_list ? has_listed_address : has_own_address) |= inner.find('@') != npos;
            at += inner.size() - 1;
        } else if (c == '{' || c == '}') {
            depth = c == '{' ? depth + 1 : depth - 1;
        } else if (c == ':' && depth == 1) {
            has_scalar |= value.substr(skip_spaces(value, at + 1), 1).find_first_of("{[") != 0;
        }
    }
    return !has_scalar || (has_list && (has_listed_address || !has_own_address));
}

class JsonGrammar : public RecordSplitter::Grammar {
  public:
    TextPiece next(std::string_view text, bool is_last) override {
        if (in_long_string_) return string_piece(text, 0, is_last);
        size_t at = 0;
        for (; at < text.size() && (is_space(text[at]) || text[at] == ',' || is_json_closer(text[at]));
             ++at) {
            if (is_json_closer(text[at]) && !wrappers_.empty()) wrappers_.pop_back();
            if (!is_space(text[at])) follows_key_ = false;
        }
        if (at > 0) return {Kind::between, text.substr(0, at)};

        const bool is_keyed = std::exchange(follows_key_, false);
        if (wrappers_.ends_with('{') && !is_keyed) {
            if (text[0] == '"') return member(text, is_last);
            if (text[0] == '{') wrappers_.pop_back();
        }
        if (const size_t size = wrappers_.empty() ? label_size(text) + script_prefix_size(text) : 0; size > 0)
            return {Kind::between, text.substr(0, size)};
        if (is_json_opener(text[0])) return container(text, is_last);
        return scalar(text, 0, is_last);
    }

  private:
    TextPiece member(std::string_view text, bool is_last) {
        const size_t key_end = json_string_end(text, 1);
        const size_t colon = skip_spaces(text, key_end);
        if (colon >= text.size() || text[colon] != ':') return scalar(text, 0, is_last);
        const size_t value = skip_spaces(text, colon + 1);
        if (value < text.size() && !is_json_opener(text[value])) return scalar(text, value, is_last);
        // What is filed under an address stays with it.
        if (text.substr(0, key_end).find('@') != npos) {
            const size_t size = json_container_size(text.substr(value));
            if (size != npos) return {Kind::record, text.substr(0, value + size)};
        }
        follows_key_ = true;
        return {Kind::between, text.substr(0, value)};
    }

    TextPiece container(std::string_view text, bool is_last) {
        // Each wrapper is scanned once more than what it holds.
        constexpr size_t deepest = 32;
        // An element of a list is a record, unless it is as large as a table.
        constexpr size_t large = size_t{256} << 10;
        if (wrappers_.size() == deepest) return oversize_piece(text);
        const size_t size = json_container_size(text);
        const std::string_view value = text.substr(0, size);
        const bool is_member = wrappers_.ends_with('{');
        if (wrappers_.empty() && size != npos) {
            in_series_ |= text.substr(skip_spaces(text, size), 1).find_first_of("{[,") == 0;
        }
        const bool is_element = wrappers_.empty() ? in_series_ : !is_member;
        const bool descends = (size == npos && !(is_last && is_element)) ||
                              ((!is_element || value.size() > large) && is_wrapper(value));
        if (!descends) return {is_member ? Kind::between : Kind::record, value};
        wrappers_ += text[0];
        return {size == npos && is_element ? Kind::oversize : Kind::between, text.substr(0, 1)};
    }

    /// Also for text that is not JSON at all.
    TextPiece scalar(std::string_view text, size_t start, bool is_last) {
        if (text[start] == '"') return string_piece(text, start + 1, is_last);
        const size_t end = text.find_first_of(wrappers_.empty() ? "\n" : ",]}\n", start);
        return end == npos && !is_last ? oversize_piece(text) : TextPiece{Kind::between, text.substr(0, end)};
    }

    TextPiece string_piece(std::string_view text, size_t inside, bool is_last) {
        const size_t end = json_string_end(text, inside);
        in_long_string_ = end == npos && !is_last;
        return in_long_string_ ? oversize_piece(text) : TextPiece{Kind::between, text.substr(0, end)};
    }

    /// The opening brackets of all that holds the next value.
    std::string wrappers_;
    bool follows_key_ = false;
    bool in_series_ = false;
    bool in_long_string_ = false;
};

}  // namespace

std::unique_ptr<RecordSplitter::Grammar> make_json_grammar() {
    return std::make_unique<JsonGrammar>();
}

}  // namespace windrow::analysis
