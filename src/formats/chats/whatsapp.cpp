// The text of WhatsApp's "Export chat", from an iPhone or from Android.

#include <fmt/core.h>

#include "base/ascii.h"
#include "base/file.h"
#include "base/parsing.h"
#include "base/simd.h"
#include "extract/charset/line_decoder.h"
#include "formats/chats/chat_file.h"
#include "formats/chats/date_order.h"
#include "formats/sdk/names.h"

namespace windrow::formats::chats {
namespace {

constexpr size_t npos = std::string_view::npos;
using extract::whatsapp_mark;
using extract::WhatsAppLine;

/// Calls `take` with each line, and with what it says if it starts a message.
template <class Take>
void for_each_line(const Content& content, Take take) {
    std::optional<std::pair<bool, char>> style;
    const auto take_line = [&](std::string_view text) {
        if (text.ends_with('\r')) text.remove_suffix(1);
        std::optional<WhatsAppLine> line = extract::read_whatsapp_line(text);
        if (line && !style) style.emplace(line->has_brackets, line->date_separator);
        // A message may quote lines from another phone.
        if (line && style != std::pair(line->has_brackets, line->date_separator)) line.reset();
        take(text, line);
    };
    std::string begun;
    extract::LineDecoder decoder({}, [&](std::string_view utf8) {
        for (size_t end = 0; (end = utf8.find('\n')) != npos; utf8.remove_prefix(end + 1)) {
            take_line(begun.empty() ? utf8.substr(0, end) : begun += utf8.substr(0, end));
            begun.clear();
        }
        begun += utf8;
    });
    content.for_each_chunk([&](std::string_view bytes) { decoder.feed(bytes); });
    decoder.finish();
    if (!begun.empty()) take_line(begun);
}

/// WhatsApp wraps names and numbers in marks of direction, and its no-break spaces vary by phone.
std::string without_marks(std::string_view text) {
    if (is_all_ascii(text)) return std::string(trim(text));
    std::string plain;
    while (!text.empty()) {
        if (take_prefix(text, "\u00A0") || take_prefix(text, "\u202F")) {
            plain += ' ';
        } else if (!take_prefix(text, whatsapp_mark) && !take_prefix(text, "\u200F") &&
                   !take_prefix(text, "\u202A") && !take_prefix(text, "\u202C")) {
            plain += text[0];
            text.remove_prefix(1);
        }
    }
    return std::string(trim(plain));
}

/// "Bob" of "WhatsApp Chat with Bob.txt" or "WhatsApp Chat - Bob.zip".
std::string_view title_in(std::string_view name) {
    name = name.substr(0, name.rfind('.'));
    const size_t start = name.find("WhatsApp");
    if (start == npos) return {};
    name.remove_prefix(start);
    size_t begin = npos;
    for (const std::string_view word :
         {" - ", " with ", " mit ", " con ", " avec ", " com ", " met ", " med "}) {
        if (const size_t at = name.find(word); at != npos) begin = std::min(begin, at + word.size());
    }
    return name.substr(std::min(begin, name.size()));
}

bool is_file_name(std::string_view text) {
    constexpr size_t longest_extension = 8;
    const std::string_view extension = text.substr(text.rfind('.') + 1);
    return extension.size() < text.size() && !extension.empty() && extension.size() <= longest_extension &&
           std::ranges::all_of(extension, is_alphanumeric);
}

class WhatsAppReader {
  public:
    WhatsAppReader(const ChatFile& file, DateOrder order, bool is_first_name_a_person)
        : file_(file),
          days_(file.days),
          chat_(days_.conversation({}, "WhatsApp")),
          order_(order),
          is_first_name_a_person_(is_first_name_a_person) {
        chat_.title = title_in(base_name(file.path));
        if (chat_.title.empty()) chat_.title = title_in(file.archive_name);
    }

    Conversation& chat() { return chat_; }

    void add_line(std::string_view text, const std::optional<WhatsAppLine>& line) {
        const std::optional<int64_t> day = line ? read_day(line->date, order_) : std::nullopt;
        if (!line || !day) {
            (message_.body += '\n') += text;
            return;
        }
        end_message();
        message_.time = days_.clock().from_local(*day * seconds_per_day + line->second_of_day);
        message_.body = line->text;
        sender_ = without_marks(line->sender);
    }

    void finish() {
        end_message();
        // The other party, who never wrote, tells this chat from others that were sent the same words.
        if (chat_.members.size() == 1 && !chat_.title.empty())
            chat_.members.insert(days_.person(chat_.title, chat_.title));
    }

