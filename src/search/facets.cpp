#include "search/facets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/addresses/addresses.h"
#include "index/read/collection_paths.h"
#include "index/read/row_reader.h"
#include "index/tags/marks.h"
#include "model/family_date.h"
#include "search/columns/columns.h"
#include "search/mining/profile.h"
#include "search/relations/folding.h"
#include "search/timeline.h"

namespace windrow::search {
namespace {

constexpr int64_t no_date = INT64_MIN;
/// All but the folder.
constexpr size_t own_facet_count = built_in_facets.size() - 1;

/// The address of each sender and recipient, or the name of one who has none.
std::vector<std::string> correspondents_in(const Meta& meta) {
    std::vector<std::string> people;
    for (const MetaField& field : meta) {
        if (field.name != "from" && field.name != "to" && field.name != "cc" && field.name != "bcc") continue;
        for (const std::string& mailbox : field.values) {
            std::string& person = people.emplace_back(mailbox);
            for (analysis::AddressScanner scanner(mailbox); scanner.next();) person = scanner.address();
        }
    }
    return people;
}

Meta meta_of(const index::Index& index, RowRef item) {
    const std::string json = std::apply(&index::CatalogReader::meta, index.catalog(item));
    return json == "{}" ? Meta() : parse_meta(json);
}

std::vector<RowRef> heads_of(const index::Index& index, std::vector<RowRef> items) {
    std::vector<size_t> members;
    std::vector<ItemId> families;
    for (size_t at = 0; at < items.size(); ++at) {
        const ItemId family = index.family(items[at]);
        if (family == index.id(items[at])) continue;
        members.push_back(at);
        families.push_back(family);
    }
    const std::vector<std::optional<RowRef>> heads = index::find_items(index, families);
    for (size_t at = 0; at < members.size(); ++at)
        items[members[at]] = heads[at].value_or(items[members[at]]);
    return items;
}

/// Reads the folders and dates of families' heads. Neighbours mostly share a folder, which is then not worked
/// out again.
class HeadReader {
  public:
    explicit HeadReader(const index::Index& index)
        : index_(index), rows_(index.segments().begin(), index.segments().end()) {}

    const std::vector<std::string>& folders(RowRef head) {
        index::RowReader& reader = rows_[head.segment];
        place_ = reader.source(head.row).view();
        const Bytes path = reader.path(head.row);
        (place_ += '\0') += path.view().substr(0, path.view().rfind('/') + 1);
        if (place_ == last_place_) return folders_;

        last_place_ = place_;
        const std::string folder = plain_folder_of(index_, index_.item(head));
        folders_.clear();
        for (size_t end = 0; end < folder.size();)
            folders_.push_back(folder.substr(0, end = folder.find('/', end + 1)));
        return folders_;
    }

    int64_t date(RowRef head) {
        for (const Field field : family_date_fields) {
            const double seconds = rows_[head.segment].value(analysis::value_slot(field), head.row);
            if (!std::isnan(seconds)) return static_cast<int64_t>(seconds);
        }
        return no_date;
    }

