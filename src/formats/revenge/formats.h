#pragma once

#include "model/sink.h"

namespace windrow::formats {

void parse_wordperfect(const Input& input, Sink& sink);
/// Also Lotus 1-2-3, Quattro Pro, Write and Word for DOS.
void parse_works(const Input& input, Sink& sink);
void parse_visio(const Input& input, Sink& sink);
void parse_publisher(const Input& input, Sink& sink);
void parse_iwork(const Input& input, Sink& sink);

}  // namespace windrow::formats
