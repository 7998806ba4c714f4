#include <unicode/utf16.h>

#include <charconv>
#include <optional>

#include "base/utf8.h"
#include "formats/data/data.h"
#include "formats/plain_text.h"

// JSON is indexed as the text that it is, with only its escapes decoded. A parser would lose the lines, and
// all that follows a fault.
namespace windrow {
namespace {

constexpr size_t unicode_escape_size = 6;
constexpr size_t longest_escape = 2 * unicode_escape_size;

std::optional<int> unicode_escape(std::string_view text) {
    if (!text.starts_with("\\u") || text.size() < unicode_escape_size) return std::nullopt;
    uint16_t unit = 0;
    const char* end = text.data() + unicode_escape_size;
    return std::from_chars(text.data() + 2, end, unit, 16).ptr == end ? std::optional<int>(unit)
                                                                      : std::nullopt;
}

/// Decodes the escape that `text` starts with and returns its size; 0 if it is none. Line ends become spaces,
/// so that lines keep their numbers.
size_t append_escape(std::string& out, std::string_view text) {
    constexpr std::string_view letters = "\"\\/tnrbf";
    constexpr std::string_view meanings = "\"\\/\t    ";
    if (const size_t at = text.size() > 1 ? letters.find(text[1]) : letters.npos; at != letters.npos) {
        out += meanings[at];
        return 2;
    }
    const std::optional<int> unit = unicode_escape(text);
    if (!unit) return 0;
    const int next = unicode_escape(text.substr(unicode_escape_size)).value_or(0);
    if (U16_IS_LEAD(*unit) && U16_IS_TRAIL(next)) {
        append_character(out, U16_GET_SUPPLEMENTARY(*unit, next));
        return longest_escape;
    }
    append_character(out, U16_IS_SURROGATE(*unit) ? 0xFFFD : *unit < ' ' && *unit != '\t' ? ' ' : *unit);
    return unicode_escape_size;
}

/// Stands between the plain-text reader and the real sink.
class Unescaper : public Sink {
  public:
    explicit Unescaper(Sink& sink) : sink_(sink) {}

    void begin_value(Field field) override { sink_.begin_value(field); }
    void text(std::string_view utf8) override { write(held_.append(utf8), longest_escape); }
    void finish() { write(held_, 0); }

    void begin_child(const Child& /*child*/) override {}
    void child_bytes(std::string_view /*bytes*/) override {}
    void end_child(const Outcome& /*outcome*/) override {}

  private:
    /// An escape with fewer than `needed` bytes at hand waits for more.
    void write(std::string_view text, size_t needed) {
        decoded_.clear();
        size_t copied = 0;
        size_t at = 0;
        for (; at < text.size(); ++at) {
            const char c = text[at];
            if (c == '"') in_string_ = !in_string_;
            if (c == '\n') in_string_ = false;
            if (c != '\\' || !in_string_) continue;
            if (text.size() - at < needed) break;
            decoded_ += text.substr(copied, at - copied);
            copied = at + append_escape(decoded_, text.substr(at));
            if (copied > at) at = copied - 1;
        }
        decoded_ += text.substr(copied, at - copied);
        if (!decoded_.empty()) sink_.text(decoded_);
        held_.erase(0, at);
    }

    Sink& sink_;
    std::string held_;
    std::string decoded_;
    bool in_string_ = false;
};

}  // namespace

void parse_json(const Input& input, Sink& sink) {
    Unescaper unescaper(sink);
    PlainTextReader reader(unescaper, input.charset);
    input.content.for_each_chunk([&](std::string_view bytes) { reader.feed(bytes); });
    reader.finish();
    unescaper.finish();
}

}  // namespace windrow
