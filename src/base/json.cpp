#include "base/json.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include "base/error.h"
#include "base/simd.h"
#include "base/utf8.h"

namespace windrow::inline base {
namespace {

/// Whether JSON spells valid UTF-8 as it is.
bool is_plain(std::string_view text) {
    return !has_byte(text,
                     [](auto bytes) { return ((bytes & -32) == 0) | (bytes == '"') | (bytes == '\\'); });
}

}  // namespace

struct JsonWriter::State {
    rapidjson::StringBuffer buffer;
    rapidjson::Writer<rapidjson::StringBuffer> writer{buffer};
};

JsonWriter::JsonWriter() : state_(std::make_unique<State>()) {}
JsonWriter::~JsonWriter() = default;

JsonWriter& JsonWriter::begin_object() {
    state_->writer.StartObject();
    return *this;
}

JsonWriter& JsonWriter::end_object() {
    state_->writer.EndObject();
    return *this;
}

JsonWriter& JsonWriter::begin_array() {
    state_->writer.StartArray();
    return *this;
}

JsonWriter& JsonWriter::end_array() {
    state_->writer.EndArray();
    return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
    return string(name);
}

JsonWriter& JsonWriter::string(std::string_view text) {
    // RapidJSON counts in 32 bits and reserves six bytes for each one.
    constexpr size_t longest = size_t{512} << 20;
    std::string mended;
    if (!is_all_ascii(text)) text = mended = escape_stray_bytes(text);
    if (text.size() > longest)
        throw Error("a text of over 512 MiB does not fit a JSON line; use `show --text`");
    if (is_plain(text)) {
        state_->writer.RawValue("\"", 1, rapidjson::kStringType);
        *copy_bytes(text, state_->buffer.Push(text.size() + 1)) = '"';
    } else {
        state_->writer.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
    }
    return *this;
}

JsonWriter& JsonWriter::string_or_null(std::string_view text) {
    if (!text.empty()) return string(text);
    state_->writer.Null();
    return *this;
}

JsonWriter& JsonWriter::number(uint64_t value) {
    state_->writer.Uint64(value);
    return *this;
}

JsonWriter& JsonWriter::real(double value) {
    state_->writer.Double(value);
    return *this;
}

JsonWriter& JsonWriter::boolean(bool value) {
    state_->writer.Bool(value);
    return *this;
}

std::string JsonWriter::take() {
    // JSON leaves the control characters from U+007F up as they are. printable_line spells them as JSON
    // would.
    std::string line = printable_line({state_->buffer.GetString(), state_->buffer.GetSize()});
    state_->buffer.Clear();
    state_->writer.Reset(state_->buffer);
    return line;
}

}  // namespace windrow::inline base
