#include "formats/pdf/attachments.h"

#include <fmt/core.h>

#include <utility>

namespace windrow::formats {
namespace {

/// The keys for a file's name and for its stream, best first.
constexpr std::initializer_list<const char*> platforms = {"UF", "F", "Unix", "DOS", "Mac"};

Outcome copy_stream(const Object& stream, Sink& sink) {
    if (!stream.is_stream()) return {Status::corrupt, "its bytes are missing from the PDF"};
    mupdf::take_loss();
    bool has_bytes = false;
    try {
        stream.for_each_chunk([&](std::string_view bytes) {
            sink.child_bytes(bytes);
            has_bytes = true;
        });
        if (!mupdf::take_loss()) return {};
    } catch (const mupdf::Damage&) {
        // What came before the damage is kept.
    }
    return {has_bytes ? Status::partial : Status::corrupt, "its stream in the PDF is damaged"};
}

FileTimes times_of(const Object& stream) {
    const auto time_of = [&](const char* key) {
        return parse_document_date(stream["Params"][key].text()).value_or(0);
    };
    return {.modified = time_of("ModDate"), .created = time_of("CreationDate")};
}

}  // namespace

void Attachments::add(const Object& specifications, Description& notes) {
    walk(specifications, {"Names", "Kids"}, [&](const Object& node) { add_one(node, notes); });
}

void Attachments::add_one(const Object& specification, Description& notes) {
    notes.add(Field::body, specification["Desc"].text());
    // The columns of a portfolio.
    specification["CI"].for_each_entry([&](const char*, const Object& value) {
        if (value.is_string()) notes.add(Field::body, value.text());
    });
    std::string name;
    for (const char* key : platforms) {
        if (name.empty()) name = specification[key].text();
    }
    std::erase(name, '\0');
    notes.add(Field::body, name);
    // Without these streams it only names a file elsewhere.
    const Object streams = specification["EF"];
    for (const char* key : platforms) {
        const Object stream = streams[key];
        if (stream.number() == 0) continue;
        if (seen_.insert(stream.is_stream() ? stream.stream_offset() : -stream.number()).second)
            waiting_.push_back({name, stream});
        return;
    }
}

bool Attachments::write(Sink& sink) {
    if (waiting_.empty()) return false;
    sink.declare_children(count_ + waiting_.size());
    for (const Attachment& attachment : std::exchange(waiting_, {})) {
        ++count_;
        const bool is_unnamed = attachment.name.empty();
        sink.begin_child({.locator = count_,
                          .name = is_unnamed ? fmt::format("attachment-{}", count_) : attachment.name,
                          .name_is_made_up = is_unnamed,
                          .times = times_of(attachment.stream)});
        sink.end_child(copy_stream(attachment.stream, sink));
    }
    return true;
}

}  // namespace windrow::formats
