#include "index/format/manifest.h"

#include <fmt/core.h>
#include <rapidjson/document.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/error.h"
#include "base/json.h"
#include "base/serial.h"
#include "base/shared_files.h"
#include "base/utf8.h"
#include "index/format/claim.h"
#include "model/schema_keys.h"

namespace windrow::index {
namespace {

constexpr std::array<std::string_view, 3> side_type_names = {"integer", "real", "bytes"};

/// A JSON object. A member that is asked for and is missing or mistyped is damage. Other members are ignored.
class Fields {
  public:
    Fields(const rapidjson::Value& object, const std::string& path) : object_(object), path_(path) {}

    bool has(const char* name) const { return object_.IsObject() && object_.HasMember(name); }
    uint64_t number(const char* name) const { return member(name, rapidjson::kNumberType).GetUint64(); }
    std::string text(const char* name) const { return member(name, rapidjson::kStringType).GetString(); }
    Fields object(const char* name) const { return {member(name, rapidjson::kObjectType), path_}; }

    /// An index that is older than a setting has the setting's default.
    void read_setting(const char* name, auto& value) const {
        if (has(name)) read(name, value);
    }

    void read(const char* name, std::string& value) const { value = text(name); }

    void read(const char* name, bool& value) const {
        if (!has(name) || !object_[name].IsBool()) fail(name);
        value = object_[name].GetBool();
    }

    void read(const char* name, std::vector<std::string>& values) const {
        values.clear();
        for (const auto& element : member(name, rapidjson::kArrayType).GetArray()) {
            if (!element.IsString()) fail(name);
            values.emplace_back(element.GetString());
        }
    }

    std::string bytes(const char* name) const {
        const std::optional<std::string> bytes = from_hex(text(name));
        if (!bytes || bytes->empty()) fail(name);
        return *bytes;
    }

    /// As write_path wrote it.
    std::string path(const char* name) const {
        return has(name) && object_[name].IsObject() ? object(name).bytes("hex") : text(name);
    }

    template <class T>
    std::vector<T> array(const char* name, T (*read_element)(const Fields&)) const {
        std::vector<T> elements;
        for (const auto& element : member(name, rapidjson::kArrayType).GetArray()) {
            elements.push_back(read_element({element, path_}));
        }
        return elements;
    }

    [[noreturn]] void fail(const char* name) const {
        throw DamageError(fmt::format("{} is damaged: \"{}\" is missing or wrong", path_, name));
    }

  private:
    const rapidjson::Value& member(const char* name, rapidjson::Type type) const {
        if (!has(name) || object_[name].GetType() != type) fail(name);
        if (type == rapidjson::kNumberType && !object_[name].IsUint64()) fail(name);
        return object_[name];
    }

    const rapidjson::Value& object_;
    const std::string& path_;
};

/// A file ends with a checksum of all before it, unless another tool has rewritten it.
constexpr std::string_view checksum_start = R"(,"sum":")";

std::string ending_for(std::string_view before) {
    return fmt::format("{}{:016x}\"}}\n", checksum_start, hash64(before));
}

template <class T>
T parse_json(const std::string& text, const std::string& path, T (*read)(const Fields&)) {
    rapidjson::Document document;
    document.Parse<rapidjson::kParseIterativeFlag>(text.c_str());
    if (document.HasParseError()) throw DamageError(path + " is damaged: it is not JSON");
    const Fields fields(document, path);
    check_version(FileKind::manifest, fields.number("version"), path);
    if (const size_t end = text.rfind(checksum_start);
        end != std::string::npos && !text.ends_with(ending_for(text.substr(0, end))))
        throw DamageError(path + " is damaged: its checksum does not match");
    return read(fields);
}

/// Nothing if there is no such file.
template <class T>
std::optional<T> read_json(const Folder& folder, std::string_view name, T (*read)(const Fields&)) {
    std::optional<T> value;
    folder.read_latest(
        name, [&](const std::string& text) { value = parse_json(text, folder.path_of(name), read); });
    return value;
}

template <class T>
std::string format_json(const T& value, void (*write)(JsonWriter&, const T&)) {
    JsonWriter json;
    json.begin_object().key("version").number(current_version(FileKind::manifest));
    write(json, value);
    std::string text = json.end_object().take();
    text.pop_back();
    return text + ending_for(text);
}

template <class T>
void write_array(JsonWriter& json, const char* name, const std::vector<T>& values,
                 void (*write)(JsonWriter&, const T&)) {
    json.key(name).begin_array();
    for (const T& value : values) {
        write(json.begin_object(), value);
        json.end_object();
    }
    json.end_array();
}

void write_file_fields(JsonWriter& json, const StoredFile& file) {
    json.key("path").string(file.path).key("size").number(file.size);
    json.key("checksum").string(to_hex(bytes_of(file.checksum)));
}

void write_file_object(JsonWriter& json, const char* name, const StoredFile& file) {
    write_file_fields(json.key(name).begin_object(), file);
    json.end_object();
}

StoredFile read_file_fields(const Fields& fields) {
    const std::string checksum = fields.bytes("checksum");
    if (checksum.size() != sizeof(uint64_t)) fields.fail("checksum");
    return {fields.text("path"), fields.number("size"), load<uint64_t>(checksum.data())};
}

struct WriteSetting {
    JsonWriter& json;

