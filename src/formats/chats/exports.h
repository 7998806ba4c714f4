#pragma once

#include <functional>

#include "formats/chats/days.h"

namespace windrow::formats::chats {

/// Gives the days of all exports in a ZIP, and then its other members. It first calls `prepare`.
void read_archive(const Input& input, Sink& sink, const std::function<void(Days&)>& prepare);

}  // namespace windrow::formats::chats
