#include "formats/apple/plist.h"

#include <fmt/core.h>

#include "base/time.h"
#include "extract/charset/charset.h"
#include "extract/identify/file_types.h"
#include "extract/identify/window.h"
#include "formats/apple/apple.h"
#include "formats/builtin/formats.h"
#include "formats/builtin/text/plain_text.h"
#include "formats/sdk/blob.h"

namespace windrow::formats {
namespace {

constexpr uint64_t largest_file = uint64_t{256} << 20;
constexpr int deepest_level = 512;
constexpr std::string_view binary_start = "bplist";

/// Writes a line for each value, after its key.
class PlistReader {
  public:
    PlistReader(const Schema& schema, Sink& sink) : sink_(sink), schema_(schema), text_(sink, {}) {}

    void read(plist_t root) {
        read_node(root, 0);
        text_.finish();
        if (is_too_deep_) throw Trouble(Status::limit, "its values are nested too deeply");
    }

  private:
    void read_node(plist_t node, int level) {
        if (level == deepest_level) {
            is_too_deep_ = true;
        } else if (plist_get_node_type(node) == PLIST_DICT) {
            read_dictionary(node, level);
        } else if (plist_get_node_type(node) == PLIST_ARRAY) {
            for_each_element(node, [&](plist_t element) { read_node(element, level + 1); });
        } else if (plist_get_node_type(node) == PLIST_DATA) {
            read_data(bytes_in(node));
        } else {
            write(text_of(node));
        }
    }

    void read_dictionary(plist_t dictionary, int level) {
        plist_dict_iter position = nullptr;
        plist_dict_new_iter(dictionary, &position);
        const std::unique_ptr<void, decltype(&std::free)> owner(position, std::free);
        while (true) {
            char* key = nullptr;
            plist_t value = nullptr;
            plist_dict_next_item(dictionary, position, &key, &value);
            const std::unique_ptr<char, decltype(&std::free)> key_owner(key, std::free);
            if (value == nullptr) return;
            key_ = key != nullptr ? key : "";
            const plist_type type = plist_get_node_type(value);
            if (type == PLIST_DICT || type == PLIST_ARRAY) write({});
            read_node(value, level + 1);
        }
    }

    void read_data(std::string_view bytes) {
        if (const std::optional<std::string> text = text_of_blob(bytes, schema_)) return write(*text);
        write({});
        ++children_;
        sink_.begin_child({children_, fmt::format("data-{}", children_), true});
        sink_.child_bytes(bytes);
        sink_.end_child({});
    }

    static std::string text_of(plist_t node) {
        constexpr int64_t start_of_2001 = 978'307'200;
        uint64_t number = 0;
        double real = 0;
        int32_t seconds = 0;
        int32_t microseconds = 0;
        switch (plist_get_node_type(node)) {
            case PLIST_BOOLEAN: return plist_bool_val_is_true(node) != 0 ? "true" : "false";
            case PLIST_UINT:
                plist_get_uint_val(node, &number);
                return std::to_string(static_cast<int64_t>(number));
            case PLIST_REAL: plist_get_real_val(node, &real); return fmt::format("{}", real);
            case PLIST_DATE:
                plist_get_date_val(node, &seconds, &microseconds);
                return format_utc(start_of_2001 + seconds);
            default: return extract::to_utf8(bytes_in(node));
        }
    }

    void write(std::string_view value) {
        if (key_.empty() && value.empty()) return;
        text_.feed(fmt::format("{}{}{}\n", extract::to_utf8(key_), key_.empty() || value.empty() ? "" : "\t",
                               value));
        key_.clear();
    }

    Sink& sink_;
    const Schema& schema_;
    PlainTextReader text_;
    std::string key_;
    uint64_t children_ = 0;
    bool is_too_deep_ = false;
};

bool is_binary(const Content& content) {
    std::string buffer;
    return content.read(0, binary_start.size(), buffer) == binary_start;
}

}  // namespace

Plist load_plist(const Content& content) {
    if (content.size() > largest_file)
        throw Trouble(Status::limit, "the property list is larger than 256 MiB");
    std::string buffer;
    const std::string_view bytes = content.read(0, content.size(), buffer);
    plist_t root = nullptr;
    if (bytes.starts_with(binary_start)) {
        plist_from_bin(bytes.data(), bytes.size(), &root);
    } else {
        const std::string xml = extract::to_utf8(bytes);
        plist_from_xml(xml.data(), xml.size(), &root);
    }
    return {root, plist_free};
}

std::string_view bytes_in(plist_t node) {
    uint64_t size = 0;
    const char* bytes = plist_get_node_type(node) == PLIST_DATA ? plist_get_data_ptr(node, &size)
                                                                : plist_get_string_ptr(node, &size);
    return bytes == nullptr ? std::string_view() : std::string_view(bytes, size);
}

std::string refine_plist(const Content& content) {
    constexpr const char* key = "WebMainResource";
    try {
        if (extract::Window(content).find({0, content.size()}, key) < content.size()) {
            const Plist root = load_plist(content);
            if (plist_dict_get_item(root.get(), key) != nullptr) return std::string(webarchive_type);
        }
        return std::string(is_binary(content) ? binary_plist_type : extract::types::plist);
    } catch (const Trouble&) {
        return std::string(binary_plist_type);  // The format meets the same trouble, and reports it.
    }
}

void parse_plist(const Input& input, Sink& sink) {
    if (const Plist root = load_plist(input.content))
        return PlistReader(input.settings->schema, sink).read(root.get());
    if (!is_binary(input.content)) parse_plain_text(input, sink);
    throw Trouble(Status::corrupt, "the property list is damaged");
}

}  // namespace windrow::formats
