#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/item.h"

// The XML that SRU's responses carry.
namespace windrow::apps {

constexpr std::string_view dublin_core_schema = "info:srw/schema/1/dc-v1.1";
constexpr std::string_view explain_schema = "http://explain.z3950.org/dtd/2.0/";
constexpr int64_t usual_sru_records = 10;
constexpr int64_t most_sru_records = 200;

/// Spells out the bytes and characters that XML cannot hold.
std::string fit_for_xml(std::string_view text);

std::string make_dublin_core(const Item& item, std::string_view description);
/// `host` is as the request's header has it.
std::string make_explain_record(std::string_view host, std::string_view title);

}  // namespace windrow::apps
