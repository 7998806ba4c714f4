#include "formats/rtf/rtf.h"

#include <fmt/core.h>
#include <unicode/utf16.h>

#include <array>
#include <map>
#include <utility>

#include "base/ascii.h"
#include "base/error.h"
#include "base/time.h"
#include "base/utf8.h"
#include "extract/charset/charset.h"
#include "formats/rtf/controls.h"
#include "formats/rtf/output.h"
#include "formats/rtf/tokenizer.h"
#include "formats/sdk/drop_cap.h"
#include "formats/sdk/equation_parts.h"
#include "formats/sdk/field_code.h"
#include "formats/sdk/font_charset.h"
#include "formats/sdk/ole1_object.h"
#include "formats/sdk/timestamps.h"

namespace windrow::formats::rtf {
namespace {

constexpr size_t deepest_group = 100'000;
constexpr size_t largest_collected = size_t{256} << 20;
constexpr size_t longest_run = size_t{1} << 20;
constexpr int replacement_character = 0xFFFD;

/// Where the \* before a control word stands. At the start of a group, it says to skip the group if the word
/// is not known.
enum class Star : uint8_t { none, starts_group, stray };

/// What a group inherits from the one around it.
struct State {
    Destination destination = Destination::body;
    uint64_t story = 0;
    std::optional<int> font;
    int fallback_size = 1;
    bool is_hidden = false;
    bool is_deleted = false;
    bool is_inserted = false;
    bool is_rtf_only = false;
    bool is_drop_cap = false;
    bool is_in_table = false;
    /// Its groups hold a name and a value.
    bool is_variable = false;
    bool follows_stray_star = false;
    /// Its pictures only show what an embedded object holds.
    bool is_preview = false;
    bool skips_next_group = false;
    /// Whether the innermost part of an equation is set off, and whether this very group is that part.
    bool is_set_off = true;
    bool ends_equation_part = false;

    RunState run() const {
        return {is_deleted ? Change::deleted : is_inserted ? Change::inserted : Change::none, is_hidden};
    }
};

/// The contents of a group that mean something only as a whole.
struct Collected {
    Destination destination;
    size_t depth;
    Field field = Field::body;
    std::string bytes = {};
    std::string_view name_ending = {};
    int high_digit = -1;
    std::array<int, 6> time = {};
    /// Stored indexes number the children without those that follow a stray star, so these come last.
    bool is_given_last = false;
};

/// Of the properties of shapes: WordArt, alt text, tooltips, and the files of linked pictures.
bool holds_words(std::string_view property) {
    return property == "gtextUNICODE" || property == "wzDescription" || property == "wzTooltip" ||
           property == "pibName" || property == "fillBlipName" || property == "pihlShape";
}

class Reader {
  public:
    explicit Reader(Sink& sink) : sink_(sink), output_(sink) {}

    void read(const Content& content) {
        Tokenizer tokenizer(content);
        for (Token token;
             groups_.size() < deepest_group && (token = tokenizer.next()).type != Token::Type::end;)
            take(token);
        const size_t unclosed = groups_.size();
        decode_run();
        while (!collected_.empty()) end_collecting({Status::partial, "the document ends inside it"});
        for (const auto& [group, outcome] : last_children_) give_child(group, outcome);
        output_.line(field_text_);
        output_.finish();
        if (has_hidden_text_) sink_.value(Field::flag, flags::hidden);
        if (has_revisions_) sink_.value(Field::flag, flags::revisions);
        if (unclosed == deepest_group) throw Trouble(Status::limit, "its groups are nested too deeply");
        if (unclosed > 0) throw Trouble(Status::partial, "the document is cut short");
    }

  private:
    void take(const Token& token) {
        if (token.type == Token::Type::open) return open_group();
        if (token.type == Token::Type::close) return close_group();
        if (state_.destination == Destination::skipped) return;
        if (token.type == Token::Type::text) return take_text(token.bytes);
        if (token.type == Token::Type::binary) return holds_data() ? collect(token.bytes) : void();
        const Control* control = find_control(token.bytes);
        const bool at_group_start = std::exchange(at_group_start_, false);
        const Star star = std::exchange(star_, Star::none);
        if (token.bytes == "*") return void(star_ = at_group_start ? Star::starts_group : Star::stray);
        if (fallback_left_ > 0 && (control == nullptr || control->action == Action::character)) {
            --fallback_left_;
        } else if (control != nullptr) {
            decode_run();
            obey(*control, token.number);
        } else if (star == Star::starts_group) {
            state_.destination = Destination::skipped;
        } else if (star == Star::stray) {
            state_.follows_stray_star = true;
        }
    }

