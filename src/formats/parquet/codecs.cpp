#include "formats/parquet/codecs.h"

#include <brotli/decode.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

#include <span>

#include "base/bytes.h"
#include "base/error.h"
#include "formats/builtin/archives/gzip_stream.h"

namespace windrow::formats::parquet {
namespace {

// Each of these returns whether it has filled `out` exactly.

bool unpack_lz4(std::string_view packed, std::span<char> out) {
    const auto size = static_cast<int>(out.size());
    return LZ4_decompress_safe(packed.data(), out.data(), static_cast<int>(packed.size()), size) == size;
}

/// Hadoop puts both sizes before each block.
bool unpack_hadoop_lz4(std::string_view packed, std::span<char> out) {
    constexpr size_t header_size = 8;
    while (packed.size() >= header_size) {
        const size_t size = __builtin_bswap32(load<uint32_t>(packed.data()));
        const std::string_view block =
            packed.substr(header_size, __builtin_bswap32(load<uint32_t>(&packed[4])));
        if (size > out.size() || !unpack_lz4(block, out.first(size))) return false;
        out = out.subspan(size);
        packed.remove_prefix(header_size + block.size());
    }
    return out.empty();
}

bool unpack_gzip(std::string_view packed, std::span<char> out) {
    const Content content(packed);
    GzipStream stream(content);
    try {
        for (std::string_view bytes; !(bytes = stream.read()).empty(); out = out.subspan(bytes.size())) {
            if (bytes.copy(out.data(), out.size()) < bytes.size()) return false;
        }
    } catch (const Trouble&) {
        return false;
    }
    return out.empty();
}

bool unpack(std::string_view packed, Codec codec, std::span<char> out) {
    size_t size = out.size();
    switch (codec) {
        case Codec::snappy:
            return snappy_uncompress(packed.data(), packed.size(), out.data(), &size) == SNAPPY_OK &&
                   size == out.size();
        case Codec::gzip: return unpack_gzip(packed, out);
        case Codec::brotli:
            return BrotliDecoderDecompress(packed.size(), reinterpret_cast<const uint8_t*>(packed.data()),
                                           &size, reinterpret_cast<uint8_t*>(out.data())) ==
                       BROTLI_DECODER_RESULT_SUCCESS &&
                   size == out.size();
        case Codec::zstd: return ZSTD_decompress(out.data(), size, packed.data(), packed.size()) == size;
        // Old versions of Arrow wrote bare blocks under Hadoop's number.
        case Codec::lz4_hadoop: return unpack_hadoop_lz4(packed, out) || unpack_lz4(packed, out);
        case Codec::lz4: return unpack_lz4(packed, out);
        default:
            throw DamageError(codec == Codec::lzo ? "LZO is not supported" : "its compression is unknown");
    }
}

}  // namespace

void append_unpacked(std::string& out, std::string_view packed, Codec codec, uint64_t size) {
    // Pages are about 1 MiB, unless their values are large.
    constexpr uint64_t largest = uint64_t{512} << 20;
    if (codec == Codec::none) {
        out += packed;
        return;
    }
    if (size == 0) return;
    if (size > largest || packed.size() > largest) throw DamageError("a page is over 512 MiB");
    const size_t start = out.size();
    out.resize(start + size);
    if (!unpack(packed, codec, std::span(out).subspan(start))) throw DamageError("a page does not unpack");
}

}  // namespace windrow::formats::parquet
