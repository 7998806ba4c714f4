#pragma once

#include "packages/zip_of.h"
#include "recorder.h"

// Small documents for tests, in each family of XML.
namespace windrow {

inline const std::string word = " xmlns='http://schemas.openxmlformats.org/wordprocessingml/2006/main'";
inline const std::string excel = " xmlns='http://purl.oclc.org/ooxml/spreadsheetml/main'";

inline std::string body(const Recorder& result) {
    std::string text;
    for (const std::string& value : result.of(Field::body)) text += (text.empty() ? "" : "|") + value;
    return text;
}

inline std::string package(Members members, const std::string& overrides = {}) {
    members.emplace_back("[Content_Types].xml", "<Types>" + overrides + "</Types>");
    return zip_of(members);
}

inline std::string run(const std::string& text) {
    return "<r><t>" + text + "</t></r>";
}

inline std::string docx(const std::string& content, Members others = {}) {
    others.emplace_back("word/document.xml", "<document" + word + ">" + content + "</document>");
    return package(others);
}

inline Recorder xml(const std::string& text) {
    return parse(text, refine_type(Content(text), "application/xml"));
}

inline Recorder odt(const std::string& content, const std::string& styles = {}) {
    return parse(zip_of({{"mimetype", "application/vnd.oasis.opendocument.text"},
                         {"content.xml", "<d>" + content + "</d>"},
                         {"styles.xml", "<styles>" + styles + "</styles>"}}));
}

}  // namespace windrow
