#pragma once

#include "formats/packages/package.h"
#include "model/sink.h"

namespace windrow::formats {

/// Any package that follows the Open Packaging Conventions: Office Open XML, Visio and XPS.
void parse_ooxml(const Input& input, Sink& sink);
/// Word 2003 XML, and a whole package as one XML file.
void parse_flat_office(const Input& input, Sink& sink);
void parse_excel_2003(const Input& input, Sink& sink);
void parse_opendocument(const Input& input, Sink& sink);
void parse_flat_opendocument(const Input& input, Sink& sink);
void parse_epub(const Input& input, Sink& sink);
void parse_xml(const Input& input, Sink& sink);

void read_opendocument_part(Package& package, Part& part);
/// An XML signature, of either family of formats.
void read_signature(Package& package, Part& part);
void read_xps_page(Package& package, Part& part);

/// By its root element.
std::string refine_xml(const Content& content);

}  // namespace windrow::formats
