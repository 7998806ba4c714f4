#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "extract/identify/window.h"

namespace windrow::formats {

/// The headers of a message or of one of its parts. Nothing is decoded until it is asked for.
class MimeHeaders {
  public:
    struct Header {
        std::string_view name;
        /// As written, folds and all.
        std::string_view value;
    };

    MimeHeaders(extract::Window& window, Slice entity, char line_end);
    MimeHeaders(const MimeHeaders&) = delete;
    MimeHeaders& operator=(const MimeHeaders&) = delete;

    const std::vector<Header>& all() const { return headers_; }
    /// The first value of that name; else empty.
    std::string_view find(std::string_view name) const;
    /// Lines among the headers that are none.
    const std::string& stray_lines() const { return stray_lines_; }
    Slice body() const { return body_; }

  private:
    std::string block_;
    std::vector<Header> headers_;
    std::string stray_lines_;
    Slice body_;
};

/// One line, with a single space for each fold.
std::string unfold(std::string_view value);

/// How decode_header writes the text of encoded words.
using WordWriter = std::string (*)(std::string_view utf8);

/// Unfolded UTF-8, with RFC 2047 words decoded. `charset` is for 8-bit bytes outside them.
std::string decode_header(std::string_view value, std::string_view charset, WordWriter write = nullptr);

/// What stands before the parameters, such as "text/plain", in lower case.
std::string main_value(std::string_view value);

/// The bytes of a parameter; UTF-8 if it names its charset as in RFC 2231. Empty if it is absent.
std::string find_parameter(std::string_view value, std::string_view name);

}  // namespace windrow::formats
