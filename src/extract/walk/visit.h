#pragma once

#include <functional>
#include <optional>
#include <string>

#include "extract/walk/walk.h"

namespace windrow::extract {

/// Does a child or a work item of a spill file, or has another rank do it. `level_number` is its depth within
/// the work unit.
void visit_or_donate(Walk& walk, WorkItem work_item, size_t level_number, bool may_donate);

/// The work on one item, or on one slice of a top-level file.
class Visit : public ParserSink {
  public:
    Visit(Walk& walk, WorkItem work_item, size_t level_number);
    ~Visit() override;

    /// Identifies, hashes and parses it, and so does all inside it. Returns the tags that this rank lacks to
    /// go on, and then nothing more may be called but rest().
    virtual Tags read();
    /// What is left to do of it.
    virtual WorkItem rest();
    /// Gives the item's own row.
    void finish(const std::function<Outcome()>& last_check = {});

    /// A child that reports trouble in a slice or text chunk, since another rank makes the item's own row.
    static WorkItem stand_in(const WorkItem& whole, uint64_t place, const std::string& name);
    static Outcome poison_outcome() {
        return {Status::crashed, "it killed its rank, and again when tried alone"};
    }

    void set_type(std::string_view type) override;
    void begin_value(Field field) override { level_.text.begin_value(field); }
    void text(std::string_view utf8) override;
    void declare_children(uint64_t count) override { item_.declared_children = count; }
    void begin_child(const Child& child) override;
    void child_bytes(std::string_view bytes) override;
    void end_child(const Outcome& outcome) override;
    void offer_pages(uint64_t page, uint64_t pages) override;
    void expect_ocr(uint64_t page, uint64_t pages) override;
    void note_scanned(uint64_t offset) override;

  protected:
    /// The last step before the item's row is made. Returns what `meta` holds besides the item's values.
    virtual Meta complete_item() { return {}; }
    /// Notes that the item is in hand. Returns true, and sets its outcome, if it is known to kill a rank.
    bool take_in_hand();

    ItemProgress& progress() { return walk_.progress.checkpoint.levels[level_number_]; }
    bool is_file() const { return level_number_ == 0 && !walk_.unit.is<SpilledItems>(); }
    WorkItem slice_stand_in() const;

    void find_type();
    bool is_known();
    /// Whether it is a top-level file that can still be cut into slices.
    bool is_uncut();
    void cut_into_slices(const Tags& needs);
    void start_hashing();
    void finish_hashing();
    std::string identity() const;
    /// False if it needs OCR, which is for other ranks.
    bool parse(const Tags& needs);
    OcrMode choose_ocr(const Tags& needs);
    /// A fault of storage goes before any other trouble, since it has the next job read the source again.
    void note_if_unreadable(const Outcome& outcome);
    Input input() const;
    /// Unless the next free parser has done so, has it parse this record together with those that follow.
    void parse_ahead(const Input& record);
    ParseResult run_parser(Input input, OcrMode ocr);
    virtual void restart();
    /// Adds what the item's disk or parent says of it.
    void add_outer_values();
    void add_text_chunk(uint64_t number, std::string_view document);
    void set_restart_point(uint64_t offset);
    void end_step(uint64_t bytes);
    void share_pages(uint64_t first, uint64_t end, bool is_for_ocr);

    Walk& walk_;
    WalkTools& tools_;
    WorkItem work_item_;
    Item& item_;
    size_t level_number_;
    WalkLevel& level_;
    Scope scope_ = Scope::whole;
    /// The id by which the next job knows this work, if the rank dies here.
    ItemId id_in_hand_;
    uint64_t unpack_ceiling_;
    uint64_t next_locator_ = 0;
    uint64_t text_size_ = 0;
    /// The number of the text chunk being filled. It is below progress().parts while a resume catches up.
    uint64_t next_part_ = 0;
    bool is_setting_restart_point_ = false;
    /// The child whose bytes are arriving, unless it is to be skipped.
    std::optional<Child> child_;
    /// The spill file from which other ranks read its pages.
    std::string pages_spill_;
    bool shares_typed_pages_ = false;
    bool shares_ocr_ = false;
};

}  // namespace windrow::extract
