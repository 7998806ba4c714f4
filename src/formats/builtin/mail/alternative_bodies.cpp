#include "formats/builtin/mail/alternative_bodies.h"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "analysis/words/written_links.h"
#include "base/ascii.h"
#include "base/simd.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "model/text_marks.h"

namespace windrow::formats {
namespace {

/// Longer forms are all stored.
constexpr size_t most_held_bytes = size_t{8} << 20;

/// What mailers put around words in plain text, for quotes, bold type, lists and rules.
constexpr auto is_trimmed = [] {
    std::array<bool, 256> all{};
    for (const unsigned char c : std::string_view("!\"'()*,./:;<=>?[]_|~")) all[c] = true;
    return all;
}();

/// Takes a text apart at its white space, its marks and its written links.
class WordReader {
  public:
    explicit WordReader(std::string_view text) : rest_(text) {}

    /// Without the punctuation at its ends. Empty after the last.
    std::string_view next() {
        while (!rest_.empty()) {
            size_t size = 0;
            size_t gap = 0;
            while (size < rest_.size() && (is_alphanumeric(rest_[size]) || (gap = gap_at(size)) == 0)) ++size;
            std::string_view word = rest_.substr(0, size);
            rest_.remove_prefix(size + gap);
            while (!word.empty() && is_trimmed[static_cast<unsigned char>(word.front())])
                word.remove_prefix(1);
            while (!word.empty() && is_trimmed[static_cast<unsigned char>(word.back())])
                word.remove_suffix(1);
            if (word.find_first_not_of("-+") != std::string_view::npos) return word;
        }
        return {};
    }

    /// Those that it has passed, without their brackets.
    std::vector<std::string_view> links;

  private:
    size_t gap_at(size_t at) {
        const std::string_view text = rest_.substr(at);
        if (is_space(text[0])) return 1;
        if (text[0] == '<' || text[0] == '[') {
            const size_t size = analysis::written_link_size(text);
            if (size > 0) links.push_back(text.substr(1, size - 2));
            return size;
        }
        if (text[0] != '\xC2' && text[0] != '\xE2') return 0;
        constexpr auto gaps =
            std::to_array<std::string_view>({"\u00A0", "•", marks::hidden, marks::deleted, marks::end});
        const auto* gap =
            std::ranges::find_if(gaps, [&](std::string_view each) { return text.starts_with(each); });
        return gap == gaps.end() ? 0 : gap->size();
    }

    std::string_view rest_;
};

/// The body values of the later forms.
class LaterForms {
  public:
    /// In falling order.
    void add(std::string_view value) {
        values_.push_back(value);
        known_.insert(value);
    }

    bool repeat(std::string_view value) {
        // A form's running text comes first, or just after its title.
        constexpr size_t most_tried = 4;
        if (known_.contains(value)) return true;
        const auto first = values_.end() - static_cast<ptrdiff_t>(std::min(values_.size(), most_tried));
        return std::any_of(first, values_.end(), [&](std::string_view later) { return agree(value, later); });
    }

  private:
    bool agree(std::string_view value, std::string_view later) {
        WordReader words(value);
        WordReader later_words(later);
        for (std::string_view word = "start"; !word.empty();) {
            if ((word = words.next()) != later_words.next()) return false;
        }
        return std::ranges::all_of(words.links, [&](std::string_view link) { return has_link(link, later); });
    }

    bool has_link(std::string_view link, std::string_view text) {
        // Bounds the time for a body with a great many links.
        constexpr size_t most_bytes_searched = size_t{64} << 20;
        // It only says where a picture stood, and the picture is a child.
        if (link.starts_with("cid:")) return true;
        for (const std::string_view label : {"mailto:", "tel:", "image:"}) {
            if (link.starts_with(label)) link = trim(link.substr(label.size()));
        }
        if (known_.contains(link) || known_.contains(decode_hex_escapes(link, '%'))) return true;
        return (searched_ += text.size()) < most_bytes_searched &&
               find_bytes(text, '<' + std::string(link) + '>') != std::string_view::npos;
    }

    std::vector<std::string_view> values_;
    std::unordered_set<std::string_view> known_;
    size_t searched_ = 0;
};

}  // namespace

void AlternativeBodies::begin_form() {
    ++form_;
    is_holding_ = true;
}

void AlternativeBodies::finish() {
    if (!values_.empty() && values_.front().form != values_.back().form) drop_repeats();
    give();
}

void AlternativeBodies::begin_value(Field field) {
    if (is_holding_ && (held_bytes_ += sizeof(Value)) > most_held_bytes) give();
    if (!is_holding_) return sink_.begin_value(field);
    values_.push_back({field, form_});
}

void AlternativeBodies::text(std::string_view utf8) {
    if (!is_holding_ || values_.empty()) return sink_.text(utf8);
    values_.back().text += utf8;
    if ((held_bytes_ += utf8.size()) > most_held_bytes) give();
}

void AlternativeBodies::drop_repeats() {
    // Bounds the time for a form with a great many values that are nearly those of the next.
    constexpr size_t most_compared = 256;
    LaterForms later;
    size_t compared = 0;
    for (auto end = values_.end(); end != values_.begin();) {
        const auto begin = std::ranges::lower_bound(values_, end[-1].form, {}, &Value::form);
        for (auto value = begin; value != end && end != values_.end(); ++value) {
            if (value->field == Field::body && ++compared <= most_compared && later.repeat(value->text))
                value->text.clear();
        }
        if (begin == values_.begin()) return;
        while (end != begin) {
            if ((--end)->field == Field::body && !end->text.empty()) later.add(end->text);
        }
    }
}

void AlternativeBodies::give() {
    for (const Value& value : values_) sink_.value(value.field, value.text);
    values_.clear();
    held_bytes_ = 0;
    is_holding_ = false;
}

}  // namespace windrow::formats
