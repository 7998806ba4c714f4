#include "formats/builtin/mail/mail_properties.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/ascii.h"
#include "base/bytes.h"
#include "formats/builtin/mail/transfer_encoding.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

/// The first value of each header that states a property.
struct Stated {
    std::string_view importance;
    std::string_view x_priority;
    std::string_view msmail_priority;
    std::string_view priority;
    std::string_view sensitivity;
    std::string_view thread_index;
    std::string_view message_class;
    std::string_view read_receipt;
    std::string_view delivery_receipt;
    std::string_view message_flag;
    std::string_view status;
    std::string_view x_status;
    std::string_view mozilla_status;
    std::string_view gmail_labels;
};

Stated find_stated(const MimeHeaders& headers) {
    static constexpr auto members = std::to_array<std::pair<std::string_view, std::string_view Stated::*>>({
        {"importance", &Stated::importance},
        {"x-priority", &Stated::x_priority},
        {"x-msmail-priority", &Stated::msmail_priority},
        {"priority", &Stated::priority},
        {"sensitivity", &Stated::sensitivity},
        {"thread-index", &Stated::thread_index},
        {"x-message-class", &Stated::message_class},
        {"disposition-notification-to", &Stated::read_receipt},
        {"return-receipt-to", &Stated::delivery_receipt},
        {"x-message-flag", &Stated::message_flag},
        {"status", &Stated::status},
        {"x-status", &Stated::x_status},
        {"x-mozilla-status", &Stated::mozilla_status},
        {"x-gmail-labels", &Stated::gmail_labels},
    });
    Stated stated;
    for (const MimeHeaders::Header& header : headers.all()) {
        for (const auto& [name, member] : members) {
            if (equal_ignoring_case(header.name, name) && (stated.*member).empty())
                stated.*member = trim(header.value);
        }
    }
    return stated;
}

std::string_view importance_of(const Stated& stated) {
    for (const std::string_view value :
         {stated.importance, stated.x_priority, stated.msmail_priority, stated.priority}) {
        if (value.empty()) continue;
        const std::string word = main_value(value);
        if (is_one_of_ignoring_case(word, {"3", "normal", "medium"})) return "normal";
        if (is_one_of_ignoring_case(word, {"1", "2", "high", "highest", "urgent"})) return "high";
        if (is_one_of_ignoring_case(word, {"4", "5", "low", "lowest", "non-urgent"})) return "low";
    }
    return {};
}

std::string sensitivity_of(const Stated& stated) {
    std::string word = main_value(stated.sensitivity);
    if (word == "company-confidential" || word == "company") return "confidential";
    if (!is_one_of_ignoring_case(word, {"normal", "personal", "private", "confidential"})) word.clear();
    return word;
}

bool has_label(std::string_view labels, std::string_view wanted) {
    for (size_t at = 0; at < labels.size();) {
        const std::string_view label = labels.substr(at, labels.find(',', at) - at);
        if (trim(label) == wanted) return true;
        at += label.size() + 1;
    }
    return false;
}

/// Each mail program has its own headers. Thunderbird's comes first, as it leaves a server's Status in place.
MailboxState state_in_headers(const Stated& stated) {
    enum : uint8_t { mozilla_read = 1, mozilla_flagged = 4 };
    const std::string_view hex = stated.mozilla_status;
    if (unsigned bits = 0;
        !hex.empty() && std::from_chars(hex.begin(), hex.end(), bits, 16).ec == std::errc())
        return {.is_read = (bits & mozilla_read) != 0, .is_flagged = (bits & mozilla_flagged) != 0};

    const auto has_only = [](std::string_view value, std::string_view letters) {
        return !value.empty() && value.find_first_not_of(letters) == npos;
    };
    MailboxState state;
    if (has_only(stated.status, "RONU ")) {
        state.is_read = stated.status.find('R') != npos;
    } else if (has_label(stated.gmail_labels, "Unread")) {
        state.is_read = false;
    } else if (has_label(stated.gmail_labels, "Opened")) {
        state.is_read = true;
    }
    state.is_flagged = (has_only(stated.x_status, "ADFT$ ") && stated.x_status.find('F') != npos) ||
                       has_label(stated.gmail_labels, "Starred") || !stated.message_flag.empty();
    return state;
}

}  // namespace

MailboxState read_maildir_state(const Input& input) {
    // Where a file system forbids the colon, programs write one of the other two.
    const size_t info = input.name.rfind("2,");
    if (info != npos && info > 0 && std::string_view(":;!").find(input.name[info - 1]) != npos) {
        const std::string_view flags = input.name.substr(info + 2);
        if (std::ranges::all_of(flags, is_letter))
            return {.is_read = flags.find('S') != npos, .is_flagged = flags.find('F') != npos};
    }
    // A new message has no flags yet. Its name is the time of its delivery, a unique part and a host.
    const size_t digits = input.name.find_first_not_of("0123456789");
    const bool has_maildir_name = (digits == 9 || digits == 10) && input.name[digits] == '.' &&
                                  input.name.find('.', digits + 1) != npos;
    if (has_maildir_name && input.source.ends_with("/new/" + std::string(input.name)))
        return {.is_read = false};
    return {};
}

void write_mail_properties(const MimeHeaders& headers, const MailboxState& state, Sink& sink) {
    const Stated stated = find_stated(headers);
    const MailboxState own = state_in_headers(stated);
    sink.property("importance", importance_of(stated));
    if (!stated.sensitivity.empty()) sink.property("sensitivity", sensitivity_of(stated));
    if (const std::optional<bool> is_read = state.is_read ? state.is_read : own.is_read)
        sink.property("read_status", *is_read ? "read" : "unread");
    if (!stated.thread_index.empty())
        sink.property("conversation_index", to_hex(decode_base64(stated.thread_index)));
    if (!stated.message_class.empty())
        sink.property("message_class", decode_header(stated.message_class, {}));
    if (!stated.read_receipt.empty()) sink.property("read_receipt", "requested");
    if (!stated.delivery_receipt.empty()) sink.property("delivery_receipt", "requested");
    if (state.is_flagged.value_or(own.is_flagged.value_or(false))) sink.property("follow_up", "flagged");
}

}  // namespace windrow::formats
