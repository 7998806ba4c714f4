#pragma once

#include <deque>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/chats/clock.h"
#include "formats/chats/conversation.h"
#include "formats/chats/day_archive.h"
#include "formats/chats/export_files.h"
#include "formats/chats/spool.h"
#include "model/sink.h"

namespace windrow::formats::chats {

/// An export's children are its days, then the pieces of its files that are no messages, and then its other
/// files.
constexpr uint64_t first_piece_locator = uint64_t{1} << 56;
constexpr uint64_t first_file_locator = uint64_t{1} << 57;

/// Takes the messages of an export in any order, and gives the sink a child for each conversation and day.
/// Messages wait in a spool, so memory grows only with the runs of messages that share a day.
class Days {
  public:
    /// Where messages come from, when the files of a conversation are top-level files each.
    enum Part : uint8_t { previous_part = 1, own_part = 2, next_part = 4 };

    Days(const Input& input, Sink& sink, ExportFiles& files);

    // People and conversations last until give_days.
    /// Null for an empty id. It fills in what was not known of the person.
    const Person* person(std::string_view id, std::string_view name = {}, std::string_view address = {});
    Conversation& conversation(const std::string& key, std::string_view platform);
    void add(const Conversation& conversation, const Message& message);
    /// As add, for an export that lists no members: the sender becomes one.
    void add_from_member(Conversation& conversation, const Message& message);
    /// For an attachment whose bytes lie in the message itself.
    Slice hold(std::string_view bytes) { return messages_.append(bytes); }
    Clock& clock() { return clock_; }

    /// Adds to the child of that name, which it starts unless it is the last that was started.
    void keep(const std::string& name, std::string_view bytes, const Outcome& outcome = {});
    /// Adds to the export's own text.
    void note(std::string_view text);
    /// Makes the export partial. The first reason counts.
    void report(const std::string& reason);

    /// Of the files before and after its own, it gives only the messages that complete a day of its own.
    void set_part(Part part) { part_ = part; }
    /// Leaves out the days that the next part's own reading gives whole.
    void leave_days_to_next_part() { leaves_days_ = true; }
    /// Shows `watch` the manifest of each day, in whole lines.
    void watch_manifests(std::function<void(std::string_view)> watch) { watch_ = std::move(watch); }

    /// Gives the days so far. No later message may belong to one of their conversations.
    void give_days();
    /// Gives the remaining days, and then what was kept.
    void give_all();
    void throw_if_partial() const;

  private:
    /// Messages of one day that follow each other in the spool.
    struct Run {
        uint64_t locator;
        Slice place;
        uint8_t parts;
    };

    struct Piece {
        std::string name;
        Slice place;
        Outcome outcome;
    };

    struct NumberedPerson : Person {
        uint64_t number;
    };

    /// Whom a day's messages mention, and the attachments that its archive holds.
    struct Contents {
        std::set<const Person*> people;
        std::vector<DayMember> members;
    };

    bool is_wanted(uint64_t locator) const;
    void give_day(std::span<const Run> runs);
    Contents write_events(std::span<const Run> runs);
    DayMember open_attachment(const Attachment& attachment, size_t number);

    const Input& input_;
    Sink& sink_;
    ExportFiles& files_;
    Clock clock_;

    std::deque<NumberedPerson> people_;
    std::unordered_map<std::string_view, NumberedPerson*> people_by_id_;
    std::deque<Conversation> conversations_;
    std::unordered_map<std::string, Conversation*> conversations_by_key_;
    uint64_t conversations_given_ = 0;
    Spool messages_;
    std::deque<Run> runs_;
    std::string record_;
    std::string event_;
    /// The messages of the day in hand, and then its manifest from the first event on.
    Spool day_;
    Spool events_;

    Spool kept_;
    std::vector<Piece> pieces_;
    std::string trouble_;
    Part part_ = own_part;
    bool leaves_days_ = false;
    std::function<void(std::string_view)> watch_;
};

}  // namespace windrow::formats::chats
