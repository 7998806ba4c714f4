// PowerPoint 97 and later, as in [MS-PPT].
#include <map>
#include <set>

#include "formats/ole/binary.h"
#include "formats/ole/crypto.h"
#include "formats/ole/drawing.h"
#include "formats/ole/formats.h"
#include "formats/ole/pictures.h"
#include "formats/ole/slides.h"
#include "model/parse_settings.h"

namespace windrow::formats::ole {
namespace {

enum Record : uint16_t { user_edit = 0x0FF5, object_directory = 0x1772, encryption = 0x2F14 };

constexpr size_t header_size = sizeof(RecordHeader);

std::string_view record_at(std::string_view stream, uint64_t offset, Record type) {
    const auto header = at<RecordHeader>(stream, offset);
    if (header.type != type) throw Trouble(Status::corrupt, "its list of slides is damaged");
    return part(stream, offset + header_size, header.size);
}

/// Where the top-level records are. A fast save leaves older versions of them in the stream.
struct Directory {
    /// By id.
    std::map<uint32_t, uint32_t> offsets;
    /// Those of the older versions, with their ids.
    std::map<uint32_t, uint32_t> superseded;
    std::optional<uint32_t> encryption_id;
};

Directory read_directory(std::string_view stream, std::string_view current_user) {
    Directory directory;
    std::set<uint32_t> seen;
    uint64_t listed = 0;
    for (auto offset = at<uint32_t>(current_user, 16); seen.insert(offset).second;) {
        const std::string_view edit = record_at(stream, offset, user_edit);
        if (seen.size() == 1 && edit.size() >= 32) directory.encryption_id = at<uint32_t>(edit, 28);
        ByteReader entries(record_at(stream, at<uint32_t>(edit, 12), object_directory));
        if ((listed += entries.rest().size()) > stream.size()) break;
        while (!entries.done()) {
            const auto run = entries.fixed<uint32_t>();
            for (uint32_t number = 0; number < run >> 20; ++number) {
                const uint32_t id = (run & 0xFFFFF) + number;
                const auto place = entries.fixed<uint32_t>();
                if (directory.offsets.try_emplace(id, place).first->second != place)
                    directory.superseded.emplace(place, id);
            }
        }
        if ((offset = at<uint32_t>(edit, 8)) == 0) return directory;
    }
    throw Trouble(Status::corrupt, "its list of edits runs in a circle");
}

/// Each field of a picture is encrypted by itself.
void decrypt_pictures(std::string& stream, const Rc4Key& key) {
    for (size_t offset = 0; offset + header_size <= stream.size();) {
        key.decrypt_block(0, {&stream[offset], header_size});
        const auto header = at<RecordHeader>(stream, offset);
        offset += header_size;
        const size_t end = offset + part(stream, offset, header.size).size();
        for (const size_t field :
             {size_t{16}, header.digests_size() - 16, header.description_size(), size_t{header.size}}) {
            const size_t size = std::min(field, end - offset);
            key.decrypt_block(0, {&stream[offset], size});
            offset += size;
        }
    }
}

void read_presentation(const Storage& root, const Input& input, Findings& findings) {
    constexpr uint32_t encrypted_token = 0xF3D1C4DF;
    std::string stream = findings.salvage(root, "PowerPoint Document");
    const std::string user = root.head("Current User", 20);
    Directory directory;
    findings.attempt([&] {
        if (root.has("Header") && user.size() < 20)
            throw Trouble(Status::unsupported, "Windrow has no reader for PowerPoint 95");
        directory = read_directory(stream, user);
    });

    std::optional<Rc4Key> key;
    if (const auto entry = directory.offsets.extract(directory.encryption_id.value_or(UINT32_MAX))) {
        key.emplace(record_at(stream, entry.mapped(), encryption), *input.settings);
    } else if (user.size() == 20 && at<uint32_t>(user, 12) == encrypted_token) {
        throw Trouble(Status::encrypted, "its encryption header is damaged");
    }

    uint64_t total = 0;
    const auto open = [&](uint32_t id, uint32_t offset) {
        std::string header(part(stream, offset, header_size));
        if (key) key->decrypt_block(id, header);
        const std::string_view record =
            from(stream, offset).substr(0, header_size + at<RecordHeader>(header, 0).size);
        if ((total += record.size()) > 2 * stream.size())
            throw Trouble(Status::corrupt, "its slides overlap");
        if (key) key->decrypt_block(id, {&stream[offset], record.size()});
        return TopRecord{id, record};
    };
    std::vector<TopRecord> live;
    std::vector<TopRecord> superseded;
    if (directory.offsets.empty()) live.push_back({0, stream});
    for (const auto& entry : directory.offsets)
        findings.attempt([&] { live.push_back(open(entry.first, entry.second)); });
    for (const auto& entry : directory.superseded)
        findings.attempt([&] { superseded.push_back(open(entry.second, entry.first)); });
    SlideReader(findings).read(live, std::move(superseded));

    std::string pictures = findings.salvage(root, "Pictures");
    if (key) findings.attempt([&] { decrypt_pictures(pictures, *key); });
    give_pictures(pictures, findings);
    if (key) read_encrypted_summary(root, *key, findings);
}

}  // namespace

void read_powerpoint(const Storage& root, const Input& input, Findings& findings) {
    // A file saved for both PowerPoint 95 and 97 has the newer one inside.
    read_presentation(root.storage("PP97_DUALSTORAGE").value_or(root), input, findings);
}

}  // namespace windrow::formats::ole
