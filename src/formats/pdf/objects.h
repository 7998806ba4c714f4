#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "formats/pdf/mupdf.h"

namespace windrow::formats {

/// An object of a PDF, or a reference to one, which is followed as needed. If it is asked for what its type
/// lacks, it gives null, zero or nothing.
class Object {
  public:
    Object() = default;
    /// Shares the object with its owner.
    explicit Object(pdf_obj* object) : object_(pdf_keep_obj(mupdf::context(), object)) {}
    Object(const Object& other) : Object(other.object_) {}
    Object(Object&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
    Object& operator=(Object other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }
    ~Object() { pdf_drop_obj(mupdf::context(), object_); }

    /// Takes over an object that MuPDF has just made.
    static Object adopt(pdf_obj* object);
    static Object new_dictionary(pdf_document* document);

    pdf_obj* get() const { return object_; }
    /// Its number in the file, if it is a reference; else 0.
    int number() const { return pdf_to_num(mupdf::context(), object_); }
    /// The same for all references to one object, for as long as the result is held.
    Object resolved() const { return Object(mupdf::call(pdf_resolve_indirect_chain, object_)); }

    bool is_dictionary() const { return mupdf::call(pdf_is_dict, object_) != 0; }
    bool is_array() const { return mupdf::call(pdf_is_array, object_) != 0; }
    bool is_string() const { return mupdf::call(pdf_is_string, object_) != 0; }
    bool is_stream() const { return mupdf::call(pdf_is_stream, object_) != 0; }
    bool is_name(std::string_view name) const { return mupdf::call(pdf_to_name, object_) == name; }

    int integer() const { return mupdf::call(pdf_to_int, object_); }
    fz_rect rectangle() const { return mupdf::call(pdf_to_rect, object_); }
    fz_matrix matrix() const { return mupdf::call(pdf_to_matrix, object_); }

    Object operator[](const char* key) const;
    /// The entry of this dictionary, or else of the nearest /Parent that has one.
    Object inherited(pdf_obj* key) const;
    void set(const char* key, const Object& value) const;
    void for_each_entry(const std::function<void(const char* key, const Object& value)>& visit) const;

    /// Of an array.
    int size() const { return mupdf::call(pdf_array_len, object_); }
    Object at(int index) const { return Object(mupdf::call(pdf_array_get, object_, index)); }

    /// Where a stream's bytes lie in the file, which identifies it in every revision. 0 for other objects.
    int64_t stream_offset() const;
    /// MuPDF would take such a stream for a damaged one, if it is said to be compressed.
    bool is_empty_stream() const;
    /// Calls `take` with the decoded bytes of a stream, in pieces.
    void for_each_chunk(const std::function<void(std::string_view bytes)>& take) const;
    /// The decoded bytes of a stream, or those of a string. Throws Trouble (limit) if they are beyond reason.
    std::string bytes() const;
    /// A text string, text stream or name, in UTF-8.
    std::string text() const;

  private:
    pdf_obj* object_ = nullptr;
};

/// Visits each dictionary that can be reached through arrays and the keys in `links`, once, in order.
void walk(const Object& start, std::initializer_list<const char*> links,
          const std::function<void(const Object& dictionary)>& visit);

}  // namespace windrow::formats
