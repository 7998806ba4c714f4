#pragma once

#include "model/sink.h"

namespace windrow::formats {

/// All that libmwaw reads: files of the classic Mac OS, and PowerPoint up to 95.
void parse_classic_mac(const Input& input, Sink& sink);
void parse_star_office(const Input& input, Sink& sink);
void parse_old_ebook(const Input& input, Sink& sink);
void parse_corel_draw(const Input& input, Sink& sink);
void parse_corel_exchange(const Input& input, Sink& sink);
void parse_quark_xpress(const Input& input, Sink& sink);
void parse_wordperfect_graphic(const Input& input, Sink& sink);
void parse_ibm_dca(const Input& input, Sink& sink);

}  // namespace windrow::formats
