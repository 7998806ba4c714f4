#include "formats/msg/msg_writer.h"

#include <fmt/core.h>
#include <gsf/gsf.h>

#include <memory>

#include "base/bytes.h"

// [MS-OXMSG] gives the layout, and libgsf writes the compound file.
namespace windrow::formats::mapi {
namespace {

constexpr std::string_view table_name = "__properties_version1.0";

struct Unref {
    void operator()(GsfOutput* output) const { g_object_unref(output); }
};
using Output = std::unique_ptr<GsfOutput, Unref>;

void check(bool succeeded) {
    if (!succeeded) throw Trouble(Status::limit, "it is too large for an MSG file");
}

template <class Fill>
void add_child(const Output& parent, const std::string& name, bool is_storage, Fill fill) {
    const Output child(gsf_outfile_new_child(GSF_OUTFILE(parent.get()), name.c_str(), is_storage));
    check(child != nullptr);
    fill(child);
    check(gsf_output_close(child.get()));
}

void add_stream(const Output& storage, std::string_view name, std::string_view bytes) {
    add_child(storage, std::string(name), false, [&](const Output& stream) {
        check(gsf_output_write(stream.get(), bytes.size(), reinterpret_cast<const guint8*>(bytes.data())));
    });
}

std::string value_name(Tag tag, uint16_t type) {
    return fmt::format("__substg1.0_{:04X}{:04X}", tag, type);
}

void add_entry(std::string& table, Tag tag, uint16_t type, std::string value) {
    constexpr uint32_t readable_and_writable = 6;
    value.resize(8);
    table.append(bytes_of(tag << 16 | type)).append(bytes_of(readable_and_writable)).append(value);
}

/// Writes the long values, and adds an entry for each property to the table.
void add_properties(const Output& storage, const Properties& properties, std::string& table) {
    for (const Tag tag : properties.all_tags()) {
        const uint16_t type = properties.type(tag);
        const std::string_view value = properties.bytes(tag);
        if (!has_variable_size(type)) {
            add_entry(table, tag, type, std::string(value));
            continue;
        }
        add_stream(storage, value_name(tag, type), value);
        // A string's size counts the terminator that its stream lacks.
        const auto size = static_cast<uint32_t>(value.size() + (type == types::wide_string ? 2 : 0));
        add_entry(table, tag, type, std::string(bytes_of(size)));
    }
}

void add_message(const Output& storage, const Message& message, bool is_embedded);

void add_row(const Output& storage, const Properties& properties, const Message* embedded) {
    std::string table(8, '\0');
    add_properties(storage, properties, table);
    if (embedded != nullptr) {
        add_child(storage, value_name(tags::attachment_data, types::object), true,
                  [&](const Output& inner) { add_message(inner, *embedded, true); });
        add_entry(table, tags::attachment_data, types::object, "\xFF\xFF\xFF\xFF\x01");
    }
    add_stream(storage, table_name, table);
}

void add_message(const Output& storage, const Message& message, bool is_embedded) {
    const auto recipients = static_cast<uint32_t>(message.recipients.size());
    const auto attachments = static_cast<uint32_t>(message.attachments.size());
    // The next free numbers of recipients and attachments, and then how many there are.
    std::string table(8, '\0');
    for (const uint32_t count : {recipients, attachments, recipients, attachments}) table += bytes_of(count);
    if (!is_embedded) table.append(8, '\0');
    add_properties(storage, message.properties, table);
    add_stream(storage, table_name, table);
    for (uint32_t at = 0; at < recipients; ++at) {
        add_child(storage, fmt::format("__recip_version1.0_#{:08X}", at), true,
                  [&](const Output& row) { add_row(row, message.recipients[at], nullptr); });
    }
    for (uint32_t at = 0; at < attachments; ++at) {
        const Attachment& attachment = message.attachments[at];
        add_child(storage, fmt::format("__attach_version1.0_#{:08X}", at), true,
                  [&](const Output& row) { add_row(row, attachment.properties, attachment.message.get()); });
    }
}

}  // namespace

std::string write_msg(const Message& message) {
    constexpr std::array<guint8, 16> mail_class = {0x0B, 0x0D, 0x02, 0, 0, 0, 0, 0,
                                                   0xC0, 0,    0,    0, 0, 0, 0, 0x46};
    const Output memory(gsf_output_memory_new());
    const Output root(GSF_OUTPUT(gsf_outfile_msole_new(memory.get())));
    gsf_outfile_msole_set_class_id(GSF_OUTFILE_MSOLE(root.get()), mail_class.data());
    // Readers expect the streams of named properties even if there are none.
    add_child(root, "__nameid_version1.0", true, [](const Output& names) {
        for (const Tag stream : {2, 3, 4}) add_stream(names, value_name(stream, types::binary), {});
    });
    add_message(root, message, false);
    check(gsf_output_close(root.get()));
    const guint8* bytes = gsf_output_memory_get_bytes(GSF_OUTPUT_MEMORY(memory.get()));
    return {reinterpret_cast<const char*>(bytes), static_cast<size_t>(gsf_output_size(memory.get()))};
}

}  // namespace windrow::formats::mapi
