#include "index/tags/whereabouts.h"

#include <algorithm>
#include <unordered_map>

#include "analysis/similarity/fingerprint.h"
#include "base/checksum.h"
#include "index/read/journal.h"
#include "index/read/journal_record.h"
#include "index/tags/hash_chains.h"

namespace windrow::index {
namespace {

/// What two identities can have in common.
enum Trait : uint8_t {
    same_id,
    same_name_and_bytes,
    same_name_and_content,
    same_name,
    /// For a member of a family, these two also ask for a head with the same content.
    same_bytes,
    same_content,
    same_head_name_and_bytes,
    trait_count,
};

uint64_t combine(uint64_t a, uint64_t b, uint64_t c = 0) {
    return hash64(bytes_of(std::array{a, b, c}));
}

/// Equal for identities that share the trait. 0 if this one can share it with none.
uint64_t key_for(Trait trait, const Identity& of) {
    switch (trait) {
        case same_id: return key_of(of.id);
        case same_name_and_bytes: return of.bytes == 0 ? 0 : combine(of.head_name, of.name, of.bytes);
        case same_name_and_content: return of.content == 0 ? 0 : combine(of.head_name, of.name, of.content);
        case same_name: return of.head_name == 0 ? 0 : combine(of.head_name, of.name);
        case same_bytes: return of.bytes == 0 ? 0 : combine(of.head_content, of.bytes);
        case same_content: return of.content == 0 ? 0 : combine(of.head_content, of.content);
        default: return of.bytes == 0 || of.head_name == 0 ? 0 : combine(of.head_name, of.bytes);
    }
}

bool share(Trait trait, const Identity& a, const Identity& b) {
    return key_for(trait, a) != 0 && key_for(trait, a) == key_for(trait, b);
}

/// Some items, to be looked up by their traits.
class Candidates {
  public:
    Candidates() = default;
    Candidates(const Index& index, std::vector<RowRef> rows)
        : rows_(std::move(rows)), identities_(identify(index, rows_)) {}

    RowRef row(uint32_t number) const { return rows_[number]; }
    const Identity& identity(uint32_t number) const { return identities_[number]; }

    std::vector<uint32_t> sharing(Trait trait, const Identity& wanted) {
        HashChains& table = tables_[trait];
        while (table.size() < identities_.size()) table.add(key_for(trait, identities_[table.size()]));
        std::vector<uint32_t> found;
        if (const uint64_t key = key_for(trait, wanted); key != 0)
            table.for_each(key, [&](uint32_t number) { found.push_back(number); });
        return found;
    }

    Spot spot(uint32_t number, const Identity& wanted) const {
        if (identities_[number].bytes != wanted.bytes) return {rows_[number], TagState::changed};
        return {rows_[number], identities_[number].id == wanted.id ? TagState::current : TagState::moved};
    }

    /// Returns whether there are any.
    bool add_spots(Trait trait, const Identity& wanted, std::vector<Spot>& spots) {
        const std::vector<uint32_t> found = sharing(trait, wanted);
        for (const uint32_t number : found) spots.push_back(spot(number, wanted));
        return !found.empty();
    }

  private:
    std::vector<RowRef> rows_;
    std::vector<Identity> identities_;
    std::array<HashChains, trait_count> tables_;
};

/// Gives each row of a source that is not removed, with the job that read it.
template <class Take>
void for_each_row_of(const Index& index, std::string_view source, Take take) {
    const KeyRange key = KeyRange::exactly(analysis::make_key(analysis::Space::source, source));
    for (uint32_t segment = 0; segment < index.segment_count(); ++segment) {
        for (EntryCursor cursor = index.entries(segment, key); cursor.next();) {
            const JournalEntry entry = decode_journal_entry(cursor.posting().payload, index);
            const uint64_t end = cursor.posting().row + entry.rows;
            for (RowRef at{segment, cursor.posting().row}; at.row < end; ++at.row) {
                if (!index.is_removed(at)) take(at, entry.version.generation);
            }
        }
    }
}

std::vector<RowRef> items_of(const Index& index, std::string_view source) {
    std::vector<RowRef> items;
    for_each_row_of(index, source, [&](RowRef row, uint64_t) {
        if (!index.is_text_chunk(row)) items.push_back(row);
    });
    return items;
}

/// In any source. There may be a few with other content among them.
std::vector<RowRef> items_with_contents(const Index& index, std::vector<uint64_t> contents) {
    std::ranges::sort(contents);
    contents.erase(std::unique(contents.begin(), contents.end()), contents.end());
    std::vector<RowRef> items;
    if (are_few_look_ups(index, contents.size())) {
        for (const uint64_t content : contents) {
            Hash<16> start;
            std::ranges::copy(bytes_of(content), start.value.begin());
            index.for_each_entry(
                KeyRange::exactly(analysis::copy_key(start)),
                [&](const std::string&, RowRef row, const Posting&) { items.push_back(row); });
        }
        return items;
    }
    index.for_each_item([&](RowRef row) {
        const Hash<16> content = index.fingerprint(row).content;
        if (content && std::ranges::binary_search(contents, load<uint64_t>(content.bytes().data())))
            items.push_back(row);
    });
    return items;
}

/// Searches for the documents that are no longer as and where their marks say.
class StraySearch {
  public:
    StraySearch(const Index& index, std::span<const Mark* const> strays, Whereabouts& places)
        : index_(index), strays_(strays), places_(places) {}

