#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/addresses/password_filter.h"
#include "model/document.h"
#include "model/meta.h"

namespace windrow::extract {

/// Gathers one item's spans into documents of bounded size. Where it cuts depends on the text alone:
/// at the end of a line or value if it can, else between words.
class ItemText {
  public:
    using TakePart = std::function<void(uint64_t number, std::string_view document)>;

    /// The schema must outlive this object.
    ItemText(const Schema& schema, size_t part_size) : schema_(schema), part_size_(part_size) {}

    void reset(TakePart take_text_chunk);
    void begin_value(Field field);
    void append(std::string_view text);
    void add(Field field, std::string_view text);
    /// Leaves out zero, and what cannot be a date.
    void add_time(Field field, int64_t seconds);

    /// Requires that the text so far ends a line. If a body is open, this ends the part and returns the
    /// header of the next, with which `resume_body` can stand in for all that came before.
    std::optional<DocumentHeader> end_part();
    void resume_body(const DocumentHeader& header);

    /// The fields for Item::meta, and then `more`, which is not searched.
    std::string take_meta(const Meta& more = {});
    /// The last part, which is at least number `part`, with the item's name added.
    std::string_view finish(std::string_view searchable_name, uint64_t part);

  private:
    void note_meta(std::string_view text);
    void cut();
    std::string_view finished_part();

    const Schema& schema_;
    size_t part_size_;
    TakePart take_text_chunk_;
    DocumentWriter document_;
    analysis::PasswordFilter password_filter_{schema_};
    uint64_t part_ = 0;
    Field field_ = Field::body;
    bool value_is_new_ = true;
    /// A job's own field has the name of the one in hand.
    bool field_is_hidden_ = false;

    std::map<Field, std::vector<std::string>> meta_;
    size_t meta_size_ = 0;
};

}  // namespace windrow::extract
