#include "formats/outlook/pff.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "base/bytes.h"

namespace windrow::formats::mapi {
namespace {

uint8_t* as_bytes(char* text) {
    return reinterpret_cast<uint8_t*>(text);
}

Tag tag_of(libpff_record_entry_t* entry, Properties& properties) {
    uint32_t id = 0;
    if (libpff_record_entry_get_entry_type(entry, &id, nullptr) != 1) return tags::none;
    if (id < first_named_id) return id;
    libpff_name_to_id_map_entry_t* name = nullptr;
    std::array<char, 16> guid{};
    if (libpff_record_entry_get_name_to_id_map_entry(entry, &name, nullptr) != 1 ||
        libpff_name_to_id_map_entry_get_guid(name, as_bytes(guid.data()), guid.size(), nullptr) != 1)
        return tags::none;
    const std::string_view set(guid.data(), guid.size());
    if (uint32_t number = 0; libpff_name_to_id_map_entry_get_number(name, &number, nullptr) == 1)
        return tag_for_number(set, number);
    std::array<char, 1024> text{};
    if (set != public_strings_set || libpff_name_to_id_map_entry_get_utf8_string(
                                         name, as_bytes(text.data()), text.size() - 1, nullptr) != 1)
        return tags::none;
    return properties.tag_for_name(set, text.data());
}

/// A count, the offset of each value, and the values.
std::vector<std::string> split_values(std::string_view bytes, Budget& budget) {
    std::vector<std::string> values;
    ByteReader in(bytes);
    for (uint32_t count = bytes.empty() ? 0 : in.fixed<uint32_t>(); count > 0; --count) {
        const size_t start = in.fixed<uint32_t>();
        const size_t end = count > 1 ? ByteReader(in).fixed<uint32_t>() : bytes.size();
        if (start > end || end > bytes.size()) throw Trouble(Status::partial, "a list of values is damaged");
        budget.spend(end - start);
        values.emplace_back(bytes.substr(start, end - start));
    }
    return values;
}

void read_entry(libpff_record_entry_t* entry, Properties& properties, Budget& budget) {
    const Tag tag = tag_of(entry, properties);
    if (tag == tags::none) return;
    uint32_t type = 0;
    size_t size = 0;
    pff_check(libpff_record_entry_get_value_type(entry, &type, nullptr), "a property");
    pff_check(pff_has_lost_value(entry) ? -1 : libpff_record_entry_get_data_size(entry, &size, nullptr),
              tag == tags::attachment_data ? "its bytes" : "a property");
    // Its bytes only say where the object is.
    if (type == types::object) return;
    budget.spend(size);
    std::string bytes(size, '\0');
    if (size > 0)
        pff_check(libpff_record_entry_get_data(entry, as_bytes(bytes.data()), size, nullptr), "a property");
    if ((type & types::multiple) == 0) {
        properties.set(tag, type, std::move(bytes));
    } else if (has_variable_size(type & ~types::multiple)) {
        properties.set(tag, type, split_values(bytes, budget));
    }
}

/// An item has one row, and a table has many.
Properties read_row(libpff_item_t* item, int row, Budget& budget, Outcome& outcome) {
    budget.spend(0);
    PffHandle<libpff_record_set_t, libpff_record_set_free> set;
    int count = 0;
    if (libpff_item_get_record_set_by_index(item, row, set.out(), nullptr) != 1 ||
        libpff_record_set_get_number_of_entries(set.get(), &count, nullptr) != 1)
        throw Trouble(Status::corrupt, "its properties cannot be read");
    Properties properties;
    for (int index = 0; index < count; ++index) {
        attempt(outcome, [&] {
            PffHandle<libpff_record_entry_t, libpff_record_entry_free> entry;
            if (pff_check(libpff_record_set_get_entry_by_index(set.get(), index, entry.out(), nullptr),
                          "a property"))
                read_entry(entry.get(), properties, budget);
        });
    }
    return properties;
}

void note_hidden_error(Outcome& outcome) {
    if (pff_take_hidden_error() && outcome.ok())
        outcome = {Status::partial, "some of its blocks are damaged"};
}

Message read_message(libpff_item_t* item, Budget& budget, int depth);

void read_attachment(libpff_item_t* item, Attachment& attachment, Budget& budget, int depth) {
    Properties& properties = attachment.properties;
    properties = read_row(item, 0, budget, attachment.outcome);
    if (properties.has(tags::attachment_data) || !attachment.outcome.ok()) return;
    if (properties.number(tags::attachment_method) == embedded_message_method) {
        // It might give another message with the same id.
        if (!pff_is_mended())
            throw Trouble(Status::partial, "this libpff cannot be trusted to find the embedded message");
        PffItem embedded;
        if (pff_check(pff_get_embedded_message(item, embedded.out()), "the embedded message"))
            attachment.message = std::make_unique<Message>(read_message(embedded.get(), budget, depth + 1));
    } else if (size64_t size = 0;
               pff_check(libpff_attachment_get_data_size(item, &size, nullptr), "its bytes")) {
        budget.spend(size);
        std::string bytes(size, '\0');
        const bool is_read = libpff_attachment_data_seek_offset(item, 0, SEEK_SET, nullptr) == 0 &&
                             libpff_attachment_data_read_buffer(item, as_bytes(bytes.data()), size,
                                                                nullptr) == static_cast<ssize_t>(size);
        pff_check(is_read || size == 0 ? 1 : -1, "its bytes");
        properties.set(tags::attachment_data, types::binary, std::move(bytes));
    }
}

/// Properties are in order of id, so the last one tells.
bool has_named_property(libpff_item_t* item) {
    PffHandle<libpff_record_set_t, libpff_record_set_free> set;
    PffHandle<libpff_record_entry_t, libpff_record_entry_free> last;
    int count = 0;
    uint32_t id = 0;
    return libpff_item_get_record_set_by_index(item, 0, set.out(), nullptr) == 1 &&
           libpff_record_set_get_number_of_entries(set.get(), &count, nullptr) == 1 &&
           libpff_record_set_get_entry_by_index(set.get(), count - 1, last.out(), nullptr) == 1 &&
           libpff_record_entry_get_entry_type(last.get(), &id, nullptr) == 1 && id >= first_named_id;
}

Message read_envelope(libpff_item_t* item, Budget& budget) {
    Message message;
    message.properties = read_row(item, 0, budget, message.outcome);
    if (message.outcome.ok() && pff_has_bad_names() && has_named_property(item))
        message.outcome = {Status::partial, "the store's names for its properties are damaged"};
    attempt(message.outcome, [&] {
        constexpr const char* what = "its recipients";
        PffItem table;
        int count = 0;
        if (pff_check(libpff_message_get_recipients(item, table.out(), nullptr), what))
            pff_check(libpff_item_get_number_of_record_sets(table.get(), &count, nullptr), what);
        for (int row = 0; row < count; ++row)
            message.recipients.push_back(read_row(table.get(), row, budget, message.outcome));
    });
    return message;
}

Message read_message(libpff_item_t* item, Budget& budget, int depth) {
    Budget::check_depth(depth);
    Message message = read_envelope(item, budget);
    int count = 0;
    attempt(message.outcome, [&] {
        pff_check(libpff_message_get_number_of_attachments(item, &count, nullptr), "its attachments");
    });
    note_hidden_error(message.outcome);
    for (int index = 0; index < count; ++index) {
        budget.spend(sizeof(Attachment));
        Attachment& attachment = message.attachments.emplace_back();
        attempt(attachment.outcome, [&] {
            PffItem row;
            pff_check(libpff_message_get_attachment(item, index, row.out(), nullptr), "it");
            read_attachment(row.get(), attachment, budget, depth);
        });
        note_hidden_error(attachment.outcome);
    }
    return message;
}

}  // namespace

PffFile::PffFile(const Content& content) : source_{content} {
    using Error = libbfio_error_t**;
    const auto read = [](intptr_t* handle, uint8_t* into, size_t size, Error) -> ssize_t {
        Source& source = *reinterpret_cast<Source*>(handle);
        if (source.offset >= source.content.size()) return 0;
        ssize_t count = -1;
        attempt(source.outcome, [&] {
            const std::string_view bytes = source.content.read(source.offset, size, source.buffer);
            source.offset += bytes.copy(reinterpret_cast<char*>(into), size);
            count = std::ssize(bytes);
        });
        return count;
    };
    const auto seek = [](intptr_t* handle, off64_t offset, int whence, Error) -> off64_t {
        Source& source = *reinterpret_cast<Source*>(handle);
        source.offset = offset + (whence == SEEK_SET   ? 0
                                  : whence == SEEK_CUR ? source.offset
                                                       : source.content.size());
        return static_cast<off64_t>(source.offset);
    };
    const auto get_size = [](intptr_t* handle, size64_t* size, Error) {
        *size = reinterpret_cast<Source*>(handle)->content.size();
        return 1;
    };
    const auto open = [](intptr_t*, int, Error) { return 1; };
    const auto close = [](intptr_t*, Error) { return 0; };
    const auto yes = [](intptr_t*, Error) { return 1; };
    if (libbfio_handle_initialize(stream_.out(), reinterpret_cast<intptr_t*>(&source_), nullptr, nullptr,
                                  open, close, read, nullptr, seek, yes, yes, get_size,
                                  LIBBFIO_FLAG_IO_HANDLE_NON_MANAGED, nullptr) == 1 &&
        libbfio_handle_open(stream_.get(), LIBBFIO_OPEN_READ, nullptr) == 1 &&
        libpff_file_initialize(file_.out(), nullptr) == 1 &&
        libpff_file_open_file_io_handle(file_.get(), stream_.get(), LIBPFF_OPEN_READ, nullptr) == 1)
        return;
    throw_if_unreadable();
    throw Trouble(Status::corrupt, "its header or its index of items cannot be read");
}

void PffFile::throw_if_unreadable() const {
    if (!source_.outcome.ok()) throw Trouble(source_.outcome.status, source_.outcome.reason);
}

bool pff_check(int result, const char* what) {
    if (result < 0) throw Trouble(Status::partial, std::string(what) + " cannot be read");
    return result > 0;
}

void note_unchecked(Outcome& outcome) {
    if (outcome.ok() && !pff_is_mended())
        outcome = {Status::partial,
                   "damage cannot be detected with this libpff; use Debian's libpff 20180714"};
}

Properties read_pff_properties(libpff_item_t* item) {
    Budget budget;
    Outcome ignored;
    return read_row(item, 0, budget, ignored);
}

Message read_pff_message(libpff_item_t* item) {
    Budget budget;
    pff_take_hidden_error();
    Message message = read_message(item, budget, 0);
    if (std::ranges::all_of(message.attachments, [](const Attachment& each) { return each.outcome.ok(); }))
        note_hidden_error(message.outcome);
    note_unchecked(message.outcome);
    message.settle_charsets();
    return message;
}

Message read_pff_envelope(libpff_item_t* item) {
    Budget budget;
    Message message = read_envelope(item, budget);
    message.settle_charsets();
    return message;
}

}  // namespace windrow::formats::mapi
