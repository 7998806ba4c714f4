#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/sdk/encoded_files.h"

namespace windrow::formats {

/// A change to a text: the bytes from `begin` to `end` go, and an addition may take their place.
struct TextEdit {
    size_t begin;
    size_t end;
    /// What the record says in another form, written as a JSON string without its quotes.
    std::string addition = {};
};

/// Finds what JSON holds beyond its text: values in base64, and texts that are cut into runs, as in
/// ["Send the ", {"type": "bold", "text": "signed"}, " charter"]. It goes by brackets and strings alone, so
/// broken JSON does no harm.
class JsonInspector {
  public:
    explicit JsonInspector(EncodedFiles& files) : files_(files) {}

    /// A quick test. A whole value that fails it has nothing to find, unless it mentions base64.
    static bool may_find(std::string_view json);
    /// From now on, short values are tried as base64 too.
    void expect_base64() { expects_base64_ = true; }
    /// Whether the next piece must be inspected whatever it holds.
    bool wants_next() const { return expects_base64_ || (!levels_.empty() && levels_.back().is_text); }

    /// Takes the next piece of a document. The edits are in order, and last until the next call.
    const std::vector<TextEdit>& inspect(std::string_view json);

  private:
    struct Level {
        bool is_list;
        /// It is the value of a member called "text".
        bool is_text;
        /// An object's own text, or that of all a list's elements.
        std::string text = {};
        bool has_string = false;
        bool has_object = false;
        /// How many of the joints between elements have a space, less how many have none.
        int64_t spaced_joints = 0;
    };

    void open(bool is_list);
    void close(size_t at);
    void read_value(std::string_view json, size_t begin, size_t end);
    void add_run(std::string_view run, bool is_object);

    EncodedFiles& files_;
    bool expects_base64_ = false;
    std::vector<Level> levels_;
    size_t levels_too_deep_ = 0;
    std::string key_;
    std::string last_joined_;
    std::vector<TextEdit> edits_;
};

struct JsonFindings {
    /// The JSON without the digits of its files; empty if it has none.
    std::string lean_text;
    /// As plain text, a line each.
    std::string additions;
};

/// For JSON that is all at hand. It gives the files in it as children.
JsonFindings inspect_json(std::string_view json, const Schema& schema, Sink& sink);

}  // namespace windrow::formats