    void operator()(const char* name, bool value) const { json.key(name).boolean(value); }
    void operator()(const char* name, const std::string& value) const { json.key(name).string(value); }

    void operator()(const char* name, const std::vector<std::string>& values) const {
        json.key(name).begin_array();
        for (const std::string& value : values) json.string(value);
        json.end_array();
    }
};

void write_run(JsonWriter& json, const RunRecord& run) {
    json.key("name").string(run.name).key("rows").number(run.rows).key("words").number(run.words);
    write_file_object(json, "catalog", run.catalog);
    write_file_object(json, "text", run.text);
}

RunRecord read_run(const Fields& fields) {
    return {fields.text("name"), fields.number("rows"), fields.number("words"),
            read_file_fields(fields.object("catalog")), read_file_fields(fields.object("text"))};
}

void write_shard(JsonWriter& json, const ShardRecord& shard) {
    write_file_fields(json.key("first_key").string(to_hex(shard.first_key)), shard.file);
}

ShardRecord read_shard(const Fields& fields) {
    return {fields.bytes("first_key"), read_file_fields(fields)};
}

void write_segment(JsonWriter& json, const SegmentRecord& segment) {
    json.key("name").string(segment.name).key("generation").number(segment.generation);
    write_array(json, "runs", segment.runs, write_run);
    write_array(json, "fulltext", segment.fulltext, write_file_fields);
    write_array(json, "tables", segment.shards, write_shard);
    write_array(json, "positions", segment.positions, write_shard);
    WriteSetting{json}("readers", segment.readers);
    if (segment.removed_rows == 0) return;
    write_file_object(json, "removed", segment.removed);
    json.key("removed_rows").number(segment.removed_rows).key("removed_words").number(segment.removed_words);
}

void write_uncommitted_segment(JsonWriter& json, const SegmentRecord& segment) {
    write_segment(json, segment);
    WriteSetting{json}("joined_runs", segment.joined_runs);
}

SegmentRecord read_segment(const Fields& fields) {
    SegmentRecord segment{fields.text("name"), fields.number("generation"), fields.array("runs", read_run),
                          fields.array("fulltext", read_file_fields), fields.array("tables", read_shard)};
    if (fields.has("positions")) segment.positions = fields.array("positions", read_shard);
    fields.read_setting("readers", segment.readers);
    fields.read_setting("joined_runs", segment.joined_runs);
    if (fields.has("removed") || fields.has("removed_rows")) {
        segment.removed = read_file_fields(fields.object("removed"));
        segment.removed_rows = fields.number("removed_rows");
        segment.removed_words = fields.number("removed_words");
    }
    return segment;
}

void write_side_column(JsonWriter& json, const SideColumnRecord& column) {
    json.key("name")
        .string(column.name)
        .key("type")
        .string(side_type_names.at(static_cast<size_t>(column.type)));
    write_array(json, "tables", column.shards, write_shard);
    const ColumnField& field = column.field;
    if (field.name.empty()) return;
    json.key("field").begin_object().key("name").string(field.name).key("type").string(field.type);
    json.key("repeats").boolean(field.repeats).key("maker").string(field.maker);
    json.key("index_words").number(field.index_words).end_object();
}

SideColumnRecord read_side_column(const Fields& fields) {
    const auto type = std::ranges::find(side_type_names, fields.text("type"));
    if (type == side_type_names.end()) fields.fail("type");
    SideColumnRecord column{fields.text("name"), static_cast<SideType>(type - side_type_names.begin()),
                            fields.array("tables", read_shard)};
    if (!fields.has("field")) return column;
    const Fields field = fields.object("field");
    column.field = {field.text("name"), field.text("type"), false, field.text("maker"),
                    field.number("index_words")};
    field.read("repeats", column.field.repeats);
    return column;
}

/// A path may have any bytes, but JSON only UTF-8.
void write_path(JsonWriter& json, const char* name, const std::string& path) {
    if (escape_stray_bytes(path) == path) return WriteSetting{json}(name, path);
    json.key(name).begin_object().key("hex").string(to_hex(path)).end_object();
}

void write_root(JsonWriter& json, const Root& root) {
    write_path(json, "path", root.path);
    write_path(json, "name", root.name);
    if (!root.custodian.empty()) json.key("custodian").string(root.custodian);
    if (!root.timezone.empty()) json.key("timezone").string(root.timezone);
    if (root.is_inferred) json.key("inferred").boolean(true);
}

Root read_root(const Fields& fields) {
    Root root{fields.path("path"), fields.path("name")};
    fields.read_setting("custodian", root.custodian);
    fields.read_setting("timezone", root.timezone);
    fields.read_setting("inferred", root.is_inferred);
    return root;
}

void write_move(JsonWriter& json, const Move& move) {
    write_path(json, "from", move.from);
    write_path(json, "to", move.to);
}

Move read_move(const Fields& fields) {
    return {fields.path("from"), fields.path("to")};
}

void write_job_field(JsonWriter& json, const JobField& field) {
    for_each_field_setting(field, WriteSetting{json.key("name").string(field.name)});
}

JobField read_job_field(const Fields& fields) {
    JobField field{fields.text("name")};
    for_each_field_setting(field, [&](const char* name, auto& value) { fields.read_setting(name, value); });
    return field;
}

/// The one setting of the schema that any job may change.
constexpr const char* priority_key = "duplicates.priority";

void write_schema_fields(JsonWriter& json, const Schema& schema) {
    for_each_schema_setting(schema, WriteSetting{json.key("schema").begin_object()});
    WriteSetting{json}(priority_key, schema.cull.priority);
    write_array(json, "fields", schema.fields, write_job_field);
    json.key("analysis").number(schema.analysis).end_object();
}

Schema read_schema_fields(const Fields& holder) {
    const Fields fields = holder.object("schema");
    // Format 2 had no such setting, and kept everything in Xapian.
    Schema schema{.xapian = "full"};
    for_each_schema_setting(schema, [&](const char* name, auto& value) { fields.read_setting(name, value); });
    fields.read_setting(priority_key, schema.cull.priority);
    schema.fields = fields.array("fields", read_job_field);
    const uint64_t analysis = fields.has("analysis") ? fields.number("analysis") : 1;
    if (analysis > newest_analysis)
        throw Error("a later version of Windrow has analysed the text of this index; upgrade to use it");
    schema.analysis = static_cast<uint32_t>(analysis);
    return schema;
}

void write_manifest_fields(JsonWriter& json, const Manifest& manifest) {
    json.key("generation").number(manifest.generation);
    write_array(json, "segments", manifest.segments, write_segment);
    write_schema_fields(json, manifest.schema);
    write_array(json, "side_columns", manifest.side_columns, write_side_column);
    if (manifest.places.has_roots) write_array(json, "roots", manifest.places.roots, write_root);
    if (!manifest.places.moves.empty()) write_array(json, "moves", manifest.places.moves, write_move);
}

Manifest read_manifest_fields(const Fields& fields) {
    Manifest manifest{fields.number("generation"), fields.array("segments", read_segment),
                      read_schema_fields(fields)};
    if (fields.has("side_columns")) manifest.side_columns = fields.array("side_columns", read_side_column);
    manifest.places.has_roots = fields.has("roots");
    if (manifest.places.has_roots) manifest.places.roots = fields.array("roots", read_root);
    if (fields.has("moves")) manifest.places.moves = fields.array("moves", read_move);
    manifest.version = fields.number("version");
    return manifest;
}

std::string make_stub(const Manifest& manifest) {
    std::string stub;
    for (const SegmentRecord& segment : manifest.segments) stub += fmt::format("auto {}\n", segment.folder());
    return stub;
}

/// The claim tells of a commit sooner than a cached manifest does.
std::optional<Manifest> read_newest_manifest(const std::string& index) {
    const uint64_t newest =
        is_on_shared_file_system(index) ? read_claim(index).value_or(ClaimState()).manifest : 0;
    std::optional<Manifest> manifest;
    look_again_until(join_path(index, layout::manifest), Patience::brief, [&] {
        manifest = read_manifest_file(index);
        // Until the new manifest is published, nothing that the old one names is deleted.
        return (manifest ? manifest->generation : 0) >= newest || path_exists(staged_manifest(index, newest));
    });
    return manifest;
}

}  // namespace

