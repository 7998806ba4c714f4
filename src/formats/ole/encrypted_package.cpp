// An Office Open XML file under standard or agile encryption, as in [MS-OFFCRYPTO].
#include <fmt/core.h>
#include <glib.h>
#include <openssl/evp.h>

#include <charconv>
#include <map>

#include "base/file.h"
#include "base/scratch.h"
#include "extract/identify/identify.h"
#include "formats/ole/binary.h"
#include "formats/ole/crypto.h"
#include "formats/ole/formats.h"
#include "formats/sdk/registry.h"
#include "model/parse_settings.h"

namespace windrow::formats::ole {
namespace {

constexpr size_t segment_size = 4096;

using DecryptSegment = std::function<std::string(uint32_t number, std::string_view bytes)>;

std::string stretch(const Hash& hash, std::string_view salt, std::string_view password, uint32_t rounds,
                    Sink& sink) {
    sink.allow_seconds(1 + rounds / 500'000);
    std::string digest = hash(salt, password);
    for (uint32_t round = 0; round < rounds; ++round) digest = hash(bytes_of(round), digest);
    return digest;
}

DecryptSegment unlock_standard(std::string_view info, const ParseSettings& settings, Sink& sink) {
    const CryptoApiHeader header(info);
    const Hash sha1("SHA1");
    for (const std::string& password : passwords_to_try(settings)) {
        const std::string digest = sha1(stretch(sha1, header.salt, password, 50'000, sink), bytes_of(0U));
        std::string key;
        for (const char pad : {'\x36', '\x5C'}) {
            std::string padded(64, pad);
            for (size_t index = 0; index < digest.size(); ++index)
                padded[index] = static_cast<char>(pad ^ digest[index]);
            key += sha1(padded);
        }
        key.resize(header.key_size);
        if (is_verified(decrypt_aes(key, {}, header.verifier), sha1))
            return [key](uint32_t, std::string_view bytes) { return decrypt_aes(key, {}, bytes); };
    }
    throw_locked(settings);
}

/// The attributes of an element of the agile descriptor.
struct Parameters {
    std::map<std::string, std::string> attributes;

    const std::string& text(const std::string& name) const {
        const auto found = attributes.find(name);
        if (found == attributes.end()) throw_unknown_cipher();
        return found->second;
    }

    uint32_t number(const std::string& name, uint32_t most) const {
        const std::string& digits = text(name);
        uint32_t value = UINT32_MAX;
        std::from_chars(digits.data(), digits.data() + digits.size(), value);
        if (value > most) throw_unknown_cipher();
        return value;
    }

    std::string bytes(const std::string& name) const {
        std::string value = text(name);
        gsize size = 0;
        if (value.size() > 1) g_base64_decode_inplace(value.data(), &size);
        return value.substr(0, size);
    }

    size_t key_size() const {
        if (text("cipherAlgorithm") != "AES" || text("cipherChaining") != "ChainingModeCBC")
            throw_unknown_cipher();
        return number("keyBits", 256) / 8;
    }
};

struct Descriptor {
    Parameters data;
    Parameters password;
};

Descriptor parse_descriptor(std::string_view xml) {
    GMarkupParser parser{};
    parser.start_element = [](GMarkupParseContext*, const char* element, const char** names,
                              const char** values, void* target, GError**) {
        Parameters parameters;
        for (; *names != nullptr; ++names, ++values) parameters.attributes[*names] = *values;
        auto& descriptor = *static_cast<Descriptor*>(target);
        if (std::string_view(element).ends_with("keyData")) descriptor.data = parameters;
        if (parameters.attributes.contains("spinCount")) descriptor.password = parameters;
    };
    Descriptor descriptor;
    xml = from(xml, xml.find('<'));
    GMarkupParseContext* context = g_markup_parse_context_new(&parser, {}, &descriptor, nullptr);
    g_markup_parse_context_parse(context, xml.data(), static_cast<gssize>(xml.size()), nullptr);
    g_markup_parse_context_free(context);
    return descriptor;
}

std::string fitted(std::string bytes, size_t size) {
    bytes.resize(size, '\x36');
    return bytes;
}

DecryptSegment unlock_agile(std::string_view xml, const ParseSettings& settings, Sink& sink) {
    const Descriptor descriptor = parse_descriptor(xml);
    const Parameters& lock = descriptor.password;
    const Hash hash(lock.text("hashAlgorithm"));
    const std::string salt = lock.bytes("saltValue");
    for (const std::string& password : passwords_to_try(settings)) {
        const std::string digest = stretch(hash, salt, password, lock.number("spinCount", 10'000'000), sink);
        const auto decrypt = [&](const std::string& name, std::string_view purpose) {
            return decrypt_aes(fitted(hash(digest, purpose), lock.key_size()), fitted(salt, aes_block_size),
                               lock.bytes(name));
        };
        const std::string verifier =
            decrypt("encryptedVerifierHashInput", "\xFE\xA7\xD2\x76\x3B\x4B\x9E\x79");
        if (!decrypt("encryptedVerifierHashValue", "\xD7\xAA\x0F\x6D\x30\x61\x34\x4E")
                 .starts_with(hash(verifier.substr(0, salt.size()))))
            continue;
        return [key = fitted(decrypt("encryptedKeyValue", "\x14\x6E\x0B\xE7\xAB\xAC\xD0\xD6"),
                             descriptor.data.key_size()),
                data_hash = std::make_shared<Hash>(descriptor.data.text("hashAlgorithm")),
                data_salt = descriptor.data.bytes("saltValue")](uint32_t number, std::string_view bytes) {
            return decrypt_aes(key, fitted((*data_hash)(data_salt, bytes_of(number)), aes_block_size), bytes);
        };
    }
    throw_locked(settings);
}

DecryptSegment unlock(const Storage& root, const ParseSettings& settings, Sink& sink) {
    const auto info = root.read("EncryptionInfo");
    if (!info) throw Trouble(Status::encrypted, "it is under rights management");
    switch (at<uint16_t>(*info, 2)) {
        case 2: return unlock_standard(*info, settings, sink);
        case 4: return unlock_agile(from(*info, 8), settings, sink);
        default: throw_unknown_cipher();
    }
}

/// Returns how many bytes the package should have.
uint64_t decrypt_package(const Storage& root, const DecryptSegment& decrypt, const File& target) {
    std::optional<uint64_t> size;
    std::string pending;
    uint32_t segment = 0;
    const auto write = [&](size_t count) {
        const uint64_t offset = uint64_t{segment} * segment_size;
        std::string plain;
        for (size_t done = 0; done < count; done += segment_size)
            plain += decrypt(segment++, std::string_view(pending).substr(done, segment_size));
        target.write_at(offset, plain);
        pending.erase(0, count);
    };
    root.read("EncryptedPackage", [&](std::string_view bytes) {
        pending += size ? bytes : from(bytes, sizeof(uint64_t));
        if (!size) size = at<uint64_t>(bytes, 0);
        write(pending.size() - pending.size() % segment_size);
    });
    write(pending.size());
    if (!size) throw Trouble(Status::corrupt, "its encrypted package is missing");
    return *size;
}

}  // namespace

void parse_encrypted_package(const Input& input, Sink& sink) try {
    const Storage root(input.content);
    const DecryptSegment decrypt = unlock(root, *input.settings, sink);
    // Without a name, so that no plain copy outlives a crash.
    const File file = File::create_unnamed(input.settings->scratch);
    const uint64_t size = decrypt_package(root, decrypt, file);
    check_writes(file);

    Input package = input;
    package.content = Content(file, std::min(size, file.size()));
    package.source = {};
    const std::string type =
        refine_type(package.content, extract::identify(package.content, {}, {}, input.settings->schema));
    if (type == encrypted_type) throw Trouble(Status::corrupt, "it holds another encrypted package");
    package.type = type;
    parse_as_typed(package, sink);
    if (file.size() < size) throw Trouble(Status::partial, "its encrypted package is cut short");
} catch (const DamageError&) {
    throw Trouble(Status::corrupt, "its encryption header is damaged");
}

}  // namespace windrow::formats::ole
