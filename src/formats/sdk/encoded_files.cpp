#include "formats/sdk/encoded_files.h"

#include <algorithm>
#include <array>
#include <utility>

#include "analysis/records/encoded_values.h"
#include "base/ascii.h"
#include "base/quantity.h"
#include "base/simd.h"
#include "extract/charset/charset.h"
#include "extract/identify/file_types.h"
#include "extract/identify/identify.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/sdk/registry.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t longest_name = 255;

/// As in "minutes.pdf", and not in a sentence, a number or an address.
bool has_extension(std::string_view name) {
    constexpr size_t longest_extension = 5;
    const size_t dot = name.rfind('.');
    if (dot == npos || dot == 0 || name.size() - dot - 1 > longest_extension) return false;
    const std::string_view extension = name.substr(dot + 1);
    return std::ranges::all_of(extension, is_alphanumeric) && std::ranges::any_of(extension, is_letter) &&
           name.find('@') == npos;
}

/// In any spelling, such as "file-name" or "originalFileName".
bool is_key_of_file_name(std::string_view key) {
    if (key.size() < 8 || to_lower(key.back()) != 'e') return false;
    std::string folded = to_lower(key);
    std::erase_if(folded, [](char c) { return !is_letter(c); });
    return folded.ends_with("filename") || folded == "attachmentname";
}

/// Other values, such as a host or a version, can have an extension too. A cell of a row has no key.
bool may_name_file(std::string_view key) {
    using namespace std::literals;
    constexpr std::array keys = {"name"sv, "file"sv, "path"sv, "title"sv, "cl"sv, "id"sv};
    return key.empty() || key.ends_with("ame") ||
           std::ranges::any_of(keys, [&](std::string_view word) { return equal_ignoring_case(key, word); });
}

std::string decoded(std::string_view digits) {
    if (digits.find_first_of("-_") == npos) return decode_base64(digits);
    std::string standard(digits);
    std::ranges::replace(standard, '-', '+');
    std::ranges::replace(standard, '_', '/');
    return decode_base64(standard);
}

/// Genes, words and numbers in hexadecimal lack at least one of these.
bool has_all_kinds_of_digit(std::string_view digits) {
    const auto has = [&](char first, char last) {
        return std::ranges::any_of(digits, [&](char c) { return c >= first && c <= last; });
    };
    return has('a', 'z') && has('A', 'Z') && has('0', '9');
}

/// The digits with which the text starts, and the further lines of them unless words follow.
std::string_view leading_base64(std::string_view text) {
    const auto is_base64 = [](char c) { return analysis::is_base64_digit(c) != 0; };
    const std::string_view line(text.begin(), std::ranges::find_if_not(text, is_base64));
    const std::string_view lines(
        text.begin(), std::ranges::find_if_not(text, [&](char c) { return is_base64(c) || is_space(c); }));
    const bool is_wrapped = !line.ends_with('=') && line.size() <= longest_name && looks_like_base64(lines);
    return is_wrapped ? lines : line;
}

/// libmagic has a name for some bytes in a hundred that are random, but seldom one of these.
bool is_media(const Content& content) {
    const std::string type = refine_type(content, extract::types::unknown);
    return type.starts_with("audio/") || type.starts_with("video/") || type.starts_with("image/");
}

}  // namespace

Trouble encoded_value_too_long() {
    return {Status::partial, "a value of over " + format_size(longest_encoded_value) + " is not decoded"};
}

bool is_clean_text(std::string_view bytes) {
    const auto is_control = [](auto byte) {
        return (byte >= 0) & (byte < ' ') & (byte != '\t') & (byte != '\n') & (byte != '\r');
    };
    return !has_byte(bytes, is_control) && extract::is_utf8(bytes);
}

bool looks_like_base64(std::string_view text) {
    constexpr size_t shortest_line = 32;
    size_t line = 0;
    for (const char c : trim(text)) {
        if (analysis::is_base64_digit(c) != 0) {
            ++line;
        } else if (const size_t size = std::exchange(line, 0);
                   !is_space(c) || (size > 0 && size < shortest_line)) {
            return false;
        }
    }
    return line > 0;
}

std::optional<std::string_view> data_url_type(std::string_view before) {
    constexpr std::string_view scheme = "data:";
    constexpr std::string_view encoding = ";base64,";
    if (!before.ends_with(encoding)) return std::nullopt;
    before = before.substr(before.size() - std::min(before.size(), longest_name));
    const size_t start = before.rfind(scheme);
    if (start == npos) return std::nullopt;
    before.remove_prefix(start + scheme.size());
    return before.substr(0, before.find(';'));
}

bool declares_base64(std::string_view name, std::string_view value) {
    constexpr size_t longest_label = 24;
    const auto is_label = [](std::string_view text) {
        return text.size() >= 6 && text.size() <= longest_label && text.find('4') != npos &&
               (text.find("ase64") != npos || text.find("ASE64") != npos);
    };
    return is_label(value) || (is_label(name) && value != "false");
}

void EncodedFiles::enter() {
    constexpr size_t deepest = 1024;
    if (names_.size() == deepest) {
        ++unnamed_levels_;
    } else {
        names_.emplace_back();
    }
}

void EncodedFiles::leave() {
    // A web archive has a response's address two levels above its content, and XML adds one for the value.
    constexpr size_t farthest_name = 3;
    if (unnamed_levels_ > 0) {
        --unnamed_levels_;
        return;
    }
    if (names_.size() == 1) return flush();
    Name name = std::move(names_.back());
    const size_t depth = names_.size();
    names_.pop_back();
    if (waiting_.empty() || waiting_.back().depth != depth) {
        // As in Evernote's <resource-attributes>, which stands beside the data.
        if (name.certainty != Certainty::likely && name.certainty > names_.back().certainty)
            names_.back() = std::move(name);
        return;
    }
    std::erase_if(waiting_, [&](WaitingFile& file) {
        if (file.depth != depth) return false;
        --file.depth;
        if (name.certainty == Certainty::none && ++file.levels_passed < farthest_name) return false;
        give(file, name);
        return true;
    });
}

