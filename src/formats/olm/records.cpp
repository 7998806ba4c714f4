#include "formats/olm/records.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "formats/packages/xml_reader.h"
#include "model/content.h"

namespace windrow::formats::olm {
namespace {

constexpr size_t npos = std::string_view::npos;

bool is_forbidden_in_xml(unsigned character) {
    return (character < ' ' && character != '\t' && character != '\n' && character != '\r') ||
           (character >= 0xD800 && character < 0xE000) || character == 0xFFFE || character == 0xFFFF;
}

/// Outlook copies a message's control characters into its XML, which may not hold them.
void blank_forbidden_characters(std::string& xml) {
    constexpr size_t longest_reference = 12;
    if (!extract::non_ascii_charset(std::string_view(xml).substr(0, 256)).empty()) return;
    std::ranges::replace_if(
        xml, [](unsigned char byte) { return is_forbidden_in_xml(byte); }, ' ');
    for (size_t at = 0; (at = xml.find("&#", at)) != npos; ++at) {
        const bool is_hex = xml[at + 2] == 'x';
        const char* const reach = xml.data() + std::min(xml.size(), at + longest_reference);
        unsigned character = 0;
        const auto [end, error] =
            std::from_chars(&xml[at + (is_hex ? 3 : 2)], reach, character, is_hex ? 16 : 10);
        if (error == std::errc() && *end == ';' && is_forbidden_in_xml(character))
            std::fill_n(&xml[at], end + 1 - &xml[at], ' ');
    }
}

class RecordReader : public XmlReader {
  public:
    using Take = std::function<void(const Node&, bool)>;

    explicit RecordReader(const Take& take) : take_(take) {}

    bool holds_only_records() const { return holds_only_records_; }

    /// Gives the record that a fault has cut short, if any.
    void give_rest() {
        if (!open_.empty()) take_(record_, false);
    }

  private:
    void start(const Element& element) override {
        constexpr auto kinds =
            std::to_array<std::string_view>({"email", "contact", "group", "appointment", "task", "note"});
        // No field lies deeper. Any element that does adds its text to the one around it.
        constexpr size_t deepest = 16;
        if (depth() == 1 || depth() > deepest) return;
        if (depth() == 2) {
            if (std::ranges::find(kinds, element.name) == kinds.end()) {
                holds_only_records_ = false;
                return skip_element();
            }
            record_ = {};
        }
        Node& node = depth() == 2 ? record_ : open_.back()->children.emplace_back();
        node.name = element.name;
        element.for_each_attribute(
            [&](std::string_view prefix, std::string_view name, const std::string& text) {
                if (prefix != "xml") node.attributes.push_back({std::string(name), text});
            });
        open_.push_back(&node);
    }

    void text(std::string_view text) override {
        if (!open_.empty()) open_.back()->text += text;
    }

    void end(std::string_view /*name*/) override {
        if (open_.size() + 1 != depth() || open_.empty()) return;
        open_.pop_back();
        if (open_.empty()) take_(record_, true);
    }

    const Take& take_;
    Node record_;
    /// The record, and the elements that are open within it.
    std::vector<Node*> open_;
    bool holds_only_records_ = true;
};

}  // namespace

std::string_view Node::attribute(std::string_view name_ending) const {
    const auto found =
        std::ranges::find_if(attributes, [&](const Node& each) { return each.name.ends_with(name_ending); });
    return found == attributes.end() ? std::string_view() : trim(found->text);
}

bool read_records(std::string xml, const std::function<void(const Node&, bool)>& take) {
    // Other XML may use the same names, but not for fields that start as all of Outlook's do.
    if (xml.find("<OPF") == npos && extract::non_ascii_charset(std::string_view(xml).substr(0, 256)).empty())
        return false;
    blank_forbidden_characters(xml);
    RecordReader reader(take);
    Content(xml).for_each_chunk([&](std::string_view bytes) { reader.feed(bytes); });
    const bool is_well_formed = reader.finish();
    reader.give_rest();
    return is_well_formed && reader.holds_only_records();
}

}  // namespace windrow::formats::olm
