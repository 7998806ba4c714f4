#pragma once

#include <memory>
#include <string_view>

#include "analysis/records/record_splitter.h"

namespace windrow::analysis {

class RecordSplitter::Grammar {
  public:
    virtual ~Grammar() = default;

    /// The piece that starts `text`, which is as long as the longest record unless it `is_last`. An empty
    /// piece means that only the state has changed.
    virtual TextPiece next(std::string_view text, bool is_last) = 0;
};

/// As much of `text` as can be cut from what follows without harm to a word or address.
TextPiece oversize_piece(std::string_view text);

std::unique_ptr<RecordSplitter::Grammar> make_json_grammar();
std::unique_ptr<RecordSplitter::Grammar> make_sql_grammar();

}  // namespace windrow::analysis
