#pragma once

#include <cstdint>
#include <string>

#include "analysis/keys/address_entries.h"
#include "analysis/keys/facts.h"
#include "index/format/manifest.h"
#include "index/read/journal.h"
#include "index/sort/sorter.h"
#include "index/write/invert/inverter.h"
#include "index/write/invert/run.h"
#include "index/write/row_writer.h"
#include "model/item.h"

namespace windrow::index {

/// Takes rows until its rank's memory is full, and commits them as one run.
class RunBuilder {
  public:
    /// The schema must outlive the builder.
    RunBuilder(std::string index, std::string name, const Schema& schema);

    void add(const Row& row);
    /// Accounts for the last rows added.
    void add(const std::string& source, const JournalEntry& entry);

    uint64_t rows() const { return rows_.record().rows; }
    uint64_t words() const { return rows_.record().words; }
    size_t peak_memory() const { return sorter_.peak_memory() + rows_.memory(); }

    /// `is_full` says that the job is larger than its memory.
    RunSummary commit(const std::string& scratch, bool is_full = false) &&;

  private:
    void add_lookups(const Row& row, uint32_t number, const analysis::PartSize& size);
    void add_hash_keys(const Item& item, const Hash<16>& fingerprint, uint32_t number);

    const Schema& schema_;
    RowWriter rows_;
    std::vector<std::string> readers_;
    analysis::Facts facts_{schema_};
    PaddedBuffer key_;
    Inverter inverter_{schema_};
    analysis::AddressEntries addresses_{schema_};
    Sorter sorter_;
};

}  // namespace windrow::index
