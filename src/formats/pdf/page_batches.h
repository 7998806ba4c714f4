#pragma once

#include <vector>

#include "formats/pdf/page_reader.h"
#include "formats/sdk/result_slot.h"

namespace windrow::formats {

/// Shares the typed text of a long PDF among ranks. The parser that has the whole item goes through the
/// batches from the front. Others start from the back, and leave their results in scratch for it to find. It
/// reads for itself any batch that it does not find, so the text is the same with any number of ranks.
class PageBatches {
  public:
    static constexpr size_t batch_size = 32;

    /// Make it before anything is read from the document.
    PageBatches(const Input& input, const PdfDocument& document, PageReader& reader)
        : input_(input), document_(document), reader_(reader), was_repaired_(document.is_repaired()) {}

    /// For the parser that has the whole item. `first` is a multiple of batch_size.
    std::vector<TypedPage> take(size_t first, Sink& sink);
    /// For the other parsers: reads the batches that start among the pages of the input's slice.
    void read_ahead();

  private:
    std::vector<TypedPage> read(size_t first);
    ResultSlot slot_of(size_t first, ResultSlot::Use use) const;
    /// Whether the document still reads as it does in a parser that has just opened it.
    bool is_as_opened() const { return document_.is_repaired() == was_repaired_; }

    const Input& input_;
    const PdfDocument& document_;
    PageReader& reader_;
    bool was_repaired_;
};

}  // namespace windrow::formats
