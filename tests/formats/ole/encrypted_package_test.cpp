#include "ole_writer.h"

namespace windrow {
namespace {

std::string stretched(size_t rounds) {
    std::string hash = digest(EVP_sha1(), salt + wide(u"key"));
    for (size_t round = 0; round < rounds; ++round) hash = digest(EVP_sha1(), u32(round).append(hash));
    return hash;
}

void expect_opens(const std::string& info, const std::string& encrypted, const std::string& plain) {
    const std::string file =
        compound({{"EncryptionInfo", info}, {"EncryptedPackage", u32(plain.size()) + u32(0) + encrypted}});
    EXPECT_EQ(parse(file).outcome.status, Status::encrypted);
    const Recorder found = parse(file, {}, {}, with_passwords({"key"}));
    EXPECT_TRUE(found.outcome.ok() && body(found) == plain) << found.outcome.reason;
}

TEST(EncryptedPackage, Standard) {
    std::string padded = digest(EVP_sha1(), stretched(50'000) + u32(0)) + zeros(44);
    for (char& byte : padded) byte ^= 0x36;
    const std::string key = digest(EVP_sha1(), padded);
    const std::string plain = repeated("plain words\n", 30'000);
    expect_opens(crypto_api_header(aes(key, {}, verifier + digest(EVP_sha1(), verifier))),
                 aes(key, {}, plain), plain);
}

TEST(EncryptedPackage, Agile) {
    const auto base64 = [](const std::string& bytes) {
        std::string text = zeros(2 * bytes.size());
        text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                                    reinterpret_cast<const unsigned char*>(bytes.data()),
                                    static_cast<int>(bytes.size())));
        return text;
    };
    const auto locked = [&](const std::string& purpose, const std::string& bytes) {
        return base64(aes(digest(EVP_sha1(), stretched(10) + *from_hex(purpose)), salt, bytes));
    };
    const std::string key = "the package key.";
    const std::string common =
        " keyBits='128' cipherAlgorithm='AES' cipherChaining='ChainingModeCBC' hashAlgorithm='SHA1' "
        "saltValue='" +
        base64(salt) + "'/>";
    const std::string xml =
        "<?xml version='1.0'?>\r\n<encryption><keyData" + common +
        "<p:encryptedKey spinCount='10' encryptedVerifierHashInput='" + locked("fea7d2763b4b9e79", verifier) +
        "' encryptedVerifierHashValue='" + locked("d7aa0f6d3061344e", digest(EVP_sha1(), verifier)) +
        "' encryptedKeyValue='" + locked("146e0be7abacd0d6", key) + "'" + common + "</encryption>";
    const std::string plain = repeated("plain words\n", 500);
    std::string encrypted;
    for (const size_t segment : {0, 1})
        encrypted += aes(key, digest(EVP_sha1(), salt + u32(segment)), plain.substr(segment * 4096, 4096));
    expect_opens(u16(4) + u16(4) + u32(0x40) + xml, encrypted, plain);
}

}  // namespace
}  // namespace windrow
