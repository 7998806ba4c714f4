#pragma once

#include <PDFDoc.h>

#include <memory>
#include <string>

#include "model/sink.h"

namespace windrow::formats {

/// An open PDF.
class PdfDocument {
  public:
    /// Throws Trouble (encrypted, corrupt).
    explicit PdfDocument(const Input& input);

    PDFDoc& operator*() const { return *document_; }
    PDFDoc* operator->() const { return document_.get(); }

    /// If other bytes come before the PDF: those, and any after it.
    std::string wrapping() const;
    bool is_cut_short() const;
    bool is_salvaged() const { return !mended_.empty(); }

  private:
    void open(const std::optional<GooString>& password = {});
    void try_passwords(const std::vector<std::string>& passwords);
    bool has_pages() const;
    void salvage();

    const Content& content_;
    std::unique_ptr<GooFile> file_;
    std::string mended_;
    std::unique_ptr<PDFDoc> document_;
};

/// Whether, since the last call, Poppler has passed over something that may have held text.
bool take_loss();

}  // namespace windrow::formats
