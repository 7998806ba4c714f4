#include "extract/pages/searchable_pdf.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "base/utf8.h"

// The words are set in Type 3 fonts whose glyphs are all empty and half an em wide. Such a font needs no font
// file, whatever the script, and a map tells which character each of its codes stands for.
namespace windrow::extract {
namespace {

constexpr size_t codes_in_font = 256;
/// Readers take code 32 for a space, so a page's list of characters starts with ASCII.
constexpr int ascii_size = 128;
constexpr size_t page_tree = 1;

std::string repeated(std::string_view text, size_t count) {
    std::string all;
    while (count-- > 0) all += text;
    return all;
}

std::string utf16_hex(int character) {
    if (character < 0x10000) return fmt::format("{:04X}", character);
    return fmt::format("{:04X}{:04X}", 0xD7C0 + (character >> 10), 0xDC00 + (character & 0x3FF));
}

/// The operators for a page's words, and the characters that their codes stand for.
struct TextLayer {
    std::string operators;
    std::vector<int> characters = std::vector<int>(ascii_size);
    std::unordered_map<int, size_t> codes;
    size_t font = 0;

    size_t code_of(int character) {
        if (character < ascii_size) return std::max(character, int{' '});
        const auto [entry, is_new] = codes.emplace(character, characters.size());
        if (is_new) characters.push_back(character);
        return entry->second;
    }

    void add(const pages::PlacedWord& word, int page_height) {
        std::string shown = "<";
        double count = 0;
        for (size_t at = 0; at < word.text.size(); ++count) {
            const size_t code = code_of(next_character(word.text, at));
            if (std::exchange(font, code / codes_in_font) != code / codes_in_font)
                shown += fmt::format(">Tj/F{} 1 Tf<", font);
            shown += fmt::format("{:02X}", code % codes_in_font);
        }
        const double down = word.y1 - word.y0;
        const double across = word.x1 == word.x0 && down == 0 ? 1 : word.x1 - word.x0;
        const double stretch = 2 / std::max(count, 1.0);
        const double height = std::max(word.height, 1) / std::hypot(across, down);
        operators +=
            fmt::format("{:.3f} {:.3f} {:.1f} {:.1f} {} {} Tm{}>Tj\n", across * stretch, 0 - down * stretch,
                        down * height, across * height, word.x0, page_height - word.y0, shown);
    }
};

}  // namespace

SearchablePdf::SearchablePdf(Output output) : output_(std::move(output)), offsets_(page_tree) {
    write("%PDF-1.4\n%\xE2\xE3\xCF\xD3\n");
    const std::string glyph = add_stream({}, "500 0 0 -200 500 800 d1");
    const std::string encoding = add_object("<</Differences[0" + repeated("/blank", codes_in_font) + "]>>");
    const std::string widths = add_object("[" + repeated("500 ", codes_in_font) + "]");
    font_entries_ = fmt::format(
        "/Type/Font/Subtype/Type3/FontBBox[0 -200 500 800]/FontMatrix[.001 0 0 .001 0 0]/CharProcs<</blank "
        "{}>>"
        "/Encoding {}/FirstChar 0/LastChar 255/Widths {}",
        glyph, encoding, widths);
}

void SearchablePdf::write(std::string_view bytes) {
    size_ += bytes.size();
    output_(bytes);
}

void SearchablePdf::write_object(size_t number, std::string_view text) {
    offsets_.at(number - 1) = size_;
    write(fmt::format("{} 0 obj\n{}\nendobj\n", number, text));
}

std::string SearchablePdf::add_object(std::string_view text) {
    offsets_.emplace_back();
    write_object(offsets_.size(), text);
    return fmt::format("{} 0 R", offsets_.size());
}

std::string SearchablePdf::add_stream(std::string_view entries, std::string_view bytes) {
    return add_object(fmt::format("<<{}/Length {}>>\nstream\n{}\nendstream", entries, bytes.size(), bytes));
}

std::string SearchablePdf::add_packed_stream(std::string_view bytes) {
    uLongf size = ::compressBound(bytes.size());
    std::string packed(size, '\0');
    if (::compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
                    reinterpret_cast<const Bytef*>(bytes.data()), bytes.size(), Z_BEST_SPEED) != Z_OK)
        throw std::bad_alloc();
    return add_stream("/Filter/FlateDecode", std::string_view(packed).substr(0, size));
}

