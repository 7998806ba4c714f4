// Parsers that share the typed pages of one PDF.

#include <filesystem>

#include "model/parse_settings.h"
#include "pdf_writer.h"

namespace windrow {
namespace {

constexpr int page_count = 200;

/// Each page has the word and its number.
std::string long_pdf(const std::string& word) {
    Pdf pdf;
    std::string kids;
    for (int page = 0; page < page_count; ++page) {
        kids += fmt::format("{} 0 R ", 6 + 2 * page);
        pdf.objects.push_back(
            stream(line(50, fmt::format("{} {}.", word, page)) + (page == 70 ? "/Lost Do" : "")));
        pdf.objects.push_back(fmt::format("<< /Type /Page /Parent 3 0 R /Contents {} 0 R >>", 5 + 2 * page));
    }
    pdf.page = "/Kids [" + kids + "]";
    return pdf.bytes();
}

Recorder read(const std::string& file, const ParseSettings& settings, Scope scope, Slice slice = {}) {
    start_formats();
    Recorder recorder;
    try {
        find_format("application/pdf")({.content = Content(file),
                                        .scope = scope,
                                        .slice = slice,
                                        .identity = "the same file",
                                        .settings = &settings},
                                       recorder);
    } catch (const Trouble& trouble) {
        recorder.outcome = trouble.outcome();
    }
    return recorder;
}

TEST(PdfBatches, AreTakenFromOtherParsersUnlessDamaged) {
    std::string scratch = testing::TempDir() + "pdf-batches-XXXXXX";
    ASSERT_NE(::mkdtemp(scratch.data()), nullptr);
    const ParseSettings settings{.scratch = scratch};
    const Recorder alone = read(long_pdf("own"), settings, Scope::whole);
    EXPECT_EQ(alone.outcome.reason, "1 of its 200 pages cannot be wholly read");
    EXPECT_TRUE(std::filesystem::is_empty(scratch));

    // The other parsers get another word, to show whose work is used.
    EXPECT_TRUE(read(long_pdf("lent"), settings, Scope::pages, {150, page_count}).values.empty());
    read(long_pdf("lent"), settings, Scope::pages, {20, 150});
    const Recorder shared = read(long_pdf("own"), settings, Scope::whole);
    std::string expected;
    for (int page = 0; page < page_count; ++page)
        expected += fmt::format("{} {}.\n\n", page / 32 == 0 || page / 32 == 70 / 32 ? "own" : "lent", page);
    EXPECT_EQ(body_of(shared), expected);
    EXPECT_EQ(shared.outcome.reason, alone.outcome.reason);
    std::filesystem::remove_all(scratch);
}

}  // namespace
}  // namespace windrow
