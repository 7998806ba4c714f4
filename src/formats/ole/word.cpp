// Word 97 and later, as in [MS-DOC], and the simpler Word 2, 6 and 95. The main text, notes, headers,
// comments and text boxes are one sequence of characters, so reading all its pieces gives them all.
#include <array>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "formats/ole/binary.h"
#include "formats/ole/crypto.h"
#include "formats/ole/drawing.h"
#include "formats/ole/formats.h"
#include "formats/ole/word_marks.h"
#include "formats/ole/word_styles.h"
#include "formats/sdk/drop_cap.h"
#include "model/parse_settings.h"

namespace windrow::formats::ole {
namespace {

/// Offsets in the header. Those from `styles` on hold the offset and size of a table.
enum Header : uint16_t {
    version = 0x02,
    language = 0x06,
    options = 0x0A,
    encryption_size = 0x0E,
    character_set = 0x14,
    text_begin = 0x18,
    text_end = 0x1C,
    unencrypted_end = 0x44,
    styles = 0xA2,
    old_pages = 0xB8,
    pages = 0xFA,
    paragraph_pages = 0x102,
    old_pieces = 0x160,
    pieces = 0x1A2,
    comment_authors = 0x1BA,
    drawings = 0x22A,
    revision_authors = 0x232,
    lists = 0x2E2,
    list_overrides = 0x2EA,
};

enum Option : uint16_t { fast_saved = 0x4, encrypted = 0x100, second_table = 0x200, obfuscated = 0x8000 };

bool has_option(std::string_view document, Option option) {
    return (at<uint16_t>(document, options) & option) != 0;
}

bool is_before_97(std::string_view document) {
    return at<uint16_t>(document, version) < 106;
}

/// Before Word 97 the charset went with each font. The writer's language and the bytes are a fair sign of it.
unsigned old_code_page(std::string_view document, std::string_view text) {
    if (at<uint16_t>(document, character_set) == 256) return 10000;
    const auto high = static_cast<size_t>(std::count_if(text.begin(), text.end(), std::not_fn(is_ascii)));
    if (high > 16 && high > text.size() / 4) return 0;  // Not Latin, so easily guessed.
    switch (at<uint16_t>(document, language) & 0x3FF) {
        case 0x05:  // Czech, Hungarian, Polish, Romanian, Croatian, Slovak, Slovenian
        case 0x0E:
        case 0x15:
        case 0x18:
        case 0x1A:
        case 0x1B:
        case 0x24: return 1250;
        case 0x02:  // Bulgarian, Russian, Ukrainian
        case 0x19:
        case 0x22: return 1251;
        case 0x08: return 1253;
        case 0x1F: return 1254;
        case 0x25:  // Estonian, Latvian, Lithuanian
        case 0x26:
        case 0x27: return 1257;
        default: return 1252;
    }
}

/// Word opens files whose lesser tables have flaws, and all their text is there.
template <class Work>
void ignoring_damage(Work work) try {
    work();
} catch (const DamageError&) {
    return;
}

class WordReader {
  public:
    /// Before Word 97 the tables are in the document stream too.
    WordReader(std::string_view document, std::string_view tables, std::string_view data, Findings& findings)
        : document_(document), tables_(tables), data_(data), findings_(findings), text_(findings) {
        if (is_old_) code_page_ = old_code_page(document, plain_text());
    }

    void read() {
        findings_.attempt(
            [&] { read_marks(document_, table(is_old_ ? old_pages : pages), is_old_, marks_); });
        if (!is_old_) read_paragraph_formats();
        findings_.attempt([&] {
            if (is_old_ && !has_option(document_, fast_saved)) return read_unbroken();
            read_pieces(table(is_old_ ? old_pieces : pieces));
        });
        text_.finish();
        if (is_old_) return;
        read_style_sheet();
        ignoring_damage([&] { read_revision_authors(); });
        findings_.attempt([&] { read_drawings(); });
        for (ByteReader authors(table(comment_authors)); !authors.done();)
            findings_.line(from_utf16(authors.take(uint64_t{2} * authors.fixed<uint16_t>())));
    }

