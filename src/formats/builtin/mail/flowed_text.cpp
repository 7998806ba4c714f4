#include "formats/builtin/mail/flowed_text.h"

#include <algorithm>
#include <utility>

#include "base/ascii.h"

namespace windrow::formats {

void FlowedTextSink::begin_value(Field field) {
    finish();
    sink_.begin_value(field);
}

void FlowedTextSink::begin_child(const Child& child) {
    finish();
    sink_.begin_child(child);
}

void FlowedTextSink::text(std::string_view utf8) {
    constexpr size_t longest_line = size_t{64} << 10;
    for (size_t end = 0; (end = utf8.find('\n')) != std::string_view::npos; utf8.remove_prefix(end + 1)) {
        const std::string_view line = utf8.substr(0, end + 1);
        add_line(unfinished_line_.empty() ? line : unfinished_line_.append(line));
        unfinished_line_.clear();
    }
    unfinished_line_ += utf8;
    if (unfinished_line_.size() > longest_line && !is_space(unfinished_line_.back()))
        add_line(std::exchange(unfinished_line_, {}));
    if (!out_.empty()) sink_.text(out_);
    out_.clear();
}

void FlowedTextSink::finish() {
    if (!unfinished_line_.empty()) add_line(std::exchange(unfinished_line_, {}));
    out_ += std::exchange(soft_break_, {});
    if (!out_.empty()) sink_.text(out_);
    out_.clear();
    is_within_line_ = false;
}

void FlowedTextSink::add_line(std::string_view line) {
    const size_t end_size = line.ends_with("\r\n") ? 2 : line.ends_with('\n') ? 1 : 0;
    const std::string_view line_end = line.substr(line.size() - end_size);
    std::string_view words = line.substr(0, line.size() - end_size);
    bool is_signature_line = false;
    if (!std::exchange(is_within_line_, line_end.empty())) {
        const size_t depth = std::min(words.find_first_not_of('>'), words.size());
        // A space at the start is stuffing, which keeps a line from passing for a quoted one.
        const size_t start = depth + (words.substr(depth).starts_with(' ') ? 1 : 0);
        words.remove_prefix(start);
        is_signature_line = words == "-- ";
        const bool is_joined =
            !soft_break_.empty() && depth == quote_depth_ && !is_signature_line && !words.empty();
        if (!is_joined) out_.append(soft_break_).append(line.substr(0, depth > 0 ? start : 0));
        soft_break_.clear();
        quote_depth_ = depth;
    }
    const bool is_soft = words.ends_with(' ') && !is_signature_line && !line_end.empty();
    if (is_soft && deletes_space_) words.remove_suffix(1);
    out_ += words;
    (is_soft && (quote_depth_ == 0 || !words.ends_with(' ')) ? soft_break_ : out_) += line_end;
}

}  // namespace windrow::formats
