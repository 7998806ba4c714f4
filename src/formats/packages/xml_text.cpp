#include <algorithm>
#include <optional>
#include <utility>

#include "analysis/addresses/column_names.h"
#include "base/ascii.h"
#include "base/simd.h"
#include "extract/charset/line_decoder.h"
#include "formats/packages/formats.h"
#include "formats/packages/xml_roles.h"
#include "formats/sdk/encoded_files.h"
#include "formats/sdk/escapes.h"
#include "formats/sdk/loose_html.h"
#include "formats/sdk/marked_text.h"
#include "formats/sdk/running_text.h"
#include "formats/sdk/xml_scanner.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

using Attributes = std::span<XmlScanner::Attribute>;

std::string_view value_of(Attributes attributes, std::string_view name) {
    const auto found = std::ranges::find(attributes, name, &XmlScanner::Attribute::name);
    return found == attributes.end() ? std::string_view() : found->value;
}

/// Whether an attribute may hold words, a name, a reference number or an address, rather than a setting.
bool is_worth_keeping(const XmlScanner::Attribute& attribute) {
    const auto& [name, value] = attribute;
    return name.empty() ||
           (value.size() > 1 && value != "true" && value != "false" && !name.starts_with("xmlns") &&
            !name.starts_with("xsi:") && !name.starts_with("xml:"));
}

/// Names are not written, but an index without text needs this one to keep "P@ss.word" out of its addresses.
std::string_view label_for(std::string_view name, std::string_view value) {
    const bool is_password =
        value.find('@') != npos && analysis::role_of_column(name) == analysis::ColumnRole::password;
    return is_password ? " password: " : "";
}

std::string on_one_line(std::string text) {
    std::ranges::replace_if(text, is_space, ' ');
    return text;
}

/// Writes the text of any XML, each piece on the line that it has in the file. What would break a phrase
/// there, such as the attributes and notes within a sentence, waits for the end of its paragraph.
class XmlTextWriter : public XmlScanner {
  public:
    XmlTextWriter(Sink& sink, const Schema& schema) : sink_(sink), files_(sink, schema) {}

    void close() {
        finish();
        write_waiting();
        flush(0);
        files_.flush();
        if (has_cut_value()) throw encoded_value_too_long();
    }

  private:
    struct Level {
        std::string name;
        Role role = Role::block;
        Vocabulary vocabulary = Vocabulary::other;
        /// It has text of its own, or lies in an element that has.
        bool is_in_sentence = false;
        bool is_aside = false;
        bool is_deleted = false;
        bool declares_base64 = false;
        bool has_child = false;
    };

    void start(std::string_view name, Attributes attributes) override {
        Level& parent = levels_.back();
        const Vocabulary vocabulary = vocabulary_within(name, parent.vocabulary);
        Level level{std::string(name), role_of(name, vocabulary, parent.role, parent.is_in_sentence),
                    vocabulary, parent.is_in_sentence};
        level.is_deleted = parent.is_deleted || level.role == Role::deleted;
        level.is_aside = parent.is_aside || level.is_deleted || level.role == Role::aside;
        level.declares_base64 = declares_base64(name, {});
        // In a record, such as <row><a>1</a><b>2</b></row>, short names are no styles.
        const bool is_cell = level.role == Role::letters && vocabulary == Vocabulary::other &&
                             parent.role == Role::block && !parent.is_in_sentence && parent.has_child;
        parent.has_child = true;
        if (is_cell && name != "sub" && name != "sup") text_in(parent).end_word();
        levels_.push_back(std::move(level));
        files_.enter();

        if (vocabulary == Vocabulary::alto) read_alto_word(name, attributes);
        read_attributes(attributes);
        if (value_of(attributes, "break") == "no") text_in(levels_.back()).end_line(true);
        pass_tag();
    }

    void end(std::string_view /*name*/) override {
        files_.leave();
        pass_tag();
        levels_.pop_back();
    }

    void text(std::string_view text) override {
        Level& level = levels_.back();
        const bool is_blank = trim(text).empty();
        if (is_blank && level.role == Role::choice) return;
        level.is_in_sentence |= levels_.size() > 1 && (!is_blank || (level.has_child && text == " "));
        const std::optional<std::string> read =
            is_blank ? std::nullopt : read_value(level.name, text, level.declares_base64);
        if (!level.is_aside) {
            body_.add(read ? *read : text);
        } else {
            aside_.add(marked(on_one_line(read.value_or(std::string(text))),
                              level.is_deleted ? Mark::deleted : Mark::none));
        }
        flush_if_full();
    }

    void remark(std::string_view text) override {
        const Level& level = levels_.back();
        if (text.empty() || !level.is_in_sentence) text_in(level).end_word();
        if (level.is_in_sentence || level.is_aside || level.role != Role::block) {
            if (!text.empty()) waiting_.append(on_one_line(std::string(text))) += ' ';
        } else {
            reach_line(line() - std::ranges::count(text, '\n'));
            body_.add(text);
            body_.end_word();
        }
        flush_if_full();
    }

