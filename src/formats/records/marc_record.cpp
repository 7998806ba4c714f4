#include <algorithm>
#include <forward_list>

#include "analysis/records/record_paths.h"
#include "base/ascii.h"
#include "base/parsing.h"
#include "formats/records/formats.h"
#include "formats/records/marc_charset.h"
#include "formats/records/record_file.h"
#include "formats/records/xml.h"
#include "formats/sdk/job_fields.h"
#include "formats/sdk/marked_text.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t leader_size = 24;
constexpr size_t entry_size = 12;
constexpr char field_end = '\x1E';
constexpr char subfield_start = '\x1F';
/// Such a field repeats another in the script of the book, where that one is romanised.
constexpr std::string_view other_script_tag = "880";
constexpr char linkage_code = '6';

const std::vector<FieldRule<analysis::MarcPath>>& marc_rules(const Schema& schema) {
    static const auto jobs = make_rules(schema, schema.fields, &JobField::marc, analysis::read_marc_path);
    static const auto usual = make_rules(
        schema,
        std::vector<JobField>{{.name = "title", .marc = {"245abnp"}},
                              {.name = "author", .marc = {"100a", "110ab", "111a", "700a", "710ab", "711a"}},
                              {.name = "date", .marc = {"008/07-10", "264c", "260c"}}},
        &JobField::marc, analysis::read_marc_path);
    return jobs.empty() ? usual : jobs;
}

class MarcRecord {
  public:
    void begin_field(std::string_view tag) {
        fields_.push_back({tag, subfields_.size(), 0});
        has_other_scripts_ |= tag == other_script_tag;
    }

    /// A control field has one subfield, with the code 0.
    void add(char code, std::string_view bytes) {
        const bool is_plain =
            std::ranges::all_of(bytes, [](char c) { return is_ascii(c) && c != '\x1B' && c != '&'; });
        subfields_.push_back({code, is_plain ? bytes : converted_.emplace_front(marc_to_utf8(bytes))});
        ++fields_.back().count;
    }

    void write(const Schema& schema, Sink& sink, bool is_sound) {
        FieldWriter writer(sink);
        for (const FieldRule<analysis::MarcPath>& rule : marc_rules(schema)) {
            writer.write(rule, [&](const analysis::MarcPath& path) {
                for (const MarcField& field : fields_) {
                    if (path.has_tag(field.tag)) writer.add(value_of(field, path, rule));
                }
                for (const MarcField& field : fields_) {
                    if (!has_other_scripts_) break;
                    if (path.has_tag(linked_tag(field))) writer.add(value_of(field, path, rule));
                }
            });
        }
        if (schema.records.other_text) write_other_text(sink);
        if (is_deleted()) sink.value(Field::flag, flags::recovered);
        if (!is_sound) return;
        write_key(sink, record_key, writer.key());
        if (is_deleted()) write_key(sink, deleted_key, writer.key());
        // A date such as 19uu is a cataloguer's way to say that it is not known, and no trouble to report.
    }

  private:
    struct MarcField {
        std::string_view tag;
        size_t first;
        size_t count;
    };

    struct Subfield {
        char code;
        std::string_view text;
        bool is_taken = false;
    };

    std::span<Subfield> subfields_of(const MarcField& field) {
        return std::span(subfields_).subspan(field.first, field.count);
    }

    /// The tag of the field that this one repeats in another script, from a linkage such as "245-01/$1".
    std::string_view linked_tag(const MarcField& field) {
        constexpr std::string_view none = "   ";
        if (field.tag != other_script_tag) return none;
        for (const Subfield& subfield : subfields_of(field)) {
            if (subfield.code == linkage_code && subfield.text.size() >= 3) return subfield.text.substr(0, 3);
        }
        return none;
    }

    std::string_view value_of(const MarcField& field, const analysis::MarcPath& path,
                              const FieldTarget& target) {
        text_.clear();
        for (Subfield& subfield : subfields_of(field)) {
            if (!path.has_code(subfield.code)) continue;
            if (!text_.empty()) text_ += ' ';
            text_ += subfield.text.substr(std::min(path.first, subfield.text.size()), path.count);
            // An exact value is often only some positions of a subfield.
            subfield.is_taken |= target.info.has(FieldInfo::bare);
        }
        // Cataloguers end a subfield with the mark that leads to the next. A bar fills an unused position.
        return std::string_view(text_).substr(0, text_.find_last_not_of(" /:;,=|") + 1);
    }

    void write_other_text(Sink& sink) {
        text_.clear();
        for (const MarcField& field : fields_) {
            if (field.tag == analysis::leader_tag || (field.tag.starts_with("00") && field.tag != "001"))
                continue;
            const size_t start = text_.size();
            for (const Subfield& subfield : subfields_of(field)) {
                if (!subfield.is_taken && subfield.code != linkage_code)
                    text_.append(trim(subfield.text)) += ' ';
            }
            if (text_.size() > start) text_.back() = '\n';
        }
        sink.value(Field::body, is_deleted() ? marked(text_, Mark::deleted) : text_);
    }

