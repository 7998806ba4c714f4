#include "base/bytes.h"
#include "formats/archives/formats.h"

namespace windrow::formats {
namespace {

/// ar keeps its tables of symbols and of long names as members.
bool is_table(std::string_view name) {
    return name == "/" || name == "//" || name == "/SYM64/" || name.starts_with("__.SYMDEF");
}

/// libarchive stops at a damaged block of a cabinet, though the directory names all that follows.
void announce_rest(const Input& input, Sink& sink, uint64_t given, const Outcome& outcome) {
    ArchiveReader reader(input.content, archive_read_support_format_cab);
    for (uint64_t entries = 1; reader.next(); ++entries) {
        if (entries <= given) continue;
        sink.begin_child(reader.child(entries));
        sink.end_child(outcome);
    }
}

}  // namespace

Members give_members(const Content& content, ArchiveReader::Setup setup, Sink& sink) {
    const bool is_ar = setup == archive_read_support_format_ar;
    ArchiveReader reader(content, setup);
    Members members;
    while (reader.next()) {
        if (is_ar && is_table(reader.raw_name())) continue;
        // Some formats take the end of the input for their own.
        if (const Outcome outcome = reader.give_entry(sink, ++members.entries);
            outcome.status == Status::partial)
            members.outcome = outcome;
    }
    // libarchive takes a cut header for the end.
    std::string buffer;
    if (is_ar && content.read(reader.position(), 1, buffer) > "\n")
        members.outcome = {Status::partial, "it is cut short"};
    if (!reader.outcome().ok()) members.outcome = reader.outcome();
    return members;
}

void parse_cabinet(const Input& input, Sink& sink) {
    constexpr size_t place_of_count = 28;
    std::string buffer;
    if (const std::string_view count = input.content.read(place_of_count, 2, buffer); count.size() == 2)
        sink.declare_children(load<uint16_t>(count.data()));
    const auto [entries, outcome] = give_members(input.content, archive_read_support_format_cab, sink);
    if (!outcome.ok()) announce_rest(input, sink, entries, outcome);
    throw_if_damaged(outcome, entries > 0);
}

}  // namespace windrow::formats
