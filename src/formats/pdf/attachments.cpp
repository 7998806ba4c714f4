#include "formats/pdf/attachments.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/pdf/document.h"
#include "formats/pdf/objects.h"

namespace windrow::formats {
namespace {

/// The keys for a file's name and for its stream, best first.
constexpr std::initializer_list<const char*> platforms = {"UF", "F", "Unix", "DOS", "Mac"};

/// Once Poppler has rebuilt a file's table of objects, it takes the line end after a stream for part of it.
uint64_t most_bytes_in(Stream& stream) {
    const Object length = stream.getDict()->lookup("Length");
    if (!length.isInt() || stream.getDict()->hasKey("Filter")) return UINT64_MAX;
    const Goffset excess = stream.getBaseStream()->getLength() - length.getInt();
    return excess == 1 || excess == 2 ? static_cast<uint64_t>(length.getInt()) : UINT64_MAX;
}

Outcome copy_stream(const Object& object, Sink& sink) {
    if (!object.isStream()) return {Status::corrupt, "its bytes are missing from the PDF"};
    take_loss();
    Stream& stream = *object.getStream();
    std::vector<unsigned char> piece(size_t{64} << 10);
    const uint64_t most = most_bytes_in(stream);
    uint64_t total = 0;
    stream.reset();
    while (const int size = stream.doGetChars(static_cast<int>(piece.size()), piece.data())) {
        const size_t taken = std::min<uint64_t>(size, most - total);
        sink.child_bytes({reinterpret_cast<const char*>(piece.data()), taken});
        total += taken;
    }
    if (!take_loss()) return {};
    return {total > 0 ? Status::partial : Status::corrupt, "its stream in the PDF is damaged"};
}

}  // namespace

void Attachments::add(const Object& specifications) {
    walk(specifications, xref_, {"Names", "Kids"}, [this](const Object& node) { add_one(node); });
}

void Attachments::add_one(const Object& specification) {
    notes_.add(Field::body, text_in(entry(specification, "Desc")));
    // The columns of a portfolio.
    if (const Object item = entry(specification, "CI"); item.isDict()) {
        for (int at = 0; at < item.dictGetLength(); ++at) {
            if (const Object value = item.dictGetVal(at); value.isString())
                notes_.add(Field::body, text_in(value));
        }
    }
    std::string name;
    for (const char* key : platforms) {
        if (name.empty()) name = text_in(entry(specification, key));
    }
    std::erase(name, '\0');
    const Object streams = entry(specification, "EF");
    // Without them it only names a file elsewhere.
    if (!streams.isDict()) return notes_.add(Field::body, name);
    for (const char* key : platforms) {
        const Object& reference = streams.dictLookupNF(key);
        if (reference.isRef() && seen_.insert(reference.getRefNum()).second)
            attachments_.push_back({name, reference.copy()});
        if (reference.isRef()) return notes_.add(Field::body, name);
    }
}

void Attachments::write(Sink& sink) const {
    if (!attachments_.empty()) sink.declare_children(attachments_.size());
    uint64_t number = 0;
    for (const Attachment& attachment : attachments_) {
        ++number;
        const bool is_unnamed = attachment.name.empty();
        sink.begin_child(
            {number, is_unnamed ? fmt::format("attachment-{}", number) : attachment.name, is_unnamed});
        sink.end_child(copy_stream(attachment.reference.fetch(&xref_), sink));
    }
}

}  // namespace windrow::formats
