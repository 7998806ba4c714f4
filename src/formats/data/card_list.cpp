#include <fmt/core.h>

#include <utility>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "extract/identify/file_types.h"
#include "formats/data/content_lines.h"
#include "formats/data/data.h"

namespace windrow::formats {
namespace {

bool is_entry(std::string_view component) {
    return component == "vcard" || component == "vevent" || component == "vtodo" || component == "vjournal";
}

/// Tells where entries begin and end. One that lacks its END line ends where the next begins.
class Entries {
  public:
    bool begins(const ContentLine& line) {
        const bool follows_agent =
            std::exchange(after_agent_, line.name == "agent" && trim(line.value).empty());
        if (line.name != "begin" || !is_entry(line.component())) return false;
        // In vCard 2.1 an agent's card lies inside its principal's.
        depth_ = follows_agent ? depth_ + 1 : 1;
        return depth_ == 1;
    }

    bool ends(const ContentLine& line) {
        return line.name == "end" && depth_ > 0 && is_entry(line.component()) && --depth_ == 0;
    }

    bool is_open() const { return depth_ > 0; }

  private:
    size_t depth_ = 0;
    bool after_agent_ = false;
};

/// Gives each entry as a file that is valid by itself.
class Splitter {
  public:
    Splitter(const Input& input, Sink& sink)
        : input_(input), sink_(sink), is_calendar_(input.type == calendar_list_type) {}

    void read() {
        ContentLines lines(input_.content, input_.charset);
        while (const std::optional<ContentLine> line = lines.next()) {
            const bool was_open = entries_.is_open();
            if (entries_.begins(*line)) {
                if (was_open) end_entry({});
                begin_entry();
            }
            if (!entries_.is_open()) {
                read_outside(*line);
                continue;
            }
            sink_.child_bytes(line->written);
            if (entries_.ends(*line)) end_entry({});
        }
        if (entries_.is_open()) end_entry({Status::partial, "the file ends inside this entry"});
        if (entries_.is_open() || awaits_end_) throw Trouble(Status::partial, "the file is cut short");
    }

  private:
    void begin_entry() {
        constexpr size_t most_zone_bytes = size_t{16} << 10;
        ++count_;
        awaits_end_ &= is_calendar_;
        const std::string name =
            is_calendar_ ? fmt::format("event-{}.ics", count_) : fmt::format("contact-{}.vcf", count_);
        const bool is_converted = !extract::non_ascii_charset({}, input_.charset).empty();
        sink_.begin_child({count_, name, true, std::string(is_converted ? "" : input_.charset)});
        if (!is_calendar_) return;
        sink_.child_bytes("BEGIN:VCALENDAR\r\n" + version_);
        if (zones_.size() <= most_zone_bytes) sink_.child_bytes(zones_);
    }

    void end_entry(const Outcome& outcome) {
        if (is_calendar_ && outcome.ok()) sink_.child_bytes("END:VCALENDAR\r\n");
        sink_.end_child(outcome);
    }

    void read_outside(const ContentLine& line) {
        const std::string component = line.component();
        // A cut may fall inside the line that begins a card, and padding may follow the last line.
        if (line.name == "begin" &&
            (component == "vcalendar" || std::string_view("vcard").starts_with(component)))
            awaits_end_ = true;
        if (line.name == "end" && component.starts_with("vcalendar")) awaits_end_ = false;
        if (component == "vcalendar") zones_.clear();
        if (component == "vtimezone") in_zone_ = line.name == "begin";
        if (in_zone_ || component == "vtimezone") {
            zones_ += line.written;
        } else if (line.name == "version") {
            version_ = fmt::format("VERSION:{}\r\n", trim(line.value).substr(0, 3));
        } else if (component.empty() && !trim(line.value).empty() && !is_bookkeeping(line.name)) {
            if (!std::exchange(body_begun_, true)) sink_.begin_value(Field::body);
            sink_.text(
                extract::to_utf8(line.name.empty() ? line.written : line.value + '\n', input_.charset));
        }
    }

    const Input& input_;
    Sink& sink_;
    bool is_calendar_;
    Entries entries_;
    uint64_t count_ = 0;
    std::string version_;
    std::string zones_;
    bool in_zone_ = false;
    bool awaits_end_ = false;
    bool body_begun_ = false;
};

}  // namespace

std::string refine_cards(const Content& content) {
    bool is_calendar = false;
    size_t count = 0;
    try {
        ContentLines lines(content, {});
        Entries entries;
        for (std::optional<ContentLine> line; count < 2 && (line = lines.next());) {
            is_calendar |= count == 0 && line->component() == "vcalendar";
            count += entries.begins(*line) ? 1 : 0;
            entries.ends(*line);
        }
    } catch (const Trouble&) {
        count = 0;  // The format meets the same trouble, and reports it.
    }
    if (count < 2) return std::string(is_calendar ? extract::types::calendar : extract::types::vcard);
    return std::string(is_calendar ? calendar_list_type : vcard_list_type);
}

void parse_card_list(const Input& input, Sink& sink) {
    Splitter(input, sink).read();
}

}  // namespace windrow::formats
