#include "serve/readers.h"

#include <sys/stat.h>

#include <algorithm>
#include <thread>

#include "base/stop.h"

namespace windrow {

class Readers::Loan {
  public:
    explicit Loan(Readers& lender) : lender_(lender) {
        std::unique_lock lock(lender.mutex_);
        if (!lender.has_room_.wait_for(lock, std::chrono::duration<double>(lender.seconds_),
                                       [&] { return lender.room_ > 0; })) {
            throw HttpError(Http::unavailable, "the server is busy; try again");
        }
        if (const Stamp stamp = lender.manifest_stamp(); !lender.snapshot_ || lender.stamp_ != stamp) {
            const Manifest manifest = read_manifest(lender.folder_);
            auto index = std::make_unique<Index>(lender.folder_, manifest);
            lender.snapshot_.reset(new Snapshot{manifest, FacetTable(*index)});
            lender.stamp_ = stamp;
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
        if (!index_) index_ = std::make_unique<Index>(lender_.folder_, snapshot_->manifest);
        return {*index_, *snapshot_, [check_time = time_limit(lender_.seconds_)] {
                    throw_if_stopped();
                    check_time();
                }};
    }

  private:
    Readers& lender_;
    std::shared_ptr<Snapshot> snapshot_;
    std::unique_ptr<Index> index_;
};

Readers::Readers(std::string folder, double seconds_for_a_request)
    : folder_(std::move(folder)),
      seconds_(seconds_for_a_request),
      room_(std::clamp(std::thread::hardware_concurrency(), 8U, 16U)) {}

bool Readers::has_index() const {
    return path_exists(join_path(folder_, layout::manifest));
}

Stamp Readers::manifest_stamp() const {
    struct stat status {};
    if (::stat(join_path(folder_, layout::manifest).c_str(), &status) != 0)
        throw HttpError(Http::unavailable, "there is nothing to search until the first job has finished");
    return Stamp::of(status);
}

void Readers::lend(const std::function<void(const Reader&)>& use) {
    for (;;) {
        const Stamp stamp = manifest_stamp();
        try {
            return use(Loan(*this).reader());
        } catch (const UsageError&) {
            throw;
        } catch (const QueryTimeout&) {
            throw;
        } catch (...) {
            if (manifest_stamp() == stamp) throw;
        }
    }
}

}  // namespace windrow
