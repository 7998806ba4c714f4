#pragma once

#include <Object.h>

#include <functional>
#include <initializer_list>
#include <string>

// Poppler aborts if an object is asked for what its type lacks. These take objects of any type.
namespace windrow::formats {

/// Null unless `object` is a dictionary with this key.
Object entry(const Object& object, const char* key);

/// The decoded bytes of a stream, or those of a string. Throws Trouble (limit) if they are beyond reason.
std::string bytes_in(const Object& object);

/// A text string, text stream or name, in UTF-8.
std::string text_in(const Object& object);

/// Visits each dictionary that can be reached through arrays and the keys in `links`, once, in order.
void walk(const Object& start, XRef& xref, std::initializer_list<const char*> links,
          const std::function<void(const Object& dictionary)>& visit);

}  // namespace windrow::formats
