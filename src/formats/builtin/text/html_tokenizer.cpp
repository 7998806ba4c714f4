#include "formats/builtin/text/html_tokenizer.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/utf8.h"
#include "formats/builtin/text/html_entities.h"

namespace windrow::formats {
namespace {

using namespace std::string_view_literals;

constexpr size_t longest_name = 32;
constexpr size_t longest_value = size_t{64} << 10;
/// A frame's whole page may stand in `srcdoc`.
constexpr size_t longest_page = size_t{256} << 20;
constexpr size_t most_attributes = 64;
constexpr std::string_view cdata_opener = "<![CDATA[";

template <class Stop>
std::string_view take_until(std::string_view& text, Stop stop) {
    size_t size = 0;
    while (size < text.size() && !stop(text[size])) ++size;
    const std::string_view taken(text.data(), size);
    text.remove_prefix(size);
    return taken;
}

std::string_view take_before(std::string_view& text, char stop) {
    const std::string_view taken = text.substr(0, text.find(stop));
    text.remove_prefix(taken.size());
    return taken;
}

void extend_name(std::string& name, std::string_view more) {
    for (const char c : more.substr(0, longest_name - name.size())) name += to_lower(c);
}

size_t longest_value_of(std::string_view attribute_name) {
    return attribute_name == "srcdoc" ? longest_page : longest_value;
}

constexpr bool ends_name(char c) {
    return is_space(c) || c == '/' || c == '>';
}

}  // namespace

std::string HtmlTag::attribute(std::string_view attribute_name) const {
    std::string decoded;
    for (const Attribute& candidate : attributes) {
        if (candidate.name != attribute_name) continue;
        const std::string_view value = candidate.value;
        const size_t size = character_start(value, longest_value_of(attribute_name));
        append_without_references(decoded, value.substr(0, size), true);
        break;
    }
    return decoded;
}

void HtmlTokenizer::feed(std::string_view html) {
    std::string joined;
    if (!undecided_.empty()) html = joined = undecided_ + std::string(html);
    run(html);
    undecided_ = html;
}

void HtmlTokenizer::finish() {
    at_end_ = true;
    feed({});
}

void HtmlTokenizer::run(std::string_view& rest) {
    for (bool decided = true; decided && !rest.empty();) {
        switch (state_) {
            case State::text: decided = read_text(rest); break;
            case State::tag_name: read_tag_name(rest); break;
            case State::before_attribute:
            case State::after_attribute_name:
            case State::before_value: read_between_attributes(rest); break;
            case State::attribute_name: read_attribute_name(rest); break;
            case State::value: read_value(rest); break;
            case State::comment: decided = read_comment(rest); break;
            case State::raw: decided = read_raw(rest); break;
            case State::declaration:
                take_before(rest, '>');
                if (rest.empty()) break;
                rest.remove_prefix(1);
                state_ = State::text;
        }
    }
}

bool HtmlTokenizer::read_text(std::string_view& rest) {
    const std::string_view text = take_until(rest, [](char c) { return c == '<' || c == '&'; });
    if (!text.empty()) handler_.text(text);
    return rest.empty() || (rest[0] == '<' ? open_markup(rest) : read_reference(rest));
}

bool HtmlTokenizer::open_markup(std::string_view& rest) {
    if (rest.size() < cdata_opener.size() && !at_end_) return false;
    const bool is_end = rest.starts_with("</");
    const size_t name_start = is_end ? 2 : 1;
    size_t used = 2;
    if (name_start < rest.size() && is_letter(rest[name_start])) {
        tag_.name.clear();
        tag_.attributes.clear();
        tag_.is_end = is_end;
        tag_.closes_itself = false;
        state_ = State::tag_name;
        used = name_start;
    } else if (rest.starts_with("<!--")) {
        // The opening dashes may also close it, as in "<!-->".
        state_ = State::comment;
    } else if (rest.starts_with(cdata_opener)) {
        begin_raw("]]>", true);
        used = cdata_opener.size();
    } else if (is_end || rest.starts_with("<!") || rest.starts_with("<?")) {
        state_ = State::declaration;
    } else {
        handler_.text("<");
        used = 1;
    }
    rest.remove_prefix(used);
    return true;
}

bool HtmlTokenizer::read_reference(std::string_view& rest) {
    const std::string_view reach = rest.substr(0, 1 + longest_reference);
    size_t size = reach.starts_with("&#") ? 2 : 1;
    while (size < reach.size() && is_alphanumeric(reach[size])) ++size;
    if (size == rest.size() && !at_end_) return false;
    if (size < reach.size() && reach[size] == ';') ++size;
    decoded_.clear();
    append_without_references(decoded_, rest.substr(0, size), false);
    handler_.text(decoded_);
    rest.remove_prefix(size);
    return true;
}

void HtmlTokenizer::read_tag_name(std::string_view& rest) {
    extend_name(tag_.name, take_until(rest, [](char c) { return ends_name(c); }));
    if (rest.empty()) return;
    keeps_attributes_ = !tag_.is_end && handler_.wants_attributes(tag_.name);
    state_ = State::before_attribute;
}

void HtmlTokenizer::read_between_attributes(std::string_view& rest) {
    take_until(rest, [](char c) { return !is_space(c); });
    if (rest.empty()) return;
    const char next = rest[0];
    if (next == '>') {
        rest.remove_prefix(1);
        return end_tag();
    }
    tag_.closes_itself = false;
    if (state_ == State::before_value) {
        quote_ = next == '"' || next == '\'' ? next : ' ';
        state_ = State::value;
        if (quote_ == ' ') return;
    } else if (next == '/') {
        tag_.closes_itself = true;
        state_ = State::before_attribute;
    } else if (next == '=' && state_ == State::after_attribute_name) {
        state_ = State::before_value;
    } else {
        attribute_name_.clear();
        attribute_name_ += to_lower(next);
        state_ = State::attribute_name;
    }
    rest.remove_prefix(1);
}

void HtmlTokenizer::read_attribute_name(std::string_view& rest) {
    const std::string_view name = take_until(rest, [](char c) { return ends_name(c) || c == '='; });
    extend_name(attribute_name_, name);
    if (rest.empty()) return;
    state_ = State::after_attribute_name;
    const bool is_kept = !tag_.is_end && tag_.attributes.size() < most_attributes &&
                         (keeps_attributes_ || handler_.wants_attribute(attribute_name_));
    if (is_kept) tag_.attributes.push_back({attribute_name_, {}});
    // One byte past the limit shows whether a character is cut there.
    value_limit_ = is_kept ? longest_value_of(attribute_name_) + 1 : 0;
}

void HtmlTokenizer::read_value(std::string_view& rest) {
    const std::string_view more = quote_ == ' '
                                      ? take_until(rest, [](char c) { return is_space(c) || c == '>'; })
                                      : take_before(rest, quote_);
    if (value_limit_ > 0) {
        std::string& value = tag_.attributes.back().value;
        value += more.substr(0, value_limit_ - value.size());
    }
    if (rest.empty()) return;
    if (quote_ != ' ') rest.remove_prefix(1);
    state_ = State::before_attribute;
}

bool HtmlTokenizer::read_comment(std::string_view& rest) {
    constexpr size_t longest_closer = 4;
    const auto give = [&](size_t size) {
        handler_.comment(rest.substr(0, size));
        rest.remove_prefix(size);
    };
    for (size_t at = 0; (at = rest.find('-', at)) != std::string_view::npos; ++at) {
        if (rest.size() - at < longest_closer && !at_end_) {
            give(at);
            return false;
        }
        for (const std::string_view closer : {"-->"sv, "--!>"sv}) {
            if (!rest.substr(at).starts_with(closer)) continue;
            give(at);
            rest.remove_prefix(closer.size());
            state_ = State::text;
            handler_.end_comment();
            return true;
        }
    }
    give(rest.size());
    return true;
}

bool HtmlTokenizer::read_raw(std::string_view& rest) {
    const bool has_references = raw_closer_ == "</textarea"sv;
    const std::string_view text = has_references
                                      ? take_until(rest, [](char c) { return c == '<' || c == '&'; })
                                      : take_before(rest, raw_closer_[0]);
    const auto give = [&](std::string_view raw) { raw_is_shown_ ? handler_.text(raw) : handler_.code(raw); };
    if (!text.empty()) give(text);
    if (rest.empty()) return true;
    if (rest[0] == '&') return read_reference(rest);

    const size_t size = raw_closer_.size();
    if (rest.size() <= size && !at_end_) return false;
    const bool is_tag = raw_closer_[0] == '<';
    if (equal_ignoring_case(rest.substr(0, size), raw_closer_) &&
        (!is_tag || (rest.size() > size && ends_name(rest[size])))) {
        if (!is_tag) rest.remove_prefix(size);
        state_ = State::text;
    } else {
        give(rest.substr(0, 1));
        rest.remove_prefix(1);
    }
    return true;
}

void HtmlTokenizer::end_tag() {
    state_ = State::text;
    handler_.tag(tag_);
    // Browsers ignore the slash of <script/>, but in XHTML that would lose the rest of the page.
    if (tag_.is_end || tag_.closes_itself) return;
    const std::string_view name = tag_.name;
    if (name == "script" || name == "style") {
        begin_raw("</" + tag_.name, false);
    } else if (name == "textarea" || name == "xmp" || name == "plaintext") {
        begin_raw("</" + tag_.name, true);
    }
}

void HtmlTokenizer::begin_raw(std::string closer, bool shown) {
    raw_closer_ = std::move(closer);
    raw_is_shown_ = shown;
    state_ = State::raw;
}

}  // namespace windrow::formats
