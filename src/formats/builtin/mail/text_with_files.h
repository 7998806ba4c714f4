#pragma once

#include <functional>
#include <vector>

#include "extract/identify/encoded_text.h"
#include "model/sink.h"

// Before MIME, files and encrypted messages were put amid the text.
namespace windrow::formats {

/// Gives one body value, or none if the range is empty.
void read_text(extract::Window& window, Slice range, std::string_view charset, Sink& sink);

/// Gives the text, and calls `take` for each uuencoded file in its place, with its name in UTF-8.
void read_text_around_files(extract::Window& window, Slice range, std::string_view charset, char line_end,
                            Sink& sink, const std::function<void(const extract::UuencodedFile&)>& take);

void give_uuencoded_file(extract::Window& window, const extract::UuencodedFile& file, uint64_t locator,
                         char line_end, Sink& sink);

/// Files that come after a message's attachments and are numbered apart, since indexes hold those numbers.
class LateFiles {
  public:
    /// With `must_copy`, the window is not the one that `give` will get.
    void add(extract::Window& window, const extract::UuencodedFile& file, bool must_copy);
    void give(extract::Window& input, char line_end, Sink& sink) const;

  private:
    struct Entry {
        extract::UuencodedFile file;
        std::string copy = {};
    };

    std::vector<Entry> entries_;
};

/// Whether a PGP message starts on one of the first lines, as it does below a greeting or a gateway's banner.
bool has_pgp_message(extract::Window& window, Slice range);

}  // namespace windrow::formats
