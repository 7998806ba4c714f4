#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "search/syntax/query.h"

namespace windrow::search {

struct Token {
    /// `contains` is a field's name as dtSearch writes it, before that word.
    enum class Type : uint8_t {
        text,
        quoted,
        field,
        contains,
        open,
        close,
        and_,
        or_,
        not_,
        near,
        family,
        weight,
        end
    };

    Type type;
    /// A view of the query, without quotes or a field's colon.
    std::string_view text;

    bool is_text() const { return type == Type::text || type == Type::quoted; }
};

/// The number after a ^, from 0 to 1,000.
std::optional<double> read_weight(std::string_view text);

/// The last token is `end`. Throws QueryError.
std::vector<Token> split_query(std::string_view query, const Schema& schema, Syntax syntax);

/// Views of the runs of characters between blanks.
std::vector<std::string_view> split_at_blanks(std::string_view text);

}  // namespace windrow::search
