#pragma once

#include <openssl/evp.h>
#include <zlib.h>

#include <array>
#include <map>
#include <numeric>

#include "base/bytes.h"
#include "formats/ole/storage.h"
#include "model/parse_settings.h"
#include "recorder.h"

// Writes compound files and the records within them.
namespace windrow {

using namespace formats;

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

inline std::string u16(size_t value) {
    return std::string(bytes_of(static_cast<uint16_t>(value)));
}

inline std::string u32(size_t value) {
    return std::string(bytes_of(static_cast<uint32_t>(value)));
}

inline std::string zeros(size_t size) {
    return std::string(size, '\0');
}

inline std::string wide(std::u16string_view text) {
    return std::string(bytes_of_array<char16_t>(text));
}

using Streams = std::map<std::string, std::string>;

/// A path such as "a/b" puts its stream in a storage.
inline std::string compound(const Streams& streams) {
    StorageWriter writer;
    std::string open;
    for (const auto& [path, bytes] : streams) {
        for (; !path.starts_with(open); writer.leave()) open.resize(open.rfind('/', open.size() - 2) + 1);
        for (size_t slash = 0; (slash = path.find('/', open.size())) != std::string::npos;
             open = path.substr(0, slash + 1))
            writer.enter(path.substr(open.size(), slash - open.size()));
        writer.add(path.substr(open.size()), bytes);
    }
    for (auto depth = std::ranges::count(open, '/'); depth > 0; --depth) writer.leave();
    return writer.finish();
}

inline std::string body(const Recorder& recorder) {
    const Strings values = recorder.of(Field::body);
    return std::accumulate(values.begin(), values.end(), ""s);
}

/// Any other exception than Trouble fails the test, and so does a breach of the sink's contract.
inline void read_cut_and_mutated(const Streams& whole) {
    std::mt19937 random(19);
    for (const auto& [name, bytes] : whole) {
        for (int round = 0; round < 60 && !bytes.empty(); ++round) {
            Streams streams = whole;
            std::string& damaged = streams[name];
            for (int left = 1 + round % 4; left > 0; --left)
                damaged[random() % damaged.size()] = static_cast<char>(random());
            if (round % 3 == 0) damaged.resize(random() % damaged.size());
            EXPECT_NO_THROW(parse(compound(streams))) << name << " in round " << round;
        }
    }
}

inline std::string counted(std::u16string_view text) {
    return u16(text.size()) + wide(text);
}

inline std::string packaged(const std::string& name, const std::string& bytes) {
    const std::string native = u16(2) + name + '\0' + "C:\\x" + '\0' + u16(0) + u16(3) + u32(2) + "t" + '\0' +
                               u32(bytes.size()) + bytes;
    return u32(native.size()) + native;
}

inline std::string compressed(const std::string& object) {
    std::string packed = zeros(compressBound(object.size()));
    uLongf size = packed.size();
    compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(object.data()),
             object.size());
    return u32(object.size()) + packed.substr(0, size);
}

inline std::string digest(const EVP_MD* method, const std::string& bytes) {
    std::string result = zeros(EVP_MD_get_size(method));
    EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(result.data()), nullptr, method,
               nullptr);
    return result;
}

inline std::string aes(const std::string& key, const std::string& iv, std::string bytes) {
    bytes.resize((bytes.size() + 15) / 16 * 16);
    auto* data = reinterpret_cast<unsigned char*>(bytes.data());
    EVP_CIPHER_CTX* context = EVP_CIPHER_CTX_new();
    EVP_EncryptInit(context, iv.empty() ? EVP_aes_128_ecb() : EVP_aes_128_cbc(),
                    reinterpret_cast<const unsigned char*>(key.data()),
                    reinterpret_cast<const unsigned char*>(iv.data()));
    int size = 0;
    EVP_EncryptUpdate(context, data, &size, data, static_cast<int>(bytes.size()));
    EVP_CIPHER_CTX_free(context);
    return bytes;
}

inline std::string rc4(const std::string& key, std::string bytes) {
    std::array<uint8_t, 256> box{};
    std::iota(box.begin(), box.end(), 0);
    for (size_t i = 0, j = 0; i < 256; ++i)
        std::swap(box[i], box[j = (j + box[i] + static_cast<uint8_t>(key[i % key.size()])) % 256]);
    for (size_t n = 0, j = 0; n < bytes.size(); ++n) {
        const size_t i = (n + 1) % 256;
        std::swap(box[i], box[j = (j + box[i]) % 256]);
        bytes[n] = static_cast<char>(bytes[n] ^ box[(box[i] + box[j]) % 256]);
    }
    return bytes;
}

inline const std::string salt = "0123456789abcdef";
inline const std::string verifier = "sixteen at will.";

inline std::string crypto_api_header(const std::string& encrypted_verifier) {
    return u16(4) + u16(2) + u32(4) + u32(32) + zeros(16) + u32(128) + zeros(12) + u32(16) + salt +
           encrypted_verifier.substr(0, 16) + u32(20) + encrypted_verifier.substr(16);
}

