#include "store/ledger.h"

#include <algorithm>
#include <span>

#include "base/serial.h"

namespace windrow {
namespace {

/// The entries are of one version, by piece and then by first row.
VersionState add_up(const Index& index, const std::string& source, std::span<const LedgerRows> entries) {
    VersionState state{.version = entries.front().entry.version};
    auto next = entries.begin();
    for (uint64_t piece = 0; piece < state.version.pieces(); ++piece) {
        Bookmark reached;
        bool finished = false;
        for (; next != entries.end() && next->entry.piece == piece; ++next) {
            if (finished || next->entry.rows_before != reached.rows) {
                state.has_gap |= !finished && next->entry.rows_before > reached.rows;
                state.repeats.push_back(*next);
                continue;
            }
            state.rows.push_back(*next);
            state.removed |= next->count() > 0 && index.is_removed(next->first);
            reached = next->entry.reached;
            finished = next->entry.finished;
        }
        if (!finished) state.to_do.push_back({source, state.version, piece, reached});
    }
    state.repeats.insert(state.repeats.end(), next, entries.end());
    return state;
}

SourceHistory make_history(const Index& index, std::string source, std::vector<LedgerRows>& entries) {
    std::ranges::sort(entries, {}, [](const LedgerRows& rows) {
        return std::tuple(~rows.entry.version.generation, rows.entry.piece, rows.entry.rows_before,
                          rows.first);
    });
    SourceHistory history{std::move(source)};
    for (auto first = entries.begin(); first != entries.end();) {
        const auto last = std::find_if(first, entries.end(), [&](const LedgerRows& rows) {
            return rows.entry.version.generation != first->entry.version.generation;
        });
        history.versions.push_back(add_up(index, history.source, {first, last}));
        first = last;
    }
    return history;
}

LedgerRows read_entry(uint32_t segment, const EntryCursor& cursor) {
    return {{segment, cursor.posting().row}, unpack<LedgerEntry>(cursor.posting().payload)};
}

}  // namespace

RowRef VersionState::item() const {
    const auto last = std::ranges::find_if(rows, [](const LedgerRows& each) { return each.entry.finished; });
    return {last->first.segment, last->first.row + last->count() - 1};
}

bool VersionState::any(bool LedgerEntry::*flag) const {
    return std::ranges::any_of(rows, [&](const LedgerRows& each) { return each.entry.*flag; });
}

const VersionState* SourceHistory::current() const {
    const auto found = std::ranges::find_if(versions, &VersionState::is_whole);
    return found == versions.end() ? nullptr : &*found;
}

SourceHistory read_history(const Index& index, const std::string& source) {
    std::vector<LedgerRows> entries;
    for (uint32_t segment = 0; segment < index.segments().size(); ++segment) {
        EntryCursor cursor(index.segments()[segment], KeyRange::exactly(make_key(Space::source, source)));
        while (cursor.next()) entries.push_back(read_entry(segment, cursor));
    }
    return make_history(index, source, entries);
}

void for_each_source(const Index& index, const std::function<bool(const SourceHistory&)>& take) {
    std::vector<EntryCursor> cursors;
    std::vector<uint32_t> heap;
    const auto comes_later = [&](uint32_t a, uint32_t b) { return cursors[a].key() > cursors[b].key(); };
    const auto advance = [&](uint32_t segment) {
        if (!cursors[segment].next()) return;
        heap.push_back(segment);
        std::ranges::push_heap(heap, comes_later);
    };
    for (const Segment& segment : index.segments()) {
        cursors.emplace_back(segment, KeyRange::starting_with(make_key(Space::source)));
        advance(static_cast<uint32_t>(cursors.size() - 1));
    }

    while (!heap.empty()) {
        const std::string key = cursors[heap.front()].key();
        std::vector<LedgerRows> entries;
        while (!heap.empty() && cursors[heap.front()].key() == key) {
            std::ranges::pop_heap(heap, comes_later);
            const uint32_t segment = heap.back();
            heap.pop_back();
            entries.push_back(read_entry(segment, cursors[segment]));
            advance(segment);
        }
        if (!take(make_history(index, key.substr(1), entries))) return;
    }
}

}  // namespace windrow
