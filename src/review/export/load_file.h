#pragma once

#include <string>
#include <vector>

#include "base/file_writer.h"
#include "review/export/load_fields.h"
#include "review/export/request.h"

namespace windrow::review {

/// What a load file starts with.
std::string load_file_heading(LoadFormat format, const std::vector<LoadField>& fields);
/// With its line end. No value can end its cell or line.
std::string load_file_line(LoadFormat format, const std::vector<LoadField>& fields, const Document& document);

/// Writes a whole load file.
class LoadFile {
  public:
    LoadFile(const std::string& path, LoadFormat format, std::vector<LoadField> fields)
        : file_(path), format_(format), fields_(std::move(fields)) {
        file_.append(load_file_heading(format_, fields_));
    }

    void add(const Document& document) { file_.append(load_file_line(format_, fields_, document)); }
    void finish() { file_.finish(); }

  private:
    FileWriter file_;
    LoadFormat format_;
    std::vector<LoadField> fields_;
};

}  // namespace windrow::review
