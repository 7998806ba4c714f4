#pragma once

#include "model/sink.h"

namespace windrow::formats {

constexpr std::string_view vcard_list_type = "text/x-vcard-list";
constexpr std::string_view calendar_list_type = "text/x-calendar-list";

/// A table, JSON or SQL.
void parse_dump(const Input& input, Sink& sink);
/// One contact or one event.
void parse_card(const Input& input, Sink& sink);
void parse_card_list(const Input& input, Sink& sink);

/// A list, if it holds several contacts or events.
std::string refine_cards(const Content& content);

}  // namespace windrow::formats
