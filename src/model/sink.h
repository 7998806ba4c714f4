#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/content.h"
#include "model/deleted_data.h"
#include "model/field.h"
#include "model/file_times.h"
#include "model/status.h"

// The contract between a format and the rest of Windrow: bytes in; spans and children out.
// Limits, deadlines, hashing and recursion are the caller's business.
namespace windrow::inline model {

struct ParseSettings;
extern const ParseSettings no_settings;

/// Values of Field::flag.
namespace flags {
/// It has content that its own program would not show at once, such as a hidden sheet.
constexpr std::string_view hidden = "hidden";
constexpr std::string_view revisions = "revisions";
/// It had been deleted from its container.
constexpr std::string_view recovered = "recovered";
/// It was found by its content alone, in unallocated space or in data of unknown type.
constexpr std::string_view carved = "carved";
/// It is what lies between the end of a file and the end of the space that the file was given.
constexpr std::string_view slack = "slack";
constexpr std::string_view ocr = "ocr";
/// Its bytes say that it is a volume of a split set, and not the first.
constexpr std::string_view later_volume = "later-volume";
/// Its name ends as that of another type of file does.
constexpr std::string_view wrong_extension = "wrong-extension";
}  // namespace flags

/// A value of Field::property: a fact that only some kinds of item have, such as a message's importance. The
/// name has lower-case letters, digits and _. An item has one value for each name. Empty if the value is.
inline std::string make_property(std::string_view name, std::string_view value) {
    return value.empty() ? std::string() : std::string(name).append("=").append(value);
}

/// How much of an item a parse is for. A format is asked for `outline` or `slice` only if its type is
/// sliceable. The outline and all slices together must give just what `whole` gives.
enum class Scope : uint8_t {
    whole,
    /// Its own text and trouble, and each child announced without its bytes.
    outline,
    /// Only the children that belong to Input::slice, and no trouble that the outline has too.
    slice,
    /// Only the children in Input::chosen are wanted. A format that cannot seek may give all.
    chosen,
    /// Only the pages in Input::slice, counted from 0, for the parser that has the whole to find: their OCR
    /// if that is on, and otherwise their typed text.
    pages,
};

/// One item to parse.
struct Input {
    Content content;
    /// Its media type.
    std::string_view type;
    /// Its name, in UTF-8. For naming children, never for deciding what the bytes are.
    std::string_view name = {};
    /// The charset that its parent declared for it, if any.
    std::string_view charset = {};
    Scope scope = Scope::whole;
    Slice slice = {};
    /// Locators, in rising order.
    std::span<const uint64_t> chosen = {};
    /// Unless empty, 32 bytes that stand for this content in every parser, to key what is worth keeping.
    std::string_view identity = {};
    /// Never null.
    const ParseSettings* settings = &no_settings;
    /// The file's path if it is a top-level one, only so that the other volumes of a split set can be found.
    std::string_view source = {};
    /// Whether a message holds it, at any depth.
    bool is_in_message = false;
    /// An offset that an earlier parse gave to Sink::note_scanned. The scan for strings may start there.
    uint64_t scanned = 0;
    /// What to look for besides its listed children.
    DeletedData deleted = {};
};

struct FieldValue {
    Field field = Field::body;
    std::string text;

    auto members() { return std::tie(field, text); }
    void tagged_fields(auto&& tagged) {
        tagged(1, field);
        tagged(2, text);
    }
};

/// An item inside another.
struct Child {
    /// Where it lies in its parent: a byte offset or an ordinal. It makes the child's id, so it depends on
    /// the parent's bytes alone, and rises from each child to the next.
    uint64_t locator = 0;
    /// UTF-8, with any folders. Never used as a path on disk.
    std::string name;
    /// The parent gave it no name, so the format made one up. Such a name is shown but not searched.
    bool name_is_made_up = false;
    /// The charset that the parent declares for it, if any.
    std::string charset = {};
    /// The media type that the parent declares for it, if any. It decides only where the bytes leave doubt.
    std::string declared_type = {};
    /// It had been deleted from its parent.
    bool is_recovered = false;
    FileTimes times = {};
    /// What only the parent knows of it, such as a flag or a property. These follow the child's own values.
    std::vector<FieldValue> values = {};

    auto members() {
        return std::tie(locator, name, name_is_made_up, charset, declared_type, is_recovered, times, values);
    }
};

/// Takes what a format finds. The same input must always lead to the same calls.
class Sink {
  public:
    virtual ~Sink() = default;

    /// Starts a value. Phrases never match across two values.
    virtual void begin_value(Field field) = 0;
    /// Adds UTF-8 to the value last begun. It may be cut anywhere, also inside a word.
    virtual void text(std::string_view utf8) = 0;

    void value(Field field, std::string_view utf8) {
        if (utf8.empty()) return;
        begin_value(field);
        text(utf8);
    }

    void property(std::string_view name, std::string_view utf8) {
        value(Field::property, make_property(name, utf8));
    }

    /// Between this and end_child, call only child_bytes.
    virtual void begin_child(const Child& child) = 0;
    virtual void child_bytes(std::string_view bytes) = 0;
    /// The outcome says whether the child's bytes could be had, whole. A child that could not be read at
    /// all is still announced, with no bytes, so that it is never lost in silence.
    virtual void end_child(const Outcome& outcome) = 0;

    /// How many children the item's own directory lists, if it has one. The last call counts.
    virtual void declare_children(uint64_t /*count*/) {}
    /// Adds to the deadline, before work whose time does not follow its bytes, such as OCR of one page.
    virtual void allow_seconds(uint64_t /*seconds*/) {}
    /// Call now and then in a long document, before reading the typed text of the pages up to `page`. Other
    /// ranks may then take the pages from there on.
    virtual void offer_pages(uint64_t /*page*/, uint64_t /*pages*/) {}
    /// Call before OCR of a page, counted from 0, and before any output that depends on it. Other ranks may
    /// then take later pages. If OCR is steered to other ranks, it throws what no format may catch.
    virtual void expect_ocr(uint64_t /*page*/, uint64_t /*pages*/) {}
    /// Only for the scan for strings that ends a parse: all lines from before this offset have been given.
    /// A scan that starts at Input::scanned first begins the body, and then calls this with that offset.
    virtual void note_scanned(uint64_t /*offset*/) {}
};

/// A format. It throws Trouble when the item is not wholly read; what it gave the sink before is kept.
using Parse = void (*)(const Input& input, Sink& sink);

}  // namespace windrow::inline model
