#include "formats/pdf/font.h"

#include <cstdlib>

namespace windrow::formats {
namespace {

using mupdf::call;

/// MuPDF gives up to PDF_MRANGE_CAP characters for a code.
using Characters = std::array<int, PDF_MRANGE_CAP + 1>;

bool has_only_single_bytes(const pdf_cmap& encoding) {
    return encoding.codespace_len == 1 && encoding.codespace[0].n == 1;
}

/// Estimates the height of a Type 3 font's letters from their widths.
float scale_of_type3(const pdf_font_desc& font) {
    float sum = 0;
    float count = 0;
    for (int index = 0; index < font.hmtx_len; ++index) {
        sum += static_cast<float>(std::abs(font.hmtx[index].w)) / 1000;
        count += font.hmtx[index].w != 0 ? 1 : 0;
    }
    const bool is_usual = count == 0 || (sum > 0.25F * count && sum < 1.25F * count);
    return is_usual ? 1 : 2 * sum / count;
}

}  // namespace

Font::Font(pdf_document* document, pdf_font_desc* description)
    : description_(pdf_keep_font(mupdf::context(), description)),
      has_only_single_bytes_(has_only_single_bytes(*description->encoding)) {
    if (call(fz_font_t3_procs, face()) != nullptr) {
        scale_ = scale_of_type3(*description);
    } else if (description->is_embedded == 0) {
        is_missing_ = decltype(description_)(call(pdf_load_hail_mary_font, document)) == description_;
    }
}

const Font::Code& Font::take_code(std::string_view& bytes) {
    unsigned value = static_cast<unsigned char>(bytes[0]);
    int byte_count = 1;
    if (!has_only_single_bytes_) {
        auto* start = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
        byte_count = pdf_decode_cmap(description_->encoding, start, start + bytes.size(), &value);
    }
    bytes.remove_prefix(byte_count);
    Code& code = cache_[value % cache_.size()];
    if (code.value != value || code.byte_count != byte_count) code = look_up(value, byte_count);
    return code;
}

Font::Code Font::look_up(unsigned value, int byte_count) const {
    Code code{value, static_cast<uint8_t>(byte_count)};
    code.cid = pdf_lookup_cmap(description_->encoding, value);
    if (code.cid < 0) return code;
    code.width = static_cast<float>(call(pdf_lookup_hmtx, description_.get(), code.cid).w) / 1000;
    const std::u32string characters = characters_of(code);
    code.character = characters.empty() ? 0 : characters[0];
    code.is_ligature = characters.size() > 1;
    return code;
}

std::u32string Font::characters_of(const Code& code) const {
    const auto is_meaningful = [](int character) {
        return character >= '\t' && character != FZ_REPLACEMENT_CHARACTER && character <= 0x10FFFF &&
               (character < 0xD800 || character > 0xDFFF);
    };
    const pdf_font_desc& font = *description_;
    Characters found{};
    const int count =
        font.to_unicode != nullptr ? pdf_lookup_cmap_full(font.to_unicode, code.cid, found.data()) : 0;
    std::u32string characters;
    for (int index = 0; index < count; ++index) {
        if (is_meaningful(found.at(index))) characters += static_cast<char32_t>(found.at(index));
    }
    if (characters.empty() && static_cast<size_t>(code.cid) < font.cid_to_ucs_len &&
        is_meaningful(font.cid_to_ucs[code.cid]))
        characters += font.cid_to_ucs[code.cid];
    return characters;
}

pdf_vmtx Font::vertical_metrics(const Code& code) const {
    return call(pdf_lookup_vmtx, description_.get(), code.cid);
}

}  // namespace windrow::formats
