#include "formats/pdf/objects.h"

#include <PDFDocEncoding.h>

#include <array>
#include <set>
#include <vector>

#include "base/utf8.h"
#include "extract/charset/charset.h"
#include "model/status.h"

namespace windrow::formats {

Object entry(const Object& object, const char* key) {
    return object.isDict() ? object.dictLookup(key) : Object(objNull);
}

std::string bytes_in(const Object& object) {
    constexpr size_t largest = size_t{64} << 20;
    if (object.isString()) return object.getString()->toStr();
    if (!object.isStream()) return {};
    std::string bytes;
    std::array<unsigned char, 4096> piece{};
    object.getStream()->reset();
    while (const int size = object.getStream()->doGetChars(piece.size(), piece.data())) {
        bytes.append(reinterpret_cast<const char*>(piece.data()), size);
        if (bytes.size() > largest)
            throw Trouble(Status::limit, "its form or metadata unpacks to more than 64M");
    }
    return bytes;
}

std::string text_in(const Object& object) {
    std::string bytes = object.isName() ? object.getName() : bytes_in(object);
    if (bytes.starts_with("\xFE\xFF") || bytes.starts_with("\xFF\xFE") ||
        bytes.starts_with(extract::utf8_mark))
        return extract::to_utf8(bytes);
    // Many writers use UTF-8 without its mark.
    if (extract::is_utf8(bytes)) return bytes;
    std::string text;
    for (const unsigned char byte : bytes) append_character(text, static_cast<int>(pdfDocEncoding[byte]));
    return text;
}

void walk(const Object& start, XRef& xref, std::initializer_list<const char*> links,
          const std::function<void(const Object& dictionary)>& visit) {
    std::set<int> visited;
    std::vector<Object> waiting;
    waiting.push_back(start.copy());
    while (!waiting.empty()) {
        Object object = std::move(waiting.back());
        waiting.pop_back();
        if (object.isRef()) {
            if (!visited.insert(object.getRefNum()).second) continue;
            object = object.fetch(&xref);
        }
        if (object.isArray()) {
            for (int at = object.arrayGetLength(); at-- > 0;) waiting.push_back(object.arrayGetNF(at).copy());
        } else if (object.isDict()) {
            visit(object);
            for (auto link = std::rbegin(links); link != std::rend(links); ++link)
                waiting.push_back(object.dictLookupNF(*link).copy());
        }
    }
}

}  // namespace windrow::formats
