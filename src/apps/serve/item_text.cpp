#include <algorithm>

#include "apps/serve/items.h"
#include "apps/serve/search.h"
#include "base/ascii.h"
#include "base/utf8.h"
#include "model/document.h"
#include "model/text_marks.h"

namespace windrow::apps {
namespace {

constexpr size_t least_page_size = size_t{64} << 10;

/// From the catalog alone, so that counting the pages of a huge text reads none of it.
size_t count_pages(const index::Index& index, RowRef row) {
    return std::max<size_t>(index.document_size(row) / least_page_size, 1);
}

/// Spaces, a hyphen, or one of the signs within a name such as ann@example.org.
bool is_joint(std::string_view gap) {
    return trim(gap).empty() || trim(gap) == "-" ||
           is_one_of_ignoring_case(gap, {".", "@", "/", "_", "'", "’"});
}

/// Makes one mark of words that only a joint parts, so that a phrase is one hit.
std::vector<std::pair<size_t, size_t>> join_neighbours(std::string_view text, Marks marks) {
    std::vector<std::pair<size_t, size_t>> joined;
    for (const auto& [begin, end] : marks) {
        const size_t last_end = joined.empty() ? 0 : std::min(joined.back().second, begin);
        if (!joined.empty() && is_joint(text.substr(last_end, begin - last_end))) {
            joined.back().second = end;
        } else {
            joined.emplace_back(begin, end);
        }
    }
    return joined;
}

/// One row of an item's text, cut into pages. All offsets are into its document.
class PagedText {
  public:
    /// What a page shows of one value of a field.
    struct Passage {
        Field field;
        /// What the row has of the value before this passage.
        std::string_view before;
        size_t begin;
        size_t end;
        Marks marks;
    };

    PagedText(const index::Index& index, RowRef row, Marks marks)
        : schema_(index.schema()),
          document_(index.document(row)),
          pages_(count_pages(index, row)),
          marks_(join_neighbours(document_, marks)) {}

    std::string_view document() const { return document_; }

    std::vector<Passage> passages(size_t page) const {
        std::vector<Passage> found;
        DocumentReader reader(document_);
        for (Span span; reader.next(span);) {
            const size_t begin = cut(span, page);
            const size_t end = cut(span, page + 1);
            if (begin == end || !schema_.info(span.field).has(FieldInfo::shown)) continue;
            const auto first = std::ranges::upper_bound(marks_, begin, {}, &Marks::value_type::second);
            const auto last = std::ranges::lower_bound(marks_, end, {}, &Marks::value_type::first);
            found.push_back({span.field,
                             span.text.substr(0, document_.data() + begin - span.text.data()),
                             begin,
                             end,
                             {first, last}});
        }
        return found;
    }

  private:
    /// Where a page starts, or the span's end that is nearest to that: after a line or word, if one ends
    /// soon.
    size_t cut(const Span& span, size_t page) const {
        constexpr size_t reach = 2000;
        const size_t begin = span.text.data() - document_.data();
        const size_t at = std::clamp(document_.size() * page / pages_, begin, begin + span.text.size());
        if (at == begin) return at;
        const std::string_view ahead = span.text.substr(at - begin, reach);
        for (const char boundary : {'\n', ' '}) {
            if (const size_t found = ahead.find(boundary); found != std::string_view::npos)
                return at + found + 1;
        }
        return ahead.size() < reach ? at + ahead.size() : character_start(document_, at);
    }

    const Schema& schema_;
    std::string document_;
    size_t pages_;
    std::vector<std::pair<size_t, size_t>> marks_;
};

/// Whether a passage starts among the rows of a sheet, which an empty line ends.
bool starts_in_sheet(const index::Index& index, RowRef row, const PagedText::Passage& passage) {
    constexpr size_t npos = std::string_view::npos;
    if (passage.field != Field::body) return false;
    const size_t start = passage.before.rfind(marks::sheet);
    if (passage.before.find("\n\n", start == npos ? 0 : start) != npos) return false;
    if (start != npos) return true;
    // Reading back to the sheet's name could take long, so the start of a long text speaks for it.
    const RowRef first = index.rows_of(index.item_at(row)).front();
    return first != row && index.document(first).find(marks::sheet) != npos;
}

/// The marks that are open where a passage starts. One for hidden or deleted text ends within its line.
void write_open_marks(JsonWriter& json, const index::Index& index, RowRef row,
                      const PagedText::Passage& passage) {
    json.begin_array();
    if (starts_in_sheet(index, row, passage)) json.string("sheet");
    const std::string_view line = passage.before.substr(passage.before.rfind('\n') + 1);
    const size_t last_end = line.rfind(marks::end);
    const std::string_view open = line.substr(last_end == std::string_view::npos ? 0 : last_end);
    if (open.find(marks::hidden) != std::string_view::npos) json.string("hidden");
    if (open.find(marks::deleted) != std::string_view::npos) json.string("deleted");
    json.end_array();
}

}  // namespace

Response get_text(const Request& request, const Reader& reader, RowRef item) {
    require_stored_text(reader.index);
    const uint64_t page = request.number("page", 1);
    uint64_t pages = 0;
    std::optional<std::pair<RowRef, size_t>> place;
    for (const RowRef row : reader.index.rows_of(item)) {
        if (page > pages) place = {row, page - pages - 1};
        pages += count_pages(reader.index, row);
    }
    if (!place || page > pages) throw HttpError(Http::not_found, "there is no such page");

    std::vector<std::pair<size_t, size_t>> marks;
    if (!request.text("q").empty()) marks = reader.searcher(query_of(request)).marks(place->first);
    const PagedText text(reader.index, place->first, marks);
    JsonWriter json;
    json.begin_object().key("page").number(page).key("pages").number(pages).key("passages").begin_array();
    for (const PagedText::Passage& passage : text.passages(place->second)) {
        json.begin_object().key("field").string(reader.index.schema().info(passage.field).name);
        write_open_marks(json.key("within"), reader.index, place->first, passage);
        write_pieces(json.key("pieces"), text.document(), passage.begin, passage.end, passage.marks);
        json.end_object();
    }
    return {json.end_array().end_object().take()};
}

Response get_text_hits(const Request& request, const Reader& reader, RowRef item) {
    require_stored_text(reader.index);
    search::Searcher searcher = reader.searcher(query_of(request));
    JsonWriter json;
    json.begin_object().key("pages").begin_array();
    uint64_t pages_before = 0;
    uint64_t total = 0;
    for (const RowRef row : reader.index.rows_of(item)) {
        reader.check();
        const size_t pages = count_pages(reader.index, row);
        if (const auto marks = searcher.marks(row); !marks.empty()) {
            const PagedText text(reader.index, row, marks);
            for (size_t page = 0; page < pages; ++page) {
                size_t hits = 0;
                for (const PagedText::Passage& passage : text.passages(page)) hits += passage.marks.size();
                if (hits == 0) continue;
                json.begin_object()
                    .key("page")
                    .number(pages_before + page + 1)
                    .key("hits")
                    .number(hits)
                    .end_object();
                total += hits;
            }
        }
        pages_before += pages;
    }
    return {json.end_array().key("total").number(total).end_object().take()};
}

}  // namespace windrow::apps