    void open_group() {
        decode_run();
        fallback_left_ = 0;
        const bool is_skipped = std::exchange(state_.skips_next_group, false);
        groups_.push_back(state_);
        at_group_start_ = true;
        state_.ends_equation_part = false;
        if (is_skipped) state_.destination = Destination::skipped;
    }

    /// Text after a brace too many is still read.
    void close_group() {
        decode_run();
        fallback_left_ = 0;
        star_ = Star::none;
        at_group_start_ = false;
        if (groups_.empty()) return;
        if (state_.ends_equation_part || state_.is_variable) write_separator(" ");
        if (!field_text_.empty() && groups_.size() <= field_depth_) write(std::exchange(field_text_, {}));
        while (!collected_.empty() && collected_.back().depth == groups_.size()) end_collecting({});
        state_ = groups_.back();
        groups_.pop_back();
    }

    void obey(const Control& control, std::optional<int32_t> given) {
        const int number = given.value_or(1);
        const bool in_font_table = state_.destination == Destination::font_table;
        switch (control.action) {
            case Action::character:
                if (control.value == '\n' && ends_dropped_letter()) return;
                return write_character(control.value == '\t' && state_.is_in_table ? ' ' : control.value);
            case Action::plain_paragraph: state_.is_drop_cap = state_.is_in_table = false; return;
            case Action::in_table: state_.is_in_table = true; return;
            case Action::document_variable: state_.is_variable = true; return enter(Destination::aside);
            case Action::drop_cap: state_.is_drop_cap = number != 0; return dropped_text_.clear();
            case Action::destination: return enter(static_cast<Destination>(control.value));
            case Action::property: return enter(Destination::property, static_cast<Field>(control.value));
            case Action::same_destination: return;
            case Action::equation_part: return begin_equation_part(control.text);
            case Action::cell: return is_in_running_text() ? output_.end_cell() : write("\t");
            case Action::row: return is_in_running_text() ? output_.end_row() : write("\n");
            case Action::unicode:
                fallback_left_ = state_.fallback_size;
                return write_character(number > 0xFFFF && number <= 0x10FFFF ? number : number & 0xFFFF);
            case Action::fallback_size: state_.fallback_size = std::max(number, 0); return;
            case Action::two_versions: state_.skips_next_group = true; return;
            case Action::character_set: code_page_ = control.value; return;
            case Action::document_code_page: code_page_ = number; return;
            case Action::default_font: default_font_ = number; return;
            case Action::font: state_.font = number; return;
            case Action::font_charset:
            case Action::font_code_page:
                if (in_font_table && state_.font)
                    font_pages_[*state_.font] =
                        control.action == Action::font_charset ? code_page_of_charset(number) : number;
                return;
            case Action::plain:
                state_.font.reset();
                state_.is_hidden = state_.is_deleted = state_.is_inserted = false;
                return;
            case Action::hidden: state_.is_hidden = number != 0; return;
            case Action::deleted:
            case Action::inserted:
                (control.action == Action::deleted ? state_.is_deleted : state_.is_inserted) = number != 0;
                has_revisions_ |= number != 0;
                return;
            case Action::from_html: return number != 0 ? output_.start_html() : void();
            case Action::rtf_only: state_.is_rtf_only = number != 0 && output_.is_html(); return;
            case Action::time_part:
                if (!collected_.empty()) collected_.back().time[control.value] = number;
                return;
            case Action::picture_format:
                if (!collected_.empty()) collected_.back().name_ending = control.text;
                return;
            case Action::object_result: state_.is_preview = std::exchange(had_object_, false); return;
            case Action::shape_property_value:
                return enter(holds_words(shape_property_) ? Destination::aside : Destination::muted);
        }
    }

