#pragma once

#include "model/sink.h"

// Each of these is a Parse, in the file of its name.
namespace windrow {

void parse_plain_text(const Input& input, Sink& sink);
void parse_html(const Input& input, Sink& sink);
void parse_eml(const Input& input, Sink& sink);
void parse_mbox(const Input& input, Sink& sink);
void parse_zip(const Input& input, Sink& sink);
void parse_tar(const Input& input, Sink& sink);
void parse_compressed(const Input& input, Sink& sink);

/// By its members' names.
std::string refine_zip(const Content& content);
std::string refine_unknown(const Content& content);

}  // namespace windrow
