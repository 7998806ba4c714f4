#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <unordered_map>
#include <vector>

#include "base/byte_source.h"
#include "index/format/manifest.h"
#include "index/remote/disk_cache.h"
#include "index/remote/object.h"

namespace windrow::index {

/// Reads an index's objects in pages: from memory, else from the disk cache, else from the server. It keeps
/// the pages that were last used. Any number of threads may use it.
class PageCache {
  public:
    struct PagedFile;

    PageCache();
    ~PageCache();

    /// The result lives as long as the cache, and so must `object`.
    PagedFile& open(const ListedObject& object, const StoredFile& stored);

    /// As those of RemoteFile.
    Bytes read(PagedFile& file, uint64_t offset, uint64_t count);
    void prefetch(PagedFile& file, uint64_t offset, uint64_t count);
    /// As Folder::prefetch.
    void run_trials(size_t count, const std::function<void(size_t)>& read);

  private:
    struct Page;
    struct Transfer;
    using Pages = std::vector<std::shared_ptr<Page>>;
    /// A file's own number, and a page's number in it.
    using PageId = std::pair<size_t, uint64_t>;
    using Entries = std::list<std::pair<PageId, std::shared_ptr<Page>>>;

    struct HashPageId {
        size_t operator()(const PageId& id) const { return id.first << 40 ^ id.second; }
    };

    // These require the lock. Their ranges are of pages.
    std::shared_ptr<Page> find_in_memory(const PagedFile& file, uint64_t number);
    std::shared_ptr<Page> find(const PagedFile& file, uint64_t number);
    void add(const PageId& id, std::shared_ptr<Page> page);
    /// All pages of a range. It sends requests for those that are not cached.
    Pages request(const PagedFile& file, uint64_t first, uint64_t end);
    Pages request_with_neighbours(PagedFile& file, uint64_t first, uint64_t end);
    /// In a trial run, notes the pages of a range that have not arrived, and returns whether there are any.
    bool defer(const PagedFile& file, uint64_t first, uint64_t end);

    /// Fetches about `most` at most of the pages that this thread has deferred, and returns how many.
    size_t fetch_deferred(size_t most);
    void await(const Page& page);

    DiskCache disk_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<PagedFile>> files_;
    std::map<const ListedObject*, PagedFile*> files_by_object_;
    /// The most recently used comes first.
    Entries entries_;
    std::unordered_map<PageId, Entries::iterator, HashPageId> entries_by_id_;
    /// For each thread that is making trial runs, the pages that they lack.
    std::map<std::thread::id, std::set<PageId>> deferred_;
};

}  // namespace windrow::index
