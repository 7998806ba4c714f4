#include <algorithm>
#include <cerrno>

#include "formats/outlook/formats.h"
#include "formats/outlook/item.h"
#include "formats/outlook/store.h"
#include "formats/sdk/slicing.h"

namespace windrow::formats::mapi {
namespace {

using Entries = std::span<const Store::Entry>;

std::shared_ptr<Store> open_store(const Content& content) try {
    errno = 0;
    return std::make_shared<Store>(content);
} catch (const Trouble&) {
    // libpff reports a lack of memory as damage, which a slice would leave for the outline to report.
    if (errno == ENOMEM) throw std::bad_alloc();
    throw;
}

void give(Store& store, const Store::Entry& entry, Scope scope, Sink& sink) {
    Message message;
    Outcome failure;
    if (scope != Scope::outline) attempt(failure, [&] { message = store.read(entry); });
    store.file().throw_if_unreadable();
    if (scope == Scope::outline || !failure.ok()) {
        sink.begin_child(store.child_for(entry));
        return sink.end_child(failure);
    }
    AddressBook addresses(
        [&](const std::string& wanted) -> const AddressBook& { return store.look_for(wanted); });
    give_as_child(message, addresses, store.child_for(entry), sink);
}

void give_all(Store& store, Entries entries, Scope scope, Sink& sink) {
    for (const Store::Entry& entry : entries) give(store, entry, scope, sink);
}

void give_chosen(Store& store, const Input& input, Sink& sink) {
    for (const uint64_t locator : input.chosen) {
        const auto& entries = locator < Store::first_recovered ? store.entries() : store.recovered();
        const auto entry = std::ranges::lower_bound(entries, locator, {}, &Store::Entry::locator);
        if (entry != entries.end() && entry->locator == locator) give(store, *entry, input.scope, sink);
    }
}

/// An item's blocks lie anywhere, so it goes by its place in the list.
void give_slice(Store& store, const Input& input, Sink& sink) {
    const Entries entries = store.entries();
    const auto place_of = [&, size = input.content.size()](uint64_t offset) {
        return static_cast<size_t>((__uint128_t{std::min(offset, size)} * entries.size() + size - 1) / size);
    };
    const size_t first = place_of(input.slice.begin);
    give_all(store, entries.subspan(first, place_of(input.slice.end) - first), input.scope, sink);
    if (!is_later_slice(input)) give_all(store, store.recovered(), input.scope, sink);
}

void give_whole(Store& store, Scope scope, Sink& sink) {
    sink.declare_children(store.entries().size());
    give_all(store, store.entries(), scope, sink);
    const size_t count = store.entries().size() + store.recovered().size();
    sink.declare_children(count);
    give_all(store, store.recovered(), scope, sink);
    Outcome outcome = store.outcome();
    if (!outcome.ok() && count == 0) outcome.status = Status::corrupt;
    note_unchecked(outcome);
    if (!outcome.ok()) throw Trouble(outcome.status, outcome.reason);
}

}  // namespace

void parse_pst(const Input& input, Sink& sink) try {
    // Opening it and learning its addresses take time by the store's size, however little of it is wanted.
    constexpr uint64_t bytes_per_second = uint64_t{4} << 20;
    sink.allow_seconds(input.content.size() / bytes_per_second);
    const auto use = [&](Store& store) {
        store.file().read_from(input.content);
        if (wants_outline(input)) return give_whole(store, input.scope, sink);
        (input.scope == Scope::chosen ? give_chosen : give_slice)(store, input, sink);
    };
    with_kept<Store>(
        input, [&] { return open_store(input.content); }, use);
} catch (const Trouble& trouble) {
    if (input.scope != Scope::slice || is_passing(trouble)) throw;
}

}  // namespace windrow::formats::mapi
