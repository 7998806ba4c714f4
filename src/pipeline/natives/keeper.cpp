#include "pipeline/natives/keeper.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/shared_files.h"
#include "index/format/record_file.h"
#include "model/url.h"

namespace windrow::pipeline {
namespace {

/// That a top-level file has a content, or else that a pack has.
struct Mention {
    Native native;
    RowRef file;

    auto members() { return std::tie(native, file); }
};

std::vector<std::string> list_journals(const std::string& index) {
    std::vector<std::string> names = list_folder(join_path(index, index::layout::natives));
    std::erase_if(names, [](const std::string& name) { return !name.ends_with(journal_suffix); });
    return names;
}

void remove_pack(const std::string& place) {
    is_url(place) ? extract::s3::remove_object(place) : remove_tree(place);
}

/// Whether only this copy of the index can name the files in its folder of natives. `cp -r` keeps a link as a
/// link, so all copies share what it leads to.
bool owns_folder(const std::string& index) {
    return is_within(canonical_path(join_path(index, index::layout::natives)), canonical_path(index));
}

bool may_delete_packs(const KeepRequest& request, const index::Natives& natives) {
    return request.purges_store || (natives.list().store.empty() && owns_folder(request.index));
}

/// Rank 0 has made the folders, perhaps on another node. A store that has been lost is reported where it is
/// used.
void await_folders(const std::string& index, const std::string& store) {
    for (const std::string& folder : {join_path(index, index::layout::natives), store}) {
        if (!folder.empty() && !is_url(folder)) await_file(folder, std::nullopt, Patience::brief);
    }
}

/// One rank's part in bringing the tables up to date, and in emptying the doomed packs.
class Pass {
  public:
    Pass(Cluster& cluster, const KeepRequest& request, const index::Index& index,
         const index::Natives& natives, bool may_delete)
        : cluster_(cluster),
          request_(request),
          index_(index),
          natives_(natives),
          may_delete_(may_delete),
          scratch_(join_path(request.index, index::layout::natives)) {}

    CopyReport run() && {
        constexpr uint64_t memory_for_file = 4 * sizeof(Mention);
        const std::vector<std::string> journals = cluster_.broadcast(
            cluster_.is_first() ? list_journals(request_.index) : std::vector<std::string>());
        for (size_t number = cluster_.rank(); number < journals.size(); number += cluster_.size())
            adopt(journals[number]);

        // What does not fit in memory at once takes several rounds.
        const uint64_t ranks = cluster_.size();
        const uint64_t shares = ranks * (1 + index_.live_rows() * memory_for_file / ranks / request_.memory);
        for (uint64_t first = 0; first < shares; first += ranks) {
            std::vector<Mention> mentions = cluster_.all_to_all(find_mentions(first, shares));
            natives_.for_each(index::share_of_natives(first + cluster_.rank(), shares),
                              [&](const Hash<32>& sha256, const index::NativePlace& place) {
                                  mentions.push_back({{sha256, place}});
                              });
            write_table(place_natives(std::move(mentions)));
        }
        report_.doomed.insert(report_.doomed.end(), doomed_.begin(), doomed_.end());
        return std::move(report_);
    }

  private:
    void adopt(const std::string& name) {
        const auto journal =
            index::require_record_file<Journal>(index::FileKind::native_journal, join_path(scratch_, name));
        if (journal.has_waste) doomed_.insert(journal.pack);
        adopted_.insert(adopted_.end(), journal.natives.begin(), journal.natives.end());
    }

    /// Those in this rank's stretch of the rows that belong to the next share of each rank.
    std::vector<std::vector<Mention>> find_mentions(uint64_t first_share, uint64_t shares) const {
        std::vector<std::vector<Mention>> for_ranks(cluster_.size());
        const auto add = [&](const Mention& mention) {
            const uint64_t rank = index::share_for(mention.native.sha256, shares) - first_share;
            if (rank < for_ranks.size()) for_ranks[rank].push_back(mention);
        };
        for (const Native& native : adopted_) add({native});
        index::for_each_file_in_share(index_, cluster_.rank(), cluster_.size(),
                                      [&](RowRef row, const Item& file) {
                                          add({{file.digests.sha256}, row});
                                      });
        return for_ranks;
    }

    bool is_doomed(uint64_t pack) const {
        return may_delete_ && std::ranges::binary_search(natives_.list().doomed, pack);
    }

