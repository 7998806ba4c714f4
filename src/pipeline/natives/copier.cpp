#include "pipeline/natives/copier.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/stop.h"
#include "base/time.h"
#include "model/produced_files.h"

namespace windrow::pipeline {
namespace {

constexpr uint64_t full_pack = uint64_t{1} << 30;
/// A larger file is a pack by itself, which a parser can be given as it is.
constexpr uint64_t largest_in_shared_pack = uint64_t{256} << 20;
/// A killed job loses its open packs.
constexpr double longest_open_seconds = 120;
constexpr size_t most_examples = 5;

class Copier {
  public:
    Copier(const index::Index& index, const index::Natives& natives, const std::string& scratch,
           CopyReport& report)
        : index_(index), natives_(natives), opener_(scratch), report_(report) {}

    extract::ByteRange first_extent(const Copy& copy) {
        const index::NativePlace& old = copy.old_place;
        return old.pack != 0 ? extract::ByteRange{natives_.await_pack(old.pack), old.size, old.offset}
                             : extent_of(copy.files[0], copy.sha256);
    }

    void expect(const Copy& copy) { opener_.expect(first_extent(copy)); }

    void copy(const Copy& copy) {
        const extract::ByteRange first = first_extent(copy);
        const Outcome outcome = try_copy(copy.sha256, first);
        const auto serves = [&](RowRef file) {
            return try_copy(copy.sha256, extent_of(file, copy.sha256)).ok();
        };
        if (outcome.ok() || (!first.offset && std::any_of(copy.files.begin() + 1, copy.files.end(), serves)))
            return;
        if (first.offset) {
            // The fault may pass, and this may be the only copy.
            report_.spared.push_back(copy.old_place.pack);
            copied_.push_back({copy.sha256, copy.old_place});
        }
        if (++report_.failures <= most_examples)
            report_.examples.push_back(
                fmt::format("cannot {} the native of {}: {}", first.offset ? "move" : "store",
                            extent_of(copy.files[0], copy.sha256).place, outcome.reason));
    }

    std::vector<Native> finish() && {
        seal(shared_);
        return std::move(copied_);
    }

  private:
    extract::ByteRange extent_of(RowRef row, const Hash<32>& sha256) {
        // Copies are asked about twice, some way apart, and a row of a load file may have thousands of pages.
        constexpr size_t most_rows = 1024;
        if (files_of_rows_.size() > most_rows) files_of_rows_.clear();
        const auto [known, is_new] = files_of_rows_.try_emplace(row);
        if (is_new) {
            const Item item = index_.item(row);
            for (const Item& file : is_produced(item) ? native_and_pages_of(item) : std::vector{item})
                known->second.emplace(file.digests.sha256, extract::ByteRange{file.source, file.size});
        }
        return known->second.at(sha256);
    }

    Outcome try_copy(const Hash<32>& sha256, const extract::ByteRange& extent) {
        std::optional<PackWriter> own;
        std::optional<PackWriter>& writer = extent.size > largest_in_shared_pack ? own : shared_;
        Outcome outcome;
        try {
            const Content whole = opener_.open(extent);
            // A log may have grown, and still begin with the bytes that were indexed.
            const uint64_t size = std::min(whole.size(), extent.size);
            if (!shared_) age_ = {};
            if (!writer) writer.emplace(index_.folder(), natives_, full_pack + size);
            writer->add(sha256, whole.file() != nullptr ? Content(*whole.file(), size)
                                                        : Content(whole.bytes().substr(0, size)));
            report_.files += extent.offset ? 0 : 1;
            report_.bytes += extent.offset ? 0 : size;
        } catch (const Trouble& trouble) {
            outcome = trouble.outcome();
        }
        seal(own);
        if (shared_ && (shared_->size() >= full_pack || age_.seconds() > longest_open_seconds)) seal(shared_);
        return outcome;
    }

    void seal(std::optional<PackWriter>& writer) {
        if (!writer) return;
        const Journal journal = std::move(*writer).finish();
        writer.reset();
        if (journal.has_waste) report_.doomed.push_back(journal.pack);
        copied_.insert(copied_.end(), journal.natives.begin(), journal.natives.end());
    }

    const index::Index& index_;
    const index::Natives& natives_;
    extract::Opener opener_;
    CopyReport& report_;
    std::optional<PackWriter> shared_;
    Stopwatch age_;
    std::vector<Native> copied_;
    std::map<RowRef, std::map<Hash<32>, extract::ByteRange>> files_of_rows_;
};

}  // namespace

std::vector<Native> copy_natives(const index::Index& index, const index::Natives& natives,
                                 std::vector<Copy> copies, const std::string& scratch,
                                 const NoteProgress& note, CopyReport& report) {
    constexpr size_t expected_ahead = 512;
    // In the order in which they lie, as far as that is known.
    std::ranges::sort(copies, {}, [](const Copy& copy) {
        return std::tuple(copy.old_place.pack, copy.old_place.offset, copy.files[0]);
    });
    Copier copier(index, natives, scratch, report);
    for (const Copy& copy : copies) note({.files_found = 1, .bytes_found = copier.first_extent(copy).size});
    size_t expected = 0;
    try {
        for (size_t number = 0; number < copies.size() && !stop_requested(); ++number) {
            while (expected < std::min(number + expected_ahead, copies.size()))
                copier.expect(copies[expected++]);
            copier.copy(copies[number]);
            note({.files_done = 1, .bytes_done = copier.first_extent(copies[number]).size});
        }
        report.was_stopped = stop_requested();
        return std::move(copier).finish();
    } catch (const Stopped&) {
        report.was_stopped = true;
        return {};
    }
}

}  // namespace windrow::pipeline
