#include "formats/sdk/pdf_pictures.h"
#include "formats/sdk/registry.h"
#include "formats/sdk/text_sink.h"
#include "formats/thumbnails/pictures.h"

namespace windrow::formats {
namespace {

/// Takes each child for an image file.
class PageSink : public TextSink {
  public:
    explicit PageSink(Pictures& pictures) : pictures_(pictures) {}

    void begin_child(const Child& /*child*/) override { image_.clear(); }
    void child_bytes(std::string_view bytes) override { image_ += bytes; }
    void end_child(const Outcome& /*outcome*/) override { pictures_.add(image_); }

  private:
    Pictures& pictures_;
    std::string image_;
};

}  // namespace

void add_pdf_pages(const Input& input, Pictures& pictures) {
    Input request = input;
    request.type = pdf_pictures_type;
    PageSink sink(pictures);
    parse_as_typed(request, sink);
}

}  // namespace windrow::formats
