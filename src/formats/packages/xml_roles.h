#pragma once

#include <cstdint>
#include <string_view>

// What the elements of any XML mean for its words and phrases.
namespace windrow::formats {

/// The vocabularies that need rules of their own.
enum class Vocabulary : uint8_t { other, svg, tei, alto, page };

enum class Role : uint8_t {
    /// No phrase needs to run out of it, so attributes may be written at its ends.
    block,
    /// It parts words, but phrases run through it.
    words,
    /// Words run through it.
    letters,
    /// It holds forms of one passage, such as a misprint and its correction, and no text of its own.
    choice,
    /// Its text is no part of the sentence around it.
    aside,
    deleted,
    /// It is a printed line, or marks the end of one.
    line,
};

/// That of what an element holds, if it lies in `outer`.
Vocabulary vocabulary_within(std::string_view element, Vocabulary outer);

/// `is_in_sentence` means that an element around it has text of its own.
Role role_of(std::string_view element, Vocabulary vocabulary, Role parent, bool is_in_sentence);

/// Whether an attribute only says where or how something is drawn.
bool is_about_layout(std::string_view attribute, Vocabulary vocabulary);

}  // namespace windrow::formats
