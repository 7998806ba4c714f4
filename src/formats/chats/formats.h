#pragma once

#include "model/sink.h"

// An export gives a child for each conversation and day. That child is an archive of its own, which gives the
// day's text, and its attachments as children.
namespace windrow::formats::chats {

/// One file of messages, with the files beside it if it lies in a folder.
void parse_file(const Input& input, Sink& sink);
/// A ZIP that holds one or more exports, and perhaps other files.
void parse_archive(const Input& input, Sink& sink);
/// A mail message that wraps such a ZIP.
void parse_rsmf(const Input& input, Sink& sink);

void parse_day(const Input& input, Sink& sink);

}  // namespace windrow::formats::chats
