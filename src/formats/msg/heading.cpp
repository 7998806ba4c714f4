#include "formats/msg/heading.h"

#include "base/time.h"
#include "formats/outlook/headers.h"
#include "formats/sdk/registry.h"

namespace windrow::formats::mapi {

Heading::Heading(const Input& input) {
    // A reader may give its body before it begins any value.
    begin_value(Field::body);
    parse_as_typed(input, *this);
}

std::vector<std::string> Heading::all(Field field) const {
    const auto found = values_.find(field);
    return found == values_.end() ? std::vector<std::string>() : found->second;
}

std::string Heading::text(Field field) const {
    const std::vector<std::string> values = all(field);
    return values.empty() ? std::string() : values.front();
}

std::string Heading::property(std::string_view name) const {
    const std::string start = std::string(name) + '=';
    for (const std::string& each : all(Field::property)) {
        if (each.starts_with(start)) return each.substr(start.size());
    }
    return {};
}

std::optional<int64_t> Heading::time(Field field) const {
    const std::optional<Period> period = parse_period(text(field));
    return period ? std::optional(period->first) : std::nullopt;
}

std::vector<Mailbox> Heading::mailboxes(Field field) const {
    std::vector<Mailbox> found;
    for (const std::string& value : all(field))
        found.push_back(value.find('@') == std::string::npos ? Mailbox{value} : split_mailbox(value));
    return found;
}

}  // namespace windrow::formats::mapi
