#include <fmt/core.h>

#include <deque>

#include "extract/charset/charset.h"
#include "extract/identify/file_types.h"
#include "formats/apple/apple.h"
#include "formats/apple/plist.h"
#include "formats/builtin/mail/eml.h"
#include "formats/builtin/text/html.h"

namespace windrow::formats {
namespace {

struct Resource {
    std::string_view bytes;
    std::string url;
    std::string type;
    std::string charset;

    explicit Resource(plist_t node)
        : bytes(bytes_in(plist_dict_get_item(node, "WebResourceData"))),
          url(extract::to_utf8(bytes_in(plist_dict_get_item(node, "WebResourceURL")))),
          type(bytes_in(plist_dict_get_item(node, "WebResourceMIMEType"))),
          charset(bytes_in(plist_dict_get_item(node, "WebResourceTextEncodingName"))) {}
};

void give_child(const Resource& resource, uint64_t locator, Sink& sink) {
    Child child{locator, name_in_url(resource.url), false, resource.charset, resource.type};
    child.name_is_made_up = child.name.empty();
    if (child.name_is_made_up) child.name = fmt::format("resource-{}", locator);
    sink.begin_child(child);
    sink.child_bytes(resource.bytes);
    sink.end_child({});
}

}  // namespace

void parse_webarchive(const Input& input, Sink& sink) {
    const Plist root = load_plist(input.content);
    if (!root) throw Trouble(Status::corrupt, "the web archive is damaged");
    uint64_t children = 0;
    FoundFiles files;
    for (std::deque<plist_t> frames = {root.get()}; !frames.empty(); frames.pop_front()) {
        plist_t frame = frames.front();
        const bool is_page = frame == root.get();
        const Resource main(plist_dict_get_item(frame, "WebMainResource"));
        if (is_page) sink.value(Field::url, main.url);
        if (main.type == extract::types::html || main.type == extract::types::xhtml) {
            HtmlReader html(sink, files, main.charset,
                            is_page ? HtmlReader::Role::document : HtmlReader::Role::part);
            html.feed(main.bytes);
            html.finish();
        } else {
            give_child(main, ++children, sink);
        }
        for_each_element(plist_dict_get_item(frame, "WebSubresources"),
                         [&](plist_t resource) { give_child(Resource(resource), ++children, sink); });
        for_each_element(plist_dict_get_item(frame, "WebSubframeArchives"),
                         [&](plist_t inner) { frames.push_back(inner); });
    }
    files.give(sink);
}

}  // namespace windrow::formats
