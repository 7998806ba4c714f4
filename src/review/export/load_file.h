#pragma once

#include <string>
#include <vector>

#include "base/file_writer.h"
#include "review/export/load_fields.h"
#include "review/export/request.h"

namespace windrow::review {

/// Writes a line for each document. No value can end its cell or line.
class LoadFile {
  public:
    LoadFile(const std::string& path, LoadFormat format, std::vector<LoadField> fields);

    void add(const Document& document);
    void finish() { file_.finish(); }

  private:
    void add_row(const std::vector<std::string>& cells);
    void add_object(const Document& document);

    FileWriter file_;
    LoadFormat format_;
    std::vector<LoadField> fields_;
    JsonWriter json_;
};

}  // namespace windrow::review
