#include <fmt/core.h>

#include <charconv>

#include "base/ascii.h"
#include "base/bytes.h"
#include "formats/ole/storage.h"
#include "formats/outlook/formats.h"
#include "formats/outlook/item.h"

// [MS-OXMSG]: a storage for each message, recipient and attachment, and a stream for each long value.
namespace windrow::formats::mapi {
namespace {

constexpr std::string_view value_prefix = "__substg1.0_";
constexpr size_t top_header_size = 32;
constexpr size_t embedded_header_size = 24;
constexpr size_t row_header_size = 8;

class MsgReader {
  public:
    Message read(const Storage& root) {
        Message message;
        attempt(message.outcome, [&] { read_names(root); });
        read_message(root, message, 0);
        attempt(message.outcome, [&] { root.throw_if_incomplete(); });
        message.settle_charsets();
        return message;
    }

  private:
    void read_names(const Storage& root) {
        const std::optional<Storage> names = root.storage("__nameid_version1.0");
        if (!names) return;
        const std::string sets = names->read("__substg1.0_00020102").value_or("");
        const std::string entries = names->read("__substg1.0_00030102").value_or("");
        const std::string strings = names->read("__substg1.0_00040102").value_or("");
        for (ByteReader in(entries); in.rest().size() >= 8;) {
            const auto number_or_offset = in.fixed<uint32_t>();
            const auto set_and_kind = in.fixed<uint16_t>();
            const uint32_t id = first_named_id + in.fixed<uint16_t>();
            // Sets 1 and 2 are implied, and the listed ones count from 3.
            const size_t set = set_and_kind >> 1;
            if ((set_and_kind & 1) == 0) {
                if (set >= 3 && (set - 2) * 16 <= sets.size())
                    numbered_[id] = tag_for_number(sets.substr((set - 3) * 16, 16), number_or_offset);
            } else if (set == 2 && size_t{number_or_offset} + 4 <= strings.size()) {
                constexpr uint32_t longest_name = 512;
                const uint32_t size = std::min(load<uint32_t>(&strings[number_or_offset]), longest_name);
                public_names_[id] = decode_string(strings.substr(number_or_offset + 4, size), true);
            }
        }
    }

    Tag tag_of(uint32_t id, Properties& properties) const {
        if (id < first_named_id) return id;
        if (const auto name = public_names_.find(id); name != public_names_.end())
            return properties.tag_for_name(public_strings_set, name->second);
        const auto found = numbered_.find(id);
        return found == numbered_.end() ? tags::none : found->second;
    }

    void read_message(const Storage& storage, Message& message, int depth) {
        read_properties(storage, depth == 0 ? top_header_size : embedded_header_size, message.properties,
                        message.outcome);
        for (const std::string& name : storage.names()) {
            if (to_lower(name).starts_with("__recip_version1.0_")) {
                attempt(message.outcome, [&] {
                    if (const std::optional<Storage> row = storage.storage(name))
                        read_properties(*row, row_header_size, message.recipients.emplace_back(),
                                        message.outcome);
                });
            } else if (to_lower(name).starts_with("__attach_version1.0_")) {
                Attachment& attachment = message.attachments.emplace_back();
                attempt(attachment.outcome, [&] {
                    if (const std::optional<Storage> row = storage.storage(name))
                        read_attachment(*row, attachment, depth);
                });
            }
        }
        attempt(message.outcome, [&] { check_counts(storage, message); });
    }

    /// The header of the table of properties has them, after 8 unused bytes and the next two ids.
    static void check_counts(const Storage& storage, const Message& message) {
        const std::string header = storage.head("__properties_version1.0", embedded_header_size);
        if (header.size() < embedded_header_size) return;
        const auto check = [&](size_t offset, size_t found, std::string_view what) {
            if (const auto stated = load<uint32_t>(&header[offset]); stated > found)
                throw Trouble(Status::partial, fmt::format("it holds {} of its {} {}", found, stated, what));
        };
        check(20, message.attachments.size(), "attachments");
        check(16, message.recipients.size(), "recipients");
    }

    void read_attachment(const Storage& storage, Attachment& attachment, int depth) {
        read_properties(storage, row_header_size, attachment.properties, attachment.outcome);
        const std::optional<Storage> object = storage.storage("__substg1.0_3701000D");
        if (!object) return;
        if (attachment.properties.number(tags::attachment_method) == embedded_message_method ||
            object->has("__properties_version1.0")) {
            Budget::check_depth(depth + 1);
            attachment.message = std::make_unique<Message>();
            read_message(*object, *attachment.message, depth + 1);
        } else {
            std::string file = object->as_file();
            budget_.spend(file.size());
            attachment.properties.set(tags::attachment_data, types::binary, std::move(file));
        }
    }

    /// The streams are listed, not looked up, so they are found even if the table of properties is lost.
    void read_properties(const Storage& storage, size_t header_size, Properties& properties,
                         Outcome& outcome) {
        attempt(outcome, [&] { read_fixed_values(storage, header_size, properties); });
        for (const std::string& name : storage.names()) {
            if (name.size() != value_prefix.size() + 8 || !to_lower(name).starts_with(value_prefix)) continue;
            uint32_t id_and_type = 0;
            std::from_chars(&name[value_prefix.size()], name.data() + name.size(), id_and_type, 16);
            const Tag tag = tag_of(id_and_type >> 16, properties);
            const auto type = static_cast<uint16_t>(id_and_type);
            if (tag == tags::none || type == types::object) continue;
            std::vector<std::string> values;
            attempt(outcome, [&] {
                if ((type & types::multiple) == 0) return read_value(storage, name, values);
                for (std::string each; storage.has(each = fmt::format("{}-{:08X}", name, values.size()));)
                    read_value(storage, each, values);
            });
            // Some writers add an empty 8-bit twin to a Unicode string, or the reverse.
            if (!properties.has(tag) || (!values.empty() && !values.front().empty()))
                properties.set(tag, type, std::move(values));
        }
    }

    void read_value(const Storage& storage, const std::string& name, std::vector<std::string>& values) {
        std::string& value = values.emplace_back();
        storage.read(name, [&](std::string_view bytes) {
            budget_.spend(bytes.size());
            value += bytes;
        });
    }

    void read_fixed_values(const Storage& storage, size_t header_size, Properties& properties) {
        constexpr size_t entry_size = 16;
        const std::string table = storage.read("__properties_version1.0").value_or("");
        budget_.spend(table.size());
        for (size_t at = header_size; at + entry_size <= table.size(); at += entry_size) {
            const auto type = load<uint16_t>(&table[at]);
            if (has_variable_size(type) || (type & types::multiple) != 0) continue;
            const bool is_long = type == types::time || type == types::long_integer ||
                                 (type >= types::real && type <= types::days);
            properties.set(tag_of(load<uint16_t>(&table[at + 2]), properties), type,
                           table.substr(at + 8, is_long ? 8 : 4));
        }
    }

    std::map<uint32_t, Tag> numbered_;
    std::map<uint32_t, std::string> public_names_;
    Budget budget_;
};

}  // namespace

void give_msg_as_mail(const Input& input, Sink& sink) {
    AddressBook addresses;
    give_as_child(MsgReader().read(Storage(input.content)), addresses, {}, sink);
}

void parse_msg(const Input& input, Sink& sink) {
    read_as_item(MsgReader().read(Storage(input.content)), input, sink);
}

}  // namespace windrow::formats::mapi
