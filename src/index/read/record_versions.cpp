#include "index/read/record_versions.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "base/checksum.h"
#include "index/format/places.h"
#include "index/read/journal.h"
#include "index/read/merged_entries.h"

namespace windrow::index {
namespace {

constexpr std::string_view key_prefix = "\xFEr";

struct Mention {
    RowRef row;
    uint64_t version;
    bool deletes;

    /// These place it in time. A file's own deletions come after all its records.
    std::string file_name = {};
    std::string file_path = {};
    uint64_t locator = UINT64_MAX;
};

bool is_earlier(const Mention& a, const Mention& b) {
    // As people number files: 9 comes before 10.
    if (const int order = ::strverscmp(a.file_name.c_str(), b.file_name.c_str())) return order < 0;
    if (const int order = ::strverscmp(a.file_path.c_str(), b.file_path.c_str())) return order < 0;
    return std::pair(a.locator, a.deletes) < std::pair(b.locator, b.deletes);
}

/// Of mentions in order of time. Null if all are deleted.
const Mention* find_current(const std::vector<Mention>& mentions) {
    const Mention* current = nullptr;
    std::optional<uint64_t> deleted;
    for (auto each = mentions.rbegin(); each != mentions.rend(); ++each) {
        if (each->deletes) deleted = std::max(deleted.value_or(0), each->version);
        if (each->version > deleted && (current == nullptr || each->version > current->version))
            current = &*each;
    }
    return current;
}

class RecordResolver {
  public:
    explicit RecordResolver(const Index& index) : index_(index) {}

    void add(RowRef row, const Posting& posting) {
        if (counts(row)) mentions_.push_back({row, posting.weight, posting.payload == deletion_mark});
    }

    void end_key() {
        if (mentions_.size() > 1) put_in_order();
        const Mention* current = find_current(mentions_);
        for (const Mention& mention : mentions_) {
            if (mention.deletes) continue;
            const bool is_current = &mention == current;
            changes_.outdated += is_current ? 0 : 1;
            if (is_current == index_.is_removed(mention.row))
                add_tree(item_row(mention.row), is_current ? changes_.to_restore : changes_.to_remove);
        }
        mentions_.clear();
    }

    RecordChanges take_changes() { return std::move(changes_); }

  private:
    /// Whether the row is of the version of its file that is in the index.
    bool counts(RowRef row) {
        if (!index_.is_removed(row)) return true;
        const auto [ranges, is_new] = current_rows_.try_emplace(index_.item(row).source);
        if (is_new) {
            const SourceHistory history = read_history(index_, ranges->first);
            for (const JournalRows& rows :
                 history.current() == nullptr ? std::vector<JournalRows>() : history.current()->rows) {
                if (rows.count() > 0) ranges->second[rows.first] = rows.count();
            }
        }
        const auto after = ranges->second.upper_bound(row);
        if (after == ranges->second.begin()) return false;
        const auto& [first, count] = *std::prev(after);
        return first.segment == row.segment && row.row - first.row < count;
    }

    /// As Index::for_each_entry would, but with the rows of replaced records.
    std::vector<RowRef> look_up(analysis::Space space, const ItemId& id) {
        std::vector<RowRef> rows;
        for (MergedEntries entries(index_, KeyRange::exactly(analysis::make_key(space, id.bytes())));
             !entries.done(); entries.next()) {
            if (counts(entries.row())) rows.push_back(entries.row());
        }
        return rows;
    }

    RowRef item_row(RowRef row) {
        if (!index_.is_text_chunk(row)) return row;
        std::vector<RowRef> own = index_.rows_with_id(index_.id(row));
        std::erase_if(own, [&](RowRef each) { return !counts(each); });
        return own.empty() ? row : own.back();
    }

    /// The item's rows, and those of all within it.
    void add_tree(RowRef row, std::vector<RowRef>& rows) {
        const Item item = index_.item(row);
        rows.push_back(row);
        if (is_in_parts(row))
            std::ranges::copy(look_up(analysis::Space::parts, item.id), std::back_inserter(rows));
        if (item.children == 0) return;
        for (const RowRef child : look_up(analysis::Space::parent, item.id)) add_tree(child, rows);
    }

    /// Index::part_at does not know removed rows.
    bool is_in_parts(RowRef row) {
        if (!part_rows_) {
            part_rows_.emplace();
            for (MergedEntries parts(index_,
                                     KeyRange::starting_with(analysis::make_key(analysis::Space::parts)));
                 !parts.done(); parts.next())
                part_rows_->insert(parts.row());
        }
        return part_rows_->contains(row);
    }

    void put_in_order() {
        for (Mention& mention : mentions_) {
            const Item item = index_.item(item_row(mention.row));
            const bool is_record = item.kind == Kind::record;
            const std::string file =
                item.path.substr(0, is_record ? item.path.rfind("!/") : std::string::npos);
            mention.file_name = base_name(file);
            mention.file_path = recorded_path(index_.places().moves, item.source) + '/' + file;
            if (is_record) mention.locator = item.locator;
        }
        std::ranges::sort(mentions_, is_earlier);
    }

    const Index& index_;
    std::vector<Mention> mentions_;
    /// For the sources that have removed rows: where each range starts, and its length.
    std::map<std::string, std::map<RowRef, uint32_t>> current_rows_;
    std::optional<std::set<RowRef>> part_rows_;
    RecordChanges changes_;
};

std::string start_of_group(size_t group) {
    if (group == record_key_groups) return KeyRange::starting_with(key_prefix).end;
    return std::string(key_prefix) += static_cast<char>(group);
}

}  // namespace

std::string make_record_key(std::string_view key) {
    return start_of_group(hash64(key) % record_key_groups) += key;
}

RecordChanges resolve_records(const Index& index, size_t first, size_t end) {
    if (first == end) return {};
    RecordResolver resolver(index);
    MergedEntries entries(index, {start_of_group(first), start_of_group(end)});
    for (std::string key; !entries.done(); entries.next()) {
        if (entries.key() != key) resolver.end_key();
        key = entries.key();
        resolver.add(entries.row(), entries.posting());
    }
    resolver.end_key();
    return resolver.take_changes();
}

}  // namespace windrow::index
