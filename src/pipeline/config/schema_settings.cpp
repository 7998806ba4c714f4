#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/records/record_paths.h"
#include "analysis/words/values.h"
#include "analysis/words/words.h"
#include "base/ascii.h"
#include "base/error.h"
#include "extract/charset/lists.h"
#include "model/field_table.h"
#include "model/schema_keys.h"
#include "pipeline/config/setting_lists.h"
#include "search/syntax/clause.h"

namespace windrow::pipeline {
namespace {

/// They are folded later, when the index's analysis is known.
void set_stop_words(std::vector<std::string>& stop_words, const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
        if (text.find(' ') != std::string::npos && analysis::split_words(text).size() > 1)
            throw UsageError(fmt::format("a stop word is one word, not `{}`", text));
    }
    stop_words = texts;
}

Setting stop_word_file_setting(std::vector<std::string>& stop_words) {
    const auto read = [&stop_words](const Given& given) {
        std::vector<std::string> texts = stop_words;
        extract::for_each_list_row(given.locate(given.text()), [&](const extract::ListRow& row) {
            if (!row.text.starts_with('#')) std::ranges::move(row.cells(), std::back_inserter(texts));
        });
        set_stop_words(stop_words, texts);
    };
    return {"index.stop_word_file", read, [] { return std::vector<index::NamedValue>(); }};
}

/// Takes "name", "prefix:name" or "//name".
std::string read_element_name(std::string_view text) {
    std::string_view name = text.substr(text.starts_with("//") ? 2 : 0);
    if (name.empty() || name.ends_with(':') || name.find_first_of("/[]@*()<>|\"' ") != std::string_view::npos)
        throw UsageError(fmt::format("records.xml takes the names of elements, not `{}`", text));
    return std::string(name);
}

/// Null also if a job's field of that name would hide it.
const FieldInfo* find_built_in(std::string_view name) {
    const std::optional<Field> field = Schema().find_field(name);
    return field && !can_be_hidden(*field) ? &built_in_info(*field) : nullptr;
}

/// With what a built-in field of that name is.
JobField new_field(const std::string& name) {
    constexpr size_t longest_name = 40;
    const auto is_name_byte = [](char c) { return is_alphanumeric(c) || c == '_'; };
    if (!is_letter(name[0]) || name.size() > longest_name || !std::ranges::all_of(name, is_name_byte))
        throw UsageError(fmt::format("a field's name has letters, digits and _, unlike `{}`", name));
    const FieldInfo* built_in = find_built_in(name);
    const bool is_open =
        built_in != nullptr && (built_in->has(FieldInfo::meta) || name == "body") && name != "flag";
    if (!is_open && (built_in != nullptr || search::is_reserved_field(name)))
        throw UsageError(fmt::format("`{}` is a field of Windrow's own; choose another name", name));
    if (built_in == nullptr) return {name};
    const Indexing indexing = built_in->indexing;
    return {name,
            indexing == Indexing::words  ? "words"
            : indexing == Indexing::date ? "date"
                                         : "exact",
            built_in->has(FieldInfo::repeats)};
}

Setting setting_of(const std::string& key, bool& value) {
    return switch_setting(key, value);
}

Setting setting_of(const std::string& key, std::string& value) {
    using std::string;
    if (key.ends_with(".type"))
        return choice_setting(key, value, {"words", "exact", "date", "number", "span"});
    if (!key.ends_with(".style")) return text_setting(key, value, 4096);
    return choice_setting(key, value,
                          {string(analysis::styles::day_first), string(analysis::styles::month_first),
                           string(analysis::styles::decimal_point), string(analysis::styles::decimal_comma)});
}

/// An expression may hold commas.
Setting setting_of(const std::string& key, std::vector<std::string>& values) {
    Setting setting = list_setting(key, values);
    setting.read = [&values](Given given) {
        given.is_list = true;
        values = given.list();
    };
    return setting;
}

SettingList settings_of(JobField& field) {
    SettingList list;
    for_each_field_setting(field, [&](const char* name, auto& value) {
        list.push_back(setting_of(fmt::format("fields.{}.{}", field.name, name), value));
    });
    return list;
}

void read_field_setting(std::vector<JobField>& fields, const Given& given) {
    const std::string name = given.name.substr(0, given.name.rfind('.'));
    const JobField fresh = new_field(name);
    auto field = std::ranges::find(fields, name, &JobField::name);
    if (field == fields.end()) field = fields.insert(field, fresh);
    if (fields.size() > most_job_fields)
        throw UsageError(fmt::format("a job may have {} fields", most_job_fields));

    const SettingList list = settings_of(*field);
    const auto setting = std::ranges::find(list, given.key, &Setting::key);
    if (setting == list.end()) {
        std::vector<std::string_view> known;
        for_each_field_setting(fresh, [&](const char* each, const auto&) { known.emplace_back(each); });
        throw UsageError(
            fmt::format("there is no setting `{}`; a field has {}", given.key, fmt::join(known, ", ")));
    }
    setting->read(given);

    if (field->type.empty()) field->type = fresh.type;
    if (find_built_in(name) != nullptr && (field->type != fresh.type || field->repeats != fresh.repeats))
        throw UsageError(fmt::format("`{}` is built in, so its type and whether it repeats are fixed", name));
    std::ranges::for_each(field->json, analysis::read_json_path);
    std::ranges::for_each(field->marc, analysis::read_marc_path);
    if (std::ranges::count(field->column, "0") > 0) throw UsageError("columns count from 1");
}

Setting field_setting(std::vector<JobField>& fields) {
    const auto show = [&fields] {
        std::vector<index::NamedValue> values;
        for (JobField& field : fields) {
            for (const Setting& setting : settings_of(field))
                std::ranges::move(setting.show(), std::back_inserter(values));
        }
        std::erase_if(values, [](const index::NamedValue& each) { return each.value.empty(); });
        return values;
    };
    return {"fields.*", [&fields](const Given& given) { read_field_setting(fields, given); }, show};
}

Setting with_reader(Setting setting, std::function<void(const Given&)> read) {
    setting.read = std::move(read);
    return setting;
}

}  // namespace

SettingList schema_settings(Settings& settings) {
    Schema& schema = settings.schema();
    RecordRules& records = schema.records;
    return {
        switch_setting("index.text", schema.text),
        switch_setting("index.fulltext", schema.fulltext),
        switch_setting("index.positions", schema.positions),
        choice_setting("index.xapian", schema.xapian, {"compact", "full"}),
        with_reader(list_setting("index.stop_words", schema.stop_words),
                    [&schema](const Given& given) { set_stop_words(schema.stop_words, given.list()); }),
        stop_word_file_setting(schema.stop_words),
        switch_setting("index.addresses", schema.addresses),
        list_setting("index.domains", schema.domains),
        with_reader(list_setting("records.xml", records.xml),
                    [&records](const Given& given) {
                        records.xml = given.list();
                        std::ranges::transform(records.xml, records.xml.begin(), read_element_name);
                    }),
        switch_setting("records.json", records.json),
        switch_setting("records.rows", records.rows),
        switch_setting("records.header", records.header),
        with_reader(text_setting("records.key", records.key, 100),
                    [&records](const Given& given) { records.key = to_lower(given.text()); }),
        switch_setting("records.other_text", records.other_text),
        switch_setting("records.sgml", records.sgml),
        choice_setting("records.text", records.text, {"line", "paragraph", "section"}),
        with_reader(list_setting("records.headings", records.headings),
                    [&records](const Given& given) {
                        records.headings = given.is_list ? given.texts : given.list();
                    }),
        field_setting(schema.fields),
    };
}

}  // namespace windrow::pipeline
