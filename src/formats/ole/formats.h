#pragma once

#include <string>
#include <string_view>

#include "formats/ole/findings.h"
#include "formats/ole/storage.h"
#include "model/sink.h"

namespace windrow::formats::ole {

class Rc4Key;

constexpr std::string_view generic_type = "application/x-ole-storage";
constexpr std::string_view word_type = "application/msword";
constexpr std::string_view excel_type = "application/vnd.ms-excel";
constexpr std::string_view powerpoint_type = "application/vnd.ms-powerpoint";
constexpr std::string_view encrypted_type = "application/encrypted";
constexpr std::string_view old_powerpoint_type = "application/x-powerpoint-legacy";
constexpr std::string_view star_office_type = "application/x-staroffice";
constexpr std::string_view equation_type = "application/x-mathtype";
constexpr std::string_view hwp_type = "application/x-hwp-v5";
constexpr std::string_view mso_type = "application/x-mso";

constexpr std::string_view equation_stream = "Equation Native";

/// By the names of its streams.
std::string_view type_of_storage(const Storage& storage);

// Each of these reads the root of a compound file.
void read_word(const Storage& root, const Input& input, Findings& findings);
void read_excel(const Storage& root, const Input& input, Findings& findings);
void read_powerpoint(const Storage& root, const Input& input, Findings& findings);
void read_equation(const Storage& root, const Input& input, Findings& findings);
void read_hwp(const Storage& root, const Input& input, Findings& findings);
void read_wrapper(const Storage& root, const Input& input, Findings& findings);
/// Gives the title, authors and date, and returns the other properties, which belong in the body.
std::string read_summary(const Storage& root, Findings& findings);
/// Gives all of them, if the file has encrypted its properties too.
void read_encrypted_summary(const Storage& root, const Rc4Key& key, Findings& findings);

// These read the versions that came before compound files.
void read_bare_word(std::string_view bytes, const Input& input, Findings& findings);
void read_bare_excel(std::string_view bytes, const Input& input, Findings& findings);

/// Makes a child of each storage in `folder` whose name starts with `prefix`.
void give_objects(const Storage& folder, std::string_view prefix, Findings& findings);
/// Makes a child of each storage in the root that is a document or wraps a file.
void give_inner_documents(const Storage& root, Findings& findings);
/// Makes a child of an embedded compound file, or of the file that it wraps.
void give_object_file(std::string_view bytes, Findings& findings);
/// The same for one that is stored as its size and a zlib stream.
void give_compressed_object(std::string_view record, Findings& findings);

void parse_encrypted_package(const Input& input, Sink& sink);
void parse_onenote(const Input& input, Sink& sink);
/// Its magic is too weak to tell it by.
std::string refine_mso(const Content& content);
void parse_mso(const Input& input, Sink& sink);

}  // namespace windrow::formats::ole