    void enter(Destination destination, Field field = Field::body) {
        if (destination == Destination::picture && state_.is_preview) destination = Destination::skipped;
        if (!collected_.empty() && collected_.back().depth == groups_.size()) end_collecting({});
        state_.destination = destination;
        if (destination == Destination::aside) {
            state_.story = ++stories_;
            // Word hides the marks of comments and index entries, which is no hiding of their text.
            state_.is_hidden = false;
        }
        if (destination >= Destination::property) collected_.push_back({destination, groups_.size(), field});
        if (destination >= Destination::picture) collected_.back().is_given_last = state_.follows_stray_star;
    }

    void begin_equation_part(std::string_view name) {
        const EquationPart& part = equation_part(name);
        if (name != equation_operand) state_.is_set_off = part.is_set_off;
        state_.ends_equation_part = state_.is_set_off;
        if (state_.is_set_off) write_separator(part.opening);
    }

    void write_separator(std::string_view sign) {
        if (state_.destination == Destination::aside) output_.separator(state_.story, sign, state_.run());
        if (is_in_running_text()) output_.separator(std::nullopt, sign, state_.run());
    }

    bool is_in_running_text() const { return state_.destination == Destination::body && !state_.is_rtf_only; }

    bool ends_dropped_letter() {
        return std::exchange(state_.is_drop_cap, false) &&
               is_dropped_letter(std::exchange(dropped_text_, {}));
    }

    bool holds_data() const { return state_.destination >= Destination::picture; }

    void take_text(std::string_view bytes) {
        star_ = Star::none;
        at_group_start_ = at_group_start_ && trim(bytes).empty();
        const size_t skipped = std::min(fallback_left_, bytes.size());
        fallback_left_ -= skipped;
        bytes.remove_prefix(skipped);
        if (holds_data()) return collect_hex(bytes);
        for (const char byte : bytes) {
            run_ += byte;
            // No code page has a byte this low inside a character.
            if (run_.size() >= longest_run &&
                (static_cast<unsigned char>(byte) < '0' || run_.size() >= 2 * longest_run))
                decode_run();
        }
    }

    /// Bytes wait in a run until their font or destination may change, as a character can take several.
    void decode_run() {
        if (run_.empty()) return;
        const auto font = font_pages_.find(state_.font.value_or(default_font_));
        const bool has_font = state_.destination != Destination::html_tag &&
                              (state_.font || state_.destination == Destination::body);
        const bool font_decides = has_font && font != font_pages_.end() && font->second != 0;
        write(std::all_of(run_.begin(), run_.end(), is_ascii)
                  ? run_
                  : extract::from_code_page(run_, font_decides ? font->second : code_page_));
        run_.clear();
    }

    void write_character(int character) {
        const int lead = std::exchange(lead_surrogate_, U16_IS_LEAD(character) ? character : 0);
        if (lead_surrogate_ != 0 || character == 0 || holds_data()) return;
        if (U16_IS_TRAIL(character))
            character = lead != 0 ? U16_GET_SUPPLEMENTARY(lead, character) : replacement_character;
        std::string text;
        append_character(text, character);
        write(text);
    }

    void write(std::string_view text) {
        const Destination destination = state_.destination;
        if (destination >= Destination::property) return collect(text);
        if (destination == Destination::html_tag) return output_.is_html() ? output_.body(text) : void();
        if (destination != Destination::body && destination != Destination::aside) return;
        if (state_.is_rtf_only) return;
        if (state_.is_drop_cap && !state_.is_deleted) dropped_text_ += text;
        has_hidden_text_ |= state_.is_hidden && destination == Destination::body && !trim(text).empty();
        if (!field_text_.empty() && !trim(text).empty()) field_text_.clear();
        if (destination == Destination::aside || (output_.is_html() && state_.run().mark() != Mark::none))
            return output_.aside(state_.story, text, state_.run());
        // Some writers leave a less-than sign outside tags as it is.
        for (size_t at = 0; output_.is_html() && (at = text.find('<')) != std::string_view::npos;) {
            output_.body(std::string(text.substr(0, at)) + "&lt;");
            text.remove_prefix(at + 1);
        }
        output_.body(text, state_.run());
    }

    void collect(std::string_view bytes) {
        if (collected_.back().bytes.size() <= largest_collected) collected_.back().bytes += bytes;
    }

    void collect_hex(std::string_view digits) {
        Collected& data = collected_.back();
        if (data.bytes.size() > largest_collected) return;
        for (const char c : digits) {
            const int digit = hex_digit(c);
            if (digit < 0) continue;
            const int high = std::exchange(data.high_digit, data.high_digit < 0 ? digit : -1);
            if (high >= 0) data.bytes += static_cast<char>(high * 16 + digit);
        }
    }

