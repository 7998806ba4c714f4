#include "review/old_volumes.h"

#include <fmt/core.h>
#include <rapidjson/document.h>

#include <algorithm>
#include <functional>
#include <map>

#include "analysis/records/rows.h"
#include "base/error.h"
#include "extract/charset/charset.h"
#include "extract/charset/lists.h"

namespace windrow::review {
namespace {

/// Values by their headings.
using Cells = std::map<std::string, std::string>;
using TakeCells = std::function<void(Cells&)>;

/// Takes the first row that it is given for the headings.
class HeadedRows {
  public:
    explicit HeadedRows(const TakeCells& take) : take_(take) {}

    void add(std::vector<std::string> row) {
        if (headings_.empty()) return headings_.swap(row);
        Cells cells;
        for (size_t at = 0; at < std::min(row.size(), headings_.size()); ++at)
            cells[headings_[at]] = std::move(row[at]);
        take_(cells);
    }

  private:
    const TakeCells& take_;
    std::vector<std::string> headings_;
};

void for_each_line(const std::string& path, const std::function<void(std::string_view)>& take) {
    const MappedFile file(path);
    std::string_view text = file.bytes();
    if (text.starts_with(extract::utf8_mark)) text.remove_prefix(extract::utf8_mark.size());
    for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find('\n', start), text.size());
        take(text.substr(start, end - start));
    }
}

void read_csv(const std::string& path, const TakeCells& take) {
    HeadedRows rows(take);
    extract::for_each_list_row(path, [&](const extract::ListRow& row) {
        rows.add(analysis::split_cells(row.text, row.separator == 0 ? ',' : row.separator));
    });
}

void read_dat(const std::string& path, const TakeCells& take) {
    constexpr size_t quote_size = std::string_view("þ").size();
    HeadedRows rows(take);
    for_each_line(path, [&](std::string_view line) {
        std::vector<std::string> cells = analysis::split_cells(line, '\x14');
        for (std::string& cell : cells) {
            if (cell.size() >= 2 * quote_size) cell = cell.substr(quote_size, cell.size() - 2 * quote_size);
        }
        rows.add(std::move(cells));
    });
}

void read_json_lines(const std::string& path, const TakeCells& take) {
    for_each_line(path, [&](std::string_view line) {
        rapidjson::Document object;
        if (object.Parse<rapidjson::kParseIterativeFlag>(line.data(), line.size()).HasParseError() ||
            !object.IsObject())
            return;
        Cells cells;
        for (const auto& member : object.GetObject()) {
            if (member.value.IsString()) cells[member.name.GetString()] = member.value.GetString();
        }
        take(cells);
    });
}

/// The folder may have been renamed, so its load file is found by the extension alone.
void read_load_file(const std::string& folder, const TakeCells& take) {
    for (const std::string& name : list_folder(folder)) {
        const std::string path = join_path(folder, name);
        if (name.ends_with(".dat")) read_dat(path, take);
        if (name.ends_with(".csv")) read_csv(path, take);
        if (name.ends_with(".jsonl")) read_json_lines(path, take);
    }
}

}  // namespace

std::vector<std::string> find_old_chain(const std::string& folder, const VolumeRecord& record) {
    std::vector<std::string> chain = {folder};
    const std::string parent = folder.substr(0, folder.rfind('/') + 1);
    for (const std::string& name : list_folder(parent)) {
        const std::string other = parent + name;
        try {
            if (other == folder || !has_old_volume_record(other)) continue;
        } catch (const SystemError& error) {
            // Another user's folder is no volume of this chain.
            if (error.code() == EACCES) continue;
            throw;
        }
        const VolumeRecord earlier = read_volume_record(other);
        if (earlier.is_old() && !earlier.families.empty() &&
            std::ranges::includes(record.families, earlier.families))
            chain.push_back(other);
    }
    return chain;
}

void recover_from_load_files(const std::vector<std::string>& chain, VolumeRecord& record) {
    std::multimap<ItemId, BatesRange> found;
    std::map<std::string, std::vector<std::string>> documents;
    std::string& zone = record.extension.style.timezone;
    for (const std::string& folder : chain) {
        read_load_file(folder, [&](Cells& cells) {
            if (zone.empty()) zone = cells["TIMEZONE"];
            const std::string& first = cells["BEGBATES"];
            const std::string& last = cells["ENDATTACH"];
            documents[cells["BEGATTACH"].empty() ? first : cells["BEGATTACH"]].push_back(first);
            if (const std::optional<ItemId> id = ItemId::parse(cells["ITEMID"]))
                found.emplace(*id, BatesRange{first, last.empty() ? first : last, {}});
        });
    }
    // In CSV, an offset such as +02:00 has an apostrophe before it, so that it is no formula.
    if (zone.starts_with('\'')) zone.erase(0, 1);
    for (const FamilyRecord& family : record.families) {
        const auto [begin, end] = found.equal_range(family.id);
        if (begin == end) record.extension.numbers.push_back({{}, {}, family});
        for (auto each = begin; each != end; ++each)
            record.extension.numbers.push_back(
                {each->second.first, each->second.last, family, documents[each->second.first]});
    }
}

std::vector<FamilyRecord> read_withheld_list(const std::string& path) {
    std::vector<FamilyRecord> families;
    read_csv(path, [&](Cells& cells) {
        const std::optional<ItemId> id = ItemId::parse(cells["FAMILYID"]);
        if (!id)
            throw Error(
                fmt::format("{} has a row without a valid FAMILYID, so what it withheld is not known", path));
        const std::optional<Hash<32>> sha256 = Hash<32>::parse(cells["SHA256HASH"]);
        const bool is_head = ItemId::parse(cells["ITEMID"]) == id;
        families.push_back(
            {*id, is_head && sha256 ? load<Hash<16>>(sha256->bytes().data()) : Hash<16>(), {}});
    });
    return families;
}

}  // namespace windrow::review
