#include "apps/serve/readers.h"

#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <thread>

#include "base/mapping_faults.h"
#include "base/shared_files.h"
#include "base/stop.h"
#include "index/format/claim.h"
#include "index/remote/open_folder.h"
#include "model/url.h"

namespace windrow::apps {

namespace {

int64_t time_of_commit(const index::Folder& folder) {
    // The manifest was written earlier, and renamed to commit.
    struct stat status {};
    const bool is_known = folder.remote() == nullptr &&
                          ::stat(join_path(folder.path(), index::layout::manifest).c_str(), &status) == 0;
    return is_known ? status.st_ctime : std::time(nullptr);
}

}  // namespace

class Readers::Loan {
  public:
    Loan(Readers& lender, const Version& version) : lender_(lender) {
        std::unique_lock lock(lender.mutex_);
        if (!lender.has_room_.wait_for(lock, std::chrono::duration<double>(lender.seconds_),
                                       [&] { return lender.room_ > 0; })) {
            throw HttpError(Http::unavailable, "the server is busy; try again");
        }
        if (!lender.snapshot_ || lender.version_ != version ||
            lender.snapshot_->manifest.generation < version.generation) {
            const index::Folder folder = lender.storage();
            // A copy to object storage may have brought the manifest before the files that it lists.
            const index::Manifest manifest = folder.remote() != nullptr ? index::read_whole_manifest(folder)
                                                                        : index::read_manifest(folder);
            auto index = std::make_unique<index::Index>(folder, manifest);
            lender.snapshot_.reset(new Snapshot{++lender.snapshots_, folder, manifest,
                                                search::FacetTable(*index), time_of_commit(folder)});
            lender.version_ = version;
            lender.idle_.clear();
            lender.idle_.push_back(std::move(index));
        }
        snapshot_ = lender.snapshot_;
        if (!lender.idle_.empty()) {
            index_ = std::move(lender.idle_.back());
            lender.idle_.pop_back();
        }
        --lender.room_;
    }

    ~Loan() {
        const std::scoped_lock lock(lender_.mutex_);
        if (index_ && snapshot_ == lender_.snapshot_) lender_.idle_.push_back(std::move(index_));
        ++lender_.room_;
        lender_.has_room_.notify_one();
    }

    Reader reader() {
        if (!index_) index_ = std::make_unique<index::Index>(snapshot_->folder, snapshot_->manifest);
        return {*index_, *snapshot_, [check_time = search::time_limit(lender_.seconds_)] {
                    throw_if_stopped();
                    check_time();
                }};
    }

  private:
    Readers& lender_;
    std::shared_ptr<Snapshot> snapshot_;
    std::unique_ptr<index::Index> index_;
};

Readers::Readers(std::string folder, double seconds_for_a_request)
    : folder_(std::move(folder)),
      seconds_(seconds_for_a_request),
      storage_(index::open_folder(folder_)),
      room_(std::clamp(std::thread::hardware_concurrency(), 8U, 16U)) {}

index::Folder Readers::storage() const {
    const std::scoped_lock lock(storage_mutex_);
    return storage_;
}

bool Readers::has_index() const {
    return storage().has(index::layout::manifest);
}

Readers::Version Readers::current_version() {
    Version version{.mapping_faults = mapping_faults()};
    if (index::Folder folder = storage(); folder.remote() != nullptr) {
        if (folder.remote()->may_be_outdated()) {
            folder = index::open_folder(folder_);
            const std::scoped_lock lock(storage_mutex_);
            storage_ = folder;
        }
        version.objects = folder.remote()->version();
        return version;
    }
    if (is_on_shared_file_system(folder_))
        version.generation = index::read_claim(folder_).value_or(index::ClaimState()).manifest;
    const std::string path = join_path(folder_, index::layout::manifest);
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0 && (!has_index() || ::stat(path.c_str(), &status) != 0))
        throw HttpError(Http::unavailable, "there is nothing to search until the first job has finished");
    version.manifest = FileSignature::of(status);
    return version;
}

void Readers::drop_if_outdated() {
    // Objects are not held open, and an idle server should make no requests.
    if (is_url(folder_)) return;
    if (const std::scoped_lock lock(mutex_); !snapshot_) return;
    std::optional<Version> version;
    try {
        version = current_version();
    } catch (const std::exception&) {
        // The next request reports it.
    }
    const std::scoped_lock lock(mutex_);
    if (version == version_) return;
    snapshot_.reset();
    idle_.clear();
}

void Readers::lend(const std::function<void(const Reader&)>& use) {
    constexpr int most_faulty_attempts = 3;
    for (int faulty_attempts = 0; faulty_attempts < most_faulty_attempts;) {
        const Version version = current_version();
        const auto has_met_fault = [&] { return mapping_faults() != version.mapping_faults; };
        try {
            use(Loan(*this, version).reader());
            if (!has_met_fault()) return;
        } catch (const UsageError&) {
            if (!has_met_fault()) throw;
        } catch (const search::QueryTimeout&) {
            throw;
        } catch (...) {
            if (current_version() == version) throw;
        }
        faulty_attempts += has_met_fault() ? 1 : 0;
    }
    throw HttpError(Http::unavailable, "the index's storage is failing; try again");
}

}  // namespace windrow::apps
