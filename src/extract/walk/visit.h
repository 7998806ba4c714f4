#pragma once

#include <functional>
#include <optional>
#include <string>

#include "extract/walk/walker.h"

namespace windrow::extract {

/// The work on one item, or on one slice of a top-level file.
class Walker::Visit : public ParserSink {
  public:
    Visit(Walker& walker, WorkItem work_item, size_t level_number);
    ~Visit() override;

    /// Identifies, hashes and parses it, and so does all inside it. Returns the tags that this rank lacks to
    /// go on, and then nothing more may be called but rest().
    Tags read();
    /// What is left to do of it.
    WorkItem rest();
    /// Gives the item's own row.
    void finish(const std::function<Outcome()>& last_check = {});

    /// A child that bears the trouble of a share of an item, whose own row is made elsewhere and cannot.
    static WorkItem stand_in(const WorkItem& whole, uint64_t place, const std::string& name);
    static Outcome deadly_outcome() {
        return {Status::crashed, "it killed its rank, and again when tried alone"};
    }

    void set_type(std::string_view type) override;
    void begin_value(Field field) override { level_.text.begin_value(field); }
    void text(std::string_view utf8) override;
    void declare_children(uint64_t count) override { item_.declared_children = count; }
    void begin_child(const Child& child) override;
    void child_bytes(std::string_view bytes) override;
    void end_child(const Outcome& outcome) override;
    void expect_ocr(uint64_t page, uint64_t pages) override;

  private:
    ItemProgress& progress() { return walker_.checkpoint_.levels[level_number_]; }
    bool is_file() const { return level_number_ == 0 && !walker_.unit_->is<SpilledItems>(); }
    WorkItem slice_stand_in() const;

    void settle_type();
    bool is_known();
    void cut_into_slices(const Tags& needs);
    void start_hashing();
    void finish_hashing();
    std::string identity() const;
    /// False if it needs OCR, which is for other ranks.
    bool parse(const Tags& needs);
    /// A fault of storage goes before any other trouble, since it has the next job read the source again.
    void note_if_unreadable(const Outcome& outcome);
    Input input() const;
    ParseResult run_parser(const Input& input, OcrMode ocr);
    void restart();
    void add_part(uint64_t number, std::string_view document);
    void end_step(uint64_t bytes);

    Walker& walker_;
    WalkHost& host_;
    WorkItem work_item_;
    Item& item_;
    size_t level_number_;
    Level& level_;
    Scope scope_ = Scope::whole;
    /// What a rank that dies here leaves as its suspect.
    ItemId id_in_hand_;
    uint64_t unpack_ceiling_;
    uint64_t next_locator_ = 0;
    uint64_t text_size_ = 0;
    /// The child whose bytes are arriving, unless it is to be skipped.
    std::optional<Child> child_;
    /// The spill file from which other ranks recognise its pages.
    std::string shared_scan_;
};

}  // namespace windrow::extract
