// Embedded objects, as in [MS-OLEDS].
#include <zlib.h>

#include <array>

#include "extract/charset/charset.h"
#include "formats/ole/binary.h"
#include "formats/ole/formats.h"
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
    constexpr uint64_t best_ratio = 1032;
    constexpr uint64_t largest = uint64_t{1} << 30;
    const std::string_view packed = from(record, 4);
    const uint64_t size = std::min<uint64_t>(at<uint32_t>(record, 0), packed.size() * best_ratio);
    if (size > largest) throw Trouble(Status::limit, "it is over 1 GiB");
    std::string bytes(size, '\0');
    uLongf written = size;
    // PowerPoint often leaves the stream unfinished, so only the size tells.
    uncompress(reinterpret_cast<Bytef*>(bytes.data()), &written,
               reinterpret_cast<const Bytef*>(packed.data()), packed.size());
    if (written < at<uint32_t>(record, 0)) throw Trouble(Status::corrupt, "its compressed bytes are damaged");
    return bytes;
}

/// Word's XML and HTML files keep their objects in one compound file, each compressed in a stream.
bool is_compressed_object(const Storage& root, const std::string& name) {
    constexpr char zlib_start = 0x78;
    const std::string head = name.starts_with('_') ? root.head(name, 5) : "";
    return head.size() == 5 && head.back() == zlib_start;
}

}  // namespace

void give_objects(const Storage& folder, std::string_view prefix, Findings& findings) {
    std::vector<std::string> names = folder.names();
    std::erase_if(names, [&](const std::string& name) { return !name.starts_with(prefix); });
    if (!names.empty()) findings.expect_children(names.size());
    for (const std::string& name : names) give_object(folder, name, findings);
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
    if (give_wrapped(root, findings)) return;
    auto unread = count_own_streams(root);
    for (const std::string& name : root.names()) {
        if (is_compressed_object(root, name)) {
            give_compressed_object(findings.salvage(root, name), findings);
            --unread;
            continue;
        }
        const auto inner = root.storage(name);
        if (inner && (type_of_storage(*inner) != generic_type || inner->has(native_stream)))
            give_object(root, name, findings);
    }
    root.throw_if_incomplete();
    if (unread > 0) throw Trouble(Status::unsupported, "Windrow has no reader for this kind of OLE file");
}

}  // namespace windrow::formats::ole
