#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "apps/serve/http.h"
#include "apps/serve/shared_tags.h"
#include "search/facets.h"
#include "search/searcher.h"

namespace windrow::apps {

/// One commit of an index, and what its readers share.
struct Snapshot {
    /// Rises with each snapshot, as the generation does not if another index takes this one's place.
    uint64_t serial;
    index::Folder folder;
    index::Manifest manifest;
    search::FacetTable facets;
    /// In seconds since 1970: when the commit was made or, in object storage, first seen.
    int64_t time;
    SharedTags tags{folder, manifest};
};

/// What a request reads with.
struct Reader {
    const index::Index& index;
    Snapshot& snapshot;
    /// Throws when the request has run for too long.
    std::function<void()> check;

    search::Searcher searcher(const search::Request& request, bool scores = true) const {
        return {index, request, {.scores = scores, .check = check}, &snapshot.facets};
    }
};

/// Lends each request an Index of the latest commit. Only so many read at once, which bounds memory.
class Readers {
  public:
    Readers(std::string folder, double seconds_for_a_request);

    /// A path or URL.
    const std::string& folder() const { return folder_; }
    /// As it was last opened.
    index::Folder storage() const;
    double seconds_for_a_request() const { return seconds_; }
    /// False until the first job has committed.
    bool has_index() const;

    /// Closes the files of a commit that a job has replaced. NFS cannot delete a file while it is open.
    void drop_if_outdated();

    /// `use` is called again if a job took away files that it needed, or the storage failed under it.
    void lend(const std::function<void(const Reader&)>& use);

    template <class Answer>
    auto read(Answer answer) {
        std::invoke_result_t<Answer, const Reader&> result;
        lend([&](const Reader& reader) { result = answer(reader); });
        return result;
    }

  private:
    class Loan;

    /// A snapshot serves for as long as this stays the same.
    struct Version {
        FileSignature manifest;
        /// That of the newest commit, which the claim tells before a cached manifest does.
        uint64_t generation = 0;
        uint64_t mapping_faults = 0;
        /// Of the objects of an index in object storage.
        uint64_t objects = 0;

        bool operator==(const Version&) const = default;
    };

    Version current_version();

    std::string folder_;
    double seconds_;

    mutable std::mutex storage_mutex_;
    index::Folder storage_;

    std::mutex mutex_;
    std::condition_variable has_room_;
    size_t room_;
    Version version_;
    uint64_t snapshots_ = 0;
    std::shared_ptr<Snapshot> snapshot_;
    std::vector<std::unique_ptr<index::Index>> idle_;
};

}  // namespace windrow::apps
