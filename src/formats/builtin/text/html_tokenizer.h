#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace windrow::formats {

struct HtmlTag {
    struct Attribute {
        std::string name;
        std::string value;
    };

    /// In lower case.
    std::string name;
    bool is_end = false;
    bool closes_itself = false;
    std::vector<Attribute> attributes;

    /// Its value, with references decoded; empty if it is absent.
    std::string attribute(std::string_view attribute_name) const;
};

/// Cuts a stream of HTML into text and tags, after the HTML Standard's tokenizer, in bounded memory.
/// Declarations are dropped.
class HtmlTokenizer {
  public:
    class Handler {
      public:
        virtual ~Handler() = default;
        /// With references decoded. A run of text may come in pieces.
        virtual void text(std::string_view text) = 0;
        virtual bool wants_attributes(std::string_view tag_name) = 0;
        /// For a tag whose attributes are not all wanted.
        virtual bool wants_attribute(std::string_view /*name*/) { return false; }
        virtual void tag(const HtmlTag& tag) = 0;
        /// A piece of a script or a style sheet, as written.
        virtual void code(std::string_view /*text*/) {}
        /// A piece of a comment, as written.
        virtual void comment(std::string_view /*text*/) {}
        virtual void end_comment() {}
    };

    explicit HtmlTokenizer(Handler& handler) : handler_(handler) {}

    void feed(std::string_view html);
    void finish();

  private:
    enum class State : uint8_t {
        text,
        tag_name,
        before_attribute,
        attribute_name,
        after_attribute_name,
        before_value,
        value,
        comment,
        declaration,
        raw,
    };

    void run(std::string_view& rest);
    // Each takes what it can from `rest`. Those that return false need to see more first.
    bool read_text(std::string_view& rest);
    bool open_markup(std::string_view& rest);
    bool read_reference(std::string_view& rest);
    void read_tag_name(std::string_view& rest);
    void read_between_attributes(std::string_view& rest);
    void read_attribute_name(std::string_view& rest);
    void read_value(std::string_view& rest);
    bool read_comment(std::string_view& rest);
    bool read_raw(std::string_view& rest);
    void end_tag();
    void begin_raw(std::string closer, bool shown);

    Handler& handler_;
    State state_ = State::text;
    bool at_end_ = false;
    /// The few bytes at the end of a piece whose meaning depends on what follows.
    std::string undecided_;
    std::string decoded_;

    HtmlTag tag_;
    bool keeps_attributes_ = false;
    std::string attribute_name_;
    /// How much of the attribute's value is kept.
    size_t value_limit_ = 0;
    /// What ends the attribute's value: a quote, or a space if it has none.
    char quote_ = ' ';

    std::string raw_closer_;
    bool raw_is_shown_ = false;
};

}  // namespace windrow::formats
