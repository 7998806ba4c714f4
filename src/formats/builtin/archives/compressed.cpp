#include <archive.h>

#include <array>
#include <utility>

#include "base/ascii.h"
#include "base/bytes.h"
#include "extract/charset/charset.h"
#include "extract/identify/file_types.h"
#include "extract/identify/identify.h"
#include "extract/identify/record_types.h"
#include "formats/builtin/archives/archive_reader.h"
#include "formats/builtin/archives/gzip_stream.h"
#include "formats/builtin/archives/zlib_stream.h"
#include "formats/builtin/formats.h"
#include "formats/sdk/registry.h"
#include "formats/sdk/timestamps.h"
#include "model/parent_time.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

/// A stream whose start can be looked at before it is read.
class PeekedStream {
  public:
    explicit PeekedStream(ByteSource source) : source_(std::move(source)) {
        constexpr size_t tar_header_size = 512;
        while (head_.size() < tar_header_size && !ended_) head_ += pull();
    }

    std::string_view head() const { return head_; }
    const Outcome& outcome() const { return outcome_; }

    std::string_view read() {
        if (!std::exchange(head_given_, true) && !head_.empty()) return head_;
        const std::string_view bytes = pull();
        if (!outcome_.ok()) throw Trouble(outcome_.status, outcome_.reason);
        return bytes;
    }

  private:
    std::string_view pull() {
        std::string_view bytes;
        try {
            if (!ended_) bytes = source_();
        } catch (const Trouble& trouble) {
            outcome_ = trouble.outcome();
        }
        ended_ = bytes.empty();
        return bytes;
    }

    ByteSource source_;
    std::string head_;
    bool head_given_ = false;
    bool ended_ = false;
    Outcome outcome_;
};

/// The stored name comes second, as it is often that of some temporary file.
Child name_only_child(std::string_view container_name, std::string_view stored_name) {
    constexpr auto suffixes =
        std::to_array<std::string_view>({".gz", ".gzip", ".z", ".bz2", ".bz", ".xz", ".zst", ".zstd", ".lz",
                                         ".lz4", ".lzma", ".zlib", ".zz"});
    const std::string_view name = base_name(container_name);
    for (const std::string_view suffix : suffixes) {
        if (name.size() > suffix.size() && to_lower(name).ends_with(suffix))
            return {0, std::string(name.substr(0, name.size() - suffix.size()))};
    }
    if (!base_name(stored_name).empty()) return {0, extract::to_utf8(base_name(stored_name))};
    return {0, name.empty() ? "data" : std::string(name), true};
}

/// Packing programs give the packed file the time of the original, so that stands in for a stored time.
Child only_child(std::string_view container_name, std::string_view stored_name = {},
                 int64_t stored_time = 0) {
    Child child = name_only_child(container_name, stored_name);
    child.times.modified = if_set(stored_time) != 0 ? stored_time : parent_time;
    return child;
}

int64_t time_in_gzip_header(const Content& content) {
    std::string buffer;
    const std::string_view header = content.read(0, 8, buffer);
    return header.size() < 8 ? 0 : load<uint32_t>(&header[4]);
}

void unpack(PeekedStream& stream, const Child& child, Sink& sink) {
    const ByteSource source = [&] { return stream.read(); };
    if (extract::starts_as_tar(stream.head())) {
        read_tar(source, sink);
    } else {
        sink.begin_child(child);
        sink.end_child(give_child_bytes(source, sink));
    }
    throw_if_damaged(stream.outcome(), !stream.head().empty());
}

ArchiveReader::Setup setup_for(std::string_view type) {
    if (type == extract::types::bzip2) return enable_stream<archive_read_support_filter_bzip2>;
    if (type == extract::types::xz) return enable_stream<archive_read_support_filter_xz>;
    return enable_stream<archive_read_support_filter_zstd>;
}

void parse_gzip(const Input& input, Sink& sink) {
    GzipStream gzip(input.content);
    PeekedStream stream([&] { return gzip.read(); });
    // As with tar, the records are the file's own children, which spares hashing and spooling them all twice.
    if (const std::string_view type =
            extract::identify(Content(stream.head()), {}, {}, input.settings->schema);
        extract::holds_records(type) && find_format(type) != nullptr) {
        Input packed = input;
        packed.type = type;
        return parse_as_typed(packed, sink);
    }
    unpack(stream, only_child(input.name, gzip.stored_name(), time_in_gzip_header(input.content)), sink);
    if (gzip.has_trailing_bytes()) throw Trouble(Status::partial, "other bytes follow the compressed data");
}

void parse_zlib(const Input& input, Sink& sink) {
    ZlibStream zlib(input.content);
    PeekedStream stream([&] { return zlib.read(); });
    unpack(stream, only_child(input.name), sink);
    if (zlib.position() < input.content.size())
        throw Trouble(Status::partial, "other bytes follow the compressed data");
}

}  // namespace

void enable_raw_format(archive* reader) {
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
}

void parse_compressed(const Input& input, Sink& sink) {
    if (input.type == extract::types::gzip) return parse_gzip(input, sink);
    if (input.type == zlib_type) return parse_zlib(input, sink);
    read_compressed(input, sink, setup_for(input.type));
}

void read_compressed(const Input& input, Sink& sink, ArchiveReader::Setup setup) {
    ArchiveReader reader(input.content, setup);
    const bool has_bytes = reader.next();
    PeekedStream stream([&] {
        throw_if_damaged(reader.outcome(), false);
        // When no filter takes the input, libarchive hands it on as it is.
        if (!reader.is_filtered()) throw Trouble(Status::corrupt, "its data is damaged");
        return has_bytes ? reader.read() : std::string_view();
    });
    unpack(stream, only_child(input.name), sink);
    if (reader.position() < input.content.size())
        throw Trouble(Status::partial, "other bytes follow the compressed data");
}

}  // namespace windrow::formats