std::string SearchablePdf::add_font(const std::vector<int>& characters, size_t first) {
    std::string map =
        "/CIDInit/ProcSet findresource begin 12 dict begin begincmap\n"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(UCS)/Supplement 0>>def/CMapName/Adobe-Identity-UCS def\n"
        "/CMapType 2 def 1 begincodespacerange<00><FF>endcodespacerange\n";
    if (first == 0) map += "1 beginbfrange<20><7F><0020>endbfrange\n";
    for (size_t code = std::max<size_t>(first, ascii_size);
         code < std::min(first + codes_in_font, characters.size()); ++code)
        map += fmt::format("1 beginbfchar<{:02X}><{}>endbfchar\n", code - first, utf16_hex(characters[code]));
    map += "endcmap CMapName currentdict/CMap defineresource pop end end";
    return add_object(fmt::format("<<{}/ToUnicode {}>>", font_entries_, add_packed_stream(map)));
}

void SearchablePdf::add(const pages::DrawnPage& page) {
    constexpr double points_per_dot = 72.0 / pages::dots_per_inch;
    TextLayer text;
    for (const pages::PlacedWord& word : page.words) text.add(word, page.height);
    std::string fonts;
    for (size_t first = 0; first < text.characters.size(); first += codes_in_font)
        fonts += fmt::format("/F{} {}", first / codes_in_font, add_font(text.characters, first));
    const std::string encoding = page.is_jpeg
                                     ? "/DeviceRGB/BitsPerComponent 8/Filter/DCTDecode"
                                     : fmt::format(
                                           "/DeviceGray/BitsPerComponent "
                                           "1/Filter/CCITTFaxDecode/DecodeParms<</K -1/Columns {}/Rows {}>>",
                                           page.width, page.height);
    const std::string image =
        add_stream(fmt::format("/Type/XObject/Subtype/Image/Width {}/Height {}/ColorSpace{}", page.width,
                               page.height, encoding),
                   page.image);
    const std::string contents = add_packed_stream(
        fmt::format("{0} 0 0 {0} 0 0 cm q {1} 0 0 {2} 0 0 cm/Page Do Q\nBT 3 Tr/F0 1 Tf\n{3}ET",
                    points_per_dot, page.width, page.height, text.operators));
    page_references_ +=
        add_object(fmt::format("<</Type/Page/Parent {} 0 R/MediaBox[0 0 {:.2f} "
                               "{:.2f}]/Resources<</XObject<</Page {}>>/Font<<{}>>>>/Contents {}>>",
                               page_tree, points_per_dot * page.width, points_per_dot * page.height, image,
                               fonts, contents)) +
        ' ';
    ++pages_;
}

void SearchablePdf::finish() {
    write_object(page_tree, fmt::format("<</Type/Pages/Count {}/Kids[{}]>>", pages_, page_references_));
    const std::string catalog = add_object(fmt::format("<</Type/Catalog/Pages {} 0 R>>", page_tree));
    std::string table = fmt::format("xref\n0 {}\n0000000000 65535 f \n", offsets_.size() + 1);
    for (const uint64_t offset : offsets_) table += fmt::format("{:010} 00000 n \n", offset);
    write(table + fmt::format("trailer\n<</Size {}/Root {}>>\nstartxref\n{}\n%%EOF\n", offsets_.size() + 1,
                              catalog, size_));
}

}  // namespace windrow::extract
