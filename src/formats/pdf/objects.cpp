#include "formats/pdf/objects.h"

#include <array>
#include <unordered_set>
#include <vector>

#include "base/utf8.h"
#include "extract/charset/charset.h"

namespace windrow::formats {

using mupdf::call;

Object Object::adopt(pdf_obj* object) {
    Object adopted;
    adopted.object_ = object;
    return adopted;
}

Object Object::new_dictionary(pdf_document* document) {
    return adopt(call(pdf_new_dict, document, 8));
}

Object Object::operator[](const char* key) const {
    return object_ == nullptr ? Object() : Object(call(pdf_dict_gets, object_, key));
}

Object Object::inherited(pdf_obj* key) const {
    try {
        return Object(call(pdf_dict_get_inheritable, object_, key));
    } catch (const mupdf::Damage&) {
        // The parents form a cycle, and none of them has the key.
        return {};
    }
}

void Object::set(const char* key, const Object& value) const {
    if (value.object_ != nullptr) call(pdf_dict_puts, object_, key, value.object_);
}

void Object::for_each_entry(const std::function<void(const char* key, const Object& value)>& visit) const {
    for (int index = 0, count = call(pdf_dict_len, object_); index < count; ++index) {
        const Object key(call(pdf_dict_get_key, object_, index));
        visit(call(pdf_to_name, key.object_), Object(call(pdf_dict_get_val, object_, index)));
    }
}

int64_t Object::stream_offset() const {
    if (!is_stream()) return 0;
    return call(pdf_cache_object, call(pdf_get_indirect_document, object_), number())->stm_ofs;
}

bool Object::is_empty_stream() const {
    return is_stream() && (*this)["Length"].integer() == 0 &&
           call(fz_peek_byte, mupdf::Stream(call(pdf_open_raw_stream, object_)).get()) == EOF;
}

void Object::for_each_chunk(const std::function<void(std::string_view bytes)>& take) const {
    if (is_empty_stream()) return;
    const mupdf::Stream stream(call(pdf_open_stream, object_));
    std::array<unsigned char, size_t{16} << 10> piece{};
    while (const size_t size = call(fz_read, stream.get(), piece.data(), piece.size()))
        take({reinterpret_cast<const char*>(piece.data()), size});
}

std::string Object::bytes() const {
    constexpr size_t largest = size_t{64} << 20;
    if (is_string()) return {call(pdf_to_str_buf, object_), call(pdf_to_str_len, object_)};
    std::string all;
    if (!is_stream()) return all;
    for_each_chunk([&](std::string_view piece) {
        if (all.append(piece).size() > largest)
            throw Trouble(Status::limit, "its form or metadata unpacks to more than 64M");
    });
    return all;
}

std::string Object::text() const {
    if (object_ == nullptr) return {};
    std::string raw = call(pdf_is_name, object_) != 0 ? call(pdf_to_name, object_) : bytes();
    if (raw.starts_with("\xFE\xFF") || raw.starts_with("\xFF\xFE") || raw.starts_with(extract::utf8_mark))
        return extract::to_utf8(raw);
    // Many writers use UTF-8 without its mark.
    if (extract::is_utf8(raw)) return raw;
    std::string utf8;
    for (const unsigned char byte : raw) append_character(utf8, fz_unicode_from_pdf_doc_encoding[byte]);
    return utf8;
}

void walk(const Object& start, std::initializer_list<const char*> links,
          const std::function<void(const Object& dictionary)>& visit) {
    if (start.get() == nullptr) return;
    std::unordered_set<int> visited;
    std::vector<Object> waiting = {start};
    while (!waiting.empty()) {
        const Object object = std::move(waiting.back());
        waiting.pop_back();
        if (object.get() == nullptr || (object.number() != 0 && !visited.insert(object.number()).second))
            continue;
        if (object.is_dictionary()) {
            visit(object);
            for (auto link = std::rbegin(links); link != std::rend(links); ++link)
                waiting.push_back(object[*link]);
        } else {
            for (int index = object.size(); index-- > 0;) waiting.push_back(object.at(index));
        }
    }
}

}  // namespace windrow::formats