    std::vector<Native> place_natives(std::vector<Mention> mentions) {
        std::ranges::sort(mentions, {},
                          [](const Mention& each) { return std::tie(each.native.sha256, each.file); });
        std::vector<Native> kept;
        std::vector<Copy> copies;
        for (auto next = mentions.begin(); next != mentions.end();) {
            Copy copy{next->native.sha256};
            index::NativePlace sound;
            for (; next != mentions.end() && next->native.sha256 == copy.sha256; ++next) {
                const index::NativePlace& place = next->native.place;
                if (place.pack == 0) {
                    copy.files.push_back(next->file);
                } else {
                    (is_doomed(place.pack) ? copy.old_place : sound) = place;
                }
            }
            if (sound.pack != 0 && copy.files.empty() && request_.purges && may_delete_) {
                doomed_.insert(sound.pack);
            } else if (sound.pack != 0) {
                kept.push_back({copy.sha256, sound});
                report_.unused += copy.files.empty() ? 1 : 0;
            } else if (!copy.files.empty() && (copy.old_place.pack != 0 || request_.reads_sources)) {
                copies.push_back(std::move(copy));
            }
        }
        mentions = {};
        const std::vector<Native> copied =
            copy_natives(index_, natives_, std::move(copies), scratch_, request_.note, report_);
        kept.insert(kept.end(), copied.begin(), copied.end());
        return kept;
    }

    void write_table(std::vector<Native> natives) {
        if (natives.empty()) return;
        std::ranges::sort(natives, {}, &Native::sha256);
        const std::string path =
            join_path(index::layout::natives, fmt::format("{:016x}.table", random_name()));
        index::ShardWriter table(join_path(request_.index, path));
        for (const Native& native : natives)
            table.add(index::native_key(native.sha256.bytes()), {0, 0, pack(native.place)});
        const uint64_t checksum = table.finish();
        report_.tables.push_back(
            {index::native_key(natives[0].sha256.bytes()), {path, table.file_size(), checksum}});
    }

