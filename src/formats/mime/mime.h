#pragma once

#include "model/sink.h"

namespace windrow::formats {

constexpr std::string_view signature_type = "application/pkcs7-signature";

void parse_emlx(const Input& input, Sink& sink);
void parse_mht(const Input& input, Sink& sink);
void parse_smime(const Input& input, Sink& sink);
void parse_text_with_files(const Input& input, Sink& sink);
void parse_pgp(const Input& input, Sink& sink);

/// A signature, if it signs something that lies elsewhere.
std::string refine_smime(const Content& content);

}  // namespace windrow::formats
