#include "index/write/row_writer.h"

#include "base/checksum.h"
#include "index/write/hdf5/column_file.h"

namespace windrow::index {

RunRecord name_run(std::string name) {
    RunRecord record{.catalog{join_path(layout::catalog, name + ".h5")},
                     .text{join_path(layout::text, name + ".zst")}};
    record.name = std::move(name);
    return record;
}

void write_catalog(const std::string& index, StoredFile& file, const std::vector<Column>& columns) {
    const std::string path = join_path(index, file.path);
    write_column_file(path, columns);
    const File written = File::open_to_read(path);
    file.size = written.size();
    file.checksum = checksum_file(written);
    sync_folder(join_path(index, layout::catalog));
}

void finish_text(const std::string& index, StoredFile& file, TextWriter& text) {
    file.checksum = text.finish();
    file.size = text.file_size();
    sync_folder(join_path(index, layout::text));
}

RowWriter::RowWriter(std::string index, std::string name, const Schema& schema)
    : index_(std::move(index)),
      schema_(schema),
      record_(name_run(std::move(name))),
      text_(join_path(index_, record_.text.path), schema) {}

void RowWriter::add(const Row& row, uint32_t words, const analysis::Likeness& likeness,
                    std::span<const analysis::SlotValue> values) {
    record_.rows += 1;
    record_.words += words;
    if (schema_.text) {
        text_.append(row.document);
        catalog_.add(row, words, likeness, values);
    } else {
        // Subjects and titles are text too.
        Item bare = row.item;
        bare.meta = "{}";
        catalog_.add({bare, row.is_text_chunk, {}}, words, likeness, values);
    }
}

RunRecord RowWriter::finish() {
    finish_text(index_, record_.text, text_);
    write_catalog(index_, record_.catalog, catalog_.columns());
    catalog_ = CatalogWriter();
    return record_;
}

}  // namespace windrow::index
