#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/builtin/archives/zip_directory.h"
#include "formats/packages/odf_cipher.h"
#include "formats/packages/xml_reader.h"
#include "formats/sdk/prose.h"
#include "model/sink.h"

namespace windrow::formats {

struct Part {
    /// UTF-8, with its folders.
    std::string name;
    /// The name in lower case.
    std::string key;
    /// XPS may store a part in several pieces.
    std::vector<const ZipMember*> pieces;
    bool is_used = false;
    std::optional<OdfCipher> cipher = {};

    std::string_view extension() const;
};

/// A document that is a ZIP of parts. Damage to one part is noted and the others are still read. Every part
/// that the format does not use becomes a child, so nothing can hide in a package.
class Package {
  public:
    Package(const Input& input, Sink& sink);

    /// Ordered by name, with numbers by their value.
    std::vector<Part>& parts() { return parts_; }
    /// Null if there is none. Case does not matter.
    Part* find(std::string_view name);

    void read(Part& part, const ZipDirectory::Take& take);
    void read_xml(Part& part, XmlReader&& reader);
    /// For a small part whose tags are all that matters.
    void read_elements(Part& part, const std::function<void(const Element&)>& take);
    /// For each word, whether the part may hold it. A search is much cheaper than parsing. A part that is
    /// damaged, or in UTF-16, may hold any.
    std::vector<bool> may_hold(const Part& part, std::initializer_list<std::string_view> words) const;
    /// Finds the password for all parts that have a cipher by trying this one. Throws Trouble (encrypted).
    void unlock(const Part& sample, const std::vector<std::string>& passwords);
    /// The first trouble counts.
    void note(const Outcome& outcome) { prose.note_loss(outcome); }

    /// Ends the text, gives the children, and throws any trouble that was noted.
    void finish(bool gave_other_text = false);

    Prose prose;

  private:
    Outcome unpack(const Part& part, const ZipDirectory::Take& take) const;

    Sink& sink_;
    ZipDirectory zip_;
    std::vector<Part> parts_;
    std::string password_;
};

/// Reads a document that is a single XML file.
void read_flat_document(const Input& input, XmlReader&& reader, Prose& prose);

/// Gives the reader a whole flat document ahead of its reading, if that may hold the word.
void look_ahead(const Content& content, std::string_view word, XmlReader& reader);

/// Whether a part is a font, which is no evidence.
bool is_font(const Part& part);

}  // namespace windrow::formats
