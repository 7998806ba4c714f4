#include "apps/serve/search.h"

#include <algorithm>

#include "analysis/records/record_marks.h"
#include "apps/serve/items.h"
#include "apps/serve/review.h"
#include "search/warnings.h"

namespace windrow::apps {

void write_pieces(JsonWriter& json, std::string_view text, size_t begin, size_t end, Marks marks) {
    json.begin_array();
    for (const auto& [first, last] : marks) {
        const size_t mark_begin = std::max(first, begin);
        json.string(analysis::without_marks(text.substr(begin, mark_begin - begin)));
        begin = std::clamp(last, mark_begin, end);
        json.string(analysis::without_marks(text.substr(mark_begin, begin - mark_begin)));
    }
    json.string(analysis::without_marks(text.substr(begin, end - begin))).end_array();
}

Response get_search(const Request& request, const Reader& reader) {
    constexpr uint64_t most_hits = 200;
    Selection selection(request, reader, true);
    search::Searcher& searcher = selection.searcher();
    const search::Results results =
        selection.search(request.number("start", 0), request.number("limit", 20, most_hits));
    const std::string tag_damage = selection.tag_damage();
    const TagList tags = tag_damage.empty() ? selection.tags() : TagList();

    JsonWriter json;
    json.begin_object().key("total").number(results.total).key("folded").number(results.folded);
    json.key("warnings").begin_array();
    if (!tag_damage.empty()) json.string(tag_damage);
    for (const search::Criterion& criterion : searcher.criteria()) {
        for (const std::string& warning :
             search::QueryChecker(reader.index).warnings(criterion, searcher.options()))
            json.string(warning);
    }
    json.end_array().key("hits").begin_array();
    searcher.prefetch(results.page, true);
    searcher.show(results.page, true, [&](const search::Hit& hit, const search::Snippet& snippet) {
        write_summary_members(json.begin_object(), reader.index, hit.item);
        json.key("score").real(hit.real_score());
        write_pieces(json.key("snippet"), snippet.text, 0, snippet.text.size(), snippet.marks);
        write_tag_names(json.key("tags"), tags, hit.item);
        json.end_object();
    });
    return {json.end_array().end_object().take()};
}

}  // namespace windrow::apps