  private:
    void end_message() {
        std::string& body = message_.body;
        if (!message_.time && trim(body).empty()) return;
        bool is_notice = body.starts_with(whatsapp_mark);
        if (find_bytes(body, whatsapp_mark) != npos) body = without_marks(body);
        if (!sender_.empty() && read_markers()) is_notice = false;
        // An iPhone puts the chat's name before its notices, the first of which is about encryption.
        const bool is_first = std::exchange(is_first_, false);
        if (is_first && is_notice && !sender_.empty()) chat_.title = sender_;
        if (is_notice && sender_ == chat_.title && (is_first || !is_first_name_a_person_)) sender_.clear();
        if (is_notice || sender_.empty()) message_.type = event_types::history;
        message_.sender = days_.person(sender_, sender_);
        days_.add_from_member(chat_, message_);
        // The body keeps its memory.
        message_ = {.body = std::move(body)};
    }

    /// Turns what WhatsApp wrote into a message into its facts. Returns whether there was any.
    bool read_markers() {
        constexpr std::string_view edited = "<This message was edited>";
        std::string& body = message_.body;
        if (body.ends_with(edited)) {
            body = trim(std::string_view(body).substr(0, body.size() - edited.size()));
            message_.edits.emplace_back();
        }
        const std::string_view sentence =
            std::string_view(body).substr(0, body.size() - (body.ends_with('.') ? 1 : 0));
        if (is_one_of(sentence, {"This message was deleted", "You deleted this message"})) {
            message_.is_deleted = true;
            body.clear();
        } else if (is_one_of(body, {"<Media omitted>", "image omitted", "video omitted", "audio omitted",
                                    "sticker omitted", "GIF omitted", "Contact card omitted",
                                    "<Medien ausgeschlossen>", "<Multimedia omitido>", "<Médias omis>",
                                    "<Mídia oculta>", "<Media omessi>", "<Media weggelaten>"})) {
            message_.attachments.push_back({"omitted media"});
            body.clear();
        } else if (body.ends_with(" document omitted")) {
            message_.attachments.push_back({"omitted media"});
        } else if (!take_iphone_attachment()) {
            take_android_attachment();
        }
        return message_.is_deleted || !message_.attachments.empty();
    }

    /// "<attached: 00000001-PHOTO.jpg>" at the end, with the first word in the phone's language.
    bool take_iphone_attachment() {
        const std::string_view body = message_.body;
        const size_t start = body.ends_with('>') ? body.rfind('<') : npos;
        const size_t colon = body.find(": ", start);
        if (colon == npos) return false;
        const std::string_view name = trim(body.substr(colon + 2, body.size() - colon - 3));
        const bool is_numbered = name.find_first_not_of("0123456789") == 8 && name[8] == '-';
        if (!attach(name, is_numbered || body.substr(start).starts_with("<attached:"))) return false;
        message_.body = trim(body.substr(0, start));
        return true;
    }

    /// "IMG-20190620-WA0001.jpg (file attached)" on the first line, with those words in the phone's language.
    void take_android_attachment() {
        const std::string_view body = message_.body;
        const std::string_view line = body.substr(0, body.find('\n'));
        const size_t start = line.ends_with(')') ? line.rfind(" (") : npos;
        if (start == npos) return;
        const std::string_view name = line.substr(0, start);
        const bool is_certain =
            name.find("-WA") != npos ||
            is_one_of(line.substr(start + 1),
                      {"(file attached)", "(Datei angehängt)", "(archivo adjunto)", "(fichier joint)",
                       "(arquivo anexado)", "(file allegato)", "(bestand bijgevoegd)"});
        if (attach(name, is_certain)) message_.body = trim(body.substr(line.size()));
    }

    /// Unless the wording is certain, only a file that is there makes it an attachment.
    bool attach(std::string_view name, bool is_certain) {
        if (name.find('/') != npos || (!is_certain && !is_file_name(name))) return false;
        std::string path = file_.files.find(file_.folder(), name);
        if (path.empty() && !is_certain) return false;
        message_.attachments.push_back({std::string(name), std::move(path)});
        return true;
    }

    const ChatFile& file_;
    Days& days_;
    Conversation& chat_;
    DateOrder order_;
    /// Whether the name on the first line stands before words of its own anywhere. A group's name does not.
    bool is_first_name_a_person_;
    Message message_;
    std::string sender_;
    bool is_first_ = true;
};

}  // namespace

void read_whatsapp(const ChatFile& file) {
    DateOrderFinder finder;
    std::optional<std::string> first_name;
    bool is_person = false;
    for_each_line(file.content, [&](std::string_view /*text*/, const std::optional<WhatsAppLine>& line) {
        if (!line) return;
        finder.add(*line);
        if (!first_name) first_name = line->sender;
        is_person = is_person || (line->sender == *first_name && !line->text.starts_with(whatsapp_mark));
    });
    const auto [order, is_certain] = finder.finish();
    WhatsAppReader reader(file, order, is_person);
    if (!is_certain) {
        reader.chat().assumed_date_order = name_of(order);
        file.days.report(
            fmt::format("{} leaves the order of day, month and year open; its dates were read as {}",
                        file.path, name_of(order)));
    }
    for_each_line(file.content, [&](std::string_view text, const std::optional<WhatsAppLine>& line) {
        reader.add_line(text, line);
    });
    reader.finish();
}

}  // namespace windrow::formats::chats
