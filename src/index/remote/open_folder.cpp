#include "index/remote/open_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <future>
#include <map>
#include <mutex>

#include "base/ascii.h"
#include "base/checksum.h"
#include "base/serial.h"
#include "index/remote/page_cache.h"
#include "model/status.h"
#include "model/url.h"

namespace windrow::index {
namespace {

namespace s3 = extract::s3;

/// Of a file that is read whole without the manifest's word on its size.
constexpr uint64_t largest_small_file = uint64_t{1} << 30;

/// The objects below a URL, by the rest of their keys.
using Listing = std::map<std::string, ListedObject, std::less<>>;

void require_marker(const std::string& url) {
    const std::string marker = join_path(url, layout::marker);
    try {
        s3::Fetch(marker, 0, 1).take();
    } catch (const Trouble& trouble) {
        throw Error(fmt::format("cannot open {} as an index: {}: {}", url, marker, trouble.what()));
    }
}

Listing list_objects(const std::string& url) {
    Listing listing;
    // Starting after the folder's own key spares a request for an object with that key.
    std::vector<s3::KeySpan> spans = {{url, key_of(url).empty() ? "" : std::string(key_of(url)) + '/'}};
    for (size_t round = 0; !spans.empty(); ++round) {
        // What is no index may have millions of objects.
        if (round == 1) require_marker(url);
        std::vector<std::future<s3::Page>> pages;
        for (const s3::KeySpan& span : std::exchange(spans, {}))
            pages.push_back(std::async(std::launch::async | std::launch::deferred, s3::list_page, span));
        for (std::future<s3::Page>& each : pages) {
            const s3::Page page = each.get();
            spans.insert(spans.end(), page.rest.begin(), page.rest.end());
            for (const s3::Object& object : page.objects) {
                ListedObject& listed = listing[object.url.substr(url.size() + 1)];
                listed.url = object.url;
                listed.signature = object.signature;
            }
        }
    }
    return listing;
}

class ObjectFile final : public RemoteFile {
  public:
    ObjectFile(std::shared_ptr<PageCache> cache, const ListedObject& object, const StoredFile& stored)
        : cache_(std::move(cache)), file_(cache_->open(object, stored)), size_(stored.size) {}

    uint64_t size() const override { return size_; }
    Bytes read(uint64_t offset, uint64_t count) const override { return cache_->read(file_, offset, count); }
    void prefetch(uint64_t offset, uint64_t count) const override { cache_->prefetch(file_, offset, count); }

  private:
    std::shared_ptr<PageCache> cache_;
    PageCache::PagedFile& file_;
    uint64_t size_;
};

class BucketFolder final : public RemoteFolder, public std::enable_shared_from_this<BucketFolder> {
  public:
    explicit BucketFolder(std::string url) : url_(std::move(url)) {
        // The manifest and the listing are asked for together, and must be of the same copy.
        constexpr int most_attempts = 3;
        for (int attempt = 0; attempt < most_attempts; ++attempt) {
            s3::Fetch fetch(join_path(url_, layout::manifest), 0, largest_small_file);
            listing_ = list_objects(url_);
            const ListedObject* listed = find(layout::manifest);
            if (listed == nullptr) return;
            s3::Bytes found = listed->take_any_version(fetch);
            manifest_ = std::move(found.bytes);
            if (is_same(found.signature, *listed)) return;
        }
        throw RequestError(join_path(url_, layout::manifest) + " keeps changing; try again");
    }

    bool has(std::string_view name) const override {
        const std::string folder = name.empty() ? "" : std::string(name) + '/';
        const auto below = listing_.lower_bound(folder);
        return listing_.contains(name) || (below != listing_.end() && below->first.starts_with(folder));
    }

    std::vector<std::string> list(std::string_view folder) const override {
        const std::string start = join_path(url_, folder) + '/';
        std::vector<std::string> paths;
        try {
            for (const s3::Object& object : s3::list_starting_with(start))
                paths.push_back(object.url.substr(start.size()));
        } catch (const Error& error) {
            throw RequestError(error.what());
        }
        std::ranges::sort(paths);
        const std::scoped_lock lock(mutex_);
        listed_later_[std::string(folder)] = paths;
        return paths;
    }

