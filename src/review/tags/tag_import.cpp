#include "review/tags/tag_import.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/ascii.h"
#include "extract/charset/load_table.h"
#include "extract/production/columns.h"
#include "index/tags/marks.h"
#include "search/bates_numbers.h"

namespace windrow::review {
namespace {

using Action = index::TagOrder::Action;
using Keys = std::span<const std::string_view>;

constexpr auto tag_keys = std::to_array<std::string_view>({"tag", "tags", "taglist", "label", "labels"});
constexpr auto note_keys = std::to_array<std::string_view>({"note", "notes", "reviewnotes", "reviewernotes"});

std::vector<std::string_view> split_values(std::string_view cell) {
    std::vector<std::string_view> values;
    for (size_t start = 0, end = 0; start < cell.size(); start = end + 1) {
        end = std::min(cell.find_first_of(";,\r\n", start), cell.size());
        if (const std::string_view value = trim(cell.substr(start, end - start)); !value.empty())
            values.push_back(value);
    }
    return values;
}

class Importer {
  public:
    Importer(const index::Index& index, const std::string& path, const std::vector<std::string>& columns)
        : index_(index), path_(path), columns_(columns) {}

    TagImport read() {
        extract::for_each_load_row(path_, extract::number_headings(), [&](const extract::LoadRow& row) {
            try {
                take(row);
            } catch (const UsageError& error) {
                fail(row.line, error.what());
            }
        });
        if (ids_.empty()) throw UsageError(path_ + " has no rows below its headings");
        for (const std::string& column : columns_) {
            const auto is_it = [&](const Column& each) { return each.key == extract::heading_key(column); };
            if (std::ranges::none_of(headings_, is_it))
                throw UsageError(fmt::format("{} has no column `{}`", path_, column));
        }

        const std::vector<std::optional<RowRef>> found = index::find_items(index_, ids_);
        TagImport result;
        for (size_t at = 0; at < found.size(); ++at) {
            const std::optional<RowRef>& item = found[at];
            if (!item) fail(lines_[at], "the index has no item " + to_hex(ids_[at].bytes()));
            check_bytes(at, *item);
            result.items.push_back(*item);
        }
        for (auto& [key, entry] : entries_) {
            for (const size_t at : entry.rows) entry.order.items.push_back(result.items[at]);
            put_in_order(entry.order.items);
            result.orders.push_back(std::move(entry.order));
        }
        put_in_order(result.items);
        return result;
    }

  private:
    struct Column {
        enum class Role : uint8_t { other, item, sha256, tags, note, coding };

        std::string key;
        Role role;
    };

    struct Entry {
        index::TagOrder order;
        /// The file's rows that have it, from 0.
        std::vector<size_t> rows = {};
    };

    static void put_in_order(std::vector<RowRef>& items) {
        std::ranges::sort(items);
        items.erase(std::unique(items.begin(), items.end()), items.end());
    }

    [[noreturn]] void fail(uint64_t line, std::string_view problem) const {
        throw UsageError(fmt::format("{}, line {}: {}; nothing was imported", path_, line, problem));
    }

    Column::Role role_of(const std::string& key) const {
        using enum Column::Role;
        const auto is_among = [&](Keys keys) { return std::ranges::count(keys, key) > 0; };
        if (is_among(extract::number_headings())) return item;
        if (is_among(tag_keys)) return tags;
        if (is_among(note_keys)) return note;
        if (std::ranges::count(columns_, key, extract::heading_key) > 0) return coding;
        return key == "sha256" || key == "sha256hash" ? sha256 : other;
    }

    void take(const extract::LoadRow& row) {
        if (!row.fault.empty()) throw UsageError("this row " + row.fault);
        while (headings_.size() < row.headings.size()) {
            const std::string key = extract::heading_key(row.headings[headings_.size()]);
            headings_.push_back({key, role_of(key)});
        }
        ids_.push_back(find_id(row));
        lines_.push_back(row.line);
        for (size_t at = 0; at < headings_.size(); ++at) {
            const std::string& cell = row.cells[at];
            const Column::Role role = cell.empty() ? Column::Role::other : headings_[at].role;
            if (role == Column::Role::note) add(Action::add_note, cell, cell);
            if (role == Column::Role::sha256)
                digests_[ids_.size() - 1] = Hash<32>::parse(cell).value_or(Hash<32>());
            if (role != Column::Role::tags && role != Column::Role::coding) continue;
            for (const std::string_view value : split_values(cell))
                role == Column::Role::tags ? add_tag(value) : add_choice(row.headings[at], value);
        }
    }

    /// A box that is ticked gives its heading as the tag, and any other choice "heading/choice".
    void add_choice(const std::string& heading, std::string_view value) {
        if (is_one_of_ignoring_case(value, {"n", "no", "false", "0"})) return;
        const bool is_ticked = is_one_of_ignoring_case(value, {"y", "yes", "true", "1", "x"});
        // A heading such as "Privileged?" asks a question.
        const std::string_view name =
            trim(std::string_view(heading).substr(0, heading.find_last_not_of("?*: ") + 1));
        add_tag(is_ticked ? std::string(name) : fmt::format("{}/{}", name, value));
    }

    void add_tag(std::string_view name) { add(Action::add, index::tag_key(name), name); }

    void add(Action action, const std::string& key, std::string_view text) {
        const auto [entry, is_new] = entries_.try_emplace({action, key});
        if (is_new)
            entry->second.order = {action,
                                   action == Action::add ? index::check_tag_name(text) : std::string(text)};
        entry->second.rows.push_back(ids_.size() - 1);
    }

    /// An id wins over a Bates number, as a delivery of this index has both.
    ItemId find_id(const extract::LoadRow& row) {
        std::vector<std::string_view> numbers;
        for (size_t at = 0; at < headings_.size(); ++at) {
            if (headings_[at].role != Column::Role::item || row.cells[at].empty()) continue;
            if (const std::optional<ItemId> id = ItemId::parse(row.cells[at])) return *id;
            numbers.emplace_back(row.cells[at]);
        }
        if (numbers.empty()) throw UsageError("this row has neither an id nor a Bates number");
        if (!bates_) bates_.emplace(index_);
        for (const std::string_view number : numbers) {
            const std::vector<RowRef> hits = bates_->find(number);
            if (hits.size() == 1) return index_.id(hits.front());
            if (hits.size() > 1)
                throw UsageError(fmt::format("{} items have the Bates number `{}`", hits.size(), number));
        }
        throw UsageError(
            fmt::format("`{}` is neither an id nor the Bates number of an item", numbers.front()));
    }

    /// The id may have come to mean another document since the file was exported.
    void check_bytes(size_t at, RowRef item) const {
        const auto given = digests_.find(at);
        if (given == digests_.end() || !given->second) return;
        if (std::apply(&index::CatalogReader::digests, index_.catalog(item)).sha256 != given->second)
            fail(lines_[at], fmt::format("item {} no longer has this row's SHA-256", ids_[at].hex()));
    }

    const index::Index& index_;
    const std::string& path_;
    const std::vector<std::string>& columns_;
    std::optional<search::BatesNumbers> bates_;

    std::vector<Column> headings_;
    /// For each row of the file.
    std::vector<ItemId> ids_;
    std::vector<uint64_t> lines_;
    std::map<size_t, Hash<32>> digests_;
    std::map<std::pair<Action, std::string>, Entry> entries_;
};

}  // namespace

TagImport read_tag_import(const index::Index& index, const std::string& path,
                          const std::vector<std::string>& columns) {
    return Importer(index, path, columns).read();
}

}  // namespace windrow::review
