#include <libetonyek/libetonyek.h>

#include "base/ascii.h"
#include "base/error.h"
#include "extract/charset/charset.h"
#include "formats/builtin/archives/archive_reader.h"
#include "formats/builtin/archives/gzip_stream.h"
#include "formats/builtin/archives/zip_directory.h"
#include "formats/revenge/formats.h"
#include "formats/revenge/iwa.h"
#include "formats/revenge/iwork_xml.h"
#include "formats/revenge/listener.h"

namespace windrow::formats {
namespace {

using libetonyek::EtonyekDocument;

bool is_main_xml(std::string_view name) {
    return name.starts_with("index.xml") || name.starts_with("index.apxl");
}

/// iWork '09 marks an encrypted member with a compression method of its own. Later versions add a file.
bool shows_encryption(const ZipMember& member) {
    constexpr uint16_t first_private_method = 0x100;
    return member.is_encrypted || member.method >= first_private_method || member.name.ends_with(".iwpv2");
}

/// Whether a member repeats the document or holds only settings.
bool is_furniture(std::string_view name) {
    for (const std::string_view start :
         {"index", "metadata/", "quicklook/", "preview", "thumbs/", "contents/pkginfo", "buildversionhistory",
          "data/mt-", "data/st-", "data/presetimagefill"}) {
        if (name.starts_with(start)) return true;
    }
    const bool is_slide_thumbnail = name.starts_with("data/st") && name.size() > 7 && is_digit(name[7]);
    return is_slide_thumbnail || name.ends_with(".chrtshr");
}

bool run_library(const Content& content, Collector& collector) {
    const auto stream = stream_of(content);
    EtonyekDocument::Type type = EtonyekDocument::TYPE_UNKNOWN;
    if (EtonyekDocument::isSupported(stream.get(), &type) == EtonyekDocument::CONFIDENCE_NONE) return false;
    SlideListener slides(collector);
    SheetListener sheets(collector);
    TextListener text(collector);
    if (type == EtonyekDocument::TYPE_KEYNOTE) return EtonyekDocument::parse(stream.get(), &slides);
    if (type == EtonyekDocument::TYPE_NUMBERS) return EtonyekDocument::parse(stream.get(), &sheets);
    return EtonyekDocument::parse(stream.get(), &text);
}

void append_within_limit(std::string& bytes, std::string_view piece) {
    constexpr size_t largest = size_t{512} << 20;
    if ((bytes += piece).size() > largest) throw Trouble(Status::limit, "a part of it is over 512 MB");
}

Outcome read_member(const ZipDirectory& zip, const ZipMember& member, std::string& bytes) {
    return zip.read(member, [&](std::string_view piece) { append_within_limit(bytes, piece); });
}

/// For a file from before 2013: adds the text that libetonyek has not given, and says if all was read.
bool add_missed_xml(const ZipDirectory& zip, bool was_read, Collector& collector) {
    const auto main = std::ranges::find_if(
        zip.members(), [](const ZipMember& member) { return is_main_xml(to_lower(member.name)); });
    std::string bytes;
    if (main == zip.members().end() || !read_member(zip, *main, bytes).ok()) return false;
    if (!main->name.ends_with(".gz")) return add_missed_xml_text(bytes, !was_read, collector);
    const Content packed(bytes);
    GzipStream gzip(packed);
    std::string xml;
    const Outcome outcome = drain([&] {
        const std::string_view piece = gzip.read();
        append_within_limit(xml, piece);
        return piece;
    });
    return add_missed_xml_text(xml, !was_read, collector) && outcome.ok();
}

/// libetonyek passes over the objects that it does not know. This adds their text, and says if all was read.
bool add_missed_text(const ZipDirectory& zip, Collector& collector, bool is_outermost = true) {
    bool is_whole = zip.is_whole();
    for (const ZipMember& member : zip.members()) {
        const bool is_inner_zip = is_outermost && member.name == "Index.zip";
        if (!is_inner_zip && !member.name.ends_with(".iwa")) continue;
        std::string bytes;
        is_whole &= read_member(zip, member, bytes).ok();
        try {
            if (is_inner_zip) {
                const Content inner(bytes);
                is_whole &= add_missed_text(ZipDirectory(inner), collector, false);
            } else if (bytes.starts_with('\0')) {  // The log of a shared document is in another form.
                for_each_iwa_text(bytes, [&](std::string_view text) { collector.add_missed(text); });
            }
        } catch (const DamageError&) {
            is_whole = false;
        }
    }
    return is_whole;
}

/// If the document itself could not be read, its XML and its preview stand in for it.
void give_members(const ZipDirectory& zip, bool was_read, Sink& sink) {
    std::vector<const ZipMember*> members;
    for (const ZipMember& member : zip.members()) {
        const std::string name = to_lower(member.name);
        const bool stands_in = !was_read && (is_main_xml(name) || name == "quicklook/preview.pdf");
        if (!name.empty() && (stands_in || !is_furniture(name))) members.push_back(&member);
    }
    if (!members.empty()) sink.declare_children(members.size());
    uint64_t locator = 0;
    for (const ZipMember* member : members) {
        sink.begin_child({++locator, extract::to_utf8(member->name)});
        sink.end_child(zip.read(*member, [&](std::string_view bytes) { sink.child_bytes(bytes); }));
    }
}

}  // namespace

void parse_iwork(const Input& input, Sink& sink) {
    const ZipDirectory zip(input.content);
    if (std::any_of(zip.members().begin(), zip.members().end(), shows_encryption))
        throw Trouble(Status::encrypted, "it has a password, and Windrow cannot decrypt iWork");
    Collector collector(sink);
    collector.gives_pictures = false;
    collector.remembers = true;
    const bool succeeded = run_library(input.content, collector);
    const bool was_read = collector.found_text() && succeeded;
    const bool is_whole = add_missed_text(zip, collector);
    const bool is_xml_read = add_missed_xml(zip, was_read, collector);
    const bool has_text = collector.found_text();
    collector.prose.finish();
    give_members(zip, was_read, sink);
    if (!is_whole) throw Trouble(has_text ? Status::partial : Status::corrupt, "it is damaged");
    if (was_read || (is_xml_read && has_text)) return;
    throw Trouble(Status::partial,
                  has_text ? "its layout could not be read, so numbers in tables may be missing"
                           : "no text was found in it; any XML and preview that it has are its children");
}

}  // namespace windrow::formats
