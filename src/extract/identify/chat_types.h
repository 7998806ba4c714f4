#pragma once

#include <string_view>

namespace windrow::extract {

/// The type of the chat export that starts with `head`, and would else be of `type`; or just `type`.
std::string_view with_chats(std::string_view type, std::string_view head, std::string_view declared_type);

/// Whether an archive's member is named as the main file of a chat export. `path` is in lower case.
bool is_named_as_chat(std::string_view path);

}  // namespace windrow::extract