    /// ALTO has each word in an attribute. The first half of a hyphenated one may also state the whole.
    void read_alto_word(std::string_view name, Attributes attributes) {
        if (name != "String" && name != "HYP") return;
        const std::string_view whole = value_of(attributes, "SUBS_CONTENT");
        const std::string_view part = value_of(attributes, "SUBS_TYPE");
        if (name == "HYP") {
            if (!has_whole_word_) body_.end_line(true);
            return;
        }
        const bool is_second_half =
            std::exchange(has_whole_word_, part == "HypPart1" && !whole.empty()) && part == "HypPart2";
        for (Attribute& attribute : attributes) {
            if (is_second_half || attribute.name != (has_whole_word_ ? "SUBS_CONTENT" : "CONTENT")) continue;
            body_.end_word();
            body_.add(on_one_line(std::exchange(attribute.value, {})));
        }
    }

    void read_attributes(Attributes attributes) {
        Level& level = levels_.back();
        for (const Attribute& attribute : attributes) {
            // As in <field name="password">.
            if (attribute.name == "name" && level.name == "field") level.name = attribute.value;
            level.declares_base64 |= declares_base64(attribute.name, attribute.value);
            if (!is_worth_keeping(attribute) || is_about_layout(attribute.name, level.vocabulary)) continue;
            std::optional<std::string> read = read_value(attribute.name, attribute.value, false);
            const size_t start = waiting_.size();
            waiting_.append(read ? *read : attribute.value) += ' ';
            std::replace(waiting_.begin() + static_cast<ptrdiff_t>(start), waiting_.end(), '\n', ' ');
        }
    }

    /// The value on one line, if it holds files, JSON or HTML.
    std::optional<std::string> read_value(std::string_view key, std::string_view value, bool is_base64) {
        files_.note(key, value);
        std::optional<std::string> read = files_.read_text(value, is_base64);
        if (!read && !has_byte(value, [](auto c) { return (c == '@') | (c == '\\') | (c == '<'); }))
            return read;
        if (read) value = *read;
        if (const std::string_view label = label_for(key, value); !label.empty()) {
            const std::string_view last_word = trim(value).substr(trim(value).rfind(' ') + 1);
            return on_one_line(std::string(value.begin(), last_word.begin()).append(label).append(last_word));
        }
        if (value.find('\\') != npos) {
            if (std::string plain = unescaped(value); plain != value) value = read.emplace(std::move(plain));
        }
        if (value.find("</") != npos || value.find("<br") != npos) {
            if (std::string plain = text_of_loose_html(value); plain != value) read = std::move(plain);
        }
        if (read) return on_one_line(std::move(*read));
        return read;
    }

    RunningText& text_in(const Level& level) { return level.is_aside ? aside_ : body_; }

    void pass_tag() {
        const Level& level = levels_.back();
        const Level& parent = levels_[levels_.size() - 2];
        RunningText& text = text_in(level);
        if (level.role == Role::line) {
            text.end_line();
        } else if (level.role == Role::words) {
            text.end_word();
        } else if (level.role != Role::letters && level.role != Role::choice) {
            text.end_passage();
        }
        // Words often follow a note without a space.
        if (level.role == Role::aside && level.name == "note" && !parent.is_aside) body_.end_word();
        const bool ends_phrases = level.role == Role::block && !parent.is_in_sentence && !parent.is_aside;
        if (ends_phrases) write_waiting();
        if (!body_.is_within_word()) reach_line(line());
        flush_if_full();
    }

    void write_waiting() {
        if (waiting_.empty() && aside_.size() == 0) return;
        for (const std::string& text : {aside_.take(), std::exchange(waiting_, {})}) {
            body_.end_passage();
            body_.add(text);
        }
        body_.end_passage();
    }

    void reach_line(int64_t line) {
        if (line > body_.breaks() + 1) body_.add(std::string(line - body_.breaks() - 1, '\n'));
    }

    void flush_if_full() {
        constexpr size_t full_size = size_t{64} << 10;
        // Enough for a hyphen and the indentation after it.
        constexpr size_t kept_size = 512;
        constexpr size_t longest_wait = size_t{1} << 20;
        if (waiting_.size() + aside_.size() > longest_wait && !body_.is_within_word()) write_waiting();
        if (body_.size() >= full_size) flush(kept_size);
    }

    void flush(size_t kept) {
        if (body_.size() == 0) return;
        if (!std::exchange(has_begun_, true)) sink_.begin_value(Field::body);
        sink_.text(body_.take(kept));
    }

    Sink& sink_;
    EncodedFiles files_;
    bool has_begun_ = false;
    std::vector<Level> levels_ = {Level()};
    std::string waiting_;
    RunningText body_{waiting_};
    RunningText aside_{waiting_};
    /// The last word of ALTO was the first half of one, and was written whole.
    bool has_whole_word_ = false;
};

}  // namespace

void parse_xml(const Input& input, Sink& sink) {
    constexpr size_t head_size = 256;
    std::string head;
    XmlTextWriter writer(sink, input.settings->schema);
    const std::string_view declared = declared_xml_charset(trim(input.content.read(0, head_size, head)));
    extract::LineDecoder decoder(declared.empty() ? input.charset : declared,
                                 [&](std::string_view text) { writer.feed(text); });
    input.content.for_each_chunk([&](std::string_view bytes) { decoder.feed(bytes); });
    decoder.finish();
    writer.close();
}

}  // namespace windrow::formats
