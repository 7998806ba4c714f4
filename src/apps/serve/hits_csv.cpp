#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "apps/common/item_output.h"
#include "apps/serve/search.h"
#include "base/csv.h"
#include "base/mapping_faults.h"
#include "base/stop.h"

namespace windrow::apps {
namespace {

/// The keys of `--fields`.
std::vector<std::string> choose_keys(const Schema& schema) {
    std::vector<std::string> keys = {
        "id",          "collection_path", "kind",    "type",    "size",     "status",       "custodian",
        "meta.date",   "meta.from",       "meta.to", "meta.cc", "meta.bcc", "meta.subject", "meta.title",
        "meta.author", "sha256",          "family",  "tags",    "notes"};
    for (const JobField& field : schema.fields) {
        const std::string key = "meta." + field.name;
        if (field.type != "words" && std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
    return keys;
}

/// Writes the rows as the client takes them. That may take long, so it reads with an Index of its own.
class HitTable {
  public:
    HitTable(const Snapshot& snapshot, std::vector<search::Hit> hits)
        : index_(snapshot.folder, snapshot.manifest),
          keys_(choose_keys(index_.schema())),
          printer_(index_, fmt::to_string(fmt::join(keys_, ",")), false),
          hits_(std::move(hits)) {
        std::vector<std::string> headings = keys_;
        for (std::string& heading : headings) {
            const std::string name = heading.substr(heading.find('.') + 1);
            if (std::ranges::count(headings, name) == 0) heading = name;
        }
        // Without the byte order mark, Excel would not read it as UTF-8.
        pending_ = "\uFEFF" + csv_line(headings);
    }

    size_t read(std::span<char> buffer) {
        throw_if_stopped();
        while (pending_.size() < buffer.size() && next_ < hits_.size())
            pending_ += csv_line(printer_.cells(index_, hits_[next_++].item));
        if (mapping_faults() != mapping_faults_) throw Error("the index's storage is failing");
        const size_t size = pending_.copy(buffer.data(), buffer.size());
        pending_.erase(0, size);
        return size;
    }

  private:
    uint64_t mapping_faults_ = mapping_faults();
    index::Index index_;
    std::vector<std::string> keys_;
    ItemPrinter printer_;
    std::vector<search::Hit> hits_;
    size_t next_ = 0;
    std::string pending_;
};

}  // namespace

Response get_hits_csv(const Request& request, const Reader& reader) {
    Selection selection(request, reader, true);
    // Damaged tags are then an error now, and no download that breaks off.
    selection.tags();
    const auto table =
        std::make_shared<HitTable>(reader.snapshot, selection.search(0, search::Page::all).page);
    return {.type = "text/csv; charset=utf-8",
            .headers = {{"Content-Disposition", "attachment; filename*=UTF-8''hits.csv"}},
            .stream = [table](std::span<char> buffer) { return table->read(buffer); }};
}

}  // namespace windrow::apps
