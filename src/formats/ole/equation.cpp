// The objects of Equation Editor and MathType, whose format is called MTEF.
#include "base/utf8.h"
#include "formats/ole/binary.h"
#include "formats/ole/formats.h"

namespace windrow::formats::ole {
namespace {

/// The records nest, but each list of them has an end record, so they can be read as one sequence.
class EquationReader {
  public:
    explicit EquationReader(std::string_view bytes) : in_(bytes), version_(byte()) {}

    void read() {
        constexpr unsigned newest = 5;
        if (version_ > newest)
            throw Trouble(Status::unsupported, "Windrow has no reader for this version of MathType");
        // Who wrote it.
        if (version_ >= 2) in_.take(4);
        if (version_ == newest) {
            skip_name();
            byte();
        }
        while (!in_.done() && !is_complete_) read_record();
    }

    const std::string& text() const { return text_; }

  private:
    // clang-format off
    enum Record : uint8_t {
        end, line, character, pattern, pile, matrix, embellishment, ruler, font, size,
        last_short_size = 14, color, color_definition, font_definition, preferences, encoding, future = 100,
    };
    // clang-format on

    unsigned byte() { return in_.fixed<uint8_t>(); }
    /// One byte, unless that is 255.
    unsigned number() {
        const unsigned first = byte();
        return first == 255 ? in_.fixed<uint16_t>() : first;
    }
    void skip_name() { in_.take(before_zero(in_.rest()).size() + 1); }
    void skip_tab_stops() { in_.take(uint64_t{3} * byte()); }

    void part_words() {
        if (!text_.empty() && text_.back() != ' ') text_ += ' ';
    }

    void read_record() {
        constexpr unsigned nudged = 8;
        const unsigned tag = byte();
        const unsigned type = version_ < 5 ? tag & 0xF : tag;
        if (type == end) {
            is_complete_ = --depth_ <= 0;
            if (!std::exchange(in_embellishments_, false)) part_words();
            return;
        }
        if (type > embellishment) return skip_setting(type);
        const unsigned options = version_ < 5 ? tag >> 4 : byte();
        if ((options & nudged) != 0 && in_.fixed<uint16_t>() == 0x8080) in_.take(4);
        if (type == character) return read_character(options);
        if (type == embellishment) {
            byte();
        } else {
            begin_list(type, options);
        }
    }

    void begin_list(unsigned type, unsigned options) {
        enum Option : uint8_t { is_empty = 1, has_ruler = 2, has_spacing = 4 };
        part_words();
        if (type == line && (options & has_spacing) != 0) in_.take(2);
        if (type == pile) in_.take(2);
        if (type == pattern) {
            byte();
            if ((byte() & 0x80) != 0 && version_ == 5) byte();
            byte();
        }
        if (type == matrix) {
            in_.take(3);
            const unsigned rows = byte();
            const unsigned columns = byte();
            in_.take(rows / 4 + columns / 4 + 2);  // Two bits for each line around them.
        }
        if ((type == line || type == pile) && (options & has_ruler) != 0) {
            // Some writers leave out the ruler's tag.
            if (in_.rest().starts_with(static_cast<char>(ruler))) byte();
            skip_tab_stops();
        }
        if (type != line || (options & is_empty) == 0) ++depth_;
    }

    void read_character(unsigned options) {
        enum Option : uint8_t { narrow_position = 4, wide_position = 0x10, no_code = 0x20 };
        constexpr unsigned first_private = 0xD800;
        constexpr unsigned last_private = 0xF8FF;
        const unsigned typeface = version_ == 5 ? number() : byte();
        unsigned code = 0;
        if (version_ < 3) {
            code = byte();
        } else if (version_ < 5 || (options & no_code) == 0) {
            code = in_.fixed<uint16_t>();
        }
        if (version_ == 5 && (options & (narrow_position | wide_position)) != 0) {
            const unsigned position = (options & narrow_position) != 0 ? byte() : in_.fixed<uint16_t>();
            if (code == 0) code = position;
        }
        // A function's name, such as "log", stands against its argument with no space.
        constexpr unsigned function = 130;
        if ((std::exchange(typeface_, typeface) == function) != (typeface == function)) part_words();
        // MathType's spaces and pieces of brackets are private characters.
        if (code <= ' ' || (code >= first_private && code <= last_private)) {
            part_words();
        } else {
            append_character(text_, static_cast<int>(code));
        }
        if ((options & (version_ < 5 ? 2 : 1)) != 0) {
            in_embellishments_ = true;
            ++depth_;
        }
    }

    void skip_setting(unsigned type) {
        switch (type) {
            case ruler: return skip_tab_stops();
            case font:
                number();
                byte();
                if (version_ < 5) skip_name();
                return;
            case size: {
                const unsigned form = byte();
                in_.take(form == 100 ? 3 : form == 101 ? 2 : 1);
                return;
            }
            case color: number(); return;
            case color_definition: {
                const unsigned options = byte();
                in_.take((options & 1) != 0 ? 8 : 6);
                if ((options & 4) != 0) skip_name();
                return;
            }
            case font_definition: number(); return skip_name();
            case preferences: return skip_preferences();
            case encoding: return skip_name();
            default:
                if (type >= future) {
                    in_.take(number());
                } else if (type > last_short_size) {
                    throw DamageError("an unknown record");
                }
        }
    }

    void skip_preferences() {
        byte();
        // Sizes and spaces are strings of half bytes, each ended by 0xF.
        for (int list = 0; list < 2; ++list) {
            for (unsigned left = byte(); left > 0;) {
                const unsigned pair = byte();
                if (pair >> 4 == 0xF) --left;
                if ((pair & 0xF) == 0xF && left > 0) --left;
            }
        }
        for (unsigned styles = byte(); styles > 0; --styles) {
            if (number() != 0) byte();
        }
    }

    ByteReader in_;
    unsigned version_;
    /// The equation itself is a list too. Other bytes may follow its end.
    int depth_ = 1;
    bool is_complete_ = false;
    bool in_embellishments_ = false;
    unsigned typeface_ = 0;
    std::string text_;
};

}  // namespace

void read_equation(const Storage& root, const Input& /*input*/, Findings& findings) {
    const std::string stream = findings.salvage(root, equation_stream);
    EquationReader reader(from(stream, at<uint16_t>(stream, 0)));
    findings.attempt([&] { reader.read(); });
    findings.line(reader.text());
}

}  // namespace windrow::formats::ole
