// The XML of SMS Backup & Restore. Its names and numbers are those of Android's own tables of messages.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/ascii.h"
#include "base/parsing.h"
#include "base/simd.h"
#include "extract/charset/charset.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/chats/chat_file.h"
#include "formats/sdk/xml_scanner.h"

namespace windrow::formats::chats {
namespace {

constexpr size_t npos = std::string_view::npos;

/// A phone has one number with its country's code and without, and with or without spaces.
std::string key_of_address(std::string_view address) {
    constexpr size_t national_digits = 10;
    if (std::ranges::any_of(address, [](char c) { return is_letter(c) || !is_ascii(c); }))
        return to_lower(address);
    std::string digits(address);
    std::erase_if(digits, [](char c) { return !is_digit(c); });
    return digits.substr(digits.size() - std::min(digits.size(), national_digits));
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
    std::vector<std::string_view> pieces;
    for (size_t at = 0; (at = text.find(separator)) != npos; text.remove_prefix(at + separator.size()))
        pieces.push_back(text.substr(0, at));
    pieces.push_back(text);
    return pieces;
}

class SmsReader : public XmlScanner {
  public:
    explicit SmsReader(Days& days) : days_(days), owner_(days.person("(owner)", "Me")) {}

    /// The scanner would make a space of each line break, which the backup writes as a reference.
    void feed_with_line_breaks(std::string_view utf8) {
        constexpr std::string_view line_break = "&#10;";
        for (size_t at = 0; (at = find_bytes(utf8, line_break)) != npos;
             utf8.remove_prefix(at + line_break.size()))
            (mended_ += utf8.substr(0, at)) += '\n';
        feed(mended_ += utf8);
        mended_.clear();
    }

  private:
    std::string_view operator[](std::string_view name) const {
        const auto found = std::ranges::find(attributes_, name, &Attribute::name);
        return found == attributes_.end() || found->value == "null" ? std::string_view() : found->value;
    }

    void start(std::string_view name, std::span<Attribute> attributes) override {
        attributes_ = attributes;
        if (name == "sms" || name == "mms") {
            end_message();
            begin_message(name == "sms");
        } else if (name == "part" && chat_ != nullptr) {
            add_part();
        } else if (name == "addr" && chat_ != nullptr) {
            add_address();
        } else if (name != "smses") {
            for (const Attribute& attribute : attributes) days_.note(attribute.value);
        }
    }

    void end(std::string_view name) override {
        if (name == "sms" || name == "mms") end_message();
    }

    void text(std::string_view text) override { days_.note(trim(text)); }
    void remark(std::string_view text) override { days_.note(trim(text)); }

    void begin_message(bool is_sms) {
        constexpr auto unsent_boxes =
            std::to_array<std::string_view>({"draft", "outbox", "failed", "queued"});
        const SmsReader& tag = *this;
        const std::vector<std::string_view> addresses = split(tag["address"], "~");
        const std::string_view contact = tag["contact_name"] == "(Unknown)" ? "" : tag["contact_name"];
        const bool is_group = addresses.size() > 1;
        std::set<std::string> keys;
        for (const std::string_view address : addresses) keys.insert(key_of_address(address));
        chat_ = &days_.conversation(fmt::format("{}", fmt::join(keys, "~")), "SMS");
        // A group's names are not in the order of its numbers.
        if (is_group && chat_->title.empty()) chat_->title = contact;
        const Person* other = nullptr;
        for (const std::string_view address : addresses) {
            other = days_.person(address.empty() ? contact : key_of_address(address), is_group ? "" : contact,
                                 address);
            if (other != nullptr) chat_->members.insert(other);
        }
        chat_->members.insert(owner_);

        const auto box = number_in<size_t>(tag[is_sms ? "type" : "msg_box"]);
        message_ = {};
        message_.time = read_unix_time(tag["date"]);
        message_.direction = box <= 1 ? "incoming" : "outgoing";
        message_.sender = box > 1 ? owner_ : is_group ? nullptr : other;
        message_.body = tag["body"];
        if (const std::string_view subject = tag[is_sms ? "subject" : "sub"]; !subject.empty())
            message_.details.push_back({"subject", std::string(subject)});
        if (box >= 3 && box - 3 < unsent_boxes.size())
            message_.details.push_back({"not sent", std::string(unsent_boxes.at(box - 3))});
    }

    void add_part() {
        const SmsReader& tag = *this;
        // SMIL only lays out the other parts.
        if (tag["ct"] == "application/smil") return;
        if (const std::string_view text = tag["text"]; !text.empty())
            message_.body.append(message_.body.empty() ? "" : "\n").append(text);
        const std::string_view data = tag["data"];
        if (data.empty() && (!tag["text"].empty() || tag["ct"] == "text/plain")) return;
        Attachment attachment;
        for (const std::string_view key : {"name", "fn", "cl", "ct"}) {
            if (attachment.name.empty()) attachment.name = tag[key];
        }
        if (!data.empty()) attachment.held = days_.hold(decode_base64(data));
        message_.attachments.push_back(std::move(attachment));
    }

    void add_address() {
        constexpr std::string_view from = "137";
        const SmsReader& tag = *this;
        const std::string_view address = tag["address"];
        if (tag["type"] != from || address.empty() || address == "insert-address-token") return;
        if (message_.sender == owner_) {
            days_.person(owner_->id, {}, address);
        } else if (const Person* sender = days_.person(key_of_address(address), {}, address)) {
            message_.sender = sender;
        }
    }

    void end_message() {
        if (chat_ != nullptr) days_.add(*std::exchange(chat_, nullptr), message_);
    }

    Days& days_;
    const Person* owner_;
    std::span<Attribute> attributes_;
    /// Null between messages.
    Conversation* chat_ = nullptr;
    Message message_;
    std::string mended_;
};

}  // namespace

void read_sms(const ChatFile& file) {
    constexpr size_t tail_size = 64;
    SmsReader reader(file.days);
    std::string tail;
    extract::Decoder decoder({}, [&](std::string_view utf8) {
        reader.feed_with_line_breaks(utf8);
        utf8 = trim(utf8);
        tail += utf8.substr(utf8.size() - std::min(utf8.size(), tail_size));
        tail.erase(0, tail.size() - std::min(tail.size(), tail_size));
    });
    file.content.for_each_chunk([&](std::string_view bytes) { decoder.feed(bytes); });
    decoder.finish();
    reader.finish();
    if (reader.has_cut_value())
        file.days.report(fmt::format("{} has an attachment that is too large", file.path));
    if (tail.find("smses") == npos) file.days.report(fmt::format("{} is cut short", file.path));
}

}  // namespace windrow::formats::chats
