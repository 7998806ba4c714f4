#include "index/format/compression.h"

#include <fmt/core.h>
#define ZSTD_STATIC_LINKING_ONLY  // For the name of one parameter.
#include <zstd.h>

#include <array>
#include <memory>

#include "base/error.h"

namespace windrow::index {

std::string_view compress_frame(std::string_view bytes, Effort effort) {
    thread_local const auto context = [] {
        std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> made(ZSTD_createCCtx(), ZSTD_freeCCtx);
        ZSTD_CCtx_setParameter(made.get(), ZSTD_c_checksumFlag, 1);
        // Fewer and longer matches, from a table that stays in the first cache.
        ZSTD_CCtx_setParameter(made.get(), ZSTD_c_minMatch, 7);
        ZSTD_CCtx_setParameter(made.get(), ZSTD_c_hashLog, 11);
        return made;
    }();
    constexpr std::array<int, 4> levels = {-3, -20, -1000, -1000};
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, levels[static_cast<size_t>(effort)]);
    // With 0, these levels skip the Huffman coding too.
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_literalCompressionMode, effort == Effort::none ? 0 : 1);
    thread_local std::string frame;
    if (frame.size() < ZSTD_compressBound(bytes.size())) frame.resize(ZSTD_compressBound(bytes.size()));
    const size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
    if (ZSTD_isError(size) != 0) throw Error(fmt::format("cannot compress: {}", ZSTD_getErrorName(size)));
    return {frame.data(), size};
}

void decompress_frame(std::string_view frame, std::string& bytes, std::string_view path) {
    // Far above any frame written, and below zstd's two error values.
    constexpr size_t largest_frame = size_t{1} << 30;
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                    ZSTD_freeDCtx);
    const size_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (size <= largest_frame) {
        bytes.resize(size);
        if (ZSTD_decompressDCtx(context.get(), bytes.data(), size, frame.data(), frame.size()) == size)
            return;
    }
    throw DamageError(fmt::format("{} is damaged: a block does not decompress", path));
}

}  // namespace windrow::index
