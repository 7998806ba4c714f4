#include "formats/builtin/mail/inline_pictures.h"

#include <cstring>

#include "base/ascii.h"
#include "model/inline_pictures.h"

namespace windrow::formats {
namespace {

/// These bound the memory. A picture beyond them counts as attached.
constexpr size_t most_pictures = 1000;
constexpr size_t longest_id = 256;

}  // namespace

void InlinePictures::add_html(std::string_view html) {
    constexpr std::string_view scheme = "cid:";
    while (!html.empty() && shown_ids_.size() < most_pictures) {
        const void* found = ::memmem(html.data(), html.size(), scheme.data(), scheme.size());
        if (found == nullptr) return;
        html.remove_prefix(static_cast<const char*>(found) - html.data() + scheme.size());
        const std::string_view id = html.substr(0, longest_id);
        shown_ids_.emplace(id.substr(0, id.find_first_of("\"')> \t\r\n")));
    }
}

void InlinePictures::add_picture(uint64_t locator, const MimeHeaders& headers) {
    if (pictures_.size() == most_pictures) return;
    std::string id(trim(headers.find("content-id")).substr(0, longest_id));
    std::erase_if(id, [](char c) { return c == '<' || c == '>'; });
    // Gmail gives attachments an id too, and Outlook's stores call every picture an attachment.
    const std::string disposition = main_value(headers.find("content-disposition"));
    const bool is_declared_inline = disposition == "inline" || (disposition.empty() && !id.empty());
    pictures_.push_back({locator, std::move(id), is_declared_inline});
}

void InlinePictures::write(const FoundFiles& files, Sink& sink) const {
    for (const Picture& picture : pictures_) {
        if (picture.is_declared_inline || (!picture.id.empty() && shown_ids_.contains(picture.id)))
            sink.value(Field::header, inline_picture_header(picture.locator));
    }
    for (const FoundFiles::File& file : files.all()) {
        if (file.child.declared_type.starts_with("image/"))
            sink.value(Field::header, inline_picture_header(file.child.locator));
    }
}

}  // namespace windrow::formats
