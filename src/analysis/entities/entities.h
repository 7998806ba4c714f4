#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "model/schema.h"

namespace windrow::analysis {

/// The look-up table stores these numbers: add to the end only.
enum class EntityKind : uint8_t { phone, url, ip, money, card, iban };

constexpr std::array<std::string_view, 6> entity_names = {"phone", "url", "ip", "money", "card", "iban"};

struct Entity {
    EntityKind kind;
    /// As written.
    std::string_view text;
    /// The same however it is written, and ordered so that what a query asks for is a range.
    std::string key;
};

using TakeEntity = std::function<void(const Entity&)>;

void for_each_entity(std::string_view text, const TakeEntity& take);
/// In a document's text, heading and mail headers.
void for_each_entity_in_document(std::string_view document, const Schema& schema, const TakeEntity& take);

}  // namespace windrow::analysis
