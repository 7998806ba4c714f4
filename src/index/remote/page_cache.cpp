#include "index/remote/page_cache.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <optional>
#include <utility>

#include "base/checksum.h"
#include "base/serial.h"
#include "base/time.h"

namespace windrow::index {
namespace {

constexpr size_t most_pages = (size_t{256} << 20) / remote_page_size;
/// A request for 1 MiB takes little longer than one for a page.
constexpr uint64_t pages_in_request = 64;

/// Unwinds a trial run that needs a page that has not arrived.
struct PageNotReady : std::exception {};

uint64_t pages_for(uint64_t bytes) {
    return (bytes + remote_page_size - 1) / remote_page_size;
}

/// Makes each trial run once, and keeps the numbers of those that were unwound.
void try_each(std::vector<size_t>& numbers, const std::function<void(size_t)>& read) {
    std::erase_if(numbers, [&](size_t number) {
        try {
            read(number);
            return true;
        } catch (const PageNotReady&) {
            return false;
        }
    });
}

}  // namespace

struct PageCache::PagedFile {
    size_t number;
    const ListedObject& object;
    StoredFile stored;
    /// How often in quick succession a reader has had to wait for it.
    uint64_t misses = 0;
    Stopwatch since_miss = {};

    uint64_t size_of_page(uint64_t page) const {
        return std::min(remote_page_size, stored.size - page * remote_page_size);
    }

    /// For the disk cache. The ETag counts too, so pages of a damaged object do not outlast its repair.
    std::string name_of_page(uint64_t page) const {
        return pack(object.url) + pack(stored.size) + pack(stored.checksum) +
               pack(object.signature.modified) + pack(page);
    }
};

struct PageCache::Page {
    /// Only once it is ready.
    std::string bytes;
    std::atomic<bool> is_ready = false;
    /// Null for a page from the disk cache.
    std::shared_ptr<Transfer> transfer;
};

/// One request. The first thread that needs any of its pages fills them all.
struct PageCache::Transfer {
    Transfer(const PagedFile& its_file, uint64_t its_first, std::span<const std::shared_ptr<Page>> its_pages)
        : file(its_file),
          first(its_first),
          pages(its_pages.begin(), its_pages.end()),
          fetch(std::in_place, file.object.url, first * remote_page_size, pages.size() * remote_page_size) {}

    void fill_pages(DiskCache& disk) {
        const std::string bytes = file.object.take(*fetch);
        if (bytes.size() == file.stored.size)
            require_checksum(file.object.url, file.stored, checksum_pages(bytes, 0));
        for (size_t at = 0; at < pages.size(); ++at) {
            const std::string_view part =
                std::string_view(bytes).substr(at * remote_page_size, remote_page_size);
            disk.store(file.name_of_page(first + at), part);
            if (const std::shared_ptr<Page> page = pages[at].lock()) {
                page->bytes = part;
                page->is_ready = true;
            }
        }
    }

