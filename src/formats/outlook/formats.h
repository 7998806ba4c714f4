#pragma once

#include "model/sink.h"

namespace windrow::formats::mapi {

void parse_msg(const Input& input, Sink& sink);
/// As formats/sdk/page_sources.h describes it.
void give_msg_as_mail(const Input& input, Sink& sink);
void parse_pst(const Input& input, Sink& sink);
void parse_tnef(const Input& input, Sink& sink);

}  // namespace windrow::formats::mapi
