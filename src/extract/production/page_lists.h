#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "extract/production/findings.h"
#include "extract/production/production_folder.h"
#include "model/produced_files.h"

namespace windrow::extract {

/// A hash by which a Bates number is matched, in any letter case. It is 0 only for an empty one.
uint64_t number_key(std::string_view number);

/// The pages that a load file's OPT files list, by document. Those of a large production wait in scratch.
class PageLists {
  public:
    /// `poll` is called now and then. Throws Trouble if an OPT file cannot be read.
    PageLists(ProductionFolder& folder, std::string scratch, Findings& findings,
              const std::function<void()>& poll);

    /// The pages of the document whose first page has that number, if any. It then counts as having a row.
    std::vector<ProducedPage> take(std::string_view number);
    /// Gives each document's pages, with the line on which they start.
    void for_each(
        const std::function<void(const std::vector<ProducedPage>&, uint64_t line)>& take_pages) const;

    /// The paths of the OPT files from which any pages were taken.
    std::vector<std::string> used_lists() const;
    void report_untaken(Findings& findings) const;

  private:
    struct Document {
        uint64_t key = 0;
        uint64_t offset = 0;
        uint32_t size = 0;
        uint32_t line = 0;
        uint32_t list = 0;
        bool is_taken = false;
    };

    struct List {
        std::string path;
        /// One that lies further off may be another production's.
        bool is_beside = false;
        bool is_used = false;
    };

    void read(const ProductionFolder::Found& list, Findings& findings, const std::function<void()>& poll);
    void store(const std::vector<ProducedPage>& pages, uint64_t line);
    std::vector<ProducedPage> pages_of(const Document& document) const;

    std::string scratch_;
    std::vector<List> lists_;
    std::deque<Document> documents_;
    /// Places in `documents_`, in the order of their keys.
    std::vector<uint32_t> by_key_;
    /// The packed pages are the first `in_file_` bytes in `file_`, and then those in `held_`.
    File file_;
    uint64_t in_file_ = 0;
    std::string held_;
};

}  // namespace windrow::extract
