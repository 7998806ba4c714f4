#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

// The one place where evidence becomes UTF-8.
namespace windrow::extract {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

bool is_utf8(std::string_view bytes);

/// For a short string, such as a file name or a header, whose charset may be unknown.
std::string to_utf8(std::string_view bytes, std::string_view declared_charset = {});

/// For bytes whose Windows code page the format itself states, so that nothing is guessed unless it is
/// unknown.
std::string from_code_page(std::string_view bytes, unsigned code_page);

/// Whether decoding would give these bytes back as they are.
bool needs_no_decoding(std::string_view bytes, std::string_view declared_charset);

/// The charset of a text that starts with `head`, if it is one that does not extend ASCII: UTF-16 or UTF-32,
/// with or without a byte order mark, or a declared EBCDIC. Else empty.
std::string_view non_ascii_charset(std::string_view head, std::string_view declared_charset = {});

/// The likeliest charset of bytes that are not UTF-8. Several short strings are best guessed together.
std::string guess_charset(std::string_view sample);

class CharsetConverter;

/// Turns a stream of any length into valid UTF-8. How the input is cut does not change the result.
///
/// Each block is judged by itself: UTF-8 if it is wholly or mostly that, else the declared charset, else a
/// guess. So neither a long ASCII start nor a stray byte decides for the rest. Parts in UTF-16 may come and
/// go.
class Decoder {
  public:
    /// Takes whole characters.
    using Output = std::function<void(std::string_view utf8)>;

    Decoder(std::string_view declared_charset, Output output);
    ~Decoder();

    void feed(std::string_view bytes);
    void finish();

  private:
    /// These return the bytes that they have dealt with.
    size_t decode(std::string_view block, bool last);
    size_t start(std::string_view block);
    size_t decode_wide(std::string_view block, bool last);
    size_t decode_to_wide(std::string_view block, bool last);

    void begin_wide(std::string_view charset);
    void decode_narrow(std::string_view block, bool last);
    bool is_shifted(std::string_view block);
    CharsetConverter& legacy_converter(std::string_view block);
    void mend_utf8(std::string_view block);
    void convert_lines(std::string_view block, bool last);

    std::string declared_;
    Output output_;
    bool started_ = false;
    std::string pending_;
    std::string decoded_;
    /// The charset of the last part in UTF-16, unless it was declared.
    std::string_view utf16_;
    /// At most one of these comes from the declaration.
    std::unique_ptr<CharsetConverter> wide_;
    std::unique_ptr<CharsetConverter> shifted_;
    std::unique_ptr<CharsetConverter> legacy_;
    /// What `legacy_` was guessed from. Empty if it was declared.
    std::string sample_;
};

}  // namespace windrow::extract
