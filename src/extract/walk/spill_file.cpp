#include "extract/walk/spill_file.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/activity.h"
#include "base/checksum.h"
#include "base/error.h"
#include "extract/sandbox/channel.h"
#include "index/format/record_file.h"
#include "model/status.h"

namespace windrow::extract {
namespace {

struct SpillList {
    std::vector<PackedWorkItem> work_items;

    void tagged_fields(auto&& field) { field(1, work_items); }
};

}  // namespace

std::string spill_path(const std::string& folder, uint64_t number) {
    return join_path(folder, fmt::format("{:x}", number));
}

void SpillWriter::add(const WorkItem& work_item) {
    PackedWorkItem& packed =
        list_.emplace_back(PackedWorkItem{work_item, work_item.content.has_value(), size()});
    if (!work_item.content) return;
    packed.size = work_item.content->size();
    work_item.content->for_each_chunk([&](std::string_view chunk) {
        packed.checksum = hash64(chunk, packed.checksum);
        if ((buffer_ += chunk).size() >= Content::chunk_size) write();
    });
}

void SpillWriter::finish() {
    const std::string list = index::encode_record_file(index::FileKind::spill, SpillList{std::move(list_)});
    (buffer_ += list) += bytes_of(uint64_t{list.size()});
    write();
    note_disk_taken(written_);
    file_.close();
}

void SpillWriter::write() {
    file_.write_at(written_, buffer_);
    written_ += buffer_.size();
    buffer_.clear();
}

SpillReader::SpillReader(File file) : file_(std::move(file)) {
    const uint64_t size = file_.size();
    std::array<char, sizeof(uint64_t)> end{};
    if (size < end.size()) fail();
    file_.read_at(size - end.size(), end);
    const auto list_size = load<uint64_t>(end.data());
    if (list_size > size - end.size()) fail();
    std::string list(list_size, '\0');
    file_.read_at(size - end.size() - list.size(), list);
    try {
        list_ = index::decode_record_file<SpillList>(index::FileKind::spill, list, file_.path()).work_items;
    } catch (const DamageError&) {
        fail();
    }
    if (!list_.empty() && list_[0].size > largest_item_in_memory && !list_[0].work_item.is_part)
        held_from_ = list_[0].size;
    const uint64_t content_size = size - end.size() - list.size();
    if (content_size != (list_.empty() ? 0 : list_.back().offset + list_.back().size)) fail();
    held_.resize(content_size - held_from_);
    file_.read_at(held_from_, held_);
}

WorkItem SpillReader::read_unchecked(size_t number) const {
    const PackedWorkItem& packed = list_.at(number);
    WorkItem work_item = packed.work_item;
    if (!packed.has_content) return work_item;
    if (packed.offset < held_from_) {
        work_item.content.emplace(file_, packed.size);
    } else {
        work_item.content.emplace(std::string_view(held_).substr(packed.offset - held_from_, packed.size));
    }
    return work_item;
}

WorkItem SpillReader::read(size_t number) const {
    WorkItem work_item = read_unchecked(number);
    uint64_t checksum = 0;
    try {
        if (work_item.content)
            work_item.content->for_each_chunk(
                [&](std::string_view chunk) { checksum = hash64(chunk, checksum); });
    } catch (const Trouble&) {
        fail();
    }
    if (checksum != list_[number].checksum) fail();
    return work_item;
}

void SpillReader::fail() const {
    throw DamageError(file_.path() + " is damaged; run the job again to redo that work");
}

SpillReader await_spill(const std::string& path, Patience patience) {
    std::optional<SpillReader> spill;
    await_file(path, std::nullopt, patience);
    look_again_until(path, patience, [&] {
        try {
            spill.emplace(File::open_to_read(path));
        } catch (const DamageError&) {
            // This node may have cached the size that the file had while it was being written.
        }
        return spill.has_value();
    });
    return spill ? std::move(*spill) : SpillReader(File::open_to_read(path));
}

bool is_sound_spill(const std::string& path) {
    if (!await_file(path, std::nullopt, Patience::none)) return false;
    try {
        const SpillReader reader = await_spill(path, Patience::brief);
        for (size_t number = 0; number < reader.work_items(); ++number) reader.read(number);
        return true;
    } catch (const DamageError&) {
        return false;
    }
}

void remove_spill(const std::string& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) == 0 && ::unlink(path.c_str()) == 0) note_disk_freed(status.st_size);
}

}  // namespace windrow::extract