inline std::string crypto_api_rc4(std::u16string_view password, size_t block, const std::string& bytes) {
    return rc4(digest(EVP_sha1(), digest(EVP_sha1(), salt + wide(password)) + u32(block)).substr(0, 16),
               bytes);
}

inline std::string rc4_header(std::u16string_view password) {
    return crypto_api_header(crypto_api_rc4(password, 0, verifier + digest(EVP_sha1(), verifier)));
}

inline ParseSettings with_passwords(Strings passwords) {
    ParseSettings settings;
    settings.passwords = std::move(passwords);
    return settings;
}

struct TextRun {
    std::u16string text;
    std::string modifiers = {};
};

inline const std::string deleted = u16(0x0800) + "\1";
inline const std::string inserted = u16(0x0801) + "\1";

/// The header, a page of formatting at 1024, and one piece of text at 1536.
inline std::map<std::string, std::string> word_streams(const std::vector<TextRun>& runs) {
    std::string text;
    std::string bounds = u32(1536);
    std::string places;
    std::string formats;
    for (const TextRun& run : runs) {
        text += wide(run.text);
        bounds += u32(1536 + text.size());
        places += static_cast<char>((256 + formats.size()) / 2);
        formats += static_cast<char>(run.modifiers.size()) + run.modifiers;
        formats.resize((formats.size() + 1) / 2 * 2);
    }
    std::string document = zeros(1536) + text;
    const auto put = [&](size_t offset, const std::string& bytes) {
        document.replace(offset, bytes.size(), bytes);
    };
    put(0, u16(0xA5EC) + u16(193));
    put(0xFA, u32(0) + u32(12));
    put(0x1A2, u32(12) + u32(21));
    put(1024, bounds + places);
    put(1280, formats);
    document[1535] = static_cast<char>(runs.size());
    return {{"WordDocument", document},
            {"0Table", u32(1536) + u32(document.size()) + u32(2) + "\2" + u32(16) + u32(0) +
                           u32(text.size() / 2) + u16(0) + u32(1536) + u16(0)}};
}

inline std::string biff(size_t type, const std::string& data = {}) {
    return u16(type) + u16(data.size()) + data;
}

inline const std::string begin_8 = biff(0x809, u16(0x600) + zeros(14));
inline const std::string end_of_sheet = biff(0x0A);

inline std::string cell(size_t type, size_t row, size_t column, const std::string& value, size_t format = 0) {
    return biff(type, u16(row) + u16(column) + u16(format) + value);
}

inline std::string real(double value) {
    return std::string(bytes_of(std::bit_cast<uint64_t>(value)));
}

inline std::string workbook() {
    const auto format = [](size_t id) { return biff(0xE0, u16(0) + u16(id)); };
    return begin_8 + format(0) + format(14) + format(9) + biff(0x85, u32(0) + "\1\0\6\0Secret"s) +
           biff(0xFC, u32(1) + u32(1) + u16(6) + "\0caf\xE9"s) + biff(0x3C, "\1" + wide(u"日本")) +
           end_of_sheet + begin_8 + biff(0x14, u16(13) + "\0&LLeft&R&12Up"s) + cell(0xFD, 0, 0, u32(0)) +
           cell(0x203, 0, 1, real(0.1 + 0.2)) + cell(0x27E, 1, 0, u32(37072 << 2 | 2), 1) +
           cell(0x27E, 1, 2, u32(15 << 2 | 3), 2) + biff(0x1B6, zeros(10) + u16(6) + zeros(6)) +
           biff(0x3C, "\0remark"s) + end_of_sheet;
}

inline std::string record(size_t type, const std::string& data, size_t version_and_instance = 0) {
    return u16(version_and_instance) + u16(type) + u32(data.size()) + data;
}

inline std::string metafile_description(size_t size) {
    return u32(size) + zeros(28) + "\0\xFE"s;
}

inline std::string slide(const std::string& atoms) {
    return record(0x03EE, atoms, 0xF);
}

/// `stale` lies in the stream, but not in its directory. If `is_encrypted`, the last record is the header.
inline std::string presentation(const Strings& records, const std::string& stale = {},
                                bool is_encrypted = false, const std::string& pictures = {}) {
    std::string stream = stale;
    std::string directory = u32(1 | records.size() << 20);
    for (const std::string& top : records) {
        directory += u32(stream.size());
        stream += top;
    }
    const size_t directory_offset = stream.size();
    stream += record(0x1772, directory);
    const std::string user = zeros(16) + u32(stream.size());
    stream += record(
        0x0FF5, zeros(12) + u32(directory_offset) + zeros(12) + (is_encrypted ? u32(records.size()) : ""));
    return compound({{"PowerPoint Document", stream}, {"Current User", user}, {"Pictures", pictures}});
}

}  // namespace windrow
