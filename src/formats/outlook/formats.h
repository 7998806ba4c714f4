#pragma once

#include "model/sink.h"

namespace windrow::mapi {

void parse_msg(const Input& input, Sink& sink);
void parse_pst(const Input& input, Sink& sink);
void parse_tnef(const Input& input, Sink& sink);

}  // namespace windrow::mapi
