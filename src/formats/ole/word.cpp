// Word 97 and later, as in [MS-DOC], and the simpler Word 2, 6 and 95. The main text, notes, headers,
// comments and text boxes are one sequence of characters, so reading all its pieces gives them all.
#include "extract/charset/charset.h"
#include "formats/ole/crypto.h"
#include "formats/ole/drawing.h"
#include "formats/ole/formats.h"
#include "formats/ole/loose_text.h"
#include "formats/ole/pictures.h"
#include "formats/ole/word_styles.h"
#include "formats/ole/word_superseded.h"
#include "formats/ole/word_text.h"
#include "model/parse_settings.h"

namespace windrow::formats::ole {
namespace {

/// For text from before Word 97 whose font states no charset. The writer's language and the bytes are a fair
/// sign of it.
unsigned old_code_page(const WordFile& file) {
    const auto begin = at<uint32_t>(file.header, WordFile::text_begin);
    const std::string_view text =
        from(file.document, begin).substr(0, at<uint32_t>(file.header, WordFile::text_end) - begin);
    if (at<uint16_t>(file.header, WordFile::character_set) == 256) return 10000;
    const auto high = static_cast<size_t>(std::count_if(text.begin(), text.end(), std::not_fn(is_ascii)));
    if (high > 16 && high > text.size() / 4) return 0;  // Not Latin, so easily guessed.
    switch (at<uint16_t>(file.header, WordFile::language) & 0x3FF) {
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

class WordReader {
  public:
    WordReader(const WordFile& file, Findings& findings)
        : file_(file),
          findings_(findings),
          text_(findings),
          code_page_(file.is_old() ? old_code_page(file) : 1252) {}

    void read() {
        findings_.attempt([&] { read_character_marks(file_, characters_); });
        ignoring_damage([&] { read_paragraph_marks(file_, paragraphs_); });
        ignoring_damage([&] { styles_.read_styles(file_); });
        ignoring_damage([&] { read_lists(); });
        ignoring_damage([&] { styles_.read_old_fonts(file_); });
        findings_.attempt([&] {
            if (file_.is_old() && !file_.has(WordFile::fast_saved)) return read_unbroken(is_all_wide());
            read_pieces();
        });
        text_.finish();
        for (const std::string_view label : styles_.labels()) findings_.line(label);
        for (const std::string_view label : old_labels_)
            findings_.line(extract::from_code_page(label, code_page_));
        findings_.attempt([&] { read_drawings(); });
        findings_.line(table_text(file_, code_page_));
        if (file_.has(WordFile::fast_saved)) read_superseded();
        ignoring_damage([&] { note_word_basic(); });
    }

    void read_word_2() {
        findings_.attempt([&] { read_unbroken(false); });
        text_.finish();
        if (file_.has(WordFile::fast_saved))
            throw Trouble(Status::partial, "it is a fast-saved Word 2 file, whose latest edits are not read");
    }

    bool has_objects() const {
        return std::ranges::any_of(characters_, [](const auto& run) { return run.second.object; });
    }

  private:
    /// So it is in the Word 95 for East Asia.
    bool is_all_wide() const { return file_.is_old() && file_.has(WordFile::wide_characters); }

    void read_lists() {
        text_.add_aside(text_or_strings(file_.from_table(WordFile::lists), [&] {
            styles_.read_lists(file_);
            return std::string();
        }));
    }

    void read_unbroken(bool is_wide) {
        const auto begin = at<uint32_t>(file_.header, WordFile::text_begin);
        read_piece(begin, at<uint32_t>(file_.header, WordFile::text_end) - begin, is_wide, 0);
    }

    void read_pieces() {
        constexpr uint32_t narrow = 0x40000000;
        ByteReader reader(file_.table(WordFile::pieces));
        while (reader.fixed<uint8_t>() == 1) modifier_lists_.push_back(reader.take(reader.fixed<uint16_t>()));
        const std::string_view list = reader.take(reader.fixed<uint32_t>());
        const size_t count = from(list, 4).size() / 12;
        uint64_t total = 0;
        for (size_t number = 0; number < count; ++number) {
            const uint64_t length = at<uint32_t>(list, 4 * number + 4) - at<uint32_t>(list, 4 * number);
            const std::string_view piece = part(list, 4 * (count + 1) + 8 * number, 8);
            const auto place = at<uint32_t>(piece, 2);
            const bool is_wide = file_.is_old() ? is_all_wide() : (place & narrow) == 0;
            read_piece(is_wide || file_.is_old() ? place : (place & (narrow - 1)) / 2,
                       length * (is_wide ? 2 : 1), is_wide, at<uint16_t>(piece, 6));
            // Pieces may share bytes, but not so many that a small file gives endless text.
            if ((total += length) > 16 * file_.document.size())
                throw Trouble(Status::corrupt, "its text overlaps itself");
        }
    }

    void read_piece(uint64_t offset, uint64_t size, bool is_wide, uint16_t modifier) {
        const uint64_t end = std::min<uint64_t>(offset + size, file_.document.size());
        if (size > 0 && end < offset + size) findings_.note({Status::corrupt, "its text is cut short"});
        if (offset < end) pieces_.push_back({offset, end, is_wide});
        while (offset < end) {
            const auto next_run = characters_.upper_bound(offset);
            const auto next_paragraph = paragraphs_.upper_bound(offset);
            Marks marks = std::prev(next_run)->second;
            marks.paragraph = std::prev(next_paragraph)->second.paragraph;
            // A fast save puts its changes of format in the piece.
            if ((modifier & 1) == 0) {
                apply_short_modifier((modifier >> 1) & 0x7F, modifier >> 8, marks);
            } else if (const size_t index = modifier >> 1; index < modifier_lists_.size()) {
                apply_modifiers(modifier_lists_[index], file_, marks);
            }
            const uint64_t stop = std::min({end, next_run->first, next_paragraph->first});
            const std::string_view run = file_.document.substr(offset, stop - offset);
            const std::string text =
                is_wide ? from_utf16(run)
                        : extract::from_code_page(run, styles_.code_page(marks).value_or(code_page_));
            if (text.ends_with('\r') || text.ends_with('\a')) use(marks.paragraph);
            if (marks.data_offset && (marks.has_field_data || text == "\1") && !marks.object)
                ignoring_damage([&] { read_data(*marks.data_offset, marks.has_field_data); });
            text_.add(text, marks, styles_.is_hidden(marks));
            offset = stop;
        }
    }

    void use(const ParagraphMarks& paragraph) {
        styles_.use(paragraph);
        const std::string_view label = styles_.old_label(paragraph);
        // One character is a bullet.
        if (std::ranges::count_if(label, [](char c) { return is_letter(c) || !is_ascii(c); }) > 1)
            old_labels_.insert(label);
    }

    /// The record of a field, or of a picture in the text.
    void read_data(uint32_t offset, bool is_field) {
        if (!data_offsets_.insert(offset).second) return;
        const std::string_view record = from(file_.data, offset).substr(0, at<uint32_t>(file_.data, offset));
        // Records must not share their bytes without end.
        if ((data_bytes_ += record.size()) > 2 * file_.data.size()) return;
        text_.add_aside(text_or_strings(record, [&] {
            if (!is_field) return picture_text(record);
            text_.add_form_field(read_form_field(record));
            return std::string();
        }));
    }

    std::string picture_text(std::string_view record) {
        constexpr uint16_t named_shape = 0x66;
        ByteReader reader(from(record, at<uint16_t>(record, 4)));
        if (at<uint16_t>(record, 6) == named_shape) reader.take(reader.fixed<uint8_t>());
        return shape_text(reader.take(reader.fixed<RecordHeader>().size), findings_);
    }

    /// After the drawing group come the drawings, each behind a byte that says where it is shown.
    void read_drawings() {
        for (ByteReader reader(file_.table(WordFile::drawings));
             reader.rest().size() > sizeof(RecordHeader);) {
            findings_.line(shape_text(reader.take(reader.fixed<RecordHeader>().size), findings_));
            if (!reader.done()) reader.take(1);
        }
    }

    void read_superseded() {
        const std::string text = superseded_text(file_, pieces_, code_page_);
        if (!text.empty()) findings_.flag(flags::revisions);
        findings_.line(text);
    }

    void note_word_basic() {
        if (!file_.is_old()) return;
        const std::string_view commands = file_.table(WordFile::commands);
        if (commands.starts_with("\xFF\1") && at<uint16_t>(commands, 2) > 0)
            findings_.note({Status::partial, "its WordBasic macros are not read"});
    }

    WordFile file_;
    Findings& findings_;
    WordText text_;
    unsigned code_page_;
    MarkMap characters_ = {{0, {}}, {UINT64_MAX, {}}};
    MarkMap paragraphs_ = characters_;
    std::vector<std::string_view> modifier_lists_;
    WordStyles styles_;
    std::set<std::string_view> old_labels_;
    std::vector<Piece> pieces_;
    std::set<uint32_t> data_offsets_;
    uint64_t data_bytes_ = 0;
};

/// Returns the key, unless it is one for XOR.
std::optional<Rc4Key> decrypt(std::string& document, std::string& tables, std::string& data,
                              const ParseSettings& settings) {
    const std::string header(part(document, 0, WordFile{document}.is_old() ? 0x34 : 0x44));
    const WordFile file{header};
    std::optional<Rc4Key> rc4;
    if (file.is_old() || file.has(WordFile::obfuscated)) {
        const XorKey key(at<uint16_t>(header, WordFile::encryption + 2),
                         at<uint16_t>(header, WordFile::encryption), settings);
        for (std::string* stream : {&document, &tables, &data}) key.decrypt_word(*stream);
    } else {
        rc4.emplace(part(tables, 0, at<uint32_t>(header, WordFile::encryption)), settings);
        for (std::string* stream : {&document, &tables, &data}) rc4->decrypt_stream(*stream, 512);
    }
    document.replace(0, header.size(), header);
    return rc4;
}

/// A template keeps its AutoText as a second document in the same streams.
void read_auto_text(WordFile file, Findings& findings) {
    constexpr uint64_t page_size = 512;
    const uint64_t offset = page_size * at<uint16_t>(file.header, WordFile::next_header_page);
    if (offset == 0 || offset + 4 > file.document.size()) return;
    if (file.document.substr(offset, 2) != file.header.substr(0, 2)) return;
    file.header = file.document.substr(offset);
    WordReader(file, findings).read();
}

}  // namespace

void read_word(const Storage& root, const Input& input, Findings& findings) {
    std::string document = findings.salvage(root, "WordDocument");
    std::string tables =
        findings.salvage(root, WordFile{document}.has(WordFile::second_table) ? "1Table" : "0Table");
    std::string data = findings.salvage(root, "Data");
    std::optional<Rc4Key> key;
    if (WordFile{document}.has(WordFile::encrypted)) key = decrypt(document, tables, data, *input.settings);
    const WordFile file{document, document, WordFile{document}.is_old() ? document : tables, data};

    WordReader reader(file, findings);
    findings.attempt([&] { reader.read(); });
    findings.attempt([&] { read_auto_text(file, findings); });
    if (key) findings.attempt([&] { read_encrypted_summary(root, *key, findings); });
    if (const auto pool = root.storage("ObjectPool")) {
        give_objects(*pool, "_", findings);
    } else if (file.has(WordFile::encrypted) && reader.has_objects()) {
        findings.note({Status::partial, "its encrypted embedded objects are not read"});
    }
    give_pictures(document, findings);
    give_pictures(data, findings);
    give_pictures(tables, findings, true);
    if (file.is_old()) give_metafiles(document, findings);
}

void read_bare_word(std::string_view bytes, const Input& /*input*/, Findings& findings) {
    if (!bytes.starts_with("\xDB\xA5") && !bytes.starts_with("\x9B\xA5"))
        throw Trouble(Status::unsupported, "Windrow has no reader for this version of Word");
    const WordFile file{bytes};
    if (file.has(WordFile::encrypted)) throw_unknown_cipher();
    give_metafiles(bytes, findings);
    WordReader(file, findings).read_word_2();
}

}  // namespace windrow::formats::ole
