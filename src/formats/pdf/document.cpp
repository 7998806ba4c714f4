#include "formats/pdf/document.h"

#include <algorithm>
#include <unordered_set>

#include "base/utf8.h"
#include "formats/pdf/input_stream.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

using mupdf::call;

constexpr size_t npos = std::string_view::npos;

std::string tail_of(const Content& content, Slice range) {
    const uint64_t size = std::min(range.end - range.begin, uint64_t{256} << 10);
    std::string buffer;
    return std::string(content.read(range.end - size, size, buffer));
}

/// Without the last object that begins in it.
Slice without_last_object(const Content& content, Slice range) {
    constexpr std::string_view keyword = "endobj";
    const std::string tail = tail_of(content, range);
    const size_t last = tail.rfind(keyword);
    return last == npos ? range : Slice{range.begin, range.end - tail.size() + last + keyword.size()};
}

}  // namespace

PdfDocument::PdfDocument(const Input& input, Slice range) : content_(input.content), range_(range) {
    // MuPDF finds the objects of a damaged PDF by itself, but gives up if the file ends inside one.
    constexpr std::string_view ending = "\nendstream\nendobj\n";
    if (open(range, {}) || open(range, ending) || open(without_last_object(content_, range), ending)) {
        unlock(input.settings->passwords);
        const bool was_repaired = is_repaired();
        if (!list_pages() && (was_repaired == is_repaired() || !list_pages())) salvage();
    }
    if (pages_.empty() && !catalog_.is_dictionary()) {
        throw Trouble(Status::corrupt,
                      is_cut_short() ? "the PDF is cut short" : "the PDF's catalog is missing or damaged");
    }
}

bool PdfDocument::open(Slice range, std::string_view ending) {
    try {
        document_.reset(
            call(pdf_open_document_with_stream, open_input_stream(content_, range, ending).get()));
        return true;
    } catch (const mupdf::Damage&) {
        return false;
    }
}

void PdfDocument::unlock(const std::vector<std::string>& passwords) const {
    if (call(pdf_needs_password, get()) == 0) return;
    for (const std::string& password : passwords) {
        if (call(pdf_authenticate_password, get(), password.c_str()) != 0) return;
        // Before AES-256, MuPDF converts a password to PDFDocEncoding, but some writers left it in UTF-8.
        std::string unconverted;
        for (const unsigned char byte : password)
            append_character(unconverted, fz_unicode_from_pdf_doc_encoding[byte]);
        if (unconverted != password && call(pdf_authenticate_password, get(), unconverted.c_str()) != 0)
            return;
    }
    throw Trouble(Status::encrypted,
                  passwords.empty() ? "it needs a password" : "none of the passwords opens it");
}

bool PdfDocument::list_pages() {
    catalog_ = trailer()["Root"];
    pages_.clear();
    mupdf::take_loss();
    bool has_gap = false;
    walk(catalog_["Pages"], {"Kids"}, [&](const Object& node) {
        const Object kids = node["Kids"];
        if (!kids.is_array()) {
            if (node["Type"].is_name("Page") || node["Contents"].get() != nullptr ||
                node["MediaBox"].is_array()) {
                pages_.push_back(node);
            } else {
                has_gap = true;
            }
        }
        for (int index = 0; index < kids.size(); ++index) has_gap |= !kids.at(index).is_dictionary();
    });
    return !mupdf::take_loss() && !pages_.empty() && !has_gap;
}

void PdfDocument::salvage() {
    is_salvaged_ = true;
    std::unordered_set<int> listed;
    for (const Object& page : pages_) listed.insert(page.number());
    for (int number = 1; number < call(pdf_xref_len, get()); ++number) {
        const Object object = Object::adopt(call(pdf_new_indirect, get(), number, 0));
        const Object type = object["Type"];
        if (type.is_name("Page") && !listed.contains(number)) pages_.push_back(object);
        if (type.is_name("Catalog") && !catalog_.is_dictionary()) catalog_ = object;
    }
}

bool PdfDocument::is_cut_short() const {
    const std::string tail = tail_of(content_, range_);
    const size_t end = tail.rfind("startxref");
    return end == npos || tail.find(" obj", end) != npos;
}

bool PdfDocument::has_hidden_layers() const {
    const Object layers = catalog_["OCProperties"];
    const Object defaults = layers["D"];
    return defaults["OFF"].size() > 0 ||
           (defaults["BaseState"].is_name("OFF") && defaults["ON"].size() < layers["OCGs"].size());
}

mupdf::Owned<fz_page, fz_drop_page> PdfDocument::load_page(size_t number) {
    // MuPDF finds a page by the counts in the file's tree, which may be wrong. So it is given a new tree.
    if (!std::exchange(has_flat_page_tree_, true)) {
        const int count = static_cast<int>(pages_.size());
        const Object kids = Object::adopt(call(pdf_new_array, get(), count));
        for (const Object& page : pages_) call(pdf_array_push, kids.get(), page.get());
        const Object tree = Object::new_dictionary(get());
        tree.set("Type", Object(PDF_NAME(Pages)));
        tree.set("Count", Object::adopt(call(pdf_new_int, count)));
        tree.set("Kids", kids);
        const Object root = Object::new_dictionary(get());
        root.set("Pages", tree);
        for (const char* key : {"AcroForm", "OCProperties"}) root.set(key, catalog_[key]);
        trailer().set("Root", root);
    }
    return mupdf::Owned<fz_page, fz_drop_page>(
        call(fz_load_page, &document_->super, static_cast<int>(number)));
}

}  // namespace windrow::formats
