#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace windrow::inline v1 {

/// One occurrence of a file, message, attachment or record. The members are the keys that
/// `windrow items --json` prints, with an empty string for null.
struct Item {
    std::string id;
    /// The id of the enclosing item.
    std::string parent;
    /// The id of the outermost enclosing message or document, or the item's own.
    std::string family;
    /// The path or URL of the top-level file. A path is in the file system's bytes, which may not be UTF-8.
    std::string source;
    /// The way down from the source, such as "a.zip!/b.eml!/c.pdf".
    std::string path;
    std::string name;
    std::string kind;
    std::string type;
    std::uint64_t size = 0;
    std::string md5;
    std::string sha1;
    std::string sha256;
    /// "ok", "known", or the kind of trouble that `reason` describes.
    std::string status;
    std::string reason;
    std::string custodian;
    std::uint64_t children = 0;
    /// The values of each field that the item has, such as "subject" or "to".
    std::map<std::string, std::vector<std::string>> meta;
};

/// A line or record of an item's text that holds an email address.
struct AddressRecord {
    std::string address;
    /// The whole line or record. Empty if the index stores no text.
    std::string record;
    /// Its number in the item, from 1.
    std::uint64_t number = 0;
};

}  // namespace windrow::inline v1
