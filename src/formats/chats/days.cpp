#include "formats/chats/days.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/bytes.h"
#include "base/simd.h"
#include "base/time.h"
#include "base/utf8.h"
#include "extract/identify/window.h"
#include "formats/chats/manifest.h"
#include "model/chat_export.h"
#include "model/parse_settings.h"

namespace windrow::formats::chats {
namespace {

/// A day's locator is its conversation's number, and then its date. 0 stands for no date.
constexpr int date_bits = 22;
constexpr uint64_t date_mask = (uint64_t{1} << date_bits) - 1;
/// Listing a larger group's silent members for each day would cost far more than its messages do.
constexpr size_t most_listed_members = 1000;

/// Starts each message in the spool. Then come the people that it mentions, its event and its attachments.
struct RecordHeader {
    int64_t time;
    uint64_t size;
};

/// Where a message lies in the spool of its day, without its header.
struct Record {
    int64_t time;
    Slice place;
};

std::vector<Record> sort_by_time(const Content& day) {
    std::vector<Record> records;
    extract::Window window(day);
    for (uint64_t at = 0; at < day.size(); at = records.back().place.end) {
        const auto header = load<RecordHeader>(window.first({at}, sizeof(RecordHeader)).data());
        records.push_back({header.time, {at + sizeof header, at + sizeof header + header.size}});
    }
    std::ranges::sort(records, {},
                      [](const Record& record) { return std::pair(record.time, record.place.begin); });
    return records;
}

void append_attachments(std::string& out, const std::vector<Attachment>& attachments) {
    append_varint(out, attachments.size());
    for (const Attachment& attachment : attachments) {
        append_counted(out, attachment.name);
        append_counted(out, attachment.path);
        append_counted(out, attachment.held ? bytes_of(*attachment.held) : "");
    }
}

std::vector<Attachment> take_attachments(ByteReader& in) {
    std::vector<Attachment> attachments(in.varint());
    for (Attachment& attachment : attachments) {
        attachment.name = in.counted();
        attachment.path = in.counted();
        if (const std::string_view held = in.counted(); !held.empty())
            attachment.held = load<Slice>(held.data());
    }
    return attachments;
}

/// Such as "Ann, Bob". It does not depend on whose export this is.
std::string name_after(std::span<const Person* const> people) {
    constexpr size_t most_named = 4;
    std::vector<std::string_view> names;
    names.reserve(people.size());
    for (const Person* person : people) names.emplace_back(person->shown_name());
    std::ranges::sort(names);
    names.resize(std::min(names.size(), most_named));
    const std::string name = fmt::format("{}", fmt::join(names, ", "));
    return people.size() > most_named ? fmt::format("{} +{}", name, people.size() - most_named) : name;
}

/// A name that any file system takes as that of one file. Of a long one it keeps the end.
std::string as_file_name(std::string_view name) {
    constexpr size_t longest = 150;
    std::string safe(name.substr(character_start(name, name.size() - std::min(name.size(), longest))));
    const auto is_unsafe = [](char c) {
        return static_cast<unsigned char>(c) < ' ' ||
               std::string_view("/\\:*?\"<>|").find(c) != std::string::npos;
    };
    std::ranges::replace_if(safe, is_unsafe, '_');
    return safe;
}

std::string name_of_day(std::string_view conversation, uint64_t date) {
    return fmt::format("{}/{:.10}.rsmf.zip", conversation.empty() ? "chat" : as_file_name(conversation),
                       date == 0 ? "undated" : format_utc(static_cast<int64_t>(date - 1) * seconds_per_day));
}

}  // namespace

Days::Days(const Input& input, Sink& sink, ExportFiles& files)
    : input_(input),
      sink_(sink),
      files_(files),
      messages_(input.settings->scratch),
      day_(input.settings->scratch),
      events_(input.settings->scratch),
      kept_(input.settings->scratch) {}

const Person* Days::person(std::string_view id, std::string_view name, std::string_view address) {
    if (id.empty()) return nullptr;
    auto found = people_by_id_.find(id);
    if (found == people_by_id_.end()) {
        people_.push_back({{std::string(id), {}, {}}, people_.size()});
        found = people_by_id_.emplace(people_.back().id, &people_.back()).first;
    }
    Person& known = *found->second;
    if (known.name.empty()) known.name = name;
    if (known.address.empty()) known.address = address;
    return &known;
}

Conversation& Days::conversation(const std::string& key, std::string_view platform) {
    Conversation*& known = conversations_by_key_[key];
    if (known == nullptr) {
        const uint64_t number = conversations_given_ + conversations_.size();
        known =
            &conversations_.emplace_back(Conversation{.number = number, .platform = std::string(platform)});
    }
    return *known;
}

void Days::add_from_member(Conversation& conversation, const Message& message) {
    if (message.sender != nullptr) conversation.members.insert(message.sender);
    add(conversation, message);
}

void Days::add(const Conversation& conversation, const Message& message) {
    const uint64_t locator =
        conversation.number << date_bits | (clock_.day_of(message.time).value_or(-1) + 1);
    if (!is_wanted(locator)) return;
    if (std::ranges::count(message.edits, nullptr, &Edit::editor) > 0) {
        // The schema wants an editor.
        Message completed = message;
        for (Edit& edit : completed.edits) {
            if (edit.editor == nullptr) edit.editor = message.sender ? message.sender : person("unknown");
        }
        return add(conversation, completed);
    }
    event_.clear();
    begin_event(event_, message, clock_);
    record_.assign(sizeof(RecordHeader), '\0');
    const auto mention = [&](const Person* person) {
        if (person != nullptr) append_varint(record_, static_cast<const NumberedPerson*>(person)->number + 1);
    };
    mention(message.sender);
    for (const Edit& edit : message.edits) mention(edit.editor);
    for (const Reaction& reaction : message.reactions) std::ranges::for_each(reaction.people, mention);
    append_varint(record_, 0);
    append_counted(record_, event_);
    append_attachments(record_, message.attachments);
    store(record_.data(), RecordHeader{message.time.value_or(0), record_.size() - sizeof(RecordHeader)});

    const Slice place = messages_.append(record_);
    if (runs_.empty() || runs_.back().locator != locator || runs_.back().place.end != place.begin)
        runs_.push_back({locator, place, 0});
    runs_.back().place.end = place.end;
    runs_.back().parts |= part_;
}

void Days::keep(const std::string& name, std::string_view bytes, const Outcome& outcome) {
    if (part_ != own_part) return;
    const Slice place = kept_.append(bytes);
    if (pieces_.empty() || pieces_.back().name != name) pieces_.push_back({name, place, {}});
    pieces_.back().place.end = place.end;
    if (!outcome.ok()) pieces_.back().outcome = outcome;
}

void Days::note(std::string_view text) {
    if (part_ == own_part) sink_.value(Field::body, text);
}

void Days::report(const std::string& reason) {
    if (part_ == own_part && trouble_.empty()) trouble_ = reason;
}

void Days::throw_if_partial() const {
    if (!trouble_.empty()) throw Trouble(Status::partial, trouble_);
}

bool Days::is_wanted(uint64_t locator) const {
    return input_.scope != Scope::chosen || std::ranges::binary_search(input_.chosen, locator);
}

void Days::give_days() {
    std::ranges::sort(runs_, {}, [](const Run& run) { return std::pair(run.locator, run.place.begin); });
    std::vector<Run> day;
    while (!runs_.empty()) {
        uint8_t parts = 0;
        day.clear();
        for (; !runs_.empty() && (day.empty() || runs_.front().locator == day[0].locator); runs_.pop_front())
            parts |= day.emplace_back(runs_.front()).parts;
        // The next part does not see the previous one, so a day that lies in all three stays here.
        const bool is_left = leaves_days_ && parts == (own_part | next_part);
        if ((parts & own_part) != 0 && !is_left) give_day(day);
    }
    conversations_given_ += conversations_.size();
    conversations_by_key_.clear();
    conversations_.clear();
    people_by_id_.clear();
    people_.clear();
    messages_.clear();
}

DayMember Days::open_attachment(const Attachment& attachment, size_t number) {
    DayMember member(fmt::format("{}_{}", number, as_file_name(attachment.name)),
                     [this, attachment](const DayMember::Take& take) {
                         if (attachment.held) read_range(messages_.content(), *attachment.held, take);
                         return attachment.path.empty() ? Outcome() : files_.read(attachment.path, take);
                     });
    if (!attachment.path.empty() && member.outcome.ok()) files_.note_used(attachment.path);
    return member;
}

Days::Contents Days::write_events(std::span<const Run> runs) {
    day_.clear();
    for (const Run& run : runs)
        read_range(messages_.content(), run.place, [&](std::string_view bytes) { day_.append(bytes); });
    const Content day = day_.content();

    Contents contents;
    events_.clear();
    std::string buffer;
    size_t attachments = 0;
    for (const Record& record : sort_by_time(day)) {
        ByteReader in(day.read(record.place.begin, record.place.end - record.place.begin, buffer));
        for (uint64_t number = 0; (number = in.varint()) > 0;) contents.people.insert(&people_[number - 1]);
        (event_ = events_.size() == 0 ? "" : event_separator) += in.counted();
        std::vector<ListedAttachment> listed;
        for (Attachment& attachment : take_attachments(in)) {
            const bool is_missing = attachment.path.empty() && !attachment.held;
            listed.push_back(
                {open_attachment(attachment, ++attachments), std::move(attachment.name), is_missing});
            if (!is_missing) contents.members.push_back(listed.back().member);
        }
        end_event(event_, listed);
        if (watch_) watch_(event_);
        events_.append(event_);
    }
    events_.append(manifest_end);
    return contents;
}

void Days::give_day(std::span<const Run> runs) {
    const uint64_t locator = runs[0].locator;
    const Conversation& conversation = conversations_[(locator >> date_bits) - conversations_given_];
    auto [mentioned, members] = write_events(runs);
    if (conversation.members.size() <= most_listed_members)
        mentioned.insert(conversation.members.begin(), conversation.members.end());
    std::vector<const Person*> people(mentioned.begin(), mentioned.end());
    std::ranges::sort(people, {}, &Person::id);

    const std::string name = conversation.name.empty() ? name_after(people) : conversation.name;
    const std::string start = begin_manifest(conversation, name, people);
    if (watch_) watch_(start);
    members.emplace(members.begin(), std::string(manifest_name), [&](const DayMember::Take& take) {
        take(start);
        events_.content().for_each_chunk(take);
        return Outcome();
    });

    sink_.begin_child({locator, name_of_day(name, locator & date_mask), true});
    write_day_archive(members, sink_);
    sink_.end_child({});
}

void Days::give_all() {
    give_days();
    const Content kept = kept_.content();
    for (uint64_t locator = first_piece_locator; const Piece& piece : pieces_) {
        sink_.begin_child(
            {.locator = locator++, .name = piece.name, .declared_type = std::string(chat_types::piece)});
        read_range(kept, piece.place, [&](std::string_view bytes) { sink_.child_bytes(bytes); });
        sink_.end_child(piece.outcome);
    }
}

}  // namespace windrow::formats::chats
