#pragma once

#include <deque>
#include <set>
#include <span>
#include <string>

#include "extract/fetch/native.h"
#include "review/export/lineages.h"
#include "review/export/load_file.h"

namespace windrow::review {

/// Without its numbers. Only a family that `stands_for_copies` lists their locations; else each has its own
/// line.
FamilyFacts gather_family_facts(const index::Index& index, const search::Copies& copies, RowRef head,
                                bool stands_for_copies);

std::string control_number(const History& numbering, uint64_t number);

/// Writes families into a folder: their lines, texts and natives.
class Delivery {
  public:
    /// Numbers are taken from `numbering`. The texts have their dates in `zone`.
    Delivery(const index::Index& index, const ExportRequest& request, std::string folder, TimeZone zone,
             const extract::ExtractSettings& extract, History& numbering, LoadFile& load_file);

    /// The families of one source must come together. `lineage` is what encloses the head.
    void add_family(std::span<const RowRef> members, FamilyFacts family, std::vector<Item> lineage);
    /// When it returns, every text and native is on stable storage.
    void finish();

    /// The documents so far that are in trouble, and those of them whose bytes were never read.
    uint64_t in_trouble() const { return in_trouble_; }
    uint64_t without_bytes() const { return without_bytes_; }

  private:
    std::string path_for(std::string_view kind, uint64_t number, const std::string& extension) const;
    std::string native_path(const Item& item, uint64_t number) const;
    File create(const std::string& path);
    void write_text(const std::vector<RowRef>& rows, const std::string& path);
    void write_native(const extract::Wanted& wanted, const Content& content);
    void want_native(const std::vector<Item>& lineage, uint64_t number);
    void fetch_first_source();
    void sync() const;

    const index::Index& index_;
    const ExportRequest& request_;
    std::string folder_;
    /// The folders in it that hold files.
    std::set<std::string> subfolders_;
    TimeZone zone_;
    History& numbering_;
    uint64_t first_number_;
    LoadFile& load_file_;
    extract::NativeFetcher fetcher_;
    /// Still to be fetched, each with its number of wanted items.
    std::deque<std::pair<extract::Wanted, size_t>> sources_;
    size_t wanted_ = 0;
    uint64_t natives_written_ = 0;
    uint64_t in_trouble_ = 0;
    uint64_t without_bytes_ = 0;
};

}  // namespace windrow::review
