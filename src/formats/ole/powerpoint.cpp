// PowerPoint 97 and later, as in [MS-PPT].
#include <map>
#include <set>

#include "formats/ole/binary.h"
#include "formats/ole/crypto.h"
#include "formats/ole/drawing.h"
#include "formats/ole/formats.h"
#include "model/parse_settings.h"

namespace windrow::formats::ole {
namespace {

enum Record : uint16_t {
    show_settings = 0x03F9,
    wide_text = 0x0FA0,
    narrow_text = 0x0FA8,
    string = 0x0FBA,
    hyperlink = 0x0FD7,
    headers_and_footers = 0x0FD9,
    user_edit = 0x0FF5,
    object_storage = 0x1011,
    tag_data = 0x138B,
    object_directory = 0x1772,
    comment = 0x2EE0,
    encryption = 0x2F14,
    shape_properties = 0xF00B,
};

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
            for (uint32_t number = 0; number < run >> 20; ++number)
                directory.offsets.try_emplace((run & 0xFFFFF) + number, entries.fixed<uint32_t>());
        }
        if ((offset = at<uint32_t>(edit, 8)) == 0) return directory;
    }
    throw Trouble(Status::corrupt, "its list of edits runs in a circle");
}

class SlideReader {
  public:
    explicit SlideReader(Findings& findings) : findings_(findings) {}

    void read(std::string_view records, uint16_t parent = 0, int depth = 0) {
        constexpr int deepest = 200;
        if (depth > deepest) throw Trouble(Status::limit, "its records are nested too deeply");
        while (records.size() >= header_size) {
            const auto header = at<RecordHeader>(records, 0);
            const std::string_view record = records.substr(0, header_size + header.size);
            const std::string_view data = record.substr(header_size);
            records.remove_prefix(record.size());
            // Other programs may keep anything in a tag.
            if (data.size() < header.size && parent != tag_data)
                findings_.note({Status::corrupt, "one of its records is cut short"});
            if (header.is_container() || header.type == tag_data) {
                read(data, header.type, depth + 1);
            } else if (header.type == shape_properties) {
                read_shape_text(record, findings_);
            } else {
                read_atom(header, data, parent);
            }
        }
    }

    void give_objects() {
        if (!objects_.empty()) findings_.expect_children(objects_.size());
        for (const Object& object : objects_) {
            (object.is_compressed ? give_compressed_object : give_object_file)(object.bytes, findings_);
        }
    }

  private:
    struct Object {
        std::string_view bytes;
        bool is_compressed;
    };

    void read_atom(RecordHeader header, std::string_view data, uint16_t parent) {
        constexpr unsigned initials = 2;
        switch (header.type) {
            case wide_text: return add_text(from_utf16(data));
            case narrow_text: return add_text(from_narrow_utf16(data));
            case string:
                if (parent == headers_and_footers || parent == hyperlink ||
                    (parent == comment && header.instance() != initials))
                    add_text(from_utf16(data));
                return;
            case show_settings:
                if (data.size() > 10 && (data[10] & 4) != 0) findings_.flag(flags::hidden);
                return;
            case object_storage: return objects_.push_back({data, header.instance() == 1});
            default: return;
        }
    }

    void add_text(const std::string& text) {
        // A master's prompts, and the stand-in for a slide number or date.
        if (!text.starts_with("Click to edit Master ") && text != "*") findings_.line(text);
    }

    Findings& findings_;
    std::vector<Object> objects_;
};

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

    SlideReader reader(findings);
    if (directory.offsets.empty()) findings.attempt([&] { reader.read(stream); });
    uint64_t total = 0;
    for (const auto& entry : directory.offsets) {
        findings.attempt([&] {
            const uint32_t offset = entry.second;
            std::string header(part(stream, offset, header_size));
            if (key) key->decrypt_block(entry.first, header);
            const std::string_view record =
                from(stream, offset).substr(0, header_size + at<RecordHeader>(header, 0).size);
            if ((total += record.size()) > 2 * stream.size())
                throw Trouble(Status::corrupt, "its slides overlap");
            if (key) key->decrypt_block(entry.first, {&stream[offset], record.size()});
            reader.read(record);
        });
    }
    reader.give_objects();

    std::string pictures = findings.salvage(root, "Pictures");
    if (key) findings.attempt([&] { decrypt_pictures(pictures, *key); });
    give_pictures(pictures, findings);
}

}  // namespace

void read_powerpoint(const Storage& root, const Input& input, Findings& findings) {
    // A file saved for both PowerPoint 95 and 97 has the newer one inside.
    read_presentation(root.storage("PP97_DUALSTORAGE").value_or(root), input, findings);
}

}  // namespace windrow::formats::ole
