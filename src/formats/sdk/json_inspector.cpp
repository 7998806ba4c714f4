#include "formats/sdk/json_inspector.h"

#include <algorithm>
#include <utility>

#include "analysis/records/encoded_values.h"
#include "analysis/records/json_value.h"
#include "base/ascii.h"
#include "base/utf8.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/sdk/escapes.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t longest_joined = size_t{1} << 20;

/// Whether the run is all of a string, at any depth, or of a `data:` URL.
bool is_whole_value(std::string_view json, std::string_view run) {
    const std::string_view before(json.begin(), run.begin());
    return data_url_type(before) || (before.ends_with('"') && run.end() != json.end() && *run.end() == '"');
}

/// Tokens and hashes are common in dumps, and their first bytes tell them from text.
bool may_be_token(std::string_view run) {
    constexpr size_t longest_token = 88;
    constexpr size_t sample_size = 12;
    if (run.size() > longest_token) return false;
    const std::string start = decode_base64(run.substr(0, sample_size));
    // The sample may end within a character.
    for (size_t at = 0; at + 3 < start.size();) {
        const int character = next_character(start, at);
        if (character < '\t' || (character > '\r' && character < ' ')) return true;
    }
    return false;
}

/// Writers escape line breaks and slashes, and some escape + and = too.
std::string digits_of(std::string_view run) {
    std::string digits(run.substr(0, run.find_last_not_of('\\') + 1));
    digits.erase(
        std::unique(digits.begin(), digits.end(), [](char a, char b) { return a == '\\' && a == b; }),
        digits.end());
    return unescaped(digits, Escapes::cut_json);
}

std::string as_json_string(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (c == '"' || c == '\\') escaped += '\\';
        escaped += is_space(c) ? ' ' : c;
    }
    return escaped;
}

bool ends_with_gap(std::string_view run) {
    return run.ends_with(' ') || run.ends_with("\\n");
}

bool starts_with_gap(std::string_view run) {
    return run.starts_with("\\n") || run.find_first_of(" ,.;:!?") == 0;
}

}  // namespace

bool JsonInspector::may_find(std::string_view json) {
    for (size_t at = 0; (at = analysis::find_base64_block(json, at)) != npos;) {
        const std::string_view run = analysis::base64_around(json, at);
        if (is_whole_value(json, run) && !may_be_token(run)) return true;
        at = run.end() - json.begin();
    }
    return analysis::may_hold_text_runs(json);
}

const std::vector<TextEdit>& JsonInspector::inspect(std::string_view json) {
    edits_.clear();
    for (size_t at = 0; at < json.size(); ++at) {
        if (analysis::is_json_opener(json[at])) open(json[at] == '[');
        if (analysis::is_json_closer(json[at])) close(at + 1);
        if (json[at] != '"') continue;
        const size_t end = analysis::json_string_end(json, at + 1);
        if (end == npos) break;
        if (json[end - 1] == '"' && end - at >= 2) {
            if (const size_t next = json.find_first_not_of(" \t\r\n", end);
                next != npos && json[next] == ':') {
                key_ = json.substr(at + 1, end - at - 2);
            } else {
                read_value(json, at + 1, end - 1);
            }
        }
        at = end - 1;
    }
    return edits_;
}

void JsonInspector::open(bool is_list) {
    constexpr size_t deepest = 256;
    files_.enter();
    // A notebook files each attachment under its name.
    files_.note({}, key_);
    if (levels_.size() == deepest) {
        ++levels_too_deep_;
    } else {
        levels_.push_back({is_list, is_list && key_ == "text"});
    }
    key_.clear();
}

void JsonInspector::close(size_t at) {
    files_.leave();
    key_.clear();
    if (levels_too_deep_ > 0) {
        --levels_too_deep_;
        return;
    }
    if (levels_.empty()) return;
    Level level = std::move(levels_.back());
    levels_.pop_back();
    if (!level.is_list) return add_run(level.text, true);
    // A list of messages has objects with a text too, but few of those texts start or end with a space.
    const bool is_one_text = level.has_object && (level.has_string || level.spaced_joints > 0);
    // Telegram has each text twice.
    if (is_one_text && level.text.size() <= longest_joined && level.text != last_joined_)
        edits_.push_back({at, at, last_joined_ = std::move(level.text)});
}

void JsonInspector::read_value(std::string_view json, size_t begin, size_t end) {
    constexpr size_t shortest_expected = 8;
    constexpr size_t longest_name = 2048;
    const std::string_view value = json.substr(begin, end - begin);
    const bool is_in_list = !levels_.empty() && levels_.back().is_list;
    if (value.size() <= longest_name && !is_in_list) files_.note(key_, unescaped(value, Escapes::cut_json));

    const size_t known_edits = edits_.size();
    std::string said;
    const std::string_view quoted = json.substr(begin - 1, value.size() + 2);
    const bool is_expected = expects_base64_ && value.size() >= shortest_expected && value.size() % 4 == 0;
    for (size_t at = is_expected ? 1 : analysis::find_base64_block(quoted); at != npos;) {
        const std::string_view run = analysis::base64_around(quoted, at);
        at = analysis::find_base64_block(quoted, run.end() - quoted.begin());
        if (!is_whole_value(quoted, run)) continue;
        const std::string digits = digits_of(run);
        if (!looks_like_base64(digits)) continue;
        const std::optional<std::string_view> type = data_url_type({quoted.begin(), run.begin()});
        const EncodedFiles::Reading reading =
            files_.read_base64(digits, type || key_ == "base64" || key_ == "$binary",
                               unescaped(type.value_or(""), Escapes::cut_json));
        const size_t start = run.begin() - json.begin();
        if (reading.is_taken) edits_.push_back({start, start + run.find_last_not_of('\\') + 1});
        if (!reading.text.empty()) said.append(said.empty() ? "" : " ").append(as_json_string(reading.text));
    }
    if (!said.empty()) edits_.push_back({end + 1, end + 1, std::move(said)});

    if (levels_.empty() || edits_.size() > known_edits || value.size() > longest_joined) return;
    if (is_in_list) {
        add_run(value, false);
    } else if (key_ == "text") {
        levels_.back().text = value;
    }
}

void JsonInspector::add_run(std::string_view run, bool is_object) {
    if (levels_.empty() || !levels_.back().is_list) return;
    Level& list = levels_.back();
    if (list.text.size() > longest_joined) return;
    if (run.empty()) {
        // An object without a text, such as a picture or a mention, parts two words.
        if (is_object && !list.text.empty() && !list.text.ends_with(' ')) list.text += ' ';
        return;
    }
    if (!list.text.empty()) list.spaced_joints += ends_with_gap(list.text) || starts_with_gap(run) ? 2 : -1;
    (is_object ? list.has_object : list.has_string) = true;
    list.text += run;
}

JsonFindings inspect_json(std::string_view json, const Schema& schema, Sink& sink) {
    const bool expects_base64 = analysis::mentions_base64(json);
    if (!expects_base64 && !JsonInspector::may_find(json)) return {};
    EncodedFiles files(sink, schema);
    JsonInspector inspector(files);
    if (expects_base64) inspector.expect_base64();
    JsonFindings found;
    size_t copied = 0;
    for (const TextEdit& edit : inspector.inspect(json)) {
        if (!edit.addition.empty()) {
            found.additions.append(unescaped(edit.addition, Escapes::cut_json)) += '\n';
        } else {
            found.lean_text += json.substr(copied, edit.begin - copied);
            copied = edit.end;
        }
    }
    if (copied > 0) found.lean_text += json.substr(copied);
    files.flush();
    return found;
}

}  // namespace windrow::formats
