#include <filesystem>
#include <set>

#include "base/ascii.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/builtin/text/html.h"
#include "formats/packages/formats.h"
#include "formats/sdk/created_and_modified.h"

namespace windrow::formats {
namespace {

/// The part that a relative URL in a part of `folder` names.
Part* resolve(Package& package, std::string_view folder, const std::string& url) {
    const std::filesystem::path name =
        std::string(folder) + decode_hex_escapes(url.substr(0, url.find('#')), '%');
    return package.find(name.lexically_normal().string());
}

struct Contents {
    /// In reading order, and then those that the spine leaves out.
    std::vector<Part*> spine;
    std::vector<Part*> pages;
    /// The URLs of chapters that name no part.
    std::vector<std::string> unresolved;
    /// When its files were made and changed. The book's own date is that of its publication.
    DocumentDates dates;
};

/// EPUB 2 gives a date an event, and EPUB 3 has a meta element for each.
std::optional<Field> date_field_of(const Element& element) {
    const std::string_view kind = element.name == "date"   ? element["event"]
                                  : element.name == "meta" ? element["property"]
                                                           : "";
    if (kind == "creation" || kind == "dcterms:created") return Field::document_created;
    if (kind == "modification" || kind == "dcterms:modified") return Field::document_modified;
    return std::nullopt;
}

/// Reads the package document: the book's properties, its files and their order.
class PublicationReader : public XmlReader {
  public:
    PublicationReader(Package& package, std::string_view folder, bool is_root, Contents& contents)
        : package_(package), folder_(folder), is_root_(is_root), contents_(contents) {}

  private:
    void start(const Element& element) override {
        date_field_ = date_field_of(element);
        in_property_ = element.is_in("purl.org/dc/") || date_field_;
        if (element.name == "itemref") {
            const auto page = pages_by_id_.find(element.text("idref"));
            if (page != pages_by_id_.end()) contents_.spine.push_back(page->second);
            const auto missing = missing_by_id_.extract(element.text("idref"));
            if (missing && is_root_) contents_.unresolved.push_back(missing.mapped());
        }
        if (element.name != "item") return;
        const std::string url = element.text("href");
        Part* part = resolve(package_, folder_, url);
        if (part == nullptr) {
            if (url.find("://") == std::string::npos) missing_by_id_[element.text("id")] = url;
            return;
        }
        const std::string_view type = element["media-type"];
        if (type == "application/xhtml+xml" || type == "text/html" || type == "text/x-oeb1-document") {
            pages_by_id_[element.text("id")] = part;
            contents_.pages.push_back(part);
        }
    }

    void text(std::string_view text) override {
        if (in_property_) property_ += text;
    }

    void end(std::string_view name) override {
        if (!std::exchange(in_property_, false)) return;
        if (date_field_) contents_.dates.add(*date_field_, parse_document_date(trim(property_)));
        package_.prose.property(name, std::exchange(property_, {}));
    }

    Package& package_;
    std::string_view folder_;
    bool is_root_;
    Contents& contents_;
    std::map<std::string, Part*> pages_by_id_;
    std::map<std::string, std::string> missing_by_id_;
    bool in_property_ = false;
    std::optional<Field> date_field_;
    std::string property_;
};

/// Fonts are often scrambled in books that are otherwise open.
void set_aside_encrypted_parts(Package& package) {
    Part* list = package.find("META-INF/encryption.xml");
    if (list == nullptr) return;
    package.read_elements(*list, [&](const Element& element) {
        Part* part = element.name == "CipherReference" ? resolve(package, {}, element.text("URI")) : nullptr;
        if (part == nullptr) return;
        part->is_used = true;
        if (!is_font(*part)) package.note({Status::encrypted, "it is under digital rights management"});
    });
}

/// It names the package documents that count. Editors leave others lying about, whose chapters are long gone.
std::string read_container(Package& package) {
    constexpr size_t largest = size_t{64} << 10;
    std::string text;
    if (Part* container = package.find("META-INF/container.xml"))
        package.read(*container,
                     [&](std::string_view bytes) { text += bytes.substr(0, largest - text.size()); });
    return text;
}

/// What is left of a file's name however a writer spells its path. Beyond ASCII, that is only its extension.
std::string loose_name(std::string_view path) {
    std::string name = to_lower(decode_hex_escapes(path.substr(0, path.find_first_of("?#")), '%'));
    name.erase(0, name.find_last_of("/\\") + 1);
    return std::ranges::all_of(name, is_ascii) ? name : "*." + name.substr(name.rfind('.') + 1);
}

/// A chapter whose URL is misspelled is still there, as a child.
void note_missing_chapters(Package& package, const std::vector<std::string>& urls) {
    std::multiset<std::string> unused;
    for (const Part& part : package.parts()) {
        if (!part.is_used) unused.insert(loose_name(part.name));
    }
    for (const std::string& url : urls) {
        if (!unused.extract(loose_name(url)))
            package.note({Status::corrupt, "its chapter " + url + " is missing"});
    }
}

}  // namespace

void parse_epub(const Input& input, Sink& sink) {
    Package package(input, sink);
    set_aside_encrypted_parts(package);
    const std::string container = read_container(package);
    Contents contents;
    for (Part& part : package.parts()) {
        if (part.extension() != "opf") continue;
        const std::string_view folder = std::string_view(part.name).substr(0, part.name.rfind('/') + 1);
        const bool is_root = container.empty() || container.find('"' + part.name) != std::string::npos ||
                             container.find('\'' + part.name) != std::string::npos;
        package.read_xml(part, PublicationReader(package, folder, is_root, contents));
    }
    contents.spine.insert(contents.spine.end(), contents.pages.begin(), contents.pages.end());
    package.prose.interrupt();
    write_created_and_modified(contents.dates, sink);
    FoundFiles files;
    for (Part* page : contents.spine) {
        if (page->is_used) continue;
        HtmlReader reader(sink, files, {}, HtmlReader::Role::part);
        package.read(*page, [&](std::string_view bytes) { reader.feed(bytes); });
        reader.finish();
    }
    for (Part& part : package.parts()) {
        if (part.key == "mimetype" || part.key.starts_with("meta-inf/") || part.extension() == "css" ||
            part.extension() == "ncx" || is_font(part))
            part.is_used = true;
    }
    note_missing_chapters(package, contents.unresolved);
    files.give_after(sink, [&] { package.finish(!contents.pages.empty()); });
}

}  // namespace windrow::formats
