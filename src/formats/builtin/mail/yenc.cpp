#include "formats/builtin/mail/yenc.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/ascii.h"
#include "extract/identify/encoded_text.h"
#include "extract/identify/mail_syntax.h"
#include "formats/builtin/mail/mime_headers.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t longest_line = size_t{64} << 10;

/// The value after a key such as " size=". A name is last in its line, and may hold anything.
std::string value_of(std::string_view line, std::string_view key) {
    constexpr std::string_view name_key = " name=";
    if (key != name_key) line = line.substr(0, line.find(name_key));
    const size_t at = line.find(key);
    if (at == npos) return {};
    line.remove_prefix(at + key.size());
    return std::string(trim(key == name_key ? line : line.substr(0, line.find(' '))));
}

uint64_t number_of(std::string_view line, std::string_view key) {
    return std::strtoull(value_of(line, key).c_str(), nullptr, 10);
}

/// Some encoders write a checksum as a negative number of 64 bits.
bool fails_checksum(std::string_view bytes, const std::string& stated) {
    return !stated.empty() && static_cast<uint32_t>(std::strtoull(stated.c_str(), nullptr, 16)) !=
                                  crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

/// A news server doubles a dot that starts a line, and a saved article may still have both.
void decode(std::string& data, bool has_doubled_dots) {
    char* out = data.data();
    bool is_escaped = false;
    bool starts_line = true;
    for (size_t at = 0; at < data.size(); ++at) {
        const char c = data[at];
        const bool is_first = std::exchange(starts_line, c == '\r' || c == '\n');
        if (starts_line || (has_doubled_dots && is_first && c == '.' && data[at + 1] == '.')) continue;
        if (c == '=' && !is_escaped) {
            is_escaped = true;
        } else {
            *out++ = static_cast<char>(c - 42 - (std::exchange(is_escaped, false) ? 64 : 0));
        }
    }
    data.resize(out - data.data());
}

Outcome wrong_checksum() {
    return {Status::corrupt, "its yEnc checksum is wrong"};
}

}  // namespace

uint64_t YencFiles::read_block(extract::Window& window, Slice range, char line_end,
                               std::string_view charset) {
    const auto peek_line = [&] {
        std::string_view bytes = window.first(range, longest_line);
        return extract::take_line(bytes, line_end);
    };
    const std::string heading(peek_line());
    range.begin += heading.size();
    Block block;
    const bool is_part = peek_line().starts_with("=ypart ");
    if (is_part) {
        block.offset = std::max<uint64_t>(number_of(peek_line(), " begin="), 1) - 1;
        range.begin += peek_line().size();
    }
    std::string data;
    std::string trailer;
    for (std::string_view line; trailer.empty() && !(line = peek_line()).empty();
         range.begin += line.size()) {
        if (line.starts_with(extract::yenc_start)) break;
        if (line.starts_with("=yend")) {
            trailer = line;
        } else if (held_bytes_ + data.size() <= 2 * FoundFiles::most_bytes) {
            data += line;
        }
    }

    const uint64_t stated_size = number_of(trailer, " size=");
    decode(block.bytes = data, false);
    if (!trailer.empty() && block.bytes.size() > stated_size) decode(block.bytes = data, true);
    block.file_checksum = value_of(trailer, " crc32=");
    if (trailer.empty()) {
        block.outcome = {Status::partial, "the yEnc data has no end"};
    } else if (block.bytes.size() != stated_size ||
               fails_checksum(block.bytes, value_of(trailer, " pcrc32="))) {
        block.outcome = wrong_checksum();
    }
    held_bytes_ += sizeof(File) + sizeof(Block) + block.bytes.size();

    File file{decode_header(value_of(heading, " name="), charset), number_of(heading, " size=")};
    const size_t place =
        is_part ? places_.try_emplace({file.name, file.size}, files_.size()).first->second : files_.size();
    if (place == files_.size()) files_.push_back(std::move(file));
    files_[place].blocks.push_back(std::move(block));
    return range.begin;
}

void YencFiles::add_to(FoundFiles& files) {
    for (File& file : files_) {
        std::ranges::stable_sort(file.blocks, {}, &Block::offset);
        FoundFiles::File joined{{.name = file.name}, {}};
        std::string checksum;
        const Block* last = nullptr;
        for (const Block& block : file.blocks) {
            // A part may have been posted twice.
            if (last != nullptr && last->offset == block.offset && last->bytes == block.bytes) continue;
            last = &block;
            joined.bytes += block.bytes;
            if (joined.outcome.ok()) joined.outcome = block.outcome;
            if (!block.file_checksum.empty()) checksum = block.file_checksum;
        }
        file.blocks.clear();
        if (joined.outcome.ok() && joined.bytes.size() < file.size) {
            joined.outcome = {Status::partial, fmt::format("only {} of its {} bytes are in this yEnc posting",
                                                           joined.bytes.size(), file.size)};
        }
        if (joined.outcome.ok() && fails_checksum(joined.bytes, checksum)) joined.outcome = wrong_checksum();
        files.add(std::move(joined));
    }
}

}  // namespace windrow::formats
