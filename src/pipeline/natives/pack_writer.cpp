#include "pipeline/natives/pack_writer.h"

#include <random>
#include <utility>

#include "base/activity.h"
#include "extract/digest/sha256.h"
#include "index/format/record_file.h"
#include "model/url.h"

namespace windrow::pipeline {

uint64_t random_name() {
    std::random_device random;
    return uint64_t{random()} << 32 | random() | 1;
}

PackWriter::PackWriter(const std::string& index, const index::Natives& natives, uint64_t largest_size)
    : journal_{random_name()},
      journal_path_(join_path(join_path(index, index::layout::natives), index::pack_name(journal_.pack))
                        .append(journal_suffix)),
      place_(natives.locate_pack(journal_.pack)) {
    index::write_record_file(index::FileKind::native_journal, journal_path_, journal_);
    journal_.has_waste = false;
    if (is_url(place_)) {
        upload_.emplace(place_, largest_size);
    } else {
        file_.emplace(place_);
    }
}

void PackWriter::add(const Hash<32>& sha256, const Content& content) {
    const index::NativePlace place{journal_.pack, size_, content.size()};
    const bool had_waste = std::exchange(journal_.has_waste, true);
    const Hash<32> found = extract::sha256_of(content, [&](std::string_view bytes) { append(bytes); });
    if (found != sha256) throw Trouble(Status::unreadable, "it has changed since it was indexed");
    journal_.has_waste = had_waste;
    journal_.natives.push_back({sha256, place});
}

void PackWriter::append(std::string_view bytes) {
    size_ += bytes.size();
    if (upload_) return upload_->append(bytes);
    file_->append(bytes);
    note_disk_taken(bytes.size());
}

Journal PackWriter::finish() && {
    if (upload_) {
        upload_->finish();
    } else {
        file_->finish();
        sync_folder(place_.substr(0, place_.rfind('/') + 1));
    }
    index::write_record_file(index::FileKind::native_journal, journal_path_, journal_);
    return std::move(journal_);
}

}  // namespace windrow::pipeline
