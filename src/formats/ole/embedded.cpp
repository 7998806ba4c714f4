// Embedded objects, as in [MS-OLEDS].
#include <array>

#include "extract/charset/charset.h"
#include "formats/ole/binary.h"
#include "formats/ole/formats.h"
#include "formats/ole/forms.h"
#include "formats/ole/inflate.h"
#include "formats/ole/loose_text.h"
#include "formats/ole/moniker.h"
#include "formats/ole/vba.h"
#include "formats/sdk/ole1_object.h"

namespace windrow::formats::ole {
namespace {

constexpr std::string_view stem = "object";
constexpr std::string_view native_stream = "\1Ole10Native";
/// Streams that hold a whole file: Office Open XML, OpenDocument, a mail attachment, and PDF among others.
constexpr auto file_streams =
    std::to_array<std::string_view>({"Package", "package_stream", "AttachContents", "CONTENTS"});

std::string name_of(const PackagedFile& file) {
    std::string path(before_zero(from_utf16(file.wide_label)));
    if (path.empty()) path = extract::to_utf8(file.label.empty() ? file.path : file.label);
    return path.substr(path.find_last_of("\\/") + 1);
}

/// None for the native data of any other program than Packager.
std::optional<PackagedFile> unpack(std::string_view native) try {
    if (at<uint16_t>(native, 0) != 2) return std::nullopt;
    const PackagedFile file = read_packaged_file(native);
    if (file.kind != PackagedFile::link && file.kind != PackagedFile::embedded) return std::nullopt;
    return file;
} catch (const DamageError&) {
    return std::nullopt;
}

void give_native(std::string_view stream, Findings& findings) {
    const std::string_view native = from(stream, 4);
    const auto packaged = unpack(native);
    if (!packaged) return findings.child({}, stem, native.substr(0, at<uint32_t>(stream, 0)));
    findings.child(name_of(*packaged), stem, [&](const Storage::Take& take) {
        take(packaged->bytes);
        if (packaged->is_cut_short) throw Trouble(Status::corrupt, "it is cut short");
    });
}

/// OLE's own streams, such as a link or a preview, have names that start with a control character.
auto count_own_streams(const Storage& object) {
    const auto names = object.names();
    return std::count_if(names.begin(), names.end(),
                         [](const std::string& name) { return static_cast<unsigned char>(name[0]) >= ' '; });
}

/// False if the storage is no mere wrapper of one file.
bool give_wrapped(const Storage& object, Findings& findings) {
    if (type_of_storage(object) != generic_type) return false;
    if (const auto native = object.read(native_stream)) {
        give_native(*native, findings);
        return true;
    }
    for (const std::string_view name : file_streams) {
        if (object.head(name, 1).empty()) continue;
        // An object that keeps more than CONTENTS has a format of its own.
        if (name == "CONTENTS" && object.head(name, 4) != "%PDF" && count_own_streams(object) > 1)
            return false;
        // A control of Microsoft Forms is no file that any reader knows.
        if (object.head(name, 2) == std::string{'\0', '\2'})
            findings.line(form_text(findings.salvage(object, name)));
        findings.child({}, stem, [&](const Storage::Take& take) { object.read(name, take); });
        return true;
    }
    return false;
}

/// Whether the object was given as the file that it wraps. Damage is left for the caller's next try.
template <class Open>
bool try_unwrapping(Open open, Findings& findings) {
    try {
        return give_wrapped(open(), findings);
    } catch (const Trouble&) {
        return false;
    } catch (const DamageError&) {
        return false;
    }
}

void give_object(const Storage& folder, const std::string& name, Findings& findings) {
    const auto open = [&] {
        auto object = folder.storage(name);
        if (!object) throw Trouble(Status::corrupt, "the object is not a storage");
        return std::move(*object);
    };
    if (!try_unwrapping(open, findings))
        findings.child({}, stem, [&](const Storage::Take& take) { take(open().as_file()); });
}

std::string inflate_object(std::string_view record) {
    const Deflated stream = Deflated::after_size(record);
    std::string bytes;
    try {
        stream.read_into(bytes);
    } catch (const Trouble&) {
        // PowerPoint may leave any bytes after an unfinished stream, so only the size tells.
        if (bytes.size() < stream.size) throw;
    }
    if (bytes.size() < stream.size) throw Trouble(Status::corrupt, "its compressed bytes are damaged");
    bytes.resize(stream.size);
    return bytes;
}

/// Word's XML and HTML files keep their objects in one compound file, each compressed in a stream.
bool is_compressed_object(const Storage& root, const std::string& name) {
    constexpr char zlib_start = 0x78;
    const std::string head = name.starts_with('_') ? root.head(name, 5) : "";
    return head.size() == 5 && head.back() == zlib_start;
}

void give_if_document(const Storage& root, const std::string& name, Findings& findings) {
    const auto inner = root.storage(name);
    if (!inner) return;
    const std::string_view type = type_of_storage(*inner);
    if (type == generic_type && !inner->has(native_stream)) return;
    // The library for StarOffice reads its own objects.
    if (type == star_office_type && type_of_storage(root) == type) return;
    if (type == equation_type || type == hwp_type || type == star_office_type || inner->has("PP40"))
        return findings.postpone([root, name, &findings] { give_object(root, name, findings); });
    give_object(root, name, findings);
}

/// What a linked object points to. Empty for an embedded one.
std::string link_text(const Storage& object, Findings& findings) {
    const std::string stream = findings.salvage(object, "\1Ole");
    if (stream.size() < 8 || (at<uint32_t>(stream, 4) & 1) == 0) return {};
    return text_or_strings(stream, [&] { return moniker_text(stream); });
}

}  // namespace

void give_objects(const Storage& folder, std::string_view prefix, Findings& findings) {
    std::vector<std::string> names = folder.names();
    std::erase_if(names, [&](const std::string& name) { return !name.starts_with(prefix); });
    if (!names.empty()) findings.expect_children(names.size());
    for (const std::string& name : names) give_object(folder, name, findings);
}

void give_inner_documents(const Storage& root, Findings& findings) {
    for (const std::string& name : root.names())
        findings.attempt([&] { give_if_document(root, name, findings); });
}

void give_object_file(std::string_view bytes, Findings& findings) {
    if (!try_unwrapping([&] { return Storage(Content(bytes)); }, findings)) findings.child({}, stem, bytes);
}

void give_compressed_object(std::string_view record, Findings& findings) {
    std::string bytes;
    try {
        bytes = inflate_object(record);
    } catch (const std::runtime_error&) {
        return findings.child({}, stem, [](const Storage::Take&) { throw; });
    }
    give_object_file(bytes, findings);
}

void read_wrapper(const Storage& root, const Input& /*input*/, Findings& findings) {
    if (is_vba_project(root)) return read_vba_project(root, findings);
    findings.line(link_text(root, findings));
    if (give_wrapped(root, findings)) return;
    auto unread = count_own_streams(root);
    for (const std::string& name : root.names()) {
        if (is_compressed_object(root, name)) {
            give_compressed_object(findings.salvage(root, name), findings);
            --unread;
            continue;
        }
        if (holds_macros(root, name)) --unread;
        give_if_document(root, name, findings);
    }
    root.throw_if_incomplete();
    if (unread > 0) throw Trouble(Status::unsupported, "Windrow has no reader for this kind of OLE file");
}

}  // namespace windrow::formats::ole
