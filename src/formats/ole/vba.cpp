// VBA projects, as in [MS-OVBA]. libgsf's reader of them reports no damage and ignores their code page.
#include "formats/ole/vba.h"

#include <bit>
#include <set>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "formats/ole/binary.h"
#include "formats/ole/forms.h"
#include "formats/ole/loose_text.h"

namespace windrow::formats::ole {
namespace {

constexpr size_t largest_source = size_t{64} << 20;

[[noreturn]] void throw_damaged() {
    throw Trouble(Status::corrupt, "its macros are damaged");
}

void unpack_chunk(std::string_view chunk, std::string& out) {
    constexpr size_t largest_chunk = 4096;
    const size_t start = out.size();
    for (ByteReader reader(chunk); !reader.done();) {
        const auto copies = reader.fixed<uint8_t>();
        for (unsigned token = 0; token < 8 && !reader.done(); ++token) {
            if ((copies >> token & 1) == 0) {
                out += reader.fixed<char>();
                continue;
            }
            const size_t done = out.size() - start;
            if (done == 0 || done > largest_chunk) throw_damaged();
            // The distance takes as many bits as it can need so far, and the length takes the rest.
            const auto length_bits = 16 - std::max<unsigned>(std::bit_width(done - 1), 4);
            const auto copy = reader.fixed<uint16_t>();
            const size_t distance = (copy >> length_bits) + 1;
            if (distance > done) throw_damaged();
            for (size_t left = (copy & ((1U << length_bits) - 1)) + 3; left > 0; --left)
                out += out[out.size() - distance];
        }
    }
}

/// `out` keeps what came before any damage.
void unpack(std::string_view packed, std::string& out) {
    constexpr uint16_t compressed = 0x8000;
    if (!packed.starts_with('\1')) throw_damaged();
    for (packed.remove_prefix(1); packed.size() >= 2;) {
        const auto header = at<uint16_t>(packed, 0);
        if (header == 0) return;  // Padding.
        if ((header >> 12 & 7) != 3) throw_damaged();
        if (out.size() > largest_source) throw Trouble(Status::limit, "its macros are over 64 MiB");
        const size_t size = (header & 0xFFFU) + 1;
        const std::string_view chunk = packed.substr(2, size);
        if ((header & compressed) != 0) {
            unpack_chunk(chunk, out);
        } else {
            out += before_zero(chunk);
        }
        if (chunk.size() < size) throw_damaged();
        packed.remove_prefix(2 + size);
    }
}

/// Without the attributes that the editor adds and hides. Empty if there is nothing else.
std::string written_lines(std::string_view source) {
    std::string lines;
    bool has_code = false;
    for_each_line(source, [&](std::string_view line) {
        const bool is_written = !line.starts_with("Attribute ") || line.find("VB_Description") != line.npos;
        has_code = has_code || is_written;
        if (is_written || line.starts_with("Attribute VB_Name")) lines.append(line).append("\n");
    });
    return has_code ? lines : "";
}

class ProjectReader {
  public:
    ProjectReader(const Storage& modules, Findings& findings) : modules_(modules), findings_(findings) {}

    void read_modules() {
        std::string directory;
        findings_.attempt([&] { unpack(findings_.salvage(modules_, "dir"), directory); });
        for (ByteReader reader(directory); reader.rest().size() >= 6;) {
            const auto id = reader.fixed<uint16_t>();
            const uint64_t size = reader.fixed<uint32_t>();
            if (id == end_of_directory) return;
            // The version's size leaves out its last field.
            read_record(id, reader.take(id == version ? 6 : size));
        }
    }

    /// A form is a storage, and so is each frame and page in it.
    void read_forms(const Storage& folder, int depth) {
        constexpr int deepest = 32;
        if (depth > deepest) throw Trouble(Status::limit, "its forms are nested too deeply");
        for (const std::string& name : folder.names()) {
            const auto form = folder.storage(name);
            if (!form || !form->has("f")) continue;
            for_each_line(decoded(findings_.salvage(*form, "\3VBFrame")), [&](std::string_view line) {
                if (trim(line).starts_with("Caption") || trim(line).starts_with("Tag"))
                    findings_.line(line.substr(line.find('=') + 1));
            });
            for (const char* stream : {"f", "o"}) findings_.line(form_text(findings_.salvage(*form, stream)));
            read_forms(*form, depth + 1);
        }
    }

  private:
    enum Record : uint8_t {
        code_page = 0x03,
        description = 0x05,
        version = 0x09,
        other_project = 0x0E,
        end_of_directory = 0x10,
        stream_name = 0x1A,
        end_of_module = 0x2B,
        source_offset = 0x31,
        wide_stream_name = 0x32,
    };

    std::string decoded(std::string_view bytes) const { return extract::from_code_page(bytes, code_page_); }

    void read_record(uint16_t id, std::string_view data) {
        switch (id) {
            case code_page: code_page_ = at<uint16_t>(data, 0); break;
            case description: findings_.line(decoded(data)); break;
            case other_project: {  // Three characters before its path say what kind it is.
                const std::string_view path = from(part(data, 4, at<uint32_t>(data, 0)), 3);
                if (path != "Normal") findings_.line(decoded(path));
                break;
            }
            case stream_name: name_ = decoded(data); break;
            case wide_stream_name:
                if (modules_.has(from_utf16(data))) name_ = from_utf16(data);
                break;
            case source_offset: offset_ = at<uint32_t>(data, 0); break;
            case end_of_module:
                if (read_names_.insert(to_lower(name_)).second) read_module();
                break;
            default: break;
        }
    }

    void read_module() {
        std::string source;
        findings_.attempt([&] { unpack(from(findings_.salvage(modules_, name_), offset_), source); });
        findings_.line(written_lines(decoded(source)));
    }

    const Storage& modules_;
    Findings& findings_;
    unsigned code_page_ = 0;
    std::string name_;
    uint32_t offset_ = 0;
    std::set<std::string> read_names_;
};

/// Excel 5 and 95 keep only compiled modules, in which comments, strings and names stand as they were typed.
void read_compiled_project(const Storage& project, Findings& findings) {
    for (const std::string& name : project.names())
        findings.line(narrow_strings(findings.salvage(project, name), 0));
}

}  // namespace

bool is_vba_project(const Storage& storage) {
    const auto modules = storage.storage("VBA");
    return modules && modules->has("dir");
}

void read_vba_project(const Storage& project, Findings& findings) {
    const Storage modules = project.storage("VBA").value();
    ProjectReader reader(modules, findings);
    findings.attempt([&] { reader.read_modules(); });
    findings.attempt([&] { reader.read_forms(project, 0); });
}

bool holds_macros(const Storage& root, const std::string& name) {
    const std::string lower = to_lower(name);
    if (lower != "macros" && lower.find("vba") == std::string::npos) return false;
    const auto project = root.storage(name);
    return project && (is_vba_project(*project) || lower == "_vba_project");
}

void read_vba_projects(const Storage& root, Findings& findings) {
    for (const std::string& name : root.names()) {
        if (!holds_macros(root, name)) continue;
        const Storage project = root.storage(name).value();
        (is_vba_project(project) ? read_vba_project : read_compiled_project)(project, findings);
    }
}

}  // namespace windrow::formats::ole
