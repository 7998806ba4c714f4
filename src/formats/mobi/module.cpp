// Mobipocket and Kindle books, and the PalmDoc files that they grew from.
#include "formats/sdk/format_module.h"

#include <fmt/core.h>
#include <mobi.h>

#include <memory>

#include "formats/builtin/text/html.h"
#include "formats/builtin/text/plain_text.h"
#include "formats/sdk/description.h"

namespace windrow::formats {
namespace {

using Book = std::unique_ptr<MOBIData, decltype(&mobi_free)>;

void check(MOBI_RET result) {
    if (result == MOBI_MALLOC_FAILED) throw std::bad_alloc();
    if (result == MOBI_FILE_UNSUPPORTED)
        throw Trouble(Status::unsupported, "it is of a version that cannot be read");
    if (result != MOBI_SUCCESS) throw Trouble(Status::corrupt, "it is cut short or damaged");
}

Book open_book(const Content& content) {
    constexpr size_t largest = size_t{512} << 20;
    if (content.size() > largest) throw Trouble(Status::limit, "it is over 512 MB");
    std::string buffer;
    const std::string_view bytes = content.read(0, largest, buffer);
    const std::unique_ptr<FILE, int (*)(FILE*)> file(
        ::fmemopen(const_cast<char*>(bytes.data()), bytes.size(), "r"), std::fclose);
    Book book(mobi_init(), mobi_free);
    if (!file || !book) throw std::bad_alloc();
    check(mobi_load_file(book.get(), file.get()));
    return book;
}

/// Takes a string that libmobi has allocated, or null.
std::string adopt(char* text) {
    const std::unique_ptr<char, void (*)(void*)> owner(text, std::free);
    return text != nullptr ? text : "";
}

void describe(const MOBIData* book, Sink& sink) {
    Description description;
    description.add(Field::title, adopt(mobi_meta_get_title(book)));
    description.add(Field::author, adopt(mobi_meta_get_author(book)));
    description.add_date(Field::date, adopt(mobi_meta_get_publishdate(book)));
    for (const auto get :
         {mobi_meta_get_publisher, mobi_meta_get_imprint, mobi_meta_get_description, mobi_meta_get_isbn,
          mobi_meta_get_subject, mobi_meta_get_review, mobi_meta_get_contributor, mobi_meta_get_copyright})
        description.add(Field::body, adopt(get(book)));
    description.write(sink);
}

std::string_view bytes_in(const MOBIPart& part) {
    return {reinterpret_cast<const char*>(part.data), part.size};
}

void read_parts(const MOBIData* book, Sink& sink) {
    const std::unique_ptr<MOBIRawml, decltype(&mobi_free_rawml)> parts(mobi_init_rawml(book),
                                                                       mobi_free_rawml);
    if (!parts) throw std::bad_alloc();
    check(mobi_parse_rawml_opt(parts.get(), book, false, false, false));
    uint64_t children = 0;
    FoundFiles files;
    const auto give = [&](const MOBIPart& part) {
        const MOBIFiletype type = part.type;
        if (type == T_CSS || type == T_OTF || type == T_TTF || type == T_FONT || type == T_UNKNOWN ||
            part.size == 0)
            return;
        ++children;
        sink.begin_child(
            {children, fmt::format("part-{}.{}", children, mobi_get_filemeta_by_type(type).extension), true});
        sink.child_bytes(bytes_in(part));
        sink.end_child({});
    };
    for (const MOBIPart* part = parts->markup; part != nullptr; part = part->next) {
        // A "print replica" holds a PDF in place of pages of HTML.
        if (part->type != T_HTML) {
            give(*part);
            continue;
        }
        HtmlReader page(sink, files, "utf-8", HtmlReader::Role::part);
        page.feed(bytes_in(*part));
        page.finish();
    }
    // The first flow is what the pages were made from.
    for (const MOBIPart* part = parts->flow; part != nullptr; part = part->next) {
        if (part != parts->flow) give(*part);
    }
    for (const MOBIPart* part = parts->resources; part != nullptr; part = part->next) give(*part);
    files.give(sink);
}

void read_plain_text(const MOBIData* book, Sink& sink) {
    size_t size = mobi_get_text_maxsize(book);
    if (size == MOBI_NOTSET) check(MOBI_DATA_CORRUPT);
    std::string text(size + 1, '\0');
    check(mobi_get_rawml(book, text.data(), &size));
    PlainTextReader reader(sink, {});
    reader.feed(std::string_view(text).substr(0, size));
    reader.finish();
    if (size < book->rh->text_length) throw Trouble(Status::partial, "it is cut short");
}

void parse_book(const Input& input, Sink& sink) {
    const Book book = open_book(input.content);
    describe(book.get(), sink);
    if (mobi_is_encrypted(book.get())) throw Trouble(Status::encrypted, "it is locked by DRM");
    mobi_exists_mobiheader(book.get()) ? read_parts(book.get(), sink) : read_plain_text(book.get(), sink);
}

}  // namespace
}  // namespace windrow::formats

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow::formats;
    static constexpr Format list[] = {{"application/x-mobipocket-ebook", parse_book},
                                      {"application/x-aportisdoc", parse_book}};
    *formats = list;
}
