#include "formats/pdf/document.h"

#include <ErrorCodes.h>
#include <GlobalParams.h>
#include <PDFDocEncoding.h>
#include <fcntl.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/utf8.h"
#include "formats/pdf/salvage.h"
#include "formats/sdk/program_file.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

bool has_loss = false;

/// Poppler complains of much that does no harm, and tells of real loss only in these words.
void note_complaint(ErrorCategory /*category*/, Goffset /*position*/, const char* message) {
    for (const char* sign : {"in flate stream", "Bad LZW stream", "in ASCII85", "in ASCIIHex",
                             "Unknown filter", "Weird page contents", "XObject '", "No font in show",
                             "Missing language pack", "JBIG2 stream", "opening JPX Stream."}) {
        has_loss |= std::string_view(message).find(sign) != npos;
    }
}

/// Before AES-256, a password is in PDFDocEncoding.
std::string in_pdf_encoding(std::string_view password) {
    std::string narrow;
    for (size_t at = 0; at < password.size();) {
        const Unicode character = next_character(password, at);
        const Unicode* code = std::ranges::find(pdfDocEncoding, character);
        narrow += static_cast<char>(code != std::end(pdfDocEncoding) ? code - pdfDocEncoding : character);
    }
    return narrow;
}

}  // namespace

bool take_loss() {
    return std::exchange(has_loss, false);
}

PdfDocument::PdfDocument(const Input& input) : content_(input.content) {
    static const GlobalParamsIniter poppler(note_complaint);
    if (content_.file() != nullptr) {
        const int descriptor = ::fcntl(file_of(input).descriptor(), F_DUPFD_CLOEXEC, 0);
        if (descriptor < 0) throw Trouble(Status::unreadable, SystemError("open", {}).cause());
        file_ = GooFile::open(descriptor);
    }
    open();
    if (document_->getErrorCode() == errEncrypted) try_passwords(input.settings->passwords);
    // A new trailer would lack the key.
    if (!has_pages() && !(document_->isOk() && document_->isEncrypted())) salvage();
    if (!document_->isOk()) {
        throw Trouble(Status::corrupt,
                      is_cut_short() ? "the PDF is cut short" : "the PDF's catalog is missing or damaged");
    }
}

void PdfDocument::open(const std::optional<GooString>& password) {
    const std::string_view bytes = mended_.empty() ? content_.bytes() : mended_;
    BaseStream* stream = nullptr;
    if (file_ && mended_.empty()) {
        stream =
            new FileStream(file_.get(), 0, false, static_cast<Goffset>(content_.size()), Object(objNull));
    } else {
        stream = new MemStream(bytes.data(), 0, static_cast<Goffset>(bytes.size()), Object(objNull));
    }
    document_ = std::make_unique<PDFDoc>(stream, password, password);
}

void PdfDocument::try_passwords(const std::vector<std::string>& passwords) {
    const auto opens = [this](const std::string& password) {
        open(std::optional<GooString>(std::in_place, password));
        return document_->getErrorCode() != errEncrypted;
    };
    for (const std::string& password : passwords) {
        const std::string narrow = in_pdf_encoding(password);
        if (opens(password) || (narrow != password && opens(narrow))) return;
    }
    throw Trouble(Status::encrypted,
                  passwords.empty() ? "it needs a password" : "none of the passwords opens it");
}

bool PdfDocument::has_pages() const {
    return document_->isOk() && document_->getNumPages() > 0 && document_->getPage(1) != nullptr;
}

void PdfDocument::salvage() {
    constexpr size_t largest_mended = size_t{256} << 20;
    std::string buffer;
    const std::string_view bytes = content_.read(0, largest_mended, buffer);
    for (const std::string& ending : substitute_endings(bytes)) {
        document_.reset();
        mended_.assign(bytes).append(ending);
        open();
        if (has_pages()) return;
    }
    // Later pages and attachments may still be there.
    document_.reset();
    mended_.clear();
    open();
}

std::string PdfDocument::wrapping() const {
    constexpr uint64_t reach = 1024;
    constexpr std::string_view end_mark = "%%EOF";
    std::string buffer;
    const std::string_view head = content_.read(0, reach, buffer);
    const size_t start = head.find("%PDF-");
    if (start == 0 || start == npos) return {};
    const std::string before(head.substr(0, start));
    const std::string_view tail =
        content_.read(content_.size() - std::min(content_.size(), reach), reach, buffer);
    const size_t end = tail.rfind(end_mark);
    return end == npos ? before : before + std::string(tail.substr(end + end_mark.size()));
}

bool PdfDocument::is_cut_short() const {
    constexpr uint64_t tail_size = uint64_t{256} << 10;
    std::string buffer;
    const std::string_view tail =
        content_.read(content_.size() - std::min(content_.size(), tail_size), tail_size, buffer);
    const size_t end = tail.rfind("startxref");
    return end == npos || tail.find(" obj", end) != npos;
}

}  // namespace windrow::formats
