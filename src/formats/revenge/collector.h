#pragma once

#include <librevenge-stream/librevenge-stream.h>
#include <librevenge/librevenge.h>

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "formats/sdk/marked_text.h"
#include "formats/sdk/prose.h"
#include "formats/sdk/sheet_text.h"

namespace windrow::formats {

using Properties = librevenge::RVNGPropertyList;

/// The libraries seek freely, so they get the whole file in memory. Throws Trouble (limit).
std::unique_ptr<librevenge::RVNGInputStream> stream_of(const Content& content);

[[noreturn]] void refuse_version();
[[noreturn]] void refuse_locked();

/// Takes the text that one of the librevenge libraries finds.
class Collector {
  public:
    explicit Collector(Sink& sink);

    void add(std::string_view text);
    void open_paragraph();
    void close_paragraph();
    void metadata(const Properties& properties);
    void page(const Properties& properties);
    void link(const Properties& properties);
    void picture(const Properties& properties);
    void open_span(const Properties& properties);
    void close_span() { mark_ = Mark::none; }
    void field(const Properties& properties);
    void open_sheet(const Properties& properties);
    void close_sheet();
    void open_cell(const Properties& properties);
    void close_cell();
    /// A comment, a frame or a note. Its text is no part of the cell that it is anchored to.
    void open_aside() { ++open_asides_; }
    void close_aside() { open_asides_ -= open_asides_ > 0 ? 1 : 0; }

    /// Adds the paragraphs of a text that the library has not given. Requires `remembers`.
    void add_missed(std::string_view text);

    /// Whether any text came. Call it when the library has returned: it throws what the sink threw meanwhile.
    bool found_text();
    /// Throws Trouble if the library failed or found no text, which may not be the truth about the file.
    void finish(bool succeeded);

    Prose prose;
    bool gives_pictures = true;
    bool remembers = false;
    /// A picture is whole without any.
    bool expects_text = true;
    /// Reads an object of the library's own into this collector. False if it is of another media type.
    std::function<bool(std::string_view type, const librevenge::RVNGBinaryData& object)> read_object;

  private:
    struct Cell {
        uint64_t row;
        uint64_t column;
        std::string value;
        std::string text = {};
    };

    /// Whether this paragraph has not come before.
    bool is_new(std::string_view paragraph);
    void write(std::string_view text);
    /// The libraries swallow exceptions, so one from the sink waits here.
    template <class Work>
    void guarded(Work work);

    Sink& sink_;
    std::exception_ptr exception_;
    bool has_text_ = false;
    /// The open ones, with the innermost last.
    std::vector<MarkedText> paragraphs_;
    Mark mark_ = Mark::none;
    int open_asides_ = 0;
    int open_objects_ = 0;

    SheetText sheets_;
    bool is_in_sheet_ = false;
    /// The open sheet's rows wait here, since its pictures come among them.
    std::string rows_;
    /// Its other text, which follows the rows.
    std::string after_rows_;
    std::optional<Cell> cell_;

    std::unordered_set<size_t> paragraph_hashes_;
    std::unordered_set<size_t> picture_hashes_;
};

}  // namespace windrow::formats
