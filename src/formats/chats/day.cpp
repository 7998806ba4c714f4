// Reads a day's archive: its heading as a mail message has one, a transcript, and its attachments.

#include <fmt/core.h>

#include <map>

#include "base/ascii.h"
#include "base/time.h"
#include "formats/chats/clock.h"
#include "formats/chats/day_archive.h"
#include "formats/chats/export_files.h"
#include "formats/chats/formats.h"
#include "formats/chats/json.h"
#include "formats/chats/manifest_lists.h"
#include "model/parse_settings.h"

namespace windrow::formats::chats {
namespace {

constexpr size_t date_size = 10;
/// Of "2016-01-14T21:55".
constexpr size_t minute_size = 16;

class DayReader {
  public:
    DayReader(Sink& sink, const std::string& scratch) : sink_(sink), transcript_(scratch) {}

    void read(JsonReader& reader) { read_manifest_lists(reader, *this); }

    void write_text() {
        for (const auto& [id, participant] : participants_) {
            if (participant.has_sent) sink_.value(Field::from, participant.mailbox);
        }
        for (const auto& [id, participant] : participants_) {
            if (!participant.has_sent || senders_ > 1) sink_.value(Field::to, participant.mailbox);
        }
        if (const Time start = read_time(first_time_)) sink_.value(Field::date, format_utc(*start / 1000));
        sink_.value(Field::subject, subject());
        for (const FieldValue& value : values_) sink_.value(value.field, value.text);
        sink_.property("platform", platform_);
        sink_.property("conversation", name_);
        sink_.property("messages", std::to_string(events_));
        if (has_revisions_) sink_.value(Field::flag, flags::revisions);
        sink_.begin_value(Field::body);
        transcript_.content().for_each_chunk([&](std::string_view utf8) { sink_.text(utf8); });
    }

    void give_attachments(ExportFiles& files) const {
        for (uint64_t locator = 1; const Attached& attached : attachments_) {
            sink_.begin_child(
                {locator++, attached.name.empty() ? "attachment" : attached.name, attached.name.empty()});
            Outcome outcome{Status::partial, "this attachment was not found with its chat"};
            if (files.has(attached.id))
                outcome = files.read(attached.id, [&](std::string_view bytes) { sink_.child_bytes(bytes); });
            sink_.end_child(attached.damage.empty() ? outcome : Outcome{Status::partial, attached.damage});
        }
    }

  private:
    friend void read_manifest_lists<>(JsonReader& reader, DayReader& lists);

    struct Participant {
        std::string name;
        std::string mailbox;
        bool has_sent = false;
    };

    struct Attached {
        std::string id;
        std::string name;
        std::string damage;
    };

    /// Such as "Slack: #general, 2016-01-14 (UTC-08:00)". The date keeps different days from being
    /// duplicates.
    std::string subject() const {
        const std::string_view time = first_time_;
        const std::string_view offset =
            time.substr(std::min(time.find_first_of("+-", minute_size), time.size()));
        return fmt::format("{}: {}{}{}{}", platform_, name_, name_.empty() ? "" : ", ",
                           time.empty() ? "undated" : time.substr(0, date_size),
                           offset.empty() ? "" : fmt::format(" (UTC{})", offset));
    }

    void add_other(Json /*value*/) {}

    void add_participant(Json listed) {
        const std::string_view id = listed["id"].text();
        const std::string_view name = listed["display"].text();
        const std::string_view address = (listed["email"] ? listed["email"] : listed["account_id"]).text();
        const std::string shown(!name.empty() ? name : !address.empty() ? address : id);
        const bool has_both = !name.empty() && !address.empty();
        participants_[std::string(id)] = {shown, has_both ? fmt::format("{} <{}>", name, address) : shown};
    }

    void add_conversation(Json listed) {
        platform_ = listed["platform"].text();
        name_ = listed["display"].text();
        listed["custom"].for_each([&](Json each) {
            const std::string_view name = each["name"].text();
            const std::string_view value = each["value"].text();
            if (name == "title") values_.push_back({Field::title, std::string(value)});
            if (name == "conversation_id" || name == "assumed_date_order")
                values_.push_back({Field::property, make_property(name, value)});
        });
    }

    std::string_view name_of(Json id) const {
        const auto found = participants_.find(id.text());
        return found == participants_.end() ? id.text() : found->second.name;
    }

    void add_event(Json event) {
        ++events_;
        lines_.clear();
        const std::string_view time = event["timestamp"].text();
        if (first_time_.empty()) first_time_ = time;
        if (time.size() >= minute_size) ((lines_ += '[') += time.substr(date_size + 1, 5)) += "] ";
        const auto sender = participants_.find(event["participant"].text());
        if (sender != participants_.end()) {
            senders_ += std::exchange(sender->second.has_sent, true) ? 0 : 1;
            (lines_ += sender->second.name) += ": ";
        }
        const std::string_view body = event["body"].text();
        std::string notes;
        event.for_each_member([&](std::string_view key, Json value) {
            if (key == "type" && body.empty() && value.text() != "message")
                lines_ += fmt::format("({}) ", value.text());
            if (key == "parent") lines_ += "(reply) ";
            if (key == "deleted") lines_ += "(deleted) ";
            has_revisions_ |= key == "deleted" || key == "edits";
            value.for_each([&](Json each) { add_note(notes, key, each); });
        });
        transcript_.append(((lines_ += body) += '\n') += notes);
    }

    /// Each is a line below its message.
    void add_note(std::string& out, std::string_view list, Json entry) {
        out += "    ";
        if (list == "edits") {
            const std::string_view previous = entry["previous"].text();
            out += fmt::format("edited by {}{}{}", name_of(entry["participant"]),
                               previous.empty() ? "" : ", was: ", previous);
        } else if (list == "reactions") {
            out += fmt::format("{} ({})", entry["value"].text(), entry["count"].scalar());
            entry["participants"].for_each([&, separator = " "](Json id) mutable {
                out.append(std::exchange(separator, ", ")).append(name_of(id));
            });
        } else if (list == "attachments") {
            attachments_.push_back(
                {entry["id"].scalar(), entry["display"].scalar(), entry["damage"].scalar()});
            (out += "attached: ") += attachments_.back().name;
        } else {
            out += fmt::format("{}: {}", entry["name"].text(), entry["value"].text());
        }
        out += '\n';
    }

    Sink& sink_;
    std::map<std::string, Participant, std::less<>> participants_;
    size_t senders_ = 0;
    std::string platform_;
    std::string name_;
    std::vector<FieldValue> values_;
    std::string first_time_;
    uint64_t events_ = 0;
    bool has_revisions_ = false;
    /// Of the message in hand.
    std::string lines_;
    Spool transcript_;
    std::vector<Attached> attachments_;
};

}  // namespace

void parse_day(const Input& input, Sink& sink) {
    ZipFiles files(input.content);
    const std::string manifest_path(manifest_name);
    if (!files.has(manifest_path)) throw Trouble(Status::corrupt, "it has no manifest");
    Spool manifest(input.settings->scratch);
    bool is_whole = files.load(manifest_path, manifest).ok() && files.is_whole();
    DayReader day(sink, input.settings->scratch);
    JsonReader::read_file(
        manifest.content(), [&](Slice) { is_whole = false; }, [&](JsonReader& reader) { day.read(reader); });
    day.write_text();
    day.give_attachments(files);
    if (!is_whole) throw Trouble(Status::partial, "it is damaged or cut short");
}

}  // namespace windrow::formats::chats
