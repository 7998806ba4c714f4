#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"

namespace windrow::formats {

/// The place of one text among the pages' texts that a job's parsers share. One parser holds it at a time;
/// if the holder dies, the system passes it on.
///
/// A table is spread over 64 files. Each starts with a sparse list of chains, and a record joins its chain
/// only when it is whole. Any failure of these files costs no more than reading the page again.
class ResultSlot {
  public:
    /// A parser may hold one slot of each, taken in this order. They share no file, so none can deadlock.
    enum class Table : uint8_t { typed_pages, pages, pixels };
    /// With `find_only`, no file is made.
    enum class Use : uint8_t { find_and_keep, find_only };

    /// With no `scratch`, nothing is kept. What other versions of the readers have kept there is not found.
    ResultSlot(const std::string& scratch, Table table, std::string key, Use use = Use::find_and_keep);

    /// Waits for any other holder.
    void take() const;
    /// False if another parser holds it.
    bool try_to_take() const;

    std::optional<std::string> find() const;
    void keep(std::string_view text) const;

  private:
    uint64_t newest_record() const;

    std::string key_;
    uint64_t hash_;
    File file_;
    /// Where the file holds the offset of the chain's newest record.
    uint64_t chain_;
};

}  // namespace windrow::formats