    void read_word_2() {
        findings_.attempt([&] { read_unbroken(); });
        text_.finish();
        if (has_option(document_, fast_saved))
            throw Trouble(Status::partial, "it is a fast-saved Word 2 file, whose latest edits are not read");
    }

    bool has_objects() const {
        return std::any_of(marks_.begin(), marks_.end(), [](const auto& run) { return run.second.object; });
    }

  private:
    std::string_view table(Header field) const {
        const auto size = at<uint32_t>(document_, field + 4);
        return size == 0 ? std::string_view() : part(tables_, at<uint32_t>(document_, field), size);
    }

    std::string_view plain_text() const {
        const auto begin = at<uint32_t>(document_, text_begin);
        return from(document_, begin).substr(0, at<uint32_t>(document_, text_end) - begin);
    }

    void read_unbroken() {
        const auto begin = at<uint32_t>(document_, text_begin);
        read_piece(begin, at<uint32_t>(document_, text_end) - begin, false, 0);
    }

    void read_pieces(std::string_view bytes) {
        constexpr uint32_t narrow = 0x40000000;
        ByteReader reader(bytes);
        while (reader.fixed<uint8_t>() == 1) modifier_lists_.push_back(reader.take(reader.fixed<uint16_t>()));
        const std::string_view list = reader.take(reader.fixed<uint32_t>());
        const size_t count = from(list, 4).size() / 12;
        uint64_t total = 0;
        for (size_t number = 0; number < count; ++number) {
            const uint64_t length = at<uint32_t>(list, 4 * number + 4) - at<uint32_t>(list, 4 * number);
            const std::string_view piece = part(list, 4 * (count + 1) + 8 * number, 8);
            const auto place = at<uint32_t>(piece, 2);
            const bool is_wide = !is_old_ && (place & narrow) == 0;
            read_piece(is_wide || is_old_ ? place : (place & (narrow - 1)) / 2, length * (is_wide ? 2 : 1),
                       is_wide, at<uint16_t>(piece, 6));
            // Pieces may share bytes, but not so many that a small file gives endless text.
            if ((total += length) > 16 * document_.size())
                throw Trouble(Status::corrupt, "its text overlaps itself");
        }
    }

    void read_piece(uint64_t offset, uint64_t size, bool is_wide, uint16_t modifier) {
        const uint64_t end = std::min<uint64_t>(offset + size, document_.size());
        if (size > 0 && end < offset + size) findings_.note({Status::corrupt, "its text is cut short"});
        for (auto next = marks_.upper_bound(offset); offset < end; ++next) {
            Marks marks = std::prev(next)->second;
            // A fast save puts its changes of format in the piece.
            if ((modifier & 1) == 0) {
                apply_short_modifier((modifier >> 1) & 0x7F, modifier >> 8, marks);
            } else if (const size_t index = modifier >> 1; index < modifier_lists_.size()) {
                apply_modifiers(modifier_lists_[index], is_old_, marks);
            }
            const uint64_t stop = std::min(end, next->first);
            const std::string_view run = document_.substr(offset, stop - offset);
            std::string text = is_wide ? from_utf16(run) : extract::from_code_page(run, code_page_);
            const bool ends_drop_cap = text.ends_with('\r') && drop_cap_ends_.contains(stop);
            if (ends_drop_cap) text.pop_back();
            if (marks.style != 0) sheet_.use_style(std::to_string(marks.style));
            if (marks.has_field_data) ignoring_damage([&] { read_field_data(marks.data_offset); });
            text_.add(text, marks);
            if (ends_drop_cap && !is_dropped_letter(text_.paragraph())) text_.add("\r", marks);
            offset = stop;
        }
    }

