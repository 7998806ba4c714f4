#include "analysis/records/record_splitter.h"

#include <algorithm>
#include <utility>

#include "analysis/addresses/addresses.h"
#include "analysis/records/record_grammar.h"
#include "analysis/records/rows.h"
#include "base/utf8.h"

namespace windrow::analysis {
namespace {

class LineGrammar : public RecordSplitter::Grammar {
  public:
    explicit LineGrammar(bool has_quotes) : has_quotes_(has_quotes) {}

    TextPiece next(std::string_view text, bool is_last) override {
        const size_t size = has_quotes_ && !in_long_line_ ? row_size(text) : text.find('\n') + 1;
        const std::string_view line = size == 0 ? text : text.substr(0, size);
        const bool was_in_long_line = std::exchange(in_long_line_, !is_last && !line.ends_with('\n'));
        if (in_long_line_) return oversize_piece(line);
        return {was_in_long_line ? TextPiece::Kind::oversize : TextPiece::Kind::record, line};
    }

  private:
    bool has_quotes_;
    bool in_long_line_ = false;
};

std::unique_ptr<RecordSplitter::Grammar> make_grammar(Layout layout) {
    if (layout == Layout::json) return make_json_grammar();
    if (layout == Layout::sql) return make_sql_grammar();
    return std::make_unique<LineGrammar>(layout == Layout::rows);
}

}  // namespace

TextPiece oversize_piece(std::string_view text) {
    const size_t safe = text.rend() - std::find_if(text.rbegin(), text.rend(), is_safe_cut_after);
    const size_t size = safe > text.size() / 2 ? safe : character_start(text, text.size() - 1);
    return {TextPiece::Kind::oversize, size == 0 ? text : text.substr(0, size)};
}

RecordSplitter::RecordSplitter(Layout layout, Take take, size_t longest_record)
    : grammar_(make_grammar(layout)), take_(std::move(take)), longest_record_(longest_record) {}

RecordSplitter::~RecordSplitter() = default;

void RecordSplitter::feed(std::string_view utf8) {
    pending_ += utf8;
    if (pending_.size() > 2 * longest_record_) split(longest_record_);
}

void RecordSplitter::finish() {
    split(0);
}

void RecordSplitter::split(size_t kept) {
    std::string_view rest = pending_;
    while (rest.size() > kept) {
        const TextPiece piece =
            grammar_->next(rest.substr(0, longest_record_), rest.size() <= longest_record_);
        rest.remove_prefix(piece.text.size());
        if (!piece.text.empty()) take_(piece);
    }
    pending_.erase(0, pending_.size() - rest.size());
}

}  // namespace windrow::analysis
