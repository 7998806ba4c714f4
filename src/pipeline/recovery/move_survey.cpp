#include "pipeline/recovery/move_survey.h"

#include <sys/stat.h>

#include <deque>

#include "base/stop.h"
#include "extract/digest/sha256.h"
#include "extract/source/opener.h"
#include "extract/source/s3/objects.h"
#include "index/format/places.h"
#include "index/read/journal.h"
#include "model/fresh_signature.h"

namespace windrow::pipeline {
namespace {

/// Asks for the signature of a file or object. The request for an object overlaps with others.
class Look {
  public:
    explicit Look(std::string place) : place_(std::move(place)) {
        if (is_url(place_)) fetch_.emplace(place_, 0, 1);
    }

    const std::string& place() const { return place_; }

    /// Throws Trouble if it is not there.
    FileSignature take() {
        if (!fetch_) {
            if (const std::optional<FileSignature> signature = fresh_signature(place_)) return *signature;
            throw Trouble(Status::unreadable, SystemError("examine", place_).cause());
        }
        const FileSignature signature = fetch_->take().signature;
        if (signature.size > 0) return signature;
        // Only a listing gives the ETag of an empty object.
        const extract::s3::Page page = extract::s3::list_page({place_});
        return page.objects.empty() ? signature : page.objects.front().signature;
    }

  private:
    std::string place_;
    std::optional<extract::s3::Fetch> fetch_;
};

bool is_still_there(const std::string& source, const FileSignature& indexed) {
    try {
        const FileSignature now = Look(source).take();
        return now.size == indexed.size && now.modified == indexed.modified;
    } catch (const std::runtime_error&) {
        // The old bucket may have gone too, or be closed to these credentials.
        return false;
    }
}

class Surveyor {
  public:
    Surveyor(const Rank& rank, const index::Index& index, bool reads_files,
             std::vector<SignatureEntry>& signatures)
        : rank_(rank),
          move_(rank.request.move),
          index_(index),
          reads_files_(reads_files),
          signatures_(signatures),
          opener_(rank.state.parser_scratch()) {}

    MoveFindings run() && {
        // The ranks take turns, since a range of the journal may hold all the large files.
        uint64_t number = 0;
        index::for_each_source(index_, [&](const index::SourceHistory& history) {
            throw_if_stopped();
            if (number++ % rank_.cluster.size() == static_cast<uint64_t>(rank_.cluster.rank())) add(history);
            return true;
        });
        while (!waiting_.empty()) check_next();
        return std::move(found_);
    }

  private:
    struct Waiting {
        index::SourceHistory history;
        Look look;
    };

    void add(const index::SourceHistory& history) {
        constexpr size_t most_waiting = 64;
        if (history.current() == nullptr) return;
        if (!is_within(history.source, move_.from)) {
            if (is_within(history.source, move_.to)) found_.add({.in_the_way = history.source});
            return keep_signature(history);
        }
        ++found_.sources;
        found_.is_renamed_file |= history.source == move_.from &&
                                  base_name(move_.from) != base_name(move_.to) &&
                                  history.current()->version.signature.file_type != S_IFDIR;
        waiting_.push_back({history, Look(index::rebased(history.source, move_.from, move_.to))});
        if (waiting_.size() == most_waiting) check_next();
    }

    void check_next() {
        auto& [history, look] = waiting_.front();
        const FileSignature& indexed = history.current()->version.signature;
        const Item file = index_.item(history.current()->item());
        try {
            const FileSignature now = look.take();
            require_plain_folders(look.place());
            require_same(file, indexed, look.place(), now);
            now == indexed ? keep_signature(history) : replace_signature(history, now);
        } catch (const Trouble& trouble) {
            keep_signature(history);
            // The index holds nothing of a link or an unreadable file that a copy could lose.
            if (file.digests.sha256) {
                // One is enough to refuse the move, and each look at an old object takes a round trip.
                const bool is_left = found_.left_behind == 0 && is_still_there(history.source, indexed);
                found_.add({.absent = 1,
                            .left_behind = is_left ? 1U : 0U,
                            .example = look.place() + ": " + trouble.what()});
            }
        }
        waiting_.pop_front();
    }

    /// An update follows no link, so it would take a file behind one for gone.
    void require_plain_folders(const std::string& place) {
        if (is_url(place) || parent_folder(place) == plain_folder_) return;
        if (canonical_path(parent_folder(place)) != parent_folder(place))
            throw Trouble(Status::unreadable, "it lies behind a symbolic link");
        plain_folder_ = parent_folder(place);
    }

    void require_same(const Item& file, const FileSignature& indexed, const std::string& place,
                      const FileSignature& now) {
        if (now == indexed) return;
        if (now.file_type != indexed.file_type || now.size != indexed.size)
            throw Trouble(Status::unreadable, "it has another size or type");
        const bool has_same_time = now.modified == indexed.modified;
        if (!file.digests.sha256) {
            // The job's list of passwords is known, and must not come to be read as a changed file.
            if (has_same_time || file.outcome.status == Status::known) return;
            throw Trouble(Status::unreadable, "it has another time");
        }
        if (move_.is_quick && has_same_time) return;
        if (!reads_files_) {
            ++found_.to_read;
            return rank_.monitor.add({.files_found = 1, .bytes_found = now.size});
        }
        rank_.monitor.note_source(place);
        const Hash<32> sha256 =
            extract::sha256_of(opener_.open({place, now.size}), [&](std::string_view bytes) {
                throw_if_stopped();
                rank_.monitor.add({.bytes_done = bytes.size()});
            });
        rank_.monitor.add({.files_done = 1});
        if (sha256 != file.digests.sha256) throw Trouble(Status::unreadable, "it has other bytes");
    }

    std::string recorded(const index::SourceHistory& history) const {
        return index::recorded_path(index_.places().moves, history.source);
    }

    void keep_signature(const index::SourceHistory& history) {
        const std::string path = recorded(history);
        if (std::optional<index::MovedSignature> earlier = index::find_moved_signature(index_, path))
            signatures_.push_back({index::moved_signature_key(path), std::move(*earlier)});
    }

    void replace_signature(const index::SourceHistory& history, const FileSignature& now) {
        index::MovedSignature moved{.modified = now.modified, .changed = now.changed};
        for (const index::VersionState& each : history.versions) {
            if (each.version.signature == history.current()->version.signature)
                moved.generations.push_back(each.version.generation);
        }
        signatures_.push_back({index::moved_signature_key(recorded(history)), std::move(moved)});
    }

    const Rank& rank_;
    const MoveRequest& move_;
    const index::Index& index_;
    bool reads_files_;
    std::vector<SignatureEntry>& signatures_;
    extract::Opener opener_;
    std::deque<Waiting> waiting_;
    /// The last folder that had no link in its path.
    std::string plain_folder_;
    MoveFindings found_;
};

}  // namespace

void MoveFindings::add(const MoveFindings& other) {
    // The example must show why the move is refused.
    if (example.empty() || (left_behind == 0 && other.left_behind > 0)) example = other.example;
    if (in_the_way.empty()) in_the_way = other.in_the_way;
    sources += other.sources;
    to_read += other.to_read;
    absent += other.absent;
    left_behind += other.left_behind;
    is_renamed_file |= other.is_renamed_file;
}

MoveFindings survey_move(const Rank& rank, const index::Index& index, bool reads_files,
                         std::vector<SignatureEntry>& signatures) {
    const Doing doing(Activity::reading);
    return Surveyor(rank, index, reads_files, signatures).run();
}

}  // namespace windrow::pipeline