    void read_field_data(uint32_t offset) {
        if (!field_offsets_.insert(offset).second) return;
        const std::string_view record = from(data_, offset).substr(0, at<uint32_t>(data_, offset));
        // Records must not share their bytes without end.
        if ((field_bytes_ += record.size()) <= 2 * data_.size()) text_.add_drop_down(read_drop_down(record));
    }

    /// A dropped capital is a paragraph of its own, whose end must not split its word.
    void read_paragraph_formats() {
        ignoring_damage([&] { read_paragraphs(document_, table(paragraph_pages), sheet_, drop_cap_ends_); });
        for (const uint64_t end : drop_cap_ends_)
            marks_.emplace(end, std::prev(marks_.upper_bound(end))->second);
    }

    void read_style_sheet() {
        ignoring_damage([&] { read_styles(table(styles), sheet_); });
        ignoring_damage([&] {
            if (!table(lists).empty())
                read_lists(from(tables_, at<uint32_t>(document_, lists)), table(list_overrides), sheet_);
        });
        if (sheet_.hides_text()) findings_.flag(flags::hidden);
        for (const std::string_view label : sheet_.labels()) findings_.line(label);
    }

    void read_revision_authors() {
        for (const std::string& author : read_string_table(table(revision_authors))) {
            if (author != "Unknown") findings_.line(author);  // Every such table starts so.
        }
    }

    /// After the drawing group come the drawings, each behind a byte that says where it is shown.
    void read_drawings() {
        for (ByteReader reader(table(drawings)); reader.rest().size() > sizeof(RecordHeader);) {
            read_shape_text(reader.take(reader.fixed<RecordHeader>().size), findings_);
            if (!reader.done()) reader.take(1);
        }
    }

    std::string_view document_;
    std::string_view tables_;
    std::string_view data_;
    Findings& findings_;
    WordText text_;
    bool is_old_ = is_before_97(document_);
    unsigned code_page_ = 1252;
    MarkMap marks_ = {{0, {}}, {UINT64_MAX, {}}};
    std::vector<std::string_view> modifier_lists_;
    StyleSheet sheet_;
    std::set<uint64_t> drop_cap_ends_;
    std::set<uint32_t> field_offsets_;
    uint64_t field_bytes_ = 0;
};

}  // namespace

void read_word(const Storage& root, const Input& input, Findings& findings) {
    std::string document = findings.salvage(root, "WordDocument");
    const bool is_old = is_before_97(document);
    std::string tables = findings.salvage(root, has_option(document, second_table) ? "1Table" : "0Table");
    std::string data = findings.salvage(root, "Data");
    const bool is_encrypted = has_option(document, encrypted);
    if (is_encrypted) {
        if (is_old || has_option(document, obfuscated)) throw_unknown_cipher();
        const Rc4Key key(part(tables, 0, at<uint32_t>(document, encryption_size)), *input.settings);
        const std::string header(part(document, 0, unencrypted_end));
        for (std::string* stream : {&document, &tables, &data}) key.decrypt_stream(*stream, 512);
        document.replace(0, header.size(), header);
    }

    WordReader reader(document, is_old ? document : tables, data, findings);
    findings.attempt([&] { reader.read(); });
    if (const auto pool = root.storage("ObjectPool")) {
        give_objects(*pool, "_", findings);
    } else if (is_encrypted && reader.has_objects()) {
        findings.note({Status::partial, "its encrypted embedded objects are not read"});
    }
    give_pictures(document, findings);
    give_pictures(data, findings);
}

void read_bare_word(std::string_view bytes, const Input& /*input*/, Findings& findings) {
    if (!bytes.starts_with("\xDB\xA5") && !bytes.starts_with("\x9B\xA5"))
        throw Trouble(Status::unsupported, "Windrow has no reader for this version of Word");
    if (has_option(bytes, encrypted)) throw_unknown_cipher();
    WordReader(bytes, bytes, {}, findings).read_word_2();
}

}  // namespace windrow::formats::ole
