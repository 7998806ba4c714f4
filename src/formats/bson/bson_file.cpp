#include "formats/bson/bson_file.h"

#include <bson/bson.h>
#include <fmt/core.h>

#include <array>
#include <utility>

#include "base/bytes.h"
#include "extract/identify/bson_syntax.h"
#include "extract/identify/window.h"
#include "formats/builtin/text/readable_strings.h"
#include "formats/sdk/json_rows.h"

namespace windrow::formats {
namespace {

std::string_view view_of(const void* bytes, size_t size) {
    return {static_cast<const char*>(bytes), size};
}

/// libbson's own JSON fails for a whole document if one string is not UTF-8, and wraps each date and id.
class DocumentWriter {
  public:
    explicit DocumentWriter(JsonRows& rows) : rows_(rows) {}

    /// Writes what it can, and returns whether that is all.
    bool write(std::string_view bytes) {
        is_whole_ = true;
        write_members(bytes, false, 0);
        return is_whole_;
    }

  private:
    void write_members(std::string_view bytes, bool is_list, size_t depth) {
        // MongoDB allows half of this.
        constexpr size_t deepest = 200;
        bson_iter_t member;
        if (depth == deepest || !bson_iter_init_from_data(
                                    &member, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size())) {
            is_whole_ = false;
            return rows_.literal("null");
        }
        rows_.open(is_list ? '[' : '{');
        while (bson_iter_next(&member)) {
            if (!is_list) rows_.key(bson_iter_key(&member));
            write_value(member, depth);
        }
        is_whole_ &= member.err_off == 0;
        rows_.close(is_list ? ']' : '}');
    }

    void write_value(bson_iter_t& member, size_t depth) {
        const bson_value_t* found = bson_iter_value(&member);
        if (found == nullptr) return rows_.literal("null");
        const auto& value = found->value;
        switch (found->value_type) {
            case BSON_TYPE_DOCUMENT:
            case BSON_TYPE_ARRAY:
                return write_members(view_of(value.v_doc.data, value.v_doc.data_len),
                                     found->value_type == BSON_TYPE_ARRAY, depth + 1);
            case BSON_TYPE_UTF8: return rows_.string({value.v_utf8.str, value.v_utf8.len});
            case BSON_TYPE_SYMBOL: return rows_.string({value.v_symbol.symbol, value.v_symbol.len});
            case BSON_TYPE_CODE: return rows_.string({value.v_code.code, value.v_code.code_len});
            case BSON_TYPE_CODEWSCOPE:
                rows_.open('[');
                rows_.string({value.v_codewscope.code, value.v_codewscope.code_len});
                write_members(view_of(value.v_codewscope.scope_data, value.v_codewscope.scope_len), false,
                              depth + 1);
                return rows_.close(']');
            case BSON_TYPE_REGEX: return rows_.string(value.v_regex.regex);
            case BSON_TYPE_DBPOINTER:
                return rows_.string(
                    std::string(value.v_dbpointer.collection, value.v_dbpointer.collection_len) + " " +
                    to_hex(view_of(&value.v_dbpointer.oid, sizeof(bson_oid_t))));
            case BSON_TYPE_BINARY: return rows_.binary(view_of(value.v_binary.data, value.v_binary.data_len));
            case BSON_TYPE_OID: return rows_.string(to_hex(view_of(&value.v_oid, sizeof(bson_oid_t))));
            case BSON_TYPE_BOOL: return rows_.literal(value.v_bool ? "true" : "false");
            case BSON_TYPE_DATE_TIME: return rows_.time(value.v_datetime, 1000);
            case BSON_TYPE_TIMESTAMP: return rows_.time(value.v_timestamp.timestamp, 1);
            case BSON_TYPE_INT32: return rows_.literal(std::to_string(value.v_int32));
            case BSON_TYPE_INT64: return rows_.literal(std::to_string(value.v_int64));
            case BSON_TYPE_DOUBLE: return rows_.real(value.v_double);
            case BSON_TYPE_DECIMAL128: {
                std::array<char, BSON_DECIMAL128_STRING> text{};
                bson_decimal128_to_string(&value.v_decimal128, text.data());
                return rows_.string(text.data());
            }
            default: return rows_.literal("null");
        }
    }

    JsonRows& rows_;
    bool is_whole_ = true;
};

class BsonReader {
  public:
    BsonReader(const Input& input, Sink& sink) : input_(input), sink_(sink) {}

    void read() {
        // In an archive, this ends the prelude and each block of a collection. A heading starts the next
        // block.
        constexpr std::string_view terminator = "\xFF\xFF\xFF\xFF";
        const bool is_archive = input_.type == mongodump_archive_type;
        bool is_in_prelude = is_archive;
        bool follows_terminator = false;
        for (uint64_t at = is_archive ? terminator.size() : 0; at < window_.size();) {
            if (is_archive && window_.first({at}, terminator.size()) == terminator) {
                at += terminator.size();
                is_in_prelude = false;
                follows_terminator = true;
                continue;
            }
            const std::string_view document = document_at(at);
            if (document.empty()) {
                note_damage(at);
                at = find_next_document(at + 1);
                continue;
            }
            if (!DocumentWriter(rows_).write(document)) note_damage(at);
            rows_.end_row(std::exchange(follows_terminator, false) || is_in_prelude);
            at += document.size();
            has_rows_ = true;
        }
        rows_.finish();
        if (is_archive && !follows_terminator && damage_.empty())
            throw Trouble(Status::partial, "the archive is cut short");
        if (damage_.empty()) return;
        if (has_rows_) give_readable_strings(input_, sink_);
        throw Trouble(has_rows_ ? Status::partial : Status::corrupt, damage_);
    }

  private:
    /// Empty unless one starts there and ends with a zero.
    std::string_view document_at(uint64_t at) {
        constexpr size_t start_size = 512;
        const size_t size = extract::bson_document_size(window_.first({at}, start_size));
        if (size == 0 || size > window_.size() - at) return {};
        // A false size in damaged bytes must not cost a long read.
        const bool is_near = size <= Content::chunk_size;
        if (!is_near && input_.content.read(at + size - 1, 1, last_byte_)[0] != '\0') return {};
        const std::string_view document = window_.first({at}, size);
        return document.back() == '\0' ? document : std::string_view();
    }

    /// MongoDB starts each document with its id.
    uint64_t find_next_document(uint64_t from) {
        constexpr uint64_t name_offset = 5;
        const uint64_t name = window_.find({from + name_offset, window_.size()}, {"_id\0", 4});
        return name < window_.size() ? name - name_offset : name;
    }

    void note_damage(uint64_t at) {
        if (damage_.empty()) damage_ = fmt::format("the document at byte {} is damaged or cut short", at);
    }

    const Input& input_;
    Sink& sink_;
    extract::Window window_{input_.content};
    JsonRows rows_{sink_, input_.settings->schema};
    std::string last_byte_;
    bool has_rows_ = false;
    std::string damage_;
};

}  // namespace

void parse_bson(const Input& input, Sink& sink) {
    BsonReader(input, sink).read();
}

}  // namespace windrow::formats