    /// It is quickest if the marks of one source come together.
    uint32_t place_of(const Mark& mark) {
        if (mark.source != source_) {
            siblings_ = Candidates(index_, items_of(index_, source_ = mark.source));
            places_of_twins_.clear();
        }
        const Identity& wanted = mark.identity;
        const std::vector<uint32_t> at_id = siblings_.sharing(same_id, wanted);
        if (at_id.empty()) return place_of_twins(wanted);

        const Identity& occupant = siblings_.identity(at_id.front());
        const Spot spot = siblings_.spot(at_id.front(), wanted);
        if (share(same_name_and_bytes, wanted, occupant) || share(same_name_and_content, wanted, occupant))
            return places_.add(std::array{spot});
        const uint32_t place = place_of_twins(wanted);
        const std::span<const Spot> spots = places_.spots(place);
        // A record has no name, and a name may not be unique. Then only the id leads to an edited version.
        const bool is_edited =
            spots.empty() && occupant.head_name == wanted.head_name && occupant.name == wanted.name;
        const bool is_renamed =
            spot.state == TagState::current && std::ranges::binary_search(spots, spot.item, {}, &Spot::item);
        return is_edited || is_renamed ? places_.add(std::array{spot}) : place;
    }

  private:
    /// Where the document is, judged without its id. Marks that differ only in that share the answer.
    uint32_t place_of_twins(Identity wanted) {
        wanted.id = {};
        wanted.path = 0;
        const auto [known, is_new] = places_of_twins_.try_emplace(std::string(bytes_of(wanted)));
        if (is_new) known->second = places_.add(search(wanted));
        return known->second;
    }

    std::vector<Spot> search(const Identity& wanted) {
        std::vector<Spot> spots;
        if (!siblings_.add_spots(same_name_and_bytes, wanted, spots) &&
            !siblings_.add_spots(same_name_and_content, wanted, spots)) {
            // If one item has its name and another its bytes, either may be the document, so both count.
            for (const Trait trait : {same_bytes, same_content, same_head_name_and_bytes})
                siblings_.add_spots(trait, wanted, spots);
            if (spots.empty()) add_spots_in_other_sources(wanted, spots);
            if (const std::vector<uint32_t> named = siblings_.sharing(same_name, wanted); named.size() == 1)
                spots.push_back(siblings_.spot(named.front(), wanted));
        }
        keep_best_spots(spots);
        return spots;
    }

    /// A copy that the index held when the mark was made is another item, which nobody chose to tag.
    void add_spots_in_other_sources(const Identity& wanted, std::vector<Spot>& spots) {
        if (!copies_) {
            std::vector<uint64_t> contents;
            for (const Mark* stray : strays_) contents.push_back(stray->identity.content);
            copies_.emplace(index_, items_with_contents(index_, std::move(contents)));
        }
        for (const uint32_t number : copies_->sharing(same_content, wanted)) {
            if (generation_of(copies_->row(number)) > wanted.generation)
                spots.push_back(copies_->spot(number, wanted));
        }
    }

    /// The job that read an item's source.
    uint64_t generation_of(RowRef item) {
        const auto [known, is_new] = generations_.try_emplace(
            std::string(std::apply(&CatalogReader::source, index_.catalog(item)).view()));
        uint64_t& latest = known->second;
        if (is_new)
            for_each_row_of(index_, known->first,
                            [&](RowRef, uint64_t job) { latest = std::max(latest, job); });
        return latest;
    }

    const Index& index_;
    std::span<const Mark* const> strays_;
    Whereabouts& places_;

    std::string_view source_;
    Candidates siblings_;
    std::unordered_map<std::string, uint32_t> places_of_twins_;
    std::optional<Candidates> copies_;
    std::unordered_map<std::string, uint64_t> generations_;
};

}  // namespace

void keep_best_spots(std::vector<Spot>& spots) {
    if (!std::ranges::is_sorted(spots)) std::ranges::sort(spots);
    spots.erase(std::ranges::unique(spots, {}, &Spot::item).begin(), spots.end());
}

uint32_t Whereabouts::add(std::span<const Spot> spots) {
    if (spots.empty()) return nowhere;
    spots_.insert(spots_.end(), spots.begin(), spots.end());
    starts_.push_back(spots_.size());
    return size() - 1;
}

std::vector<uint32_t> Whereabouts::find(const Index& index, std::span<const Mark* const> marks) {
    std::vector<ItemId> ids(marks.size());
    std::ranges::transform(marks, ids.begin(), [](const Mark* mark) { return mark->identity.id; });
    const std::vector<std::optional<RowRef>> rows = find_items(index, ids);
    std::vector<RowRef> items;
    for (const std::optional<RowRef>& row : rows) {
        if (row) items.push_back(*row);
    }
    const std::vector<Identity> identities = identify(index, items, false);

    const auto essence = [](const Identity& of) { return std::tuple(of.bytes, of.path, of.head_content); };
    std::vector<uint32_t> places(marks.size());
    std::vector<size_t> stray_numbers;
    for (size_t at = 0, found = 0; at < marks.size(); found += rows[at++] ? 1 : 0) {
        if (rows[at] && essence(identities[found]) == essence(marks[at]->identity)) {
            places[at] = add(std::array{Spot{items[found]}});
        } else {
            stray_numbers.push_back(at);
        }
    }

    std::ranges::stable_sort(stray_numbers, {}, [&](size_t at) { return marks[at]->source; });
    std::vector<const Mark*> strays(stray_numbers.size());
    std::ranges::transform(stray_numbers, strays.begin(), [&](size_t at) { return marks[at]; });
    StraySearch search(index, strays, *this);
    for (const size_t at : stray_numbers) places[at] = search.place_of(*marks[at]);
    return places;
}

}  // namespace windrow::index
