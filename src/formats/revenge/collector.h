#pragma once

#include <librevenge-stream/librevenge-stream.h>
#include <librevenge/librevenge.h>

#include <exception>
#include <memory>
#include <string>
#include <unordered_set>

#include "formats/sdk/prose.h"

namespace windrow::formats {

using Properties = librevenge::RVNGPropertyList;

/// The libraries seek freely, so they get the whole file in memory. Throws Trouble (limit).
std::unique_ptr<librevenge::RVNGInputStream> stream_of(const Content& content);

/// Takes the text that one of the librevenge libraries finds.
class Collector {
  public:
    explicit Collector(Sink& sink) : prose(sink) {}

    void add(std::string_view text);
    void open_paragraph();
    void close_paragraph();
    void metadata(const Properties& properties);
    void page(const Properties& properties);
    void link(const Properties& properties);
    void picture(const Properties& properties);
    void open_cell(const Properties& properties);
    void close_cell();

    /// Whether any text came. Call it when the library has returned: it throws what the sink threw meanwhile.
    bool found_text();
    /// Whether this paragraph has not come before. Requires `remembers`.
    bool is_new(std::string_view paragraph);
    /// Throws Trouble if the library failed or found no text, which may not be the truth about the file.
    void finish(bool succeeded);

    Prose prose;
    bool gives_pictures = true;
    bool remembers = false;

  private:
    /// The libraries swallow exceptions, so one from the sink waits here.
    template <class Work>
    void guarded(Work work);

    std::exception_ptr exception_;
    bool has_text_ = false;
    /// The text since the last paragraph or cell began.
    std::string recent_;
    std::string cell_value_;
    std::unordered_set<size_t> paragraph_hashes_;
    std::unordered_set<size_t> picture_hashes_;
};

}  // namespace windrow::formats
