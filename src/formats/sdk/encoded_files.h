#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/parse_settings.h"
#include "model/sink.h"

namespace windrow::formats {

/// A value must be held whole to be decoded, and may be this long.
constexpr size_t longest_encoded_value = size_t{128} << 20;

/// The trouble of an item that has a longer one.
Trouble encoded_value_too_long();

/// Whether the bytes are UTF-8 without control characters other than white space.
bool is_clean_text(std::string_view bytes);

/// Whether the text is digits of base64, in lines if at all. So is a gene, or any long word.
bool looks_like_base64(std::string_view text);

/// The media type in the `data:` URL whose base64 follows `before`; nothing if it is no such URL.
std::optional<std::string_view> data_url_type(std::string_view before);

/// Whether an element's name, or one of its attributes, says that its text is base64.
bool declares_base64(std::string_view name, std::string_view value);

/// Makes children of the files that XML, JSON or SQL holds in base64 or hexadecimal.
///
/// A file's name often comes after it, so a file waits until the element, object or row around it ends.
class EncodedFiles {
  public:
    struct Reading {
        /// The value is a child now, and its digits are not worth indexing.
        bool is_taken = false;
        /// What a short value says, if that is text.
        std::string text = {};
    };

    EncodedFiles(Sink& sink, const Schema& schema) : sink_(sink), schema_(schema) {}

    /// Call these for each element, object, list or row.
    void enter();
    void leave();
    /// Shows it a value of the innermost of those, which may be a file's name.
    void note(std::string_view key, std::string_view value);

    /// `is_declared` means that the record says that this is base64. Other values may merely look so.
    Reading read_base64(std::string_view digits, bool is_declared, std::string_view declared_type = {});
    /// For a value of XML, which may be base64 or hold `data:` URLs: what to index instead, if that differs.
    std::optional<std::string> read_text(std::string_view value, bool is_declared);
    /// For bytes that are a file for certain.
    void add(std::string bytes) { wait({std::move(bytes)}); }

    /// Gives the files that still wait.
    void flush();

  private:
    struct WaitingFile {
        std::string bytes;
        std::string declared_type = {};
        /// It becomes a child only if the record names it.
        bool needs_name = false;
        size_t depth = 0;
        /// How many of the levels around it have ended without a name.
        size_t levels_passed = 0;
    };

    enum class Certainty : uint8_t { none, url, likely, stated };

    struct Name {
        std::string text;
        Certainty certainty = Certainty::none;
    };

    void wait(WaitingFile file);
    void give(const WaitingFile& file, const Name& name);

    Sink& sink_;
    const Schema& schema_;
    /// One for each open level.
    std::vector<Name> names_ = {Name()};
    /// Those beyond the depth to which names are kept.
    size_t unnamed_levels_ = 0;
    std::vector<WaitingFile> waiting_;
    size_t waiting_bytes_ = 0;
    uint64_t children_ = 0;
};

}  // namespace windrow::formats
