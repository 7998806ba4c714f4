#include "search/syntax/search_fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "analysis/entities/entity_readers.h"
#include "analysis/keys/cull_keys.h"
#include "base/ascii.h"
#include "base/error.h"
#include "model/schema.h"
#include "search/relations/copies.h"
#include "search/relations/inclusive.h"
#include "search/relations/near_copies.h"
#include "search/relations/threads.h"

namespace windrow::search {
namespace {

constexpr size_t npos = std::string_view::npos;
using Take = std::function<void(RowRef)>;

/// Rows with a key in the ranges that ends so.
RowFinder find_in(std::vector<KeyRange> ranges, std::string_view wanted_ending = {}) {
    return [all = std::move(ranges), ending = std::string(wanted_ending)](const index::Index& index,
                                                                          const Take& take) {
        for (const KeyRange& range : all) {
            index.for_each_entry(range, [&](const std::string& key, RowRef row, const index::Posting&) {
                if (key.ends_with(ending)) take(row);
            });
        }
    };
}

KeyRange starting(analysis::EntityKind kind, std::string_view key) {
    return KeyRange::starting_with(analysis::make_key(kind, key));
}

RowFinder find_phone(std::string_view value) {
    constexpr size_t least_digits = 4;
    constexpr size_t least_national_digits = 7;
    // Zeros at the start of a number's last digits are not dialling prefixes.
    std::string digits(value.rbegin(), value.rend());
    std::erase_if(digits, [](char c) { return !is_digit(c); });
    std::string key = digits.size() <= least_national_digits ? digits : analysis::phone_key(value);
    const size_t longest_country_code = key.ends_with("1+") ? 1 : 3;
    if (key.size() < least_digits || value.find_first_of("*?") != npos)
        throw UsageError(R"(phone: takes a number or its last digits, such as phone:"+1 713 555 0142")");
    if (!key.ends_with('+')) {
        std::vector ranges{starting(analysis::EntityKind::phone, key)};
        // North Americans dial a 1 first, and often do not write it.
        if (key.size() == 11 && key.ends_with('1'))
            ranges.push_back(
                KeyRange::exactly(analysis::make_key(analysis::EntityKind::phone, key.substr(0, 10))));
        return find_in(ranges);
    }
    // The text may have it without the plus, or without the country's code.
    std::vector ranges{KeyRange::exactly(analysis::make_key(analysis::EntityKind::phone, key))};
    for (size_t cut = 0; cut <= longest_country_code && key.size() > least_national_digits; ++cut) {
        key.pop_back();
        ranges.push_back(KeyRange::exactly(analysis::make_key(analysis::EntityKind::phone, key)));
    }
    return find_in(ranges);
}

RowFinder find_url(std::string_view value) {
    const bool is_prefix = value.ends_with('*');
    const std::string_view written = value.substr(0, value.size() - is_prefix);
    std::string key = analysis::url_key(written);
    if (key.ends_with('/') && key.find('/') == key.size() - 1)
        return find_in({starting(analysis::EntityKind::url, key),
                        starting(analysis::EntityKind::url, key.substr(0, key.size() - 1) + '.')});
    if (!is_prefix || key.empty())
        return find_in({KeyRange::exactly(analysis::make_key(analysis::EntityKind::url, key))});
    if (written.ends_with('/')) key += '/';
    if (key.size() > analysis::longest_url_key)
        throw UsageError(fmt::format("the start of a URL is at most {} bytes", analysis::longest_url_key));
    return find_in({starting(analysis::EntityKind::url, key)});
}

RowFinder find_ip(std::string_view value) {
    const std::string_view written = value.substr(0, value.find('/'));
    const analysis::EntityReading address = analysis::read_ip(written);
    const size_t width = written.find(':') == npos ? 32 : 128;
    size_t bits = width;
    const char* end = value.data() + value.size();
    const bool has_bad_mask =
        written.size() < value.size() &&
        (value.ends_with('/') || std::from_chars(&value[written.size() + 1], end, bits).ptr != end);
    if (!address || address.size != written.size() || has_bad_mask || bits > width)
        throw UsageError(
            "ip: takes an address or a network, such as 192.0.2.7, 192.0.2.0/24 or 2001:db8::/32");
    std::string first = address.key;
    std::string last = address.key;
    for (size_t bit = 128 - width + bits; bit < 128; ++bit) {
        const int mask = 0x80 >> bit % 8;
        first[bit / 8] = static_cast<char>(first[bit / 8] & ~mask);
        last[bit / 8] = static_cast<char>(last[bit / 8] | mask);
    }
    return find_in({{analysis::make_key(analysis::EntityKind::ip, first),
                     analysis::make_key(analysis::EntityKind::ip, last + '\0')}});
}

RowFinder find_money(std::string_view value) {
    std::string_view currency;
    const auto read_end = [&](std::string_view written, uint64_t otherwise) {
        std::string text(trim(written));
        if (text.empty()) return otherwise;
        for (char& c : text) c = is_letter(c) ? static_cast<char>(c & ~0x20) : c;
        const std::optional<analysis::Money> sum = analysis::read_money(text);
        if (!sum || sum->size != text.size())
            throw UsageError(R"(money: takes a sum or a range, such as 1250, "EUR 1,250.50" or $1m..$5m)");
        if (!currency.empty() && !sum->currency.empty() && currency != sum->currency)
            throw UsageError("a range of money is in one currency");
        if (!sum->currency.empty()) currency = sum->currency;
        return sum->amount;
    };
    const size_t dots = value.find("..");
    const analysis::Money low{.amount = read_end(value.substr(0, dots), 0)};
    const analysis::Money high{.amount = read_end(dots == npos ? value : value.substr(dots + 2), UINT64_MAX)};
    if (low.amount > high.amount) throw UsageError("this range ends before it starts");
    return find_in({{analysis::make_key(analysis::EntityKind::money, low.key()),
                     analysis::make_key(analysis::EntityKind::money, high.key() + '\xFF')}},
                   currency);
}

RowFinder find_account(analysis::EntityKind kind, std::string_view value) {
    std::string key = to_lower(value);
    std::erase_if(key, [](char c) { return !is_alphanumeric(c) && c != '*' && c != '?'; });
    const size_t wild = key.find_first_of("*?");
    if (wild == key.size() - 1 && key.ends_with('*')) return find_in({starting(kind, key.substr(0, wild))});
    if (key.starts_with('*') && key.find_first_of("*?", 1) == npos)
        return find_in({starting(kind, {})}, key.substr(1));
    const bool is_card = kind == analysis::EntityKind::card;
    if (key.empty() || (is_card ? analysis::read_card(key) : analysis::read_iban(key)).size != key.size()) {
        throw UsageError(fmt::format("this is no valid {}; give a whole one, or its start or end with a *",
                                     is_card ? "card number" : "IBAN"));
    }
    return find_in({KeyRange::exactly(analysis::make_key(kind, key))});
}

RowFinder find_entity(std::string_view name, std::string_view value, const Schema& schema) {
    if (!schema.cull.entities)
        throw UsageError("this index was built without entities.enabled, which jobs/ediscovery.toml sets");
    const auto kind = find_named<analysis::EntityKind>(
        analysis::entity_names, name == "entity" ? to_lower(value) : std::string(name));
    if (!kind)
        throw UsageError(fmt::format("an entity is one of {}", fmt::join(analysis::entity_names, ", ")));
    if (name == "entity" || value == "*") return find_in({starting(*kind, {})});
    switch (*kind) {
        case analysis::EntityKind::phone: return find_phone(value);
        case analysis::EntityKind::url: return find_url(value);
        case analysis::EntityKind::ip: return find_ip(value);
        case analysis::EntityKind::money: return find_money(value);
        default: return find_account(*kind, value);
    }
}

RowFinder find_related(std::string_view name, std::string_view value, const Schema& schema) {
    const std::optional<ItemId> id = ItemId::parse(value);
    if (!id) throw UsageError(fmt::format("{}: takes an item's id, which has 32 hex digits", name));
    if (name == "similar" && !schema.cull.near_duplicates) {
        throw UsageError(
            "this index was built without near_duplicates.enabled, which jobs/ediscovery.toml sets");
    }
    return [id, relation = std::string(name)](const index::Index& index, const Take& take) {
        const std::optional<RowRef> item = index.find(*id);
        if (!item) throw UsageError(fmt::format("{}: the index has no item {}", relation, id->hex()));
        if (relation == "thread") {
            for (const ThreadMember& member : Threads(index).members(*item)) take(member.item);
            return;
        }
        std::ranges::for_each(Copies(index).identical(*item), take);
        if (relation != "similar") return;
        for (const NearCopy& copy : NearCopies(index).find(*item)) take(copy.item);
    };
}

RowFinder find_inclusive(std::string_view value, const Schema& schema) {
    const std::string answer = to_lower(value);
    const bool inclusive = answer == "yes" || answer == "y" || answer == "true";
    if (!inclusive && answer != "no" && answer != "n" && answer != "false")
        throw UsageError("inclusive: takes yes or no");
    if (!schema.text) throw UsageError("this index stores no text, so its messages cannot be compared");
    return [inclusive](const index::Index& index, const Take& take) {
        InclusiveMessages(index).for_each(inclusive, take);
    };
}

bool is_relation(std::string_view name) {
    return name == "copies" || name == "similar" || name == "thread";
}

}  // namespace

bool is_cull_field(std::string_view name) {
    return is_relation(name) || name == "entity" || std::ranges::count(analysis::entity_names, name) > 0;
}

RowFinder read_cull_field(std::string_view name, std::string_view value, const Schema& schema) {
    if (name == "inclusive") return find_inclusive(trim(value), schema);
    return is_relation(name) ? find_related(name, trim(value), schema)
                             : find_entity(name, trim(value), schema);
}

}  // namespace windrow::search
