#include "index/write/merge/run_join.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/shared_files.h"
#include "index/write/row_writer.h"

namespace windrow::index {
namespace {

using Write = std::function<void(std::string_view)>;

/// The first run keeps its files, so a script can count on the name of a job's first catalog.
std::span<const RunRecord> runs_to_join(const std::vector<RunRecord>& runs) {
    return std::span(runs).subspan(1);
}

/// One run's catalog, read a column at a time.
class Part {
  public:
    Part(const std::string& index, const RunRecord& run)
        : file_(File::open_to_read(locate(index, run.catalog))),
          directory_(read_column_directory(file_)),
          rows_(run.rows) {}

    const ColumnDirectory& directory() const { return directory_; }
    uint64_t rows() const { return rows_; }

    uint64_t size_of(const std::string& name) const {
        const ColumnPlace* place = directory_.find(name);
        return place == nullptr ? 0 : place->size;
    }

    /// Empty if the column is absent.
    std::string read(const std::string& name) const {
        std::string bytes(size_of(name), '\0');
        if (!bytes.empty()) file_.read_at(directory_.require(name).offset, bytes);
        return bytes;
    }

    /// The strings of a dictionary. One that is absent has just the empty string.
    uint64_t values_in(const std::string& dictionary) const {
        const ColumnPlace* offsets = directory_.find(dictionary + "_values_offsets");
        return offsets == nullptr ? 1 : offsets->size / offsets->element_size - 1;
    }

    uint64_t last_offset(const std::string& name) const {
        uint64_t last = 0;
        if (const ColumnPlace* place = directory_.find(name)) {
            file_.read_at(place->offset + place->size - place->element_size,
                          {reinterpret_cast<char*>(&last), place->element_size});
        }
        return last;
    }

  private:
    File file_;
    ColumnDirectory directory_;
    uint64_t rows_;
};

/// What one part gives to a column of numbers.
struct Stretch {
    uint64_t count;
    /// What is added to the part's numbers, so that they point into the joined column.
    uint64_t base;
};

class CatalogJoiner {
  public:
    CatalogJoiner(std::vector<Part> parts, const std::function<void()>& pause)
        : parts_(std::move(parts)), pause_(pause) {}

    /// They point into this object.
    std::vector<Column> columns() const {
        std::set<std::string> names;
        for (const Part& part : parts_) {
            for (const ColumnPlace& place : part.directory().places()) names.insert(place.name);
        }
        // A part with one value in a dictionary has no codes, but the parts together need them.
        for (const std::string_view dictionary : catalog::dictionary_names) {
            if (names.contains(std::string(dictionary) + "_values_bytes"))
                names.insert(std::string(dictionary) + "_codes");
        }
        std::vector<Column> columns;
        for (const std::string& name : names) {
            Column& column = columns.emplace_back(catalog::describe(name));
            const bool holds_numbers = column.width == 0 && !column.is_real && !name.ends_with("_bytes");
            holds_numbers ? join_numbers(column) : join_bytes(column);
        }
        return columns;
    }

  private:
    void join_bytes(Column& column) const {
        const size_t row_size = column.is_real ? sizeof(double) : column.width;
        const auto size_in = [row_size, name = column.name](const Part& part) {
            return row_size > 0 ? row_size * part.rows() : part.size_of(name);
        };
        for (const Part& part : parts_) column.produced_size += size_in(part);
        const char blank = column.is_real ? catalog::no_value : '\0';
        column.produce = [this, size_in, blank, name = column.name](const Write& write) {
            for (const Part& part : parts_) {
                pause_();
                std::string bytes = part.read(name);
                bytes.resize(size_in(part), blank);
                write(bytes);
            }
        };
    }

    void join_numbers(Column& column) const {
        const std::string& name = column.name;
        const bool holds_offsets = name.ends_with("_offsets");
        const std::string dictionary = name.substr(0, name.find('_'));
        std::vector<Stretch> stretches;
        uint64_t base = 0;
        for (const Part& part : parts_) {
            const bool is_of_values = name.ends_with("_values_offsets");
            stretches.push_back({is_of_values ? part.values_in(dictionary) : part.rows(), base});
            if (holds_offsets) base += part.last_offset(name);
            if (name.ends_with("_codes")) base += part.values_in(dictionary);
            if (const ColumnPlace* place = part.directory().find(name))
                column.element_size = std::max<size_t>(column.element_size, place->element_size);
        }
        const size_t size = column.element_size = std::max(column.element_size, narrowest_size(base));
        // Offsets start with a zero, which only the first part keeps.
        const size_t skipped = holds_offsets ? 1 : 0;
        column.produced_size = skipped * size;
        for (const Stretch& stretch : stretches) column.produced_size += stretch.count * size;
        column.produce = [this, stretches, name, size, skipped](const Write& write) {
            write(std::string(skipped * size, '\0'));
            for (size_t number = 0; number < parts_.size(); ++number) {
                pause_();
                write(widen(parts_[number], name, skipped, stretches[number], size));
            }
        };
    }

    static std::string widen(const Part& part, const std::string& name, size_t skipped,
                             const Stretch& stretch, size_t size) {
        const size_t own_size = part.size_of(name) / std::max<uint64_t>(stretch.count + skipped, 1);
        const uint64_t mask = own_size == 0 ? 0 : UINT64_MAX >> (64 - 8 * own_size);
        const std::string own = part.read(name).append(sizeof mask, '\0');
        std::string wide(stretch.count * size + sizeof mask, '\0');
        for (uint64_t at = 0; at < stretch.count; ++at)
            store(&wide[at * size], (load<uint64_t>(&own[(at + skipped) * own_size]) & mask) + stretch.base);
        wide.resize(stretch.count * size);
        return wide;
    }

    std::vector<Part> parts_;
    const std::function<void()>& pause_;
};

}  // namespace

StoredFile join_catalogs(const std::string& index, const SegmentRecord& segment,
                         const std::function<void()>& pause) {
    std::vector<Part> parts;
    for (const RunRecord& run : runs_to_join(segment.runs)) {
        pause();
        // Damage would otherwise be copied under a new and right checksum.
        check_stored_file(index, run.catalog);
        parts.emplace_back(index, run);
    }
    StoredFile file = name_run(segment.name).catalog;
    write_catalog(index, file, CatalogJoiner(std::move(parts), pause).columns());
    return file;
}

StoredFile join_text(const std::string& index, const Schema& schema, const SegmentRecord& segment,
                     const std::function<void()>& pause) {
    StoredFile file = name_run(segment.name).text;
    TextWriter text(join_path(index, file.path), schema);
    for (const RunRecord& run : runs_to_join(segment.runs)) {
        pause();
        await_file(join_path(index, run.text.path), run.text.size);
        text.append_store(index, run.text);
    }
    finish_text(index, file, text);
    return file;
}

void use_joined_files(SegmentRecord& segment, StoredFile catalog, StoredFile text) {
    RunRecord joined{.name = segment.name, .catalog = std::move(catalog), .text = std::move(text)};
    for (const RunRecord& run : runs_to_join(segment.runs)) {
        segment.joined_runs.push_back(run.name);
        joined.rows += run.rows;
        joined.words += run.words;
    }
    segment.runs = {segment.runs.front(), std::move(joined)};
}

void remove_run_files(const std::string& index, const std::vector<RunRecord>& runs) {
    for (const RunRecord& run : runs_to_join(runs)) {
        remove_tree(join_path(index, run.catalog.path));
        remove_tree(join_path(index, run.text.path));
    }
}

}  // namespace windrow::index