std::string SegmentRecord::folder() const {
    return join_path(layout::segments, name);
}

std::vector<StoredFile> SegmentRecord::files() const {
    std::vector<StoredFile> all = fulltext;
    for (const RunRecord& run : runs) all.insert(all.end(), {run.catalog, run.text});
    for (const ShardRecord& shard : shards) all.push_back(shard.file);
    for (const ShardRecord& shard : positions) all.push_back(shard.file);
    if (removed_rows > 0) all.push_back(removed);
    return all;
}

uint64_t SegmentRecord::weight() const {
    uint64_t sum = 0;
    for (const RunRecord& run : runs) sum += run.words + run.rows;
    return sum;
}

std::vector<StoredFile> Manifest::files() const {
    std::vector<StoredFile> all;
    for (const SegmentRecord& segment : segments) {
        for (StoredFile& file : segment.files()) all.push_back(std::move(file));
    }
    for (const SideColumnRecord& column : side_columns) {
        for (const ShardRecord& shard : column.shards) all.push_back(shard.file);
    }
    return all;
}

void require_index(const Folder& index) {
    if (index.has(layout::marker)) return;
    const bool exists = index.remote() != nullptr ? index.has({}) : path_exists(index.path());
    throw Error(index.path() + (exists ? " is not a Windrow index" : " does not exist"));
}