    /// Authority records have two more statuses, for a heading that was split or replaced.
    bool is_deleted() const {
        const std::string_view leader =
            !fields_.empty() && fields_[0].tag == analysis::leader_tag ? subfields_[0].text : "";
        if (leader.size() < 7) return false;
        return leader[5] == 'd' || (leader[6] == 'z' && (leader[5] == 's' || leader[5] == 'x'));
    }

    std::vector<MarcField> fields_;
    std::vector<Subfield> subfields_;
    std::forward_list<std::string> converted_;
    std::string text_;
    bool has_other_scripts_ = false;
};

void add_field(MarcRecord& record, std::string_view tag, std::string_view bytes) {
    constexpr size_t indicators = 2;
    record.begin_field(tag);
    size_t at = bytes.find(subfield_start);
    if (at > indicators) record.add(0, bytes.substr(0, at));
    while (at != npos && at + 1 < bytes.size()) {
        const size_t next = bytes.find(subfield_start, at + 1);
        if (next != at + 1) record.add(bytes[at + 1], bytes.substr(at + 2, next - at - 2));
        at = next;
    }
}

/// The field that a directory's entry points to, if a whole one lies there.
std::optional<std::string_view> field_at(std::string_view entry, std::string_view data) {
    const size_t size = exact_number<size_t>(entry.substr(3, 4)).value_or(npos);
    const size_t start = exact_number<size_t>(entry.substr(7, 5)).value_or(npos);
    if (size == 0 || start >= data.size() || (start > 0 && data[start - 1] != field_end)) return std::nullopt;
    if (data.find(field_end, start) != start + size - 1) return std::nullopt;
    return data.substr(start, size - 1);
}

/// Returns whether it is sound.
bool read_iso2709(std::string_view bytes, MarcRecord& record) {
    if (bytes.ends_with('\x1D')) bytes.remove_suffix(1);
    const size_t directory_end = bytes.find(field_end, leader_size);
    const bool has_directory = directory_end != npos && (directory_end - leader_size) % entry_size == 0;
    std::vector<std::string_view> entries;
    if (has_directory) {
        record.begin_field(analysis::leader_tag);
        record.add(0, bytes.substr(0, leader_size));
        for (size_t at = leader_size; at < directory_end; at += entry_size)
            entries.push_back(bytes.substr(at, entry_size));
        bytes.remove_prefix(directory_end + 1);
    }
    const auto fields = static_cast<size_t>(std::ranges::count(bytes, field_end));
    const bool is_sound = has_directory && fields == entries.size() && bytes.ends_with(field_end);
    if (is_sound && std::ranges::all_of(entries, [&](std::string_view entry) {
            return field_at(entry, bytes).has_value();
        })) {
        for (const std::string_view entry : entries)
            add_field(record, entry.substr(0, 3), field_at(entry, bytes).value());
        return true;
    }
    // A change of charset, or lengths counted in characters, leaves the fields in order and the offsets
    // wrong.
    for (size_t number = 0; !bytes.empty(); ++number) {
        const std::string_view field = bytes.substr(0, bytes.find(field_end));
        add_field(record, number < entries.size() ? entries[number].substr(0, 3) : "???", field);
        bytes.remove_prefix(std::min(field.size() + 1, bytes.size()));
    }
    return is_sound;
}

}  // namespace

void parse_marc_record(const Input& input, Sink& sink) {
    std::string buffer;
    MarcRecord record;
    const bool is_sound = read_iso2709(whole_record(input.content, buffer), record);
    record.write(input.settings->schema, sink, is_sound);
    if (!is_sound) throw Trouble(Status::corrupt, "its directory does not match its fields");
}

void parse_marcxml_record(const Input& input, Sink& sink) {
    const XmlRecord xml(input.content, input.charset);
    MarcRecord record;
    const auto enter = [&](pugi::xml_node node) {
        const std::string_view name = local_name(node);
        if (name != "leader" && name != "controlfield" && name != "datafield") return true;
        record.begin_field(name == "leader" ? analysis::leader_tag : node.attribute("tag").value());
        if (name != "datafield") record.add(0, node.text().get());
        for (const pugi::xml_node subfield : node.children()) {
            if (subfield.type() != pugi::node_element) continue;
            for (const pugi::xml_node text : subfield.children())
                record.add(*subfield.attribute("code").value(), text.value());
        }
        return false;
    };
    walk(xml.root(), enter, [](pugi::xml_node) {});
    record.write(input.settings->schema, sink, xml.is_whole());
    xml.require_whole(sink);
}

}  // namespace windrow::formats
