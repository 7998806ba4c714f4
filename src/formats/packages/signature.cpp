#include <array>

#include "formats/packages/formats.h"

namespace windrow::formats {
namespace {

/// Takes what the signer wrote, and the names from the certificate. The rest is digests and keys.
class SignatureReader : public XmlReader {
  public:
    explicit SignatureReader(Prose& prose) : prose_(prose) {}

  private:
    void start(const Element& element) override {
        constexpr auto names = std::to_array<std::string_view>(
            {"SignatureText", "SignatureComments", "DelegateSuggestedSigner", "DelegateSuggestedSignerEmail",
             "description", "ClaimedRole", "Address1", "Address2", "City", "X509SubjectName",
             "X509IssuerName"});
        holds_words_ = std::ranges::find(names, element.name) != names.end();
    }

    void text(std::string_view text) override {
        if (holds_words_) prose_.add(text);
    }

    void end(std::string_view /*name*/) override {
        if (std::exchange(holds_words_, false)) prose_.close_paragraph();
    }

    Prose& prose_;
    bool holds_words_ = false;
};

}  // namespace

void read_signature(Package& package, Part& part) {
    package.read_xml(part, SignatureReader(package.prose));
}

}  // namespace windrow::formats
