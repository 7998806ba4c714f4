#pragma once

#include <string>
#include <vector>

#include "formats/pdf/objects.h"
#include "model/sink.h"

namespace windrow::formats {

/// An open PDF.
class PdfDocument {
  public:
    /// Opens the PDF in this range of the input. Throws Trouble (encrypted, corrupt).
    PdfDocument(const Input& input, Slice range);

    pdf_document* get() const { return document_.get(); }
    Object trailer() const { return Object(mupdf::call(pdf_trailer, get())); }
    const Object& catalog() const { return catalog_; }
    const std::vector<Object>& pages() const { return pages_; }

    bool is_cut_short() const;
    /// Its list of pages is missing or has gaps, so the pages were sought among all its objects.
    bool is_salvaged() const { return is_salvaged_; }
    /// MuPDF rebuilds the table of objects when it first meets a wrong entry. Pages may then read
    /// differently.
    bool is_repaired() const { return mupdf::call(pdf_was_repaired, get()) != 0; }
    bool has_hidden_layers() const;

    /// For drawing. The number counts in pages(), from 0.
    mupdf::Owned<fz_page, fz_drop_page> load_page(size_t number);

  private:
    bool open(Slice range, std::string_view ending);
    void unlock(const std::vector<std::string>& passwords) const;
    /// False if the list has gaps.
    bool list_pages();
    void salvage();

    const Content& content_;
    Slice range_;
    mupdf::Owned<pdf_document, pdf_drop_document> document_;
    Object catalog_;
    std::vector<Object> pages_;
    bool is_salvaged_ = false;
    bool has_flat_page_tree_ = false;
};

}  // namespace windrow::formats
