#pragma once

#include "model/sink.h"

// Each of these is a Parse, in the file of its name.
namespace windrow::formats {

void parse_plain_text(const Input& input, Sink& sink);
/// For a whole item: it also reports binary data that follows the text.
void parse_text_file(const Input& input, Sink& sink);
void parse_html(const Input& input, Sink& sink);
void parse_eml(const Input& input, Sink& sink);
void parse_mbox(const Input& input, Sink& sink);
void parse_wide_mail(const Input& input, Sink& sink);
void parse_zip(const Input& input, Sink& sink);
void parse_tar(const Input& input, Sink& sink);
void parse_compressed(const Input& input, Sink& sink);

/// By its members' names.
std::string refine_zip(const Content& content);
/// By libmagic, and by the signs that a table of magic cannot hold.
std::string refine_unknown(const Content& content);
/// A binary file can be mostly text, or have few control bytes, so this gives its own type if it has one.
std::string refine_text(const Content& content);

constexpr std::string_view apple_disk_image = "application/x-apple-diskimage";
bool is_apple_disk_image(const Content& content);

/// An Apple disk image starts with its first block, so it can look like a compressed file.
template <const std::string_view& Type>
std::string unless_disk_image(const Content& content) {
    return std::string(is_apple_disk_image(content) ? apple_disk_image : Type);
}

/// Where the RAR archive starts in a self-extracting program that starts with `head`; else npos.
size_t find_rar_start(std::string_view head);

}  // namespace windrow::formats
