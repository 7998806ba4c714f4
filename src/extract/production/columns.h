#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/schema.h"

namespace windrow::extract {

/// What a column of a load file is for.
enum class Role : uint8_t {
    number,
    control_number,
    last_number,
    page_count,
    parent,
    first_of_family,
    last_of_family,
    range_of_family,
    group,
    attachments,
    native_path,
    /// Such as FILEPATH, which is the native's path in some load files and the original's in others.
    some_path,
    text_path,
    /// The text itself, or a path.
    text,
    custodian,
    file_name,
    folder,
    kind,
    flags,
    zone,
    from,
    to,
    cc,
    bcc,
    subject,
    title,
    author,
    editor,
    message_id,
    in_reply_to,
    date,
    received,
    modified,
    created,
    accessed,
    document_created,
    document_modified,
};

/// The keys of the headings by which a table is a load file.
std::span<const std::string_view> number_headings();

struct Column {
    std::string heading;
    /// Its name in `meta`, for the cells that no field takes.
    std::string property;
    /// These two are for a column of dates.
    std::optional<size_t> time_column = {};
    bool is_in_utc = false;
};

/// A load file's columns, as their headings explain them.
class Columns {
  public:
    Columns() = default;
    Columns(const std::vector<std::string>& headings, const Schema& schema);

    size_t size() const { return columns_.size(); }
    const Column& operator[](size_t column) const { return columns_[column]; }
    /// The columns that may have the role, the best first.
    const std::vector<size_t>& of(Role role) const { return by_role_.at(static_cast<size_t>(role)); }

    /// The first cell of those columns that is not empty, if any.
    std::string_view find(Role role, const std::vector<std::string>& cells) const;

  private:
    void pair_times_with_dates(const std::vector<std::string>& keys);

    std::vector<Column> columns_;
    std::array<std::vector<size_t>, static_cast<size_t>(Role::document_modified) + 1> by_role_;
};

}  // namespace windrow::extract
