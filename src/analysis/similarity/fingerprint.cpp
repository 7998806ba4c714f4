#include "analysis/similarity/fingerprint.h"

// The newer calls would bring all of OpenSSL into a search's start.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <algorithm>
#include <vector>

#include "analysis/keys/cull_keys.h"
#include "analysis/similarity/message_body.h"
#include "analysis/words/folding.h"
#include "base/ascii.h"
#include "base/checksum.h"
#include "model/document.h"
#include "model/produced_files.h"

namespace windrow::analysis {
namespace {

/// Not a faster hash: whoever sends mail could then make one message hide behind another.
Hash<16> secure_hash(std::string_view bytes) {
    SHA256_CTX context;
    SHA256_Init(&context);
    SHA256_Update(&context, bytes.data(), bytes.size());
    Hash<32> digest;
    SHA256_Final(digest.value.data(), &context);
    return load<Hash<16>>(digest.bytes().data());
}

/// The address of a mailbox, or its name if it has none. Stores and address books rewrite the names.
std::string identity_of(std::string_view mailbox) {
    const size_t start = mailbox.find('<');
    if (start != std::string_view::npos && mailbox.find('>') == mailbox.size() - 1)
        mailbox = mailbox.substr(start + 1, mailbox.size() - start - 2);
    std::string identity;
    append_visible(identity, fold_case(mailbox));
    std::erase(identity, '"');
    // Windrow writes an Exchange name so, to make an address of it.
    if (identity.ends_with("@ex")) identity.resize(identity.size() - 3);
    // Outlook quotes an address that stands in for a name.
    if (identity.size() > 2 && identity.starts_with('\'') && identity.ends_with('\''))
        identity = identity.substr(1, identity.size() - 2);
    return identity == "undisclosed-recipients" || identity == "undisclosedrecipients" ? "" : identity;
}

/// None if it has no heading to go by.
Hash<16> hash_message(std::string_view document, const CullRules& rules) {
    std::vector<std::string> heading;
    heading.reserve(8);
    std::vector<std::string_view> body;
    const auto add = [&](Field field, std::string value) {
        if (!value.empty()) heading.push_back(static_cast<char>(field) + std::move(value));
    };
    DocumentReader reader(document);
    for (Span span; reader.next(span);) {
        const Field field = span.field;
        if (field == Field::body) {
            body.push_back(span.text);
        } else if (field == Field::from || field == Field::to || field == Field::cc ||
                   (field == Field::bcc && rules.bcc)) {
            add(field, identity_of(span.text));
        } else if (field == Field::subject || (field == Field::date && rules.date)) {
            std::string value;
            append_visible(value, span.text);
            add(field, std::move(value));
        }
    }
    if (heading.empty()) return {};
    std::ranges::sort(heading);
    heading.erase(std::unique(heading.begin(), heading.end()), heading.end());

    // No value holds a line end.
    thread_local std::string content;
    content.clear();
    for (const std::string& value : heading) (content += value) += '\n';
    content += '\n';
    append_message_body(content, std::move(body));
    return secure_hash(content);
}

/// 0 for a name that a format made up, which is not among the spans.
uint64_t hash_name(std::string_view document) {
    DocumentReader reader(document);
    for (Span span; reader.next(span);) {
        if (span.field == Field::name) return hash64(fold_case(span.text));
    }
    return 0;
}

}  // namespace

bool has_whole_bytes(const Item& item) {
    const Status status = item.outcome.status;
    if (!item.digests.sha256 || status == Status::unreadable) return false;
    // Some file systems call a file empty that is not.
    if (status == Status::partial && item.size == 0) return false;
    return !item.parent || !is_trouble(status) || status == Status::pending ||
           status == Status::unsupported || status == Status::encrypted;
}

Hash<16> digest_of_bytes(const Item& item) {
    return load<Hash<16>>(item.digests.sha256.bytes().data());
}

std::string copy_key(const Hash<16>& content) {
    // Enough to find candidates, whose digests are then compared.
    constexpr size_t size = 6;
    return make_key(CullKey::copy, content.bytes().substr(0, size));
}

Fingerprint take_fingerprint(const Row& row, const CullRules& rules) {
    const Item& item = row.item;
    if (row.is_text_chunk) return {};
    Fingerprint fingerprint{.name = item.family == item.id ? 0 : hash_name(row.document)};
    // A received document must be answered for under its own number, so it is a copy of nothing.
    if (!has_whole_bytes(item) || is_produced(item)) return fingerprint;
    if (item.kind == Kind::message && item.outcome.ok() && DocumentReader(row.document).header().part == 0)
        fingerprint.content = hash_message(row.document, rules);
    if (!fingerprint.content) fingerprint.content = digest_of_bytes(item);
    return fingerprint;
}

}  // namespace windrow::analysis
