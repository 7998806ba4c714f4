#include "formats/packages/power_query.h"

#include "base/bytes.h"
#include "extract/charset/charset.h"
#include "formats/builtin/archives/zip_directory.h"
#include "formats/builtin/mail/transfer_encoding.h"

namespace windrow::formats {

/// By [MS-QDEFF]: a version, the size of a ZIP, and the ZIP, whose .m files hold the queries.
void write_power_queries(std::string_view base64, Prose& prose) {
    constexpr size_t header_size = 8;
    constexpr size_t longest = size_t{16} << 20;
    const Outcome damaged{Status::corrupt, "its Power Query queries are damaged"};
    const std::string bytes = decode_base64(base64);
    if (bytes.empty()) return;
    if (bytes.size() < header_size) return prose.note_loss(damaged);
    const Content content(std::string_view(bytes).substr(header_size, load<uint32_t>(&bytes[4])));
    const ZipDirectory zip(content);
    if (!zip.is_whole() && content.size() > 0) prose.note_loss(damaged);
    std::string source;
    try {
        for (const ZipMember& member : zip.members()) {
            if (!member.name.ends_with(".m")) continue;
            const Outcome outcome = zip.read(member, [&](std::string_view piece) {
                if ((source += piece).size() > longest)
                    throw Trouble(Status::limit, "its Power Query queries are over 16 MB");
            });
            if (!outcome.ok()) prose.note_loss(damaged);
            source += '\n';
        }
    } catch (const Trouble& trouble) {
        prose.note_loss(trouble.outcome());
    }
    prose.line(extract::to_utf8(source));
}

}  // namespace windrow::formats
