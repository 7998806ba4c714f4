#include "pipeline/config/job_check.h"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "analysis/records/record_paths.h"
#include "analysis/words/terms.h"
#include "base/error.h"
#include "base/parts.h"
#include "base/serial.h"
#include "base/spawn.h"
#include "extract/production/production.h"
#include "index/format/manifest.h"
#include "model/schema_keys.h"
#include "model/split_set.h"
#include "model/url.h"
#include "pipeline/config/column_import.h"
#include "pipeline/config/deleted_settings.h"

namespace windrow::pipeline {
namespace {

/// The first of the keys given that start so.
const std::string* find_origin(const Settings& settings, const std::string& start) {
    const auto found = settings.origins.lower_bound(start);
    return found != settings.origins.end() && found->first.starts_with(start) ? &found->second : nullptr;
}

[[noreturn]] void refuse(const Settings& settings, const std::string& key, const std::string& problem) {
    const std::string* origin = find_origin(settings, key);
    throw UsageError(origin == nullptr ? problem : *origin + problem);
}

std::map<std::string, std::string> packed_fields(const Schema& schema) {
    std::map<std::string, std::string> packed;
    for (const JobField& field : schema.fields) packed[field.name] = pack(field);
    return packed;
}

void require_same(const Settings& settings, const Schema& stored, const std::string& index) {
    const auto refuse_change = [&](const std::string& key, const std::string& given_as) {
        const bool can_reindex =
            key != "index.text" && !key.starts_with("records.") && !key.starts_with("fields.");
        refuse(settings, given_as,
               fmt::format("{} is not as it was when {} was built: {}", key, index,
                           can_reindex ? "change it with `windrow reindex`" : "give -o a new folder"));
    };
    std::map<std::string, std::string> before;
    for_each_schema_setting(stored, [&](const char* key, const auto& value) { before[key] = pack(value); });
    for_each_schema_setting(settings.schema(), [&](const std::string& key, const auto& value) {
        const std::string given_as = key == "index.stop_words" ? "index.stop_word" : key;
        if (find_origin(settings, given_as) != nullptr && pack(value) != before[key])
            refuse_change(key, given_as);
    });

    if (settings.schema().fields.empty()) return;
    std::map<std::string, std::string> fields = packed_fields(stored);
    for (const JobField& field : settings.annotation.fields) fields.erase(field.name);
    for (const auto& [name, field] : packed_fields(settings.schema())) {
        if (fields[name] != field) refuse_change("fields." + name, "fields." + name + '.');
        fields.erase(name);
    }
    if (!fields.empty()) refuse_change("fields." + fields.begin()->first, "fields.");
}

bool needs_side_column(const JobField& field) {
    return field.type == "span" || (field.repeats && (field.type == "date" || field.type == "number"));
}

void check_field(const Settings& settings, const JobField& field) {
    const RecordRules& records = settings.schema().records;
    const auto require = [&](bool holds, std::string_view part, std::string_view problem) {
        if (!holds)
            refuse(settings, fmt::format("fields.{}.{}", field.name, part),
                   fmt::format("the field `{}` {}", field.name, problem));
    };
    const size_t sources = field.xpath.size() + field.json.size() + field.column.size() + field.marc.size() +
                           field.header.size();
    require(sources + field.annotator.size() > 0, "",
            "needs an xpath, json, column, marc, header or annotator");
    require(!needs_side_column(field) || !field.annotator.empty(), field.repeats ? "repeats" : "type",
            field.type == "span" ? "is a span, which only an annotator can give"
                                 : "is a date or number, which cannot repeat unless an annotator gives it");
    require(sources == 0 || field.annotator.empty(), "annotator",
            "comes from records or the annotator, not both");
    require(field.xpath.empty() || !records.xml.empty(), "xpath",
            "has an XPath, so records.xml must name the elements that are records");
    require(field.each.empty() || !field.xpath.empty(), "each", "has `each`, which goes with an xpath");
    require(field.json.empty() || records.json, "json", "has a JSON path, so it needs records.json = true");
    require(field.column.empty() || records.rows, "column", "has a column, so it needs records.rows = true");
    require(records.header || std::ranges::all_of(field.column,
                                                  [](const std::string& each) {
                                                      return analysis::column_number(each).has_value();
                                                  }),
            "column", "needs a column's number, as the tables have no header");
    require(field.style.empty() || field.type == (field.style.ends_with("first") ? "date" : "number"),
            "style", "has a style that does not fit its type");
    require(field.annotator.empty() || !settings.extract.formats.annotator.empty() ||
                !settings.annotation.command.empty(),
            "annotator", "comes from an annotator, so the job must name one");
    for (const std::string& path : field.xpath) {
        const std::string first = path.substr(1, path.find_first_of("/[ |", 1) - 1);
        require(!path.starts_with('/') || first.empty() || first == "*" ||
                    std::ranges::count(records.xml, first) > 0,
                "xpath", "has an XPath that starts above the record: start it within the record's element");
    }
}

/// A program of its own knows XPath, so that this one loads no library for it.
void check_xpaths(const Settings& settings) {
    std::vector<std::string> words = {sibling_program("windrow-xpath")};
    std::vector<std::string> keys;
    for (const JobField& field : settings.schema().fields) {
        words.insert(words.end(), field.xpath.begin(), field.xpath.end());
        keys.resize(words.size(), "fields." + field.name + ".xpath");
        if (!field.each.empty()) words.push_back(field.each);
        keys.resize(words.size(), "fields." + field.name + ".each");
    }
    if (words.size() == 1) return;
    require_part("records", "a field with an XPath");
    const File answer = memory_file("the answer of " + words[0]);
    int status = 0;
    if (::waitpid(spawn(words, {no_descriptor, answer.descriptor(), STDERR_FILENO}), &status, 0) < 0)
        throw SystemError("run", words[0]);
    if (status == 0) return;

    std::string complaint(answer.size(), '\0');
    answer.read_at(0, complaint);
    const size_t number = std::strtoul(complaint.c_str(), nullptr, 10);
    if (number == 0 || number >= words.size()) throw Error(words[0] + " failed");
    refuse(settings, keys[number],
           fmt::format("`{}` is not XPath 1.0:{}", words[number], complaint.substr(complaint.find(' '))));
}

void check_annotator(const Settings& settings) {
    const std::vector<std::string>& command = settings.extract.formats.annotator;
    if (command.empty()) return;
    if (std::ranges::all_of(settings.schema().fields,
                            [](const JobField& field) { return field.annotator.empty(); }))
        refuse(settings, "annotator", "no field takes the annotator's answers");
    const std::string& name = command[0];
    if (find_program(name).empty() || (name.find('/') != std::string::npos && !name.starts_with('/')))
        refuse(settings, "annotator",
               fmt::format("there is no program `{}`; one beside the job file starts with ./", name));
}

/// Postings cannot hold spans or several dates. Fields that `annotate` has made stay in side columns.
bool needs_side_columns(const Schema& schema, const std::string& index) {
    const auto is_annotated = [](const JobField& field) { return !field.annotator.empty(); };
    if (std::ranges::none_of(schema.fields, is_annotated)) return false;
    std::vector<index::SideColumnRecord> columns;
    if (path_exists(join_path(index, index::layout::manifest)))
        columns = index::read_whole_manifest(index).side_columns;
    return std::ranges::any_of(schema.fields, [&](const JobField& field) {
        const auto has_it = [&](const index::SideColumnRecord& column) {
            return column.field.name == field.name;
        };
        return is_annotated(field) && (needs_side_column(field) || std::ranges::any_of(columns, has_it));
    });
}

/// Makes them canonical and sorted.
void resolve_load_files(std::vector<std::string>& paths) {
    for (std::string& path : paths) {
        if (is_url(path)) throw UsageError(path + " is a URL; copy a production to a folder to index it");
        if (path_exists(path) && !is_regular_file(canonical_path(path)))
            throw UsageError(path + " is not a file; a load file is a DAT, CSV, OPT or JSONL file");
        extract::check_load_file(path);
        path = canonical_path(path);
    }
    std::ranges::sort(paths);
    paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
}

}  // namespace

void annotate_afterwards(Settings& settings, const Schema& of_index) {
    Schema& schema = settings.schema();
    check_annotator(settings);
    for (const JobField& field : schema.fields) {
        if (field.annotator.empty()) continue;
        check_field(settings, field);
        check_column_name(field.name, of_index);
        settings.annotation.fields.push_back(field);
    }
    std::erase_if(schema.fields, [](const JobField& field) { return !field.annotator.empty(); });
    settings.annotation.command = std::exchange(settings.extract.formats.annotator, {});
    if (!settings.annotation.fields.empty() && !(of_index.text && of_index.fulltext))
        throw UsageError("these annotations need an index with its text and its words");
}

void resolve_schema(Settings& settings, const std::string& index) {
    Schema& schema = settings.schema();
    std::optional<Schema> stored = index::read_schema(index);
    if (needs_side_columns(schema, index)) annotate_afterwards(settings, stored.value_or(schema));
    if (stored) schema.analysis = stored->analysis;
    analysis::fold_stop_words(schema);
    if (stored) {
        require_same(settings, *stored, index);
        if (settings.origins.contains("duplicates.priority")) stored->cull.priority = schema.cull.priority;
        schema = *stored;
    }
    for (const JobField& field : schema.fields) check_field(settings, field);
    const auto key = std::ranges::find(schema.fields, schema.records.key, &JobField::name);
    if (!schema.records.key.empty() &&
        (key == schema.fields.end() || key->repeats || !key->annotator.empty()))
        refuse(settings, "records.key",
               "records.key must name a field of the job's records that does not repeat");
    if ((schema.records.text == "section") == schema.records.headings.empty())
        refuse(settings, schema.records.headings.empty() ? "records.text" : "records.headings",
               R"(records.text = "section" and records.headings go together)");
    check_xpaths(settings);
    check_annotator(settings);
}

std::vector<std::string> resolve_inputs(Settings& settings, std::vector<std::string> paths) {
    std::map<std::string, JobInput> by_path;
    for (size_t number = 1; number <= settings.inputs.size(); ++number) {
        JobInput input = settings.inputs[number - 1];
        const std::string own_key = fmt::format("inputs.{}.", number);
        const std::string key = find_origin(settings, own_key) != nullptr ? own_key : "inputs";
        if (input.path.empty()) refuse(settings, key, "this input has no path");
        if (!is_url(input.path) && !path_exists(input.path))
            refuse(settings, key, input.path + " does not exist");
        input.path = canonical_place(input.path);
        if (!by_path.emplace(input.path, input).second) refuse(settings, key, input.path + " is given twice");
        paths.push_back(input.path);
    }
    resolve_load_files(settings.load_files);
    paths.insert(paths.end(), settings.load_files.begin(), settings.load_files.end());
    if (paths.empty())
        throw UsageError("PATH is missing: the files or folders to index, unless the job file has inputs");
    settings.inputs.clear();
    for (const auto& [path, input] : by_path) settings.inputs.push_back(input);
    return paths;
}

void require_parts(const JobRequest& request) {
    const Settings& settings = request.settings;
    if (request.kind == JobKind::ocr) require_part("ocr", "`windrow ocr`");
    if (is_url(request.move.to)) require_part("s3", "an s3:// URL");
    if (request.kind != JobKind::index) return;
    if (std::ranges::any_of(request.inputs, is_url) || is_url(settings.natives.store))
        require_part("s3", "an s3:// URL");
    if (settings.thumbnails.enabled) require_part("thumbnails", "thumbnails.enabled");
    check_deleted_settings(settings);
    // OCR is on by default. A job that did not ask for it leaves pictures pending, for a build that has it.
    if (settings.extract.formats.ocr.enabled && find_origin(settings, "ocr.") != nullptr)
        require_part("ocr", "a job with settings for OCR");
    const Schema& schema = settings.schema();
    const auto takes_from_records = [](const JobField& field) { return field.annotator.empty(); };
    if (schema.records.are_given() || std::ranges::any_of(schema.fields, takes_from_records)) {
        require_part("records", "a job with records");
    }
}

}  // namespace windrow::pipeline
