#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <vector>

#include "extract/production/opened_file.h"
#include "extract/production/produced_document.h"
#include "extract/production/production_folder.h"
#include "extract/walk/visit.h"

namespace windrow::extract {

/// The work on one row of a load file. Its bytes are its native's. Its text is the supplied one, or else the
/// native's, or else that of its pages. The first base holds the native, which must outlast its hashing.
class ProducedVisit final : private OpenedFile, public Visit {
  public:
    ProducedVisit(Walk& walk, WorkItem row, size_t level_number);

    Tags read() override;
    WorkItem rest() override;

    void set_type(std::string_view type) override;
    void begin_value(Field field) override;
    void text(std::string_view utf8) override;
    void declare_children(uint64_t count) override;
    void begin_child(const Child& child) override;
    void note_scanned(uint64_t offset) override;

  private:
    using Found = ProductionFolder::Found;
    enum class Stage : uint8_t { native, supplied_text, pages };

    void restart() override;
    Meta complete_item() override;

    ProductionFolder& folder();
    /// Gives `path` its true spelling, or else notes that the file is missing.
    std::optional<Found> find(std::string& path, std::string_view what);
    void note_fault(std::string fault);
    void note_outcome(const Outcome& outcome, std::string_view what);

    std::optional<Content> open_supplied_text(OpenedFile& file);
    /// These return the tags that this rank lacks to go on.
    Tags read_native(const Found& native);
    Tags read_pages();
    void read_supplied_text(const Content& content);
    void add_allowance(uint64_t size);

    Content packed_;
    ProducedDocument document_;
    Stage stage_ = Stage::native;
    bool has_supplied_text_ = false;
    bool has_body_ = false;
    /// The fields that the row gives, and so the native does not.
    std::bitset<UINT8_MAX + 1> given_;
    /// Of the value in hand. Nothing if that is dropped.
    std::optional<Field> field_;
    std::vector<std::string> flags_;
    std::vector<std::string> faults_;
    uint64_t fault_count_ = 0;
};

}  // namespace windrow::extract
