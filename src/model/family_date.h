#pragma once

#include <array>

#include "model/field.h"

namespace windrow::inline model {

/// A family's date is the first of these that its head has. `date` is when a message was sent, or a
/// document's own date.
constexpr std::array family_date_fields = {Field::date, Field::received, Field::modified};

}  // namespace windrow::inline model
