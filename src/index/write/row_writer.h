#pragma once

#include <span>
#include <string>

#include "index/format/catalog_writer.h"
#include "index/format/manifest.h"
#include "index/format/text_store.h"

namespace windrow::index {

/// Writes rows into the index's folder as one run's catalog and text.
class RowWriter {
  public:
    /// The schema must outlive the writer.
    RowWriter(std::string index, std::string name, const Schema& schema);

    void add(const Row& row, uint32_t words, const analysis::Likeness& likeness,
             std::span<const analysis::SlotValue> values);
    const RunRecord& record() const { return record_; }
    size_t memory() const { return catalog_.memory(); }

    /// Syncs both files and their folders.
    RunRecord finish();

  private:
    std::string index_;
    const Schema& schema_;
    RunRecord record_;
    TextWriter text_;
    CatalogWriter catalog_;
};

/// The record of a run with this name, before it has rows.
RunRecord name_run(std::string name);
/// Writes the catalog that `file` names, syncs it and its folder, and fills in its size and checksum.
void write_catalog(const std::string& index, StoredFile& file, const std::vector<Column>& columns);
/// The same for a text store.
void finish_text(const std::string& index, StoredFile& file, TextWriter& text);

}  // namespace windrow::index