    std::optional<std::string> read(std::string_view name) const override {
        const ListedObject unlisted{join_path(url_, name)};
        const ListedObject* object = find(name);
        if (const std::optional<bool> is_listed = is_listed_later(name))
            object = *is_listed ? &unlisted : nullptr;
        if (object == nullptr) return std::nullopt;
        if (name == layout::manifest) return manifest_;
        s3::Fetch fetch(object->url, 0, largest_small_file);
        return object->take_any_version(fetch).bytes;
    }

    std::shared_ptr<const RemoteFile> open(const StoredFile& file) const override {
        // The cache points into the listing, so its users keep all of this alive.
        return std::make_shared<ObjectFile>(std::shared_ptr<PageCache>(shared_from_this(), &cache_),
                                            require(file), file);
    }

    uint64_t checksum(const StoredFile& file) const override {
        constexpr uint64_t request_size = 512 * checksum_page_size;
        constexpr size_t most_in_flight = 8;
        const ListedObject& object = require(file);
        std::deque<s3::Fetch> in_flight;
        uint64_t sum = 0;
        for (uint64_t offset = 0, asked = 0; offset < file.size; offset += request_size) {
            for (; asked < file.size && in_flight.size() < most_in_flight; asked += request_size)
                in_flight.emplace_back(object.url, asked, request_size);
            sum += checksum_pages(object.take(in_flight.front()), offset);
            in_flight.pop_front();
        }
        return sum;
    }

    void prefetch(size_t count, const std::function<void(size_t)>& read) const override {
        cache_.run_trials(count, read);
    }

    uint64_t version() const override {
        std::call_once(has_version_, [&] {
            for (const auto& [name, object] : listing_)
                version_ = hash64(pack(name) + pack(object.signature.modified), version_);
        });
        return version_;
    }

    bool may_be_outdated() const override {
        const ListedObject* manifest = find(layout::manifest);
        const auto is_suspect = [](const auto& each) { return each.second.is_suspect.load(); };
        if (manifest == nullptr || lacks_file_ || std::ranges::any_of(listing_, is_suspect)) return true;
        s3::Fetch fetch(manifest->url, 0, 1);
        return !is_same(manifest->take_any_version(fetch).signature, *manifest);
    }

  private:
    /// A request for a range of an empty object gets no ETag.
    static bool is_same(const FileSignature& found, const ListedObject& listed) {
        return found == listed.signature || (found.size == 0 && listed.signature.size == 0);
    }

    /// Nothing unless the file's folder has been listed again.
    std::optional<bool> is_listed_later(std::string_view name) const {
        const std::scoped_lock lock(mutex_);
        const auto listed = listed_later_.find(parent_folder(name));
        if (listed == listed_later_.end()) return std::nullopt;
        return std::ranges::binary_search(listed->second, base_name(name));
    }

    const ListedObject* find(std::string_view name) const {
        const auto found = listing_.find(name);
        return found == listing_.end() ? nullptr : &found->second;
    }

    const ListedObject& require(const StoredFile& file) const {
        const ListedObject* object = find(file.path);
        if (object == nullptr || object->signature.size != file.size) lacks_file_ = true;
        if (object == nullptr) throw DamageError(join_path(url_, file.path) + " is missing");
        require_size(object->url, file, object->signature.size);
        return *object;
    }

    std::string url_;
    Listing listing_;
    std::string manifest_;
    mutable PageCache cache_;
    mutable std::mutex mutex_;
    /// By folder, the last answer of `list`.
    mutable std::map<std::string, std::vector<std::string>> listed_later_;
    /// A copy that was under way may have brought the file by now.
    mutable std::atomic<bool> lacks_file_ = false;
    mutable std::once_flag has_version_;
    mutable uint64_t version_ = 0;
};

}  // namespace

Folder open_folder(const std::string& place) {
    if (!is_url(to_lower(place))) return place;
    const std::string url = canonical_place(place);
    return {url, std::make_shared<BucketFolder>(url)};
}

}  // namespace windrow::index
