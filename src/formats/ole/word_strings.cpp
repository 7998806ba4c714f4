#include "formats/ole/word_strings.h"

#include <array>

#include "extract/charset/charset.h"
#include "formats/ole/loose_text.h"

namespace windrow::formats::ole {
namespace {

using Strings = std::vector<std::string>;

std::string take_wide(ByteReader& reader) {
    return from_utf16(reader.take(uint64_t{2} * reader.fixed<uint16_t>()));
}

/// A table of strings in Word 97 and later.
Strings take_strings(ByteReader& reader) {
    if (!reader.rest().starts_with("\xFF\xFF")) return {};
    const std::string_view header = reader.take(6);
    Strings strings;
    while (strings.size() < at<uint16_t>(header, 2)) {
        strings.push_back(take_wide(reader));
        reader.take(at<uint16_t>(header, 4));
    }
    return strings;
}

Strings merge_state_strings(ByteReader reader) {
    reader.take(28);
    const std::string query(before_zero(from_utf16(reader.take(reader.fixed<uint16_t>()))));
    // The connections, and the subject and address field of merged mail.
    Strings strings = take_strings(reader);
    strings.push_back(query);
    return strings;
}

Strings merge_source_strings(ByteReader reader) {
    constexpr uint16_t last_text = 2;  // After the connection and the table comes the file.
    Strings strings;
    while (!reader.done()) {
        const auto id = reader.fixed<uint16_t>();
        const auto size = reader.fixed<uint16_t>();
        const std::string_view value = reader.take(size == UINT16_MAX ? reader.fixed<uint32_t>() : size);
        if (id <= last_text) strings.emplace_back(before_zero(from_utf16(value)));
    }
    return strings;
}

class TableReader {
  public:
    TableReader(const WordFile& file, unsigned code_page) : file_(file), code_page_(code_page) {}

    Strings read(WordFile::Table number) const {
        ByteReader reader(file_.table(number));
        if (reader.done()) return {};
        switch (number) {
            case WordFile::comment_authors: return take_all(reader);
            case WordFile::merge_state:
            case WordFile::newer_merge_state:
                if (file_.is_old()) return {narrow_strings(reader.rest(), code_page_)};
                return merge_state_strings(reader);
            case WordFile::merge_source: return merge_source_strings(reader);
            case WordFile::variables: {
                Strings names = take_table(reader);
                for (std::string& name : names) name.append(" ").append(take_wide(reader));
                return names;
            }
            case WordFile::associations: return paths_among(take_table(reader));
            default: return take_table(reader);
        }
    }

  private:
    Strings take_all(ByteReader& reader) const {
        Strings strings;
        while (!reader.done()) {
            strings.push_back(file_.is_old()
                                  ? extract::from_code_page(reader.take(reader.fixed<uint8_t>()), code_page_)
                                  : take_wide(reader));
        }
        return strings;
    }

    Strings take_table(ByteReader& reader) const {
        if (!file_.is_old()) return take_strings(reader);
        reader.take(2);
        return take_all(reader);
    }

    /// The others repeat the summary, or are a password.
    static Strings paths_among(Strings strings) {
        enum Association : uint8_t { template_path = 1, data_source = 8, header_source };
        strings.resize(header_source + 1);
        const std::string name = to_lower(strings[template_path]);
        const bool is_default = name == "normal" || name == "normal.dot" || name == "normal.dotm";
        return {is_default ? "" : strings[template_path], strings[data_source], strings[header_source]};
    }

    const WordFile& file_;
    unsigned code_page_;
};

}  // namespace

std::string table_text(const WordFile& file, unsigned code_page) {
    using enum WordFile::Table;
    std::string text;
    for (const auto number : {revision_authors, comment_authors, associations, file_names, merge_state,
                              newer_merge_state, merge_source, save_history, variables}) {
        ignoring_damage([&] {
            text += text_or_strings(file.table(number), [&] {
                std::string lines;
                for (const std::string& string : TableReader(file, code_page).read(number)) {
                    // Every table of revisers starts with "Unknown".
                    if (string != "Unknown") lines.append(string).append("\n");
                }
                return lines;
            });
            text += '\n';
        });
    }
    return text;
}

FormField read_form_field(std::string_view record) {
    enum Kind : uint8_t { text_box, check_box, drop_down };
    constexpr unsigned unchosen = 25;
    const std::string_view form = from(record, at<uint16_t>(record, 4));
    if (!form.starts_with("\xFF\xFF\xFF\xFF")) return {};
    const auto options = at<uint16_t>(form, 4);
    ByteReader reader(from(form, 10));
    const auto take = [&] {
        std::string string = take_wide(reader);
        reader.take(2);
        return string + "\n";
    };
    FormField field;
    take();  // Its name.
    unsigned preset = 0;
    if ((options & 3) == text_box) {
        field.help = take();
    } else {
        preset = reader.fixed<uint16_t>();
    }
    take();                                                     // Its format.
    for (int left = 4; left > 0; --left) field.help += take();  // Its help, status line and macros.
    if ((options & 3) == drop_down) field.entries = take_strings(reader);
    field.chosen = (options >> 2 & 0x1F) == unchosen ? preset : options >> 2 & 0x1F;
    return field;
}

}  // namespace windrow::formats::ole