Manifest read_manifest(const Folder& index) {
    require_index(index);
    const bool is_remote = index.remote() != nullptr;
    std::optional<Manifest> manifest =
        is_remote ? read_manifest_file(index) : read_newest_manifest(index.path());
    if (!manifest && is_remote)
        throw Error(index.path_of(layout::manifest) + " is missing: the copy of the index is not complete");
    if (!manifest)
        throw Error(index.path() +
                    " is not complete yet: wait for its `windrow index` job, or run that again");
    return std::move(*manifest);
}

std::optional<Manifest> read_manifest_file(const Folder& index) {
    return read_json(index, layout::manifest, read_manifest_fields);
}

std::string staged_manifest(const std::string& index, uint64_t generation) {
    return join_path(index, fmt::format("manifest-{:04}.json", generation));
}

void stage_manifest(const std::string& index, const Manifest& manifest) {
    File file = File::create(staged_manifest(index, manifest.generation));
    file.write_at(0, format_json(manifest, write_manifest_fields));
    file.finish();
    sync_folder(index);
}

void publish_manifest(const std::string& index, uint64_t generation) {
    publish_file(staged_manifest(index, generation), join_path(index, layout::manifest));
}

bool has_right_stub(const Folder& index, const Manifest& manifest) {
    bool is_right = false;
    index.read_latest(layout::fulltext,
                      [&](const std::string& stub) { is_right = stub == make_stub(manifest); });
    return is_right;
}

void write_stub(const std::string& index, const Manifest& manifest) {
    replace_file(join_path(index, layout::fulltext), make_stub(manifest));
}

std::optional<Schema> read_schema(const std::string& index) {
    if (!await_file(join_path(index, layout::marker), std::nullopt, Patience::none)) return std::nullopt;
    if (const std::optional<Manifest> manifest = read_newest_manifest(index)) return manifest->schema;
    return read_json(index, layout::first_schema, read_schema_fields);
}

void claim_schema(const std::string& index, const Schema& schema) {
    std::optional<Schema> stored = read_schema(index);
    if (!stored)
        return replace_file(join_path(index, layout::first_schema), format_json(schema, write_schema_fields));
    stored->cull.priority = schema.cull.priority;
    if (pack(*stored) != pack(schema))
        throw Error("another job has just given " + index + " other fields or analysis settings");
}

std::optional<SegmentRecord> read_segment_record(const std::string& path) {
    return read_json(parent_folder(path), base_name(path), read_segment);
}

void write_segment_record(const std::string& index, const SegmentRecord& segment) {
    replace_file(join_path(join_path(index, segment.folder()), layout::segment_record),
                 format_json(segment, write_uncommitted_segment));
    sync_folder(join_path(index, layout::segments));
}

std::string locate(const std::string& index, const StoredFile& file) {
    std::string path = join_path(index, file.path);
    if (await_file(path, file.size, Patience::brief)) return path;
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) {
        if (errno == ENOENT) throw DamageError(path + " is missing");
        throw SystemError("examine", path);
    }
    require_size(path, file, status.st_size);
    return path;
}

void check_stored_file(const Folder& index, const StoredFile& file) {
    const std::string path = index.locate(file).path;
    const RemoteFolder* remote = index.remote();
    require_checksum(path, file,
                     remote != nullptr ? remote->checksum(file) : checksum_file(File::open_to_read(path)));
}

void require_size(const std::string& path, const StoredFile& file, uint64_t found) {
    if (found != file.size)
        throw DamageError(fmt::format("{} is damaged: it has {} bytes, not {}", path, found, file.size));
}

void require_checksum(const std::string& path, const StoredFile& file, uint64_t found) {
    if (found != file.checksum) throw DamageError(path + " is damaged: its checksum does not match");
}

}  // namespace windrow::index
