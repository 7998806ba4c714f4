#include "base/file.h"
#include "base/scratch.h"
#include "formats/packages/formats.h"
#include "formats/packages/styles.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

bool is_furniture(const Part& part) {
    const std::string_view key = part.key;
    const std::string_view file = base_name(key);
    return key == "mimetype" || key.starts_with("meta-inf/") || key.starts_with("thumbnails/") ||
           key.find("objectreplacements/") != std::string_view::npos ||
           key.find("configurations2/") != std::string_view::npos || file == "settings.xml" ||
           file == "meta.xml" || file == "manifest.rdf" || file == "layout-cache" ||
           file == "script-lc.xml" || file == "script-lb.xml" || file.starts_with("tablepreview") ||
           is_font(part);
}

/// Gives each encrypted part its cipher, and returns whether there is any.
bool read_manifest(Package& package) {
    Part* manifest = package.find("META-INF/manifest.xml");
    if (manifest == nullptr) return false;
    bool is_encrypted = false;
    Part* part = nullptr;
    OdfCipher cipher;
    package.read_elements(*manifest, [&](const Element& element) {
        if (element.name == "file-entry") {
            part = package.find(element.text("full-path"));
            cipher = {};
            return cipher.describe(element);
        }
        if (element.name == "encryption-data") is_encrypted = true;
        if (part == nullptr || part == manifest || !is_encrypted) return;
        cipher.describe(element);
        part->cipher = cipher;
    });
    return is_encrypted;
}

/// The text needs to know them, but the rest of their part, such as headers, follows it.
void read_hiding_styles(Package& package) {
    Part* styles = package.find("styles.xml");
    if (styles == nullptr) return;
    const std::vector<bool> holds = package.may_hold(*styles, {"display=\"none", "display='none"});
    if (!holds[0] && !holds[1]) return;
    OpenDocumentDefinitions definitions(package.prose.styles(), {});
    package.read_elements(*styles, [&](const Element& element) { definitions.take(element); });
}

void read_package(const Input& input, Sink& sink, bool is_outermost);

/// LibreOffice 24 and later encrypt a whole package as one part of another.
void read_inner_package(Package& outer, Part& part, const Input& input, Sink& sink) {
    // Without a name, so that no plain copy outlives a crash.
    const File file = File::create_unnamed(input.settings->scratch);
    uint64_t size = 0;
    outer.read(part, [&](std::string_view bytes) {
        file.write_at(std::exchange(size, size + bytes.size()), bytes);
    });
    check_writes(file);
    read_package({.content = Content(file, size), .type = input.type, .settings = input.settings}, sink,
                 false);
}

void read_package(const Input& input, Sink& sink, bool is_outermost) {
    Package package(input, sink);
    if (read_manifest(package)) {
        Part* inner = is_outermost ? package.find("encrypted-package") : nullptr;
        const Part* sample = inner != nullptr ? inner : package.find("content.xml");
        package.unlock(sample != nullptr ? *sample : Part(), input.settings->passwords);
        if (inner != nullptr) return read_inner_package(package, *inner, input, sink);
    }
    read_hiding_styles(package);
    for (const std::string_view name : {"meta.xml", "content.xml", "styles.xml"}) {
        if (Part* part = package.find(name)) read_opendocument_part(package, *part);
    }
    if (package.find("content.xml") == nullptr) package.note({Status::corrupt, "its main part is missing"});
    for (Part& part : package.parts()) {
        // An embedded chart or document is a folder of parts, with no bytes of its own to make a child of.
        if (part.key.ends_with("/content.xml") || part.key.ends_with("/styles.xml"))
            read_opendocument_part(package, part);
        if (is_furniture(part)) part.is_used = true;
    }
    package.finish();
}

}  // namespace

void parse_opendocument(const Input& input, Sink& sink) {
    read_package(input, sink, true);
}

}  // namespace windrow::formats