    Cluster& cluster_;
    const KeepRequest& request_;
    const index::Index& index_;
    const index::Natives& natives_;
    /// If not, doomed packs stay listed as such, and are used as they are.
    bool may_delete_;
    std::string scratch_;
    std::vector<Native> adopted_;
    std::set<uint64_t> doomed_;
    CopyReport report_;
};

/// Each step leaves a state from which the next job can go on. Returns whether another pass must empty
/// some doomed packs.
bool commit(const KeepRequest& request, const index::Natives& before, const std::vector<CopyReport>& reports,
            bool may_delete) {
    request.check_claim();
    const std::string& index = request.index;
    std::vector<uint64_t> emptied = before.list().doomed;
    index::NativeList list{before.list().store};
    std::set<uint64_t> doomed(emptied.begin(), emptied.end());
    for (const CopyReport& report : reports) {
        list.tables.insert(list.tables.end(), report.tables.begin(), report.tables.end());
        doomed.insert(report.doomed.begin(), report.doomed.end());
    }
    for (const CopyReport& report : reports) {
        for (const uint64_t pack : report.spared) doomed.erase(pack);
    }
    std::erase_if(emptied, [&](uint64_t pack) { return !doomed.contains(pack); });
    std::ranges::sort(list.tables, {}, &index::ShardRecord::first_key);
    list.doomed.assign(doomed.begin(), doomed.end());
    const std::string folder = join_path(index, index::layout::natives);
    sync_folder(folder);
    index::write_native_list(index, list);

    // A reader that has just read the old list still needs its tables.
    std::set<std::string_view> needed;
    for (const index::NativeList* each : {&before.list(), &std::as_const(list)}) {
        for (const index::ShardRecord& table : each->tables) needed.insert(base_name(table.file.path));
    }
    const bool keeps_tables = !request.purges_store && !owns_folder(index);
    for (const std::string& name : list_folder(folder)) {
        const bool stays = name.ends_with(".pack") || (keeps_tables && name.ends_with(".table"));
        if (!stays && !needed.contains(name)) remove_tree(join_path(folder, name));
    }
    if (!may_delete) return false;
    if (emptied.empty()) return !list.doomed.empty();

    sync_folder(folder);
    for (const uint64_t pack : emptied) remove_pack(before.locate_pack(pack));
    std::erase_if(list.doomed, [&](uint64_t pack) { return std::ranges::binary_search(emptied, pack); });
    index::write_native_list(index, list);
    return !list.doomed.empty();
}

/// Another store for an index that has packs can only mean that the user has moved them.
void check_moved(const std::string& index, const std::string& store) {
    const index::Natives natives(index);
    if (!natives.are_kept() || natives.list().tables.empty()) return;
    const index::NativePlace first =
        natives.find(load<Hash<32>>(&natives.list().tables[0].first_key[1])).value();
    const std::string place = join_path(store, index::pack_name(first.pack));
    if (!is_url(place)) await_file(place, std::nullopt, Patience::none);
    try {
        extract::Opener(join_path(index, index::layout::natives))
            .open({place, std::min<uint64_t>(first.size, 1), first.offset});
    } catch (const Trouble&) {
        throw Error(fmt::format("this index has natives elsewhere, such as {}: move its packs to {} first",
                                natives.locate_pack(first.pack), store));
    }
}

/// Empty for the index's own folder of natives.
std::string choose_store(const std::string& index, const NativeSettings& settings,
                         const index::NativeList& list) {
    if (settings.store.empty()) return list.store;
    return settings.store == join_path(index, index::layout::natives) ? "" : settings.store;
}

}  // namespace

void check_native_store(const std::string& index, const NativeSettings& settings,
                        const std::vector<std::string>& inputs) {
    const std::optional<index::NativeList> found = index::read_native_list(index);
    if (!found && !settings.are_wanted()) return;
    index::NativeList list = found.value_or(index::NativeList());
    const std::string own_folder = join_path(index, index::layout::natives);
    const std::string store = choose_store(index, settings, list);
    if (is_within(store, index))
        throw Error("natives are inside the index by default; name a store only if it is elsewhere");
    // That index takes the packs there for its own, and deletes them when it no longer needs them.
    if (store != list.store && !is_url(store) && base_name(store) == index::layout::natives &&
        path_exists(join_path(parent_folder(store), index::layout::native_list)))
        throw Error(fmt::format("{} belongs to another index; name a store outside any index", store));
    for (const std::string& input : inputs) {
        if (is_within(store, input))
            throw Error(fmt::format("the store of natives, {}, lies within the source {}", store, input));
    }
    if (store != list.store) check_moved(index, store.empty() ? own_folder : store);

    if (is_url(store)) {
        const std::string probe = join_path(store, index::pack_name(random_name()));
        extract::s3::Upload(probe, 0).finish();
        // A store may well forbid it, and an empty object does no harm.
        extract::s3::await(extract::s3::send({.method = "DELETE", .url = probe}));
    } else if (!store.empty()) {
        if (store == list.store && !list.tables.empty() && !await_file(store, std::nullopt, Patience::brief))
            throw Error(fmt::format("the store of natives, {}, is missing", store));
        make_folders(store);
        File::create_unnamed(store);
    }
}

void adopt_native_store(const std::string& index, const NativeSettings& settings) {
    const std::optional<index::NativeList> found = index::read_native_list(index);
    if (!found && !settings.are_wanted()) return;
    const index::NativeList list = found.value_or(index::NativeList());
    const std::string store = choose_store(index, settings, list);
    if (!found || store != list.store) index::write_native_list(index, {store, list.tables, list.doomed});
    make_folders(join_path(index, index::layout::natives));
}

CopyReport keep_natives(Cluster& cluster, const KeepRequest& request) {
    const index::Index index(request.index, request.manifest);
    CopyReport total;
    KeepRequest next = request;
    for (bool goes_on = true; goes_on; next.reads_sources = false) {
        // A network file system may still show other ranks the list before.
        const index::Natives natives(
            request.index,
            cluster.broadcast(cluster.is_first() ? index::read_native_list(request.index).value()
                                                 : index::NativeList()));
        await_folders(request.index, natives.list().store);
        const bool may_delete = cluster.broadcast(cluster.is_first() && may_delete_packs(request, natives));
        const std::vector<CopyReport> reports =
            cluster.gather(std::vector{Pass(cluster, next, index, natives, may_delete).run()});
        total.unused = 0;
        for (const CopyReport& report : reports) {
            total.was_stopped |= report.was_stopped;
            total.files += report.files;
            total.bytes += report.bytes;
            total.unused += report.unused;
            total.failures += report.failures;
            if (total.examples.empty()) total.examples = report.examples;
        }
        goes_on = cluster.broadcast(cluster.is_first() && !total.was_stopped &&
                                    commit(request, natives, reports, may_delete));
    }
    return total;
}

}  // namespace windrow::pipeline