    void end_collecting(Outcome outcome) {
        Collected group = std::move(collected_.back());
        collected_.pop_back();
        if (group.bytes.size() > largest_collected) outcome = {Status::limit, "it is larger than 256 MiB"};
        switch (group.destination) {
            case Destination::property: return output_.property(group.field, group.bytes);
            case Destination::creation_time:
                return write_date(group.time, {Field::date, Field::document_created});
            case Destination::revision_time: return write_date(group.time, {Field::document_modified});
            case Destination::field_instruction: return write_instruction(group.bytes);
            case Destination::revision_authors: return write_authors(group.bytes);
            case Destination::shape_property_name: shape_property_ = trim(group.bytes); return;
            default: break;
        }
        if (group.is_given_last)
            return void(last_children_.emplace_back(std::move(group), std::move(outcome)));
        give_child(group, outcome);
    }

    void give_child(const Collected& group, const Outcome& outcome) {
        if (group.destination == Destination::object) return give_object(group.bytes, outcome);
        give({.bytes = group.bytes}, "picture", group.name_ending, outcome);
    }

    void write_date(const std::array<int, 6>& time, std::initializer_list<Field> fields) {
        const std::string text =
            fmt::format("{}-{}-{}T{}:{}:{}", time[0], time[1], time[2], time[3], time[4], time[5]);
        const std::optional<Period> period = parse_period(text);
        const int64_t seconds = period ? from_local_clock(period->first) : 0;
        if (seconds == 0) return;
        for (const Field field : fields) output_.property(field, format_utc(seconds));
    }

    void write_authors(std::string_view table) {
        while (!table.empty()) {
            const std::string_view author = table.substr(0, table.find(';'));
            table.remove_prefix(std::min(author.size() + 1, table.size()));
            if (trim(author) != "Unknown") output_.line(trim(author));
        }
    }

    void write_instruction(std::string_view instruction) {
        FieldWords words = words_of_field(instruction);
        // The HTML has its links itself.
        if (!output_.is_html()) output_.line(words.aside, state_.story, {state_.run().change});
        if (words.shown.empty()) return;
        field_text_ = std::move(words.shown);
        field_depth_ = groups_.size() - 1;
    }

    void give_object(std::string_view bytes, Outcome outcome) {
        Ole1Object object{.bytes = bytes};
        try {
            object = unwrap_ole1_object(bytes, code_page_);
        } catch (const DamageError&) {
            if (outcome.ok()) outcome = {Status::corrupt, "the object's header is damaged"};
        }
        output_.line(object.link);
        had_object_ = !object.bytes.empty() && outcome.ok();
        give(object, "object", {}, outcome);
    }

    void give(const Ole1Object& file, std::string_view noun, std::string_view name_ending,
              const Outcome& outcome) {
        if (file.bytes.empty() && file.name.empty()) return;
        Child child{++children_, file.name, file.name.empty()};
        if (child.name_is_made_up) child.name = fmt::format("{}-{}{}", noun, children_, name_ending);
        sink_.begin_child(child);
        sink_.child_bytes(file.bytes);
        sink_.end_child(outcome);
    }

    Sink& sink_;
    Output output_;
    State state_;
    std::vector<State> groups_;
    std::vector<Collected> collected_;
    std::vector<std::pair<Collected, Outcome>> last_children_;
    std::string run_;

    unsigned code_page_ = 1252;
    int default_font_ = 0;
    std::map<int, unsigned> font_pages_;
    /// How many bytes still stand in for the last \u.
    size_t fallback_left_ = 0;
    int lead_surrogate_ = 0;
    bool at_group_start_ = false;
    Star star_ = Star::none;
    /// Shown when the field's group, at this depth, ends without a result.
    std::string field_text_;
    size_t field_depth_ = 0;
    std::string shape_property_;
    bool had_object_ = false;
    std::string dropped_text_;

    uint64_t stories_ = 0;
    uint64_t children_ = 0;
    bool has_hidden_text_ = false;
    bool has_revisions_ = false;
};

}  // namespace
}  // namespace windrow::formats::rtf

void windrow::formats::parse_rtf(const Input& input, Sink& sink) {
    rtf::Reader(sink).read(input.content);
}
