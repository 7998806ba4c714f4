#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/file.h"
#include "model/page_requests.h"

// A layout file has the bytes of an item's sections, its packed LayoutIndex, and where that lies.
namespace windrow::extract {

struct LayoutIndex {
    std::vector<pages::Section> sections;
    /// The stored text of a scan, for a searchable PDF.
    std::string scanned_text;

    auto members() { return std::tie(sections, scanned_text); }
};

class LayoutWriter {
  public:
    explicit LayoutWriter(const std::string& path) : file_(File::create(path)) {}

    uint64_t size() const { return size_; }
    void append(std::string_view bytes);
    /// Closes the file.
    void finish(const LayoutIndex& index);

  private:
    File file_;
    uint64_t size_ = 0;
};

/// Throws DamageError.
LayoutIndex read_layout_index(const File& file);

}  // namespace windrow::extract
