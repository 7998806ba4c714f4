#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/builtin/mail/mime_headers.h"
#include "formats/sdk/found_files.h"
#include "model/sink.h"

namespace windrow::formats {

/// Tells the pictures that a message's body shows, such as logos, from those that are attached to it.
class InlinePictures {
  public:
    /// Notes the Content-IDs to which a piece of an HTML body refers.
    void add_html(std::string_view html);
    void add_picture(uint64_t locator, const MimeHeaders& headers);
    /// Marks each inline picture, as model/inline_pictures.h says. Those in data: URLs are among `files`.
    void write(const FoundFiles& files, Sink& sink) const;

  private:
    struct Picture {
        uint64_t locator;
        std::string id;
        bool is_declared_inline;
    };

    std::vector<Picture> pictures_;
    std::set<std::string> shown_ids_;
};

}  // namespace windrow::formats