  private:
    const index::Index& index_;
    std::vector<index::RowReader> rows_;
    std::string place_;
    std::string last_place_;
    std::vector<std::string> folders_;
};

/// A long value, such as an abstract, is nothing to choose from a list.
std::vector<std::string> short_ones(std::vector<std::string> values) {
    constexpr size_t longest = 300;
    std::erase_if(values, [](const std::string& value) { return value.size() > longest; });
    return values;
}

std::vector<std::string> texts_of(const index::ColumnValues& values) {
    std::vector<std::string> texts(values.size());
    std::ranges::transform(values, texts.begin(), &index::ColumnValue::text);
    return short_ones(std::move(texts));
}

std::vector<std::string> job_field_values(const index::Index& index, const std::string& name, RowRef item) {
    Meta meta = meta_of(index, item);
    const auto field = std::ranges::find(meta, name, &MetaField::name);
    return field == meta.end() ? std::vector<std::string>() : short_ones(std::move(field->values));
}

}  // namespace

std::vector<std::string> facet_fields(const Schema& schema) {
    std::vector<std::string> names;
    const auto add = [&](const std::string& name, std::string_view type) {
        if (type != "date" && std::ranges::count(names, name) == 0) names.push_back(name);
    };
    if (schema.find_column("language") != nullptr || (schema.text && has_language_library()))
        add("language", "exact");
    for (const ColumnField& field : schema.columns) {
        if (field.maker != profile_maker) add(field.name, field.type);
    }
    for (const JobField& field : schema.fields) {
        if (schema.info(schema.find_field(field.name).value()).has(FieldInfo::meta))
            add(field.name, field.type);
    }
    return names;
}

std::string plain_folder_of(const index::Index& index, const Item& item) {
    std::string folder = index.collection_paths().folder_of(item);
    // A mark that stands before the source's name is a part of a real folder's name.
    const size_t start = index.collection_paths().start_of(item.source).size();
    for (size_t at = start; (at = folder.find("!/", at)) != std::string::npos;) folder.erase(at++, 1);
    return folder;
}

FacetTable::FacetTable(const index::Index& index)
    : item_count_(index.live_items()), own_(index, own_facet_count), families_(index, 1) {}

std::vector<RowRef> FacetTable::find_missing(Group& group, const Hits& hits) const {
    const Reading lock(group.mutex);
    std::vector<RowRef> missing;
    if (group.columns.back().size() == item_count_) return missing;
    for (const Hit& hit : hits) {
        if (!group.has(hit.item)) missing.push_back(hit.item);
    }
    return missing;
}

FacetTable::Reading FacetTable::add_each(Group& group, const Check& check, std::span<const RowRef> items,
                                         const std::function<void(size_t)>& add) {
    // A few at a time, so that a search of everything holds up no other.
    constexpr size_t at_a_time = 256;
    for (size_t at = 0; at < items.size();) {
        check();
        const std::scoped_lock writing(group.mutex);
        for (const size_t end = std::min(at + at_a_time, items.size()); at < end; ++at) {
            if (!group.has(items[at])) add(at);
        }
    }
    return Reading(group.mutex);
}

FacetTable::Reading FacetTable::load_own(const index::Index& index, const Check& check, const Hits& hits) {
    const std::vector<RowRef> missing = find_missing(own_, hits);
    return add_each(own_, check, missing, [&](size_t at) {
        const RowRef item = missing[at];
        const Meta meta = meta_of(index, item);
        const Status status = index.status(item);
        const std::string reason = status == Status::ok ? "" : index.item(item).outcome.reason;
        const auto [catalog, number] = index.catalog(item);
        // In the order of built_in_facets.
        const std::array single_values = {catalog.custodian(number), catalog.type(number),
                                          std::string(name_of(status)), reason};
        own_.dates.set(item, date_in(meta).value_or(no_date));
        auto column = own_.columns.begin();
        for (const std::string& value : single_values) {
            column->put(item, column->intern({&value, 1}));
            ++column;
        }
        column->put(item, column->intern(correspondents_in(meta)));
    });
}

FacetTable::Reading FacetTable::load_families(const index::Index& index, const Check& check,
                                              const Hits& hits) {
    const std::vector<RowRef> missing = find_missing(families_, hits);
    if (missing.empty()) return Reading(families_.mutex);
    const std::vector<RowRef> heads = heads_of(index, missing);
    HeadReader reader(index);
    FacetColumn& folders = families_.columns.back();
    return add_each(families_, check, missing, [&](size_t at) {
        families_.dates.set(missing[at], reader.date(heads[at]));
        folders.put(missing[at], folders.intern(reader.folders(heads[at])));
    });
}

FacetTable::Reading FacetTable::load_field(const index::Index& index, const Check& check, const Hits& hits,
                                           const std::string& name, Group& group) {
    // A look-up in a side column takes about as long as reading so many entries in order.
    constexpr uint64_t entries_in_a_look_up = 50;
    const std::vector<RowRef> missing = find_missing(group, hits);
    FacetColumn& column = group.columns.back();
    const ColumnField* field = find_column_field(index.schema(), name);
    const index::SideColumn* stored = index.side_column(index::column_name(name));
    if (stored != nullptr && missing.size() * entries_in_a_look_up > index.live_rows()) {
        const std::scoped_lock writing(group.mutex);
        if (!std::ranges::all_of(missing, [&](RowRef item) { return group.has(item); })) {
            const auto number = [&](const index::ColumnValues& values) -> std::optional<int64_t> {
                check();
                return column.intern(texts_of(values));
            };
            index::scan_column(index, *stored, number, [&](RowRef item, int64_t set) {
                column.put(item, static_cast<FacetColumn::Set>(set));
            });
        }
    }
    return add_each(group, check, missing, [&](size_t at) {
        const RowRef item = missing[at];
        column.put(item, column.intern(field != nullptr ? texts_of(values_of(index, *field, item))
                                                        : job_field_values(index, name, item)));
    });
}

std::pair<FacetTable::Reading, const FacetColumn&> FacetTable::load(const index::Index& index,
                                                                    const Check& check, const Hits& hits,
                                                                    const Facet& facet) {
    if (!facet.is_field) {
        const auto number =
            static_cast<size_t>(std::ranges::find(built_in_facets, facet.name) - built_in_facets.begin());
        if (number == own_facet_count) return {load_families(index, check, hits), families_.columns.back()};
        return {load_own(index, check, hits), own_.columns.at(number)};
    }
    if (const std::vector<std::string> names = facet_fields(index.schema());
        std::ranges::count(names, facet.name) == 0)
        throw UsageError(fmt::format("`{}` is no field to filter by; this index has {}", facet.name,
                                     names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
    std::unique_lock lock(fields_mutex_);
    Group& group = fields_.try_emplace(facet.name, index, 1).first->second;
    lock.unlock();
    return {load_field(index, check, hits, facet.name, group), group.columns.back()};
}

Hits FacetTable::filter(const index::Index& index, const Check& check, Hits hits, const Filters& filters) {
    for (const auto& [facet, values] : filters.chosen) {
        const auto [lock, column] = load(index, check, hits, facet);
        column.keep(hits, values, facet.needs_every_choice());
    }
    for (const auto& choice : filters.dates) {
        const std::optional<Period>& period = choice.second;
        Hits kept;
        auto hit = hits.begin();
        for_each_date(index, check, hits, choice.first, [&](std::optional<int64_t> date) {
            if (period ? date && *date >= period->first && *date <= period->last : !date)
                kept.push_back(*hit);
            ++hit;
        });
        hits = std::move(kept);
    }
    return hits;
}

std::vector<FacetValue> FacetTable::count(const index::Index& index, const Check& check, const Hits& hits,
                                          const Facet& facet) {
    const auto [lock, column] = load(index, check, hits, facet);
    return column.count(hits);
}

void FacetTable::for_each_date(const index::Index& index, const Check& check, const Hits& hits, DateOf owner,
                               const std::function<void(std::optional<int64_t>)>& take) {
    const bool is_own = owner == DateOf::item;
    const Reading lock = is_own ? load_own(index, check, hits) : load_families(index, check, hits);
    const RowMap<int64_t>& dates = (is_own ? own_ : families_).dates;
    for (const Hit& hit : hits) {
        const int64_t date = dates.get(hit.item);
        take(date == no_date ? std::nullopt : std::optional(date));
    }
}

void FacetTable::find_all_copies(const index::Index& index, const Check& check, const Hits& all) {
    auto found = std::make_shared<const Folding>(index, all, check);
    const std::scoped_lock lock(copies_mutex_);
    all_copies_ = std::move(found);
}

Folding FacetTable::folding_of(const index::Index& index, const Check& check, const Hits& hits) {
    std::unique_lock lock(copies_mutex_);
    const std::shared_ptr<const Folding> all = all_copies_;
    lock.unlock();
    return all ? all->restricted_to(hits) : Folding(index, hits, check);
}

}  // namespace windrow::search
