#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// What SRU says of itself.
namespace windrow::apps {

constexpr std::string_view dublin_core_schema = "info:srw/schema/1/dc-v1.1";
constexpr std::string_view explain_schema = "http://explain.z3950.org/dtd/2.0/";
constexpr int64_t usual_sru_records = 10;
constexpr int64_t most_sru_records = 200;

/// `host` is as the request's header has it.
std::string make_explain_record(std::string_view host, std::string_view title);

}  // namespace windrow::apps
