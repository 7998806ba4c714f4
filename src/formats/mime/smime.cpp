#include <openssl/cms.h>
#include <openssl/x509v3.h>

#include <memory>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "extract/identify/file_types.h"
#include "extract/identify/mail_syntax.h"
#include "formats/builtin/mail/eml.h"
#include "formats/builtin/mail/text_with_files.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/mime/mime.h"

// Signatures are not verified: the content is evidence whoever signed it.
namespace windrow::formats {
namespace {

constexpr uint64_t largest_file = uint64_t{256} << 20;

using Envelope = std::unique_ptr<CMS_ContentInfo, decltype(&CMS_ContentInfo_free)>;

/// Where the text goes on after the base64 of `size` bytes that starts at `at`, and after PEM's last line.
uint64_t end_of_base64(extract::Window& window, uint64_t at, uint64_t size) {
    const auto next = [&] { return at < window.size() ? window.first({at}, 1)[0] : '\0'; };
    for (uint64_t digits = (4 * size + 2) / 3; digits > 0 && at < window.size(); ++at)
        digits -= extract::is_base64_character(next()) && next() != '=' ? 1 : 0;
    while (next() == '=' || is_space(next())) ++at;
    constexpr std::string_view last_line = "-----END ";
    if (at >= window.size() || window.first({at}, last_line.size()) != last_line) return at;
    while (next() != '\0' && next() != '\n' && next() != '\r') ++at;
    while (is_space(next())) ++at;
    return at;
}

/// `rest` gets the range of any text that follows it, if it is in PEM or bare base64.
Envelope open_envelope(const Content& content, Slice& rest) {
    extract::Window window(content);
    const std::string_view head = window.first({}, 2 * extract::from_line_reach);
    const std::optional<size_t> base64 = extract::find_base64_pkcs7(head);
    std::string buffer;
    if (base64) {
        decode_transfer(window, {*base64, window.size()}, TransferEncoding::base64,
                        extract::line_end_of(head), [&](std::string_view bytes) { buffer += bytes; });
    }
    const std::string_view bytes = base64 ? buffer : content.read(0, largest_file, buffer);
    const auto* const start = reinterpret_cast<const unsigned char*>(bytes.data());
    const unsigned char* end = start;
    Envelope envelope(d2i_CMS_ContentInfo(nullptr, &end, static_cast<long>(bytes.size())),
                      CMS_ContentInfo_free);
    rest = {base64 ? end_of_base64(window, *base64, end - start) : content.size(), content.size()};
    return envelope;
}

int type_of(const Envelope& envelope) {
    return OBJ_obj2nid(CMS_get0_type(envelope.get()));
}

std::string_view bytes_in(const ASN1_STRING* string) {
    return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(string)),
            static_cast<size_t>(ASN1_STRING_length(string))};
}

void append_names(std::string& out, X509* certificate) {
    const X509_NAME* subject = X509_get_subject_name(certificate);
    for (int number = 0; number < X509_NAME_entry_count(subject); ++number) {
        unsigned char* text = nullptr;
        const int size =
            ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, number)));
        if (size > 0) out.append(reinterpret_cast<const char*>(text), size).append("\t");
        OPENSSL_free(text);
    }
    STACK_OF(OPENSSL_STRING)* addresses = X509_get1_email(certificate);
    for (int number = 0; number < sk_OPENSSL_STRING_num(addresses); ++number)
        out.append(sk_OPENSSL_STRING_value(addresses, number)).append("\t");
    X509_email_free(addresses);
    out += '\n';
}

/// Whom its certificates name, a line for each.
std::string holders_of(const Envelope& envelope) {
    std::string names;
    STACK_OF(X509)* certificates = CMS_get1_certs(envelope.get());
    for (int number = 0; number < sk_X509_num(certificates); ++number)
        append_names(names, sk_X509_value(certificates, number));
    sk_X509_pop_free(certificates, X509_free);
    return extract::to_utf8(names);
}

bool starts_as_mime(std::string_view bytes) {
    return to_lower(extract::header_name(bytes)).starts_with("content-") || extract::starts_as_mail(bytes) ||
           equal_ignoring_case(extract::header_name(bytes), "mime-version");
}

/// "deed.pdf.p7m" holds "deed.pdf".
Child signed_file(std::string_view name) {
    constexpr std::string_view ending = ".p7m";
    if (name.size() <= ending.size() || !to_lower(name).ends_with(ending)) return {1, "content", true};
    return {1, std::string(name.substr(0, name.size() - ending.size()))};
}

}  // namespace

std::string refine_smime(const Content& content) {
    constexpr uint64_t largest_signature = uint64_t{1} << 20;
    if (content.size() > largest_signature) return std::string(extract::types::smime);
    Slice rest;
    const Envelope envelope = open_envelope(content, rest);
    const bool is_signature =
        envelope && type_of(envelope) == NID_pkcs7_signed && CMS_is_detached(envelope.get()) == 1;
    return std::string(is_signature ? signature_type : extract::types::smime);
}

void parse_smime(const Input& input, Sink& sink) {
    if (input.content.size() > largest_file)
        throw Trouble(Status::limit, "the signed data is larger than 256 MiB");
    Slice rest;
    const Envelope envelope = open_envelope(input.content, rest);
    if (!envelope) throw Trouble(Status::corrupt, "the PKCS #7 data is damaged");
    extract::Window window(input.content);
    read_text(window, rest, input.charset, sink);
    const int type = type_of(envelope);
    if (type == NID_pkcs7_enveloped || type == NID_pkcs7_encrypted ||
        type == NID_id_smime_ct_authEnvelopedData)
        throw Trouble(Status::encrypted, "the message is encrypted");
    if (type != NID_pkcs7_signed)
        throw Trouble(Status::unsupported, "the PKCS #7 data is neither signed nor encrypted");

    ASN1_OCTET_STRING** content = CMS_get0_content(envelope.get());
    if (content == nullptr || *content == nullptr) return sink.value(Field::body, holders_of(envelope));
    const std::string_view bytes = bytes_in(*content);
    if (starts_as_mime(bytes)) {
        Input inner = input;
        inner.content = Content(bytes);
        return read_mime(inner, sink, MimeRole::signed_content);
    }
    sink.begin_child(signed_file(input.name));
    sink.child_bytes(bytes);
    sink.end_child({});
}

}  // namespace windrow::formats
