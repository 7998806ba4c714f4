#include "search/snippet.h"

#include <algorithm>
#include <bit>

#include "analysis/addresses/addresses.h"
#include "analysis/records/record_marks.h"
#include "analysis/words/terms.h"
#include "base/ascii.h"
#include "base/utf8.h"
#include "search/match/extents.h"

namespace windrow::search {
namespace {

constexpr size_t passage_size = 220;
constexpr size_t lead_in_size = 60;
constexpr std::string_view ellipsis = "…";

/// For positions in an item, a bit for each clause that matches there.
using Matches = std::map<uint64_t, uint64_t>;

struct Mark {
    Span span;
    size_t begin;
    size_t end;
    uint64_t clauses;
};

void note_match(const Query& clause, size_t number, const Extent& extent, Matches& matches) {
    const bool only_ends = std::holds_alternative<Near>(clause.node);
    const uint64_t step = only_ends ? std::max<uint64_t>(extent.last - extent.first, 1) : 1;
    for (uint64_t position = extent.first; position <= extent.last; position += step)
        matches[position] |= uint64_t{1} << number % 64;
}

std::map<RowRef, Matches> find_matches(Postings& postings, const Query& query, const Hits& items) {
    // A good passage is found long before this many.
    constexpr size_t most_of_a_clause = 200;
    std::vector<const Query*> clauses;
    collect_clauses(query, clauses);
    std::map<RowRef, Matches> matches;
    for (size_t number = 0; number < clauses.size(); ++number) {
        for_each_first_matches(postings, *clauses[number], items, [&](RowRef item, const Extents& extents) {
            postings.options().check();
            for (const Extent& extent : std::span(extents).first(std::min(extents.size(), most_of_a_clause)))
                note_match(*clauses[number], number, extent, matches[item]);
        });
    }
    return matches;
}

/// Where an index without positions has the query's words in a row.
Matches find_in_text(Postings& postings, const Query& query, RowRef row) {
    std::vector<const Query*> clauses;
    collect_clauses(query, clauses);
    std::map<std::string_view, uint64_t> wanted;
    for (size_t number = 0; number < clauses.size(); ++number) {
        const std::span<const Query> group = operands_of(*clauses[number]);
        for (const Query& each : group.empty() ? std::span(clauses[number], 1) : group) {
            const auto* phrase = std::get_if<Phrase>(&each.node);
            if (phrase == nullptr || phrase->words.empty()) continue;
            for (const Postings::Term& term : postings.terms(phrase->words[0], phrase->fields))
                wanted[term.text] |= uint64_t{1} << number % 64;
        }
    }
    const index::TextPart* part = postings.index().part_at(row);
    Matches matches;
    analysis::for_each_word(postings.index().document(row), postings.index().schema(),
                            [&](const analysis::WordScanner& word, const Span&, uint32_t position) {
                                if (const auto found = wanted.find(word.word()); found != wanted.end())
                                    matches[(part == nullptr ? 0 : part->position_base) + position] =
                                        found->second;
                            });
    return matches;
}

std::vector<Mark> place_marks(std::string_view document, const Schema& schema, uint64_t position_base,
                              const Matches& matches) {
    std::vector<Mark> marks;
    auto next = matches.upper_bound(position_base);
    if (next == matches.end()) return marks;
    analysis::for_each_word(document, schema,
                            [&](const analysis::WordScanner& word, const Span& span, uint32_t position) {
                                if (next == matches.end() || next->first != position_base + position) return;
                                marks.push_back({span, word.begin(), word.end(), (next++)->second});
                            });
    return marks;
}

void collect_addresses(const Query& query, std::vector<const Addresses*>& clauses) {
    if (const auto* addresses = std::get_if<Addresses>(&query.node)) clauses.push_back(addresses);
    if (std::holds_alternative<Not>(query.node)) return;
    for (const Query& operand : operands_of(query)) collect_addresses(operand, clauses);
}

/// Addresses have no positions, so they are looked for in the text. The marks stay in the document's order.
void add_address_marks(std::string_view document, const Schema& schema, const Query& query, bool only_in_body,
                       std::vector<Mark>& marks) {
    // A good passage is found long before this many.
    constexpr size_t most_for_a_passage = 200;
    std::vector<const Addresses*> clauses;
    collect_addresses(query, clauses);
    if (clauses.empty()) return;
    const size_t most = only_in_body ? marks.size() + most_for_a_passage : SIZE_MAX;
    DocumentReader reader(document);
    for (Span span; reader.next(span);) {
        if (only_in_body ? span.field != Field::body : !schema.info(span.field).has(FieldInfo::addresses))
            continue;
        std::vector<const Addresses*> here = clauses;
        std::erase_if(here, [&](const Addresses* clause) {
            return !clause->fields.empty() && std::ranges::count(clause->fields, span.field) == 0;
        });
        for (analysis::AddressScanner scanner(span.text);
             !here.empty() && marks.size() < most && scanner.next();) {
            if (std::ranges::any_of(here, [&](const Addresses* clause) {
                    return covers(clause->pattern, scanner.address());
                }))
                marks.push_back({span, scanner.begin(), scanner.end(), uint64_t{1} << 63});
        }
    }
    // Of two that start together, the longer counts.
    std::ranges::stable_sort(marks, {}, [](const Mark& mark) {
        return std::pair(mark.span.text.data() + mark.begin, SIZE_MAX - mark.end);
    });
}

/// The run of marks that fits a passage and has the most clauses. A heading shows anyway, so the body wins.
std::span<const Mark> choose_marks(std::span<const Mark> marks) {
    std::span<const Mark> best;
    std::pair<bool, int> best_merit;
    for (auto first = marks.begin(); first != marks.end(); ++first) {
        uint64_t clauses = first->clauses;
        auto last = first + 1;
        for (; last != marks.end() && last->span.text.data() == first->span.text.data() &&
               last->end <= first->begin + passage_size - lead_in_size;
             ++last) {
            clauses |= last->clauses;
        }
        const std::pair merit(first->span.field == Field::body, std::popcount(clauses));
        if (merit <= best_merit) continue;
        best_merit = merit;
        best = {first, last};
    }
    return best;
}

void append_on_one_line(std::string& line, std::string_view text) {
    for (const char c : analysis::without_marks(text)) {
        if (!is_space(c)) {
            line += c;
        } else if (!line.empty() && line.back() != ' ') {
            line += ' ';
        }
    }
}

Snippet cut_passage(std::string_view text, std::span<const Mark> marks) {
    constexpr std::string_view spaces = " \t\r\n";
    const size_t focus =
        marks.empty() ? std::min(text.find_first_not_of(spaces), text.size()) : marks.front().begin;
    size_t begin = character_start(text, focus - std::min(focus, lead_in_size));
    if (begin > 0 && text.find_first_of(spaces, begin) < focus) begin = text.find_first_of(spaces, begin);
    size_t end = character_start(text, std::min(text.size(), begin + passage_size));
    const size_t needed = marks.empty() ? focus : marks.back().end;
    if (const size_t space = text.find_last_of(spaces, end);
        end < text.size() && space >= needed && space <= end) {
        end = space;
    }

    Snippet snippet{std::string(trim(text.substr(0, begin)).empty() ? "" : ellipsis)};
    for (const Mark& mark : marks) {
        // The words of one character, such as ½, share its bytes.
        if (mark.begin < begin) continue;
        append_on_one_line(snippet.text, text.substr(begin, mark.begin - begin));
        begin = std::min(mark.end, end);
        snippet.marks.emplace_back(snippet.text.size(), snippet.text.size() + begin - mark.begin);
        snippet.text += text.substr(mark.begin, begin - mark.begin);
    }
    append_on_one_line(snippet.text, text.substr(begin, end - begin));
    if (snippet.text.ends_with(' ')) snippet.text.pop_back();
    if (!trim(text.substr(end)).empty()) snippet.text += ellipsis;
    return snippet;
}

Snippet make_snippet(const index::Index& index, const Query& query, RowRef item, const Matches& matches) {
    index::TextPart part{item};
    for (const RowRef row : index.rows_of(item)) {
        const index::TextPart* each = index.part_at(row);
        if (each == nullptr ||
            (each->position_base > 0 && (matches.empty() || each->position_base >= matches.begin()->first)))
            break;
        part = *each;
    }
    const std::string document = index.document(part.row);
    std::vector<Mark> marks = place_marks(document, index.schema(), part.position_base, matches);
    add_address_marks(document, index.schema(), query, true, marks);
    if (const std::span<const Mark> chosen = choose_marks(marks); !chosen.empty())
        return cut_passage(chosen.front().span.text, chosen);
    DocumentReader reader(document);
    for (Span span; reader.next(span);) {
        const bool is_prose =
            span.field == Field::body ||
            (span.field >= Field::first_custom && index.schema().info(span.field).has(FieldInfo::bare));
        if (is_prose && !trim(span.text).empty()) return cut_passage(span.text, {});
    }
    return {};
}

}  // namespace

std::map<RowRef, Snippet> make_snippets(const index::Index& index, Postings& postings, const Query& query,
                                        const Hits& items) {
    std::map<RowRef, Snippet> snippets;
    for (const Hit& hit : items) snippets[hit.item] = {};
    if (!index.schema().text) return snippets;
    std::map<RowRef, Matches> matches;
    if (index.schema().positions) {
        matches = find_matches(postings, query, items);
    } else {
        for (const Hit& hit : items)
            matches[hit.item] = find_in_text(postings, query, index.rows_of(hit.item).front());
    }
    for (const Hit& hit : items) {
        postings.options().check();
        snippets[hit.item] = make_snippet(index, query, hit.item, matches[hit.item]);
    }
    return snippets;
}

std::vector<std::pair<size_t, size_t>> find_marks(const index::Index& index, Postings& postings,
                                                  const Query& query, RowRef row) {
    std::vector<const Query*> clauses;
    collect_clauses(query, clauses);
    Matches matches = index.schema().positions ? Matches() : find_in_text(postings, query, row);
    for (const Query* clause : clauses) {
        if (!index.schema().positions) break;
        for (const Extent& extent : find_matches_around(postings, *clause, row))
            note_match(*clause, 0, extent, matches);
    }
    const index::TextPart* part = index.part_at(row);
    const std::string document = index.document(row);
    std::vector<Mark> marks =
        place_marks(document, index.schema(), part == nullptr ? 0 : part->position_base, matches);
    add_address_marks(document, index.schema(), query, false, marks);
    std::vector<std::pair<size_t, size_t>> ranges;
    for (const Mark& mark : marks) {
        const size_t start = mark.span.text.data() - document.data();
        if (ranges.empty() || ranges.back().second <= start + mark.begin)
            ranges.emplace_back(start + mark.begin, start + mark.end);
    }
    return ranges;
}

}  // namespace windrow::search