void EncodedFiles::note(std::string_view key, std::string_view value) {
    const Certainty certainty = is_key_of_file_name(key) ? Certainty::stated
                                : key == "url"           ? Certainty::url
                                : may_name_file(key)     ? Certainty::likely
                                                         : Certainty::none;
    if (certainty <= names_.back().certainty) return;
    value = trim(value);
    if (value.starts_with("http") && value.find("://") != npos) {
        value = value.substr(0, value.find_first_of("?#"));
        if (certainty != Certainty::url || std::ranges::count(value, '/') < 3) return;
        value.remove_prefix(value.rfind('/') + 1);
    }
    if (value.empty() || value == "null" || value.size() > longest_name) return;
    if (certainty == Certainty::stated || has_extension(value))
        names_.back() = {extract::to_utf8(value), certainty};
}

EncodedFiles::Reading EncodedFiles::read_base64(std::string_view digits, bool is_declared,
                                                std::string_view declared_type) {
    // A token or a hash is shorter than these, so it stays in the text whatever its bytes seem to be.
    constexpr size_t smallest_file = 64;
    constexpr size_t smallest_taken = 192;
    constexpr size_t smallest_unknown = 1024;
    constexpr size_t smallest_any_text = 12;
    std::string bytes = decoded(digits);
    if (bytes.empty()) return {};
    const size_t size = bytes.size();
    const bool is_text = is_clean_text(bytes);
    if (!is_text && size < smallest_file && !is_declared) return {};
    // A short word can decode to clean text, but seldom to letters.
    const auto letters = static_cast<size_t>(std::ranges::count_if(bytes, is_alphanumeric));
    if (size < smallest_any_text && !is_declared && !digits.ends_with('=') && 4 * letters < 3 * size)
        return {};
    const std::string_view type = extract::identify(Content(bytes), {}, {}, schema_);
    const bool is_plain = type == extract::types::text || type == extract::types::json;
    if (is_text && is_plain && size < smallest_taken) {
        Reading reading{.text = bytes};
        wait({std::move(bytes), std::string(declared_type), true});
        return reading;
    }
    // The letters of a gene decode to bytes that pass for text in some other charset.
    const bool is_mixed = has_all_kinds_of_digit(digits);
    const bool is_known = is_plain || type.starts_with("text/")
                              ? is_text || (is_mixed && size >= smallest_taken)
                              : type != extract::types::unknown;
    const bool is_file = is_known || (is_declared && size >= smallest_taken) ||
                         (size >= smallest_unknown && is_mixed && is_media(Content(bytes)));
    if (is_file || is_declared || (is_mixed && size >= smallest_taken))
        wait({std::move(bytes), std::string(declared_type), !is_file});
    return {.is_taken = is_file && (is_declared || (is_mixed && size >= smallest_taken))};
}

std::optional<std::string> EncodedFiles::read_text(std::string_view value, bool is_declared) {
    constexpr size_t shortest_undeclared = 24;
    constexpr std::string_view encoding = ";base64,";
    if (value.size() < shortest_undeclared && !is_declared) return std::nullopt;
    const auto replacement = [](std::string_view digits, const Reading& reading) {
        return reading.is_taken ? " "
                                : std::string(digits) + (reading.text.empty() ? "" : " " + reading.text);
    };
    if (looks_like_base64(value)) {
        const Reading reading = read_base64(value, is_declared);
        if (!reading.is_taken && reading.text.empty()) return std::nullopt;
        return replacement(value, reading);
    }
    std::optional<std::string> read;
    size_t copied = 0;
    for (size_t at = 0; (at = find_bytes(value, encoding, at)) != npos;) {
        const std::optional<std::string_view> type = data_url_type(value.substr(0, at += encoding.size()));
        const std::string_view digits = leading_base64(value.substr(at));
        if (!type || digits.empty()) continue;
        if (!read) read.emplace();
        read->append(value.substr(copied, at - copied)) +=
            replacement(digits, read_base64(digits, true, *type));
        copied = at += digits.size();
    }
    if (read) *read += value.substr(copied);
    return read;
}

void EncodedFiles::flush() {
    for (const WaitingFile& file : std::exchange(waiting_, {})) give(file, names_[file.depth - 1]);
}

void EncodedFiles::wait(WaitingFile file) {
    constexpr size_t most_files = 64;
    constexpr size_t most_bytes = size_t{16} << 20;
    if (waiting_.size() == most_files || waiting_bytes_ > most_bytes) flush();
    file.depth = names_.size();
    waiting_bytes_ += file.bytes.size();
    waiting_.push_back(std::move(file));
}

void EncodedFiles::give(const WaitingFile& file, const Name& name) {
    waiting_bytes_ -= file.bytes.size();
    const bool is_named = name.certainty != Certainty::none;
    if (file.needs_name && !is_named) return;
    ++children_;
    sink_.begin_child(
        {.locator = children_,
         .name = is_named ? name.text : "file-" + std::to_string(children_),
         .name_is_made_up = !is_named,
         // The record must not choose a type that only a splitter may declare.
         .declared_type = file.declared_type == extract::types::html ? file.declared_type : ""});
    sink_.child_bytes(file.bytes);
    sink_.end_child({});
}

}  // namespace windrow::formats
