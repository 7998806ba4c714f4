#include "formats/builtin/text/html_data_urls.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/ascii.h"
#include "base/simd.h"
#include "base/utf8.h"
#include "extract/identify/encoded_text.h"
#include "formats/builtin/mail/mime_headers.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/builtin/text/html_entities.h"
#include "formats/sdk/escapes.h"

namespace windrow::formats {
namespace {

using namespace std::string_view_literals;

constexpr size_t npos = std::string_view::npos;
constexpr std::string_view scheme = "data:";
constexpr size_t longest_heading = 512;
/// Room for a quote and some white space before the scheme, or for a closer that two pieces share.
constexpr size_t context_size = 32;

size_t find_scheme(std::string_view text, size_t from) {
    // Of all its bytes, the colon is the rarest in markup.
    for (size_t colon = from + scheme.size() - 1; (colon = text.find(':', colon)) != npos; ++colon) {
        const size_t start = colon + 1 - scheme.size();
        if (equal_ignoring_case(text.substr(start, scheme.size()), scheme)) return start;
    }
    return npos;
}

/// The closer of a URL that follows this text. Nothing if no URL can start there.
std::optional<std::string_view> closer_after(std::string_view before) {
    for (const std::string_view quote :
         {"\""sv, "'"sv, "`"sv, "&quot;"sv, "&#34;"sv, "&#39;"sv, "&#x27;"sv, "&apos;"sv}) {
        if (trim(before).ends_with(quote)) return quote;
    }
    if (trim(before).ends_with('(')) return ")";
    if (!before.empty() && is_alphanumeric(before.back())) return std::nullopt;
    return "";
}

/// Whether this, from after "data:" to before a comma, is a media type and not a script's words.
bool is_heading(std::string_view heading) {
    constexpr auto families = std::to_array<std::string_view>(
        {"application/", "audio/", "font/", "image/", "message/", "text/", "video/"});
    if (heading.find_first_of("<>(){}") != npos) return false;
    return heading.empty() || heading.ends_with("base64") || heading.starts_with(";charset=") ||
           std::ranges::any_of(families, [&](std::string_view start) { return heading.starts_with(start); });
}

std::string without_escapes(std::string_view text, bool is_base64) {
    std::string plain;
    append_without_references(plain, text, true);
    return decode_hex_escapes(is_base64 ? unescaped(plain, Escapes::cut_json) : plain, '%');
}

/// In `srcset`, a URL is followed by a size such as "2x" or "640w".
std::string_view without_size(std::string_view base64) {
    constexpr size_t longest_size = 6;
    const size_t space = base64.rfind(' ');
    const bool has_size = space != npos && space > 0 && !is_space(base64[space - 1]) &&
                          space + 1 < base64.size() && is_digit(base64[space + 1]) &&
                          base64.size() - space <= longest_size && !base64.ends_with('=');
    return has_size ? base64.substr(0, space) : base64;
}

/// A font is no evidence, and as an item without a reader it would keep its family from a screened export.
bool is_font(std::string_view bytes) {
    constexpr size_t embedded_open_type_mark = 34;
    const std::string_view start = bytes.substr(0, 5);
    return start == "wOFF\0"sv || start == "wOFFO" || start == "wOF2\0"sv || start == "wOF2O" ||
           start == "OTTO\0"sv || start == "\0\1\0\0\0"sv ||
           (bytes.size() > embedded_open_type_mark && bytes[3] == 0 &&
            bytes.substr(embedded_open_type_mark).starts_with("LP"));
}

}  // namespace

void DataUrlFinder::feed(std::string_view html) {
    text_ += html;
    scan(false);
}

void DataUrlFinder::finish() {
    scan(true);
}

void DataUrlFinder::scan(bool is_last) {
    while (url_ ? take_data(is_last) : find_start(is_last)) continue;
    const size_t done = scanned_ - std::min(scanned_, context_size);
    text_.erase(0, done);
    scanned_ -= done;
}

bool DataUrlFinder::find_start(bool is_last) {
    const std::string_view text = text_;
    const size_t start = find_scheme(text, scanned_);
    if (start == npos) {
        scanned_ = std::max(scanned_, text.size() - std::min(text.size(), scheme.size()));
        return false;
    }
    scanned_ = start;
    const std::string_view reach = text.substr(start + scheme.size(), longest_heading);
    const size_t comma = reach.find(',');
    if (comma == npos && reach.size() < longest_heading && !is_last) return false;
    scanned_ += scheme.size();
    const size_t context = std::min(start, context_size);
    const std::optional<std::string_view> closer = closer_after(text.substr(start - context, context));
    if (comma == npos || !closer) return true;
    if (!closer->empty() && reach.substr(0, comma).find(*closer) != npos) return true;
    const std::string heading = without_escapes(trim(reach.substr(0, comma)), true);
    const std::string lower = to_lower(heading);
    const bool is_base64 = lower.ends_with("base64");
    if (!is_heading(lower) || (closer->empty() && !is_base64 && text.substr(0, start).ends_with(' ')))
        return true;
    url_ = Url{{.name = decode_header(find_parameter(heading, "name"), {}),
                .charset = find_parameter(heading, "charset"),
                .declared_type = main_value(heading)},
               is_base64,
               *closer};
    scanned_ += comma + 1;
    return true;
}

bool DataUrlFinder::take_data(bool is_last) {
    // Base64 is a third longer than its bytes, and has line ends.
    constexpr size_t longest_data = FoundFiles::most_bytes / 2 * 3;
    Url& url = *url_;
    const std::string_view rest = std::string_view(text_).substr(scanned_);
    const auto ends_data = [&](char c) {
        if (is_space(c) || c == '>') return url.closer.empty() || (url.is_base64 && c == '>');
        return url.is_base64 && !extract::is_base64_character(c) && "%&#;\\"sv.find(c) == npos;
    };
    size_t end = rest.size();
    if (url.is_base64 || url.closer.empty()) end = std::ranges::find_if(rest, ends_data) - rest.begin();
    if (!url.closer.empty()) end = std::min(end, find_bytes(rest.substr(0, end), url.closer));
    const bool is_open = end == rest.size();
    if (is_open && !is_last) end -= std::min(end, context_size);
    url.data += rest.substr(0, std::min(end, longest_data - url.data.size()));
    scanned_ += end;
    if (is_open && !is_last) return false;

    std::string bytes = without_escapes(url.data, url.is_base64);
    if (url.is_base64) bytes = decode_base64(without_size(bytes));
    Outcome outcome;
    if (is_open && !url.closer.empty()) outcome = {Status::partial, "its data: URL is cut short"};
    if (url.data.size() == longest_data) outcome = {Status::limit, "its data: URL is too long"};
    if (!bytes.empty() && !is_font(bytes)) files_.add({std::move(url.child), std::move(bytes), outcome});
    url_.reset();
    return true;
}

}  // namespace windrow::formats
