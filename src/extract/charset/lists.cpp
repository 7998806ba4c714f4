#include "extract/charset/lists.h"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>
#include <memory>

#include <algorithm>
#include <optional>

#include "analysis/records/rows.h"
#include "base/ascii.h"
#include "base/error.h"
#include "base/file.h"
#include "base/quantity.h"
#include "extract/charset/line_decoder.h"

namespace windrow::extract {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t longest_row = size_t{1} << 20;

class ListReader {
  public:
    ListReader(const std::string& path, const std::function<void(const ListRow&)>& take)
        : path_(path), take_(take) {}

    void feed(std::string_view text) {
        pending_ += text;
        if (pending_.size() > 2 * longest_row) read_rows(longest_row);
    }

    void read_rows(size_t kept) {
        std::string_view rest = pending_;
        if (!shape_) start(rest);
        while (rest.size() > kept) {
            // With one column, two phrases that each lack a quote are likelier than a cell of two lines.
            const size_t size = shape_->separator != 0 ? analysis::row_size(rest)
                                                       : std::min(rest.find('\n'), rest.size() - 1) + 1;
            if (size > longest_row) {
                throw Error(
                    fmt::format("{}:{}: the line is over {}", path_, line_, format_size(longest_row)));
            }
            const std::string_view row = rest.substr(0, size);
            rest.remove_prefix(size);
            if (row.find_first_not_of(" \t\r\n,;|\"") != npos && !analysis::is_fence(row)) {
                const std::string_view text =
                    shape_->separator == '\t' ? analysis::without_line_end(row) : trim(row);
                take_({line_, text, shape_->separator});
            }
            line_ += std::ranges::count(row, '\n');
        }
        pending_.erase(0, pending_.size() - rest.size());
    }

  private:
    void start(std::string_view& text) {
        constexpr size_t head_size = size_t{64} << 10;
        if (text.substr(0, head_size).find('\0') != npos)
            throw Error(path_ + " is not a list in text; save it as CSV or plain text");
        // Excel obeys a first line such as "sep=;".
        const std::string_view first_line = text.substr(0, text.find('\n') + 1);
        const bool names_separator =
            first_line.starts_with("sep=") && analysis::without_line_end(first_line).size() == 5;
        if (names_separator) {
            text.remove_prefix(first_line.size());
            ++line_;
        }
        shape_ = analysis::find_shape_of_given_table(text.substr(0, head_size));
        if (names_separator) shape_->separator = first_line[4];
    }

    const std::string& path_;
    const std::function<void(const ListRow&)>& take_;
    std::string pending_;
    std::optional<analysis::TableShape> shape_;
    uint64_t line_ = 1;
};

}  // namespace

std::vector<std::string> ListRow::cells() const {
    if (separator == 0 && text.find("\"\"") == npos) return {std::string(text)};
    std::vector<std::string> all = analysis::split_cells(text, separator);
    for (std::string& cell : all) cell = std::string(trim(cell));
    return all;
}

void for_each_chunk_of_file(const std::string& path, const std::function<void(std::string_view)>& take) {
    const File file = File::open_to_read(path);
    // zlib passes on unchanged what is not gzip.
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(::gzdopen(::dup(file.descriptor()), "rb"),
                                                            ::gzclose);
    if (!stream) throw SystemError("read", path);
    std::string buffer(size_t{256} << 10, '\0');
    for (int size = 0;
         (size = ::gzread(stream.get(), buffer.data(), static_cast<unsigned>(buffer.size()))) > 0;)
        take({buffer.data(), static_cast<size_t>(size)});
    int fault = Z_OK;
    ::gzerror(stream.get(), &fault);
    if (fault == Z_ERRNO) throw SystemError("read", path);
    if (fault != Z_OK) throw Error(path + " is a damaged gzip file");
}

void for_each_list_row(const std::string& path, const std::function<void(const ListRow&)>& take) {
    ListReader reader(path, take);
    LineDecoder decoder({}, [&](std::string_view text) { reader.feed(text); });
    for_each_chunk_of_file(path, [&](std::string_view bytes) { decoder.feed(bytes); });
    decoder.finish();
    reader.read_rows(0);
}

}  // namespace windrow::extract
