#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "review/production/native_writer.h"
#include "review/production/page_writer.h"

namespace windrow::review {

/// Counts of the delivered documents.
struct Tally {
    uint64_t in_trouble = 0;
    /// Their bytes could never be read.
    uint64_t without_bytes = 0;
    uint64_t locked = 0;
    uint64_t withheld_attachments = 0;
    /// Their pages are missing, or lack something.
    uint64_t not_drawn = 0;
    /// The rows of the list of exceptions.
    uint64_t exceptions = 0;

    void operator+=(const Tally& other);
    auto members() {
        return std::tie(in_trouble, without_bytes, locked, withheld_attachments, not_drawn, exceptions);
    }
};

/// A batch's share of the files that rank 0 puts together.
struct WrittenBatch {
    std::string load_file;
    std::string opt;
    std::string exceptions;
    std::vector<BatesRange> families;
    Tally tally;

    auto members() { return std::tie(load_file, opt, exceptions, families, tally); }
};

/// The first line of the list of exceptions.
std::string exceptions_heading();

/// Writes the texts and page images of numbered documents, and makes their lines.
class WritePass {
  public:
    /// `pages` is null for a volume without page images.
    WritePass(RankContext& context, PageWriter* pages);

    WrittenBatch run(Plan& batch);

  private:
    void write_family(PlannedFamily& family, WrittenBatch& written);
    void write_files(PlannedDocument& planned, const Item& item, std::string& opt);
    void write_text(const PlannedDocument& planned);

    RankContext& context_;
    PageWriter* pages_;
    NativeWriter natives_;
    search::Copies copies_;
    std::vector<LoadField> fields_;
};

}  // namespace windrow::review