    const PagedFile& file;
    uint64_t first;
    std::vector<std::weak_ptr<Page>> pages;
    std::mutex mutex;
    /// Until the reply has been taken.
    std::optional<extract::s3::Fetch> fetch;
    std::exception_ptr failure;
    std::atomic<bool> has_failed = false;
};

PageCache::PageCache() = default;
PageCache::~PageCache() = default;

PageCache::PagedFile& PageCache::open(const ListedObject& object, const StoredFile& stored) {
    const std::scoped_lock lock(mutex_);
    PagedFile*& file = files_by_object_[&object];
    if (file == nullptr) file = files_.emplace_back(new PagedFile{files_.size(), object, stored}).get();
    return *file;
}

std::shared_ptr<PageCache::Page> PageCache::find_in_memory(const PagedFile& file, uint64_t number) {
    const auto found = entries_by_id_.find({file.number, number});
    if (found == entries_by_id_.end()) return nullptr;
    std::shared_ptr<Page> page = found->second->second;
    if (page->is_ready || !page->transfer->has_failed) {
        entries_.splice(entries_.begin(), entries_, found->second);
        return page;
    }
    entries_.erase(found->second);
    entries_by_id_.erase(found);
    return nullptr;
}

std::shared_ptr<PageCache::Page> PageCache::find(const PagedFile& file, uint64_t number) {
    if (std::shared_ptr<Page> page = find_in_memory(file, number)) return page;
    std::optional<std::string> bytes = disk_.find(file.name_of_page(number), file.size_of_page(number));
    if (!bytes) return nullptr;
    auto page = std::make_shared<Page>();
    page->bytes = std::move(*bytes);
    page->is_ready = true;
    add({file.number, number}, page);
    return page;
}

void PageCache::add(const PageId& id, std::shared_ptr<Page> page) {
    if (entries_.size() == most_pages) {
        entries_by_id_.erase(entries_.back().first);
        entries_.pop_back();
    }
    entries_.emplace_front(id, std::move(page));
    entries_by_id_[id] = entries_.begin();
}

PageCache::Pages PageCache::request(const PagedFile& file, uint64_t first, uint64_t end) {
    Pages pages;
    for (uint64_t number = first; number < end; ++number) pages.push_back(find(file, number));
    for (size_t at = 0; at < pages.size();) {
        size_t count = 0;
        for (; at + count < pages.size() && !pages[at + count] && count < pages_in_request; ++count)
            pages[at + count] = std::make_shared<Page>();
        if (count == 0) {
            ++at;
            continue;
        }
        const auto transfer =
            std::make_shared<Transfer>(file, first + at, std::span(pages).subspan(at, count));
        for (; count > 0; --count, ++at) {
            pages[at]->transfer = transfer;
            add({file.number, first + at}, pages[at]);
        }
    }
    return pages;
}

/// A reader that keeps missing will likely need much of the file, so ever more comes with each page. If it
/// also reads in order, several requests go out at once.
PageCache::Pages PageCache::request_with_neighbours(PagedFile& file, uint64_t first, uint64_t end) {
    constexpr double seconds_to_forget = 5;
    constexpr uint64_t misses_to_double = 2;
    constexpr uint64_t requests_ahead = 3;
    if (std::exchange(file.since_miss, {}).seconds() > seconds_to_forget) file.misses = 0;
    const uint64_t doublings =
        std::min<uint64_t>(file.misses++ / misses_to_double, std::countr_zero(pages_in_request));
    const uint64_t block = uint64_t{1} << doublings;
    const bool is_in_order = block > 1 && entries_by_id_.contains({file.number, first - 1});
    const uint64_t from = first / block * block;
    const uint64_t to = ((end + block - 1) / block + (is_in_order ? requests_ahead : 0)) * block;
    const Pages pages = request(file, from, std::min(to, pages_for(file.stored.size)));
    const auto wanted = std::span(pages).subspan(first - from, end - first);
    return {wanted.begin(), wanted.end()};
}

bool PageCache::defer(const PagedFile& file, uint64_t first, uint64_t end) {
    const auto trial = deferred_.find(std::this_thread::get_id());
    bool lacks_any = false;
    for (uint64_t number = first; trial != deferred_.end() && number < end; ++number) {
        const PageId id(file.number, number);
        const std::shared_ptr<Page> page = trial->second.contains(id) ? nullptr : find(file, number);
        if (page && page->is_ready) continue;
        trial->second.insert(id);
        lacks_any = true;
    }
    return lacks_any;
}

void PageCache::await(const Page& page) {
    if (page.is_ready) return;
    Transfer& transfer = *page.transfer;
    const std::scoped_lock lock(transfer.mutex);
    if (transfer.fetch) {
        try {
            transfer.fill_pages(disk_);
        } catch (...) {
            transfer.failure = std::current_exception();
            transfer.has_failed = true;
        }
        transfer.fetch.reset();
    }
    if (transfer.failure) std::rethrow_exception(transfer.failure);
}

Bytes PageCache::read(PagedFile& file, uint64_t offset, uint64_t count) {
    if (count == 0) return {};
    const uint64_t first = offset / remote_page_size;
    const uint64_t end = pages_for(offset + count);
    const uint64_t skipped = offset % remote_page_size;
    std::unique_lock lock(mutex_);
    if (std::shared_ptr<Page> page = find(file, first); page && page->is_ready && end == first + 1) {
        const std::string_view view = std::string_view(page->bytes).substr(skipped, count);
        return Bytes(view, std::move(page));
    }
    if (defer(file, first, end)) throw PageNotReady();
    uint64_t cached_end = first;
    while (cached_end < end && find(file, cached_end)) ++cached_end;
    const Pages pages =
        cached_end == end ? request(file, first, end) : request_with_neighbours(file, first, end);
    lock.unlock();

    const auto joined = std::make_shared<std::string>();
    joined->reserve(count);
    for (const std::shared_ptr<Page>& page : pages) {
        await(*page);
        joined->append(page->bytes, joined->empty() ? skipped : 0, count - joined->size());
    }
    return Bytes(*joined, joined);
}

void PageCache::prefetch(PagedFile& file, uint64_t offset, uint64_t count) {
    if (count == 0) return;
    const uint64_t first = offset / remote_page_size;
    const uint64_t end = std::min(pages_for(offset + count), first + pages_in_request);
    const std::scoped_lock lock(mutex_);
    if (!defer(file, first, end)) request(file, first, end);
}

size_t PageCache::fetch_deferred(size_t most) {
    // Another request costs more than a few pages that lie between two that are wanted.
    constexpr uint64_t widest_gap = 2;
    Pages pages;
    std::unique_lock lock(mutex_);
    const std::set<PageId> wanted = std::exchange(deferred_.at(std::this_thread::get_id()), {});
    for (auto next = wanted.begin(); next != wanted.end() && pages.size() < most;) {
        const auto [file, first] = *next;
        uint64_t end = first;
        for (; next != wanted.end() && next->first == file && next->second <= end + widest_gap &&
               end - first < most;
             ++next)
            end = next->second + 1;
        std::ranges::move(request(*files_[file], first, end), std::back_inserter(pages));
    }
    lock.unlock();
    for (const std::shared_ptr<Page>& page : pages) await(*page);
    return pages.size();
}

void PageCache::run_trials(size_t count, const std::function<void(size_t)>& read) {
    // A run that needs more is a scan, which would start anew in each round. Reading ahead serves it better.
    constexpr size_t most_rounds = 16;
    // What is fetched must still be in memory when it is used.
    constexpr size_t most_fetched = most_pages / 4;
    std::vector<size_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);

    std::unique_lock lock(mutex_);
    const bool is_outermost = deferred_.try_emplace(std::this_thread::get_id()).second;
    lock.unlock();
    if (!is_outermost) {
        try_each(numbers, read);
        if (!numbers.empty()) throw PageNotReady();
        return;
    }
    const auto leave = [](PageCache* cache) {
        const std::scoped_lock leaving(cache->mutex_);
        cache->deferred_.erase(std::this_thread::get_id());
    };
    const std::unique_ptr<PageCache, decltype(leave)> leaves_at_end(this, leave);
    for (size_t round = 0, fetched = 0; !numbers.empty() && round < most_rounds && fetched < most_fetched;
         ++round) {
        try_each(numbers, read);
        fetched += fetch_deferred(most_fetched - fetched);
    }
}

}  // namespace windrow::index
