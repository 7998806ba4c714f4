#pragma once

#include <string_view>

#include "model/sink.h"

// The three requests of model/page_requests.h.
namespace windrow::formats {

void lay_out_pages(const Input& input, Sink& sink);
void draw_pages(const Input& input, Sink& sink);
void convert_with_office(const Input& input, Sink& sink);

inline void give_answer(uint64_t number, std::string_view bytes, Sink& sink) {
    sink.begin_child({number});
    sink.child_bytes(bytes);
    sink.end_child({});
}

}  // namespace windrow::formats
