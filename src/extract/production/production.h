#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "extract/charset/load_table.h"
#include "extract/production/columns.h"
#include "extract/production/dates.h"
#include "extract/production/families.h"
#include "extract/production/page_lists.h"
#include "extract/production/produced_document.h"
#include "model/content.h"

namespace windrow::extract {

class RowFields;

/// A row of a load file, with its place among the others.
struct ProducedRow {
    /// From 0.
    uint32_t number = 0;
    /// The keys stand for rows as RowFamilies::key_of does.
    uint64_t key = 0;
    std::optional<uint64_t> parent_key;
    uint64_t head_key = 0;
    /// Its original folder, its Bates number and its file's name, as far as they are known.
    std::string path;
    std::string custodian;
    ProducedDocument document;
};

/// A load file with its OPT files. It is read twice, because a row's family and the order of day and month
/// may depend on any other row. Only numbers are kept in between.
class Production {
  public:
    struct Options {
        const Schema& schema;
        std::string scratch;
        /// The job's setting.
        std::string date_order = {};
        uint64_t most_depth = 1;
        /// It is called often, and may throw.
        std::function<void()> poll;
    };

    /// Reads the content for the first time. The path must be canonical, and the content must outlive this
    /// object. Throws Trouble.
    Production(const std::string& path, const Content& content, Options options);

    /// The rows that are no attachments.
    uint64_t count_heads() const;
    /// Call it once. Throws Trouble.
    void for_each_row(const std::function<void(ProducedRow&)>& take);

    /// They are complete after for_each_row.
    const Findings& findings() const { return findings_; }
    ProductionFolder& folder() { return folder_; }
    const PageLists& page_lists() const { return page_lists_; }

  private:
    /// What a row says of its own place.
    struct Links {
        RowFamilies::Row family;
        Numbering::Row numbers;
    };

    void read_table(const TakeLoadRow& take);
    Links links_of(const LoadRow& row) const;
    std::vector<ProducedPage> pages_of(const Links& links);
    void survey(const LoadRow& row, Numbering& numbering);
    ProducedRow describe(const LoadRow& row, uint32_t number, RowFields& fields);
    void check(const LoadRow& row, const Links& links, ProducedRow& produced);

    Content content_;
    Options options_;
    Findings findings_;
    ProductionFolder folder_;
    PageLists page_lists_;
    Columns columns_;
    RowFamilies families_;
    DateOrder date_order_;
    /// Whether a column such as FILEPATH leads to the natives.
    bool has_natives_in_some_path_ = false;
};

/// Throws UsageError unless the file starts as a load file does.
void check_load_file(const std::string& path);

}  // namespace windrow::extract
