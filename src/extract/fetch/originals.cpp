#include "extract/fetch/originals.h"

#include <fmt/core.h>

#include "extract/digest/sha256.h"
#include "index/format/places.h"
#include "index/read/journal.h"
#include "model/chat_export.h"
#include "model/split_set.h"
#include "model/url.h"

namespace windrow::extract {

Originals::Originals(const index::Index* index, const std::string& scratch)
    : index_(index), scratch_(scratch), opener_(scratch) {
    if (index != nullptr) natives_.emplace(index->storage());
}

std::optional<ByteRange> Originals::stored_copy(const Item& file) const {
    const std::optional<index::NativePlace> place =
        natives_ ? natives_->find(file.digests.sha256) : std::nullopt;
    if (!place) return std::nullopt;
    return ByteRange{natives_->await_pack(place->pack), place->size, place->offset};
}

Content Originals::open(const Item& file) {
    volumes_.reset();
    std::string of_native;
    if (const std::optional<ByteRange> stored = stored_copy(file)) {
        place_ = stored->place;
        try {
            const Content content = opener_.open(*stored);
            // A large one is not read whole for the sake of one message; what is taken from it is checked.
            if (content.file() != nullptr || sha256_of(content) == file.digests.sha256) return content;
            throw Trouble(Status::unreadable, "it does not match its SHA-256");
        } catch (const Trouble& trouble) {
            of_native = fmt::format("; nor can its native in {}: {}", place_, trouble.what());
        }
    }
    place_ = file.source;
    try {
        return opener_.open({file.source, file.size});
    } catch (const Trouble& trouble) {
        throw Trouble(Status::unreadable, trouble.what() + of_native);
    }
}

std::map<std::string, ByteRange> Originals::find_stored(std::string_view prefix) const {
    std::map<std::string, ByteRange> found;
    index::for_each_source(
        *index_,
        [&](const index::SourceHistory& history) {
            if (const index::VersionState* current = history.current()) {
                const Item file = index_->item(current->item());
                found[file.source] = stored_copy(file).value_or(ByteRange{file.source, file.size});
            }
            return true;
        },
        KeyRange::starting_with(analysis::make_key(
            analysis::Space::source, index::recorded_path(index_->places().moves, std::string(prefix)))));
    return found;
}

std::string Originals::stage_volumes(const Item& file) {
    const FindVolumes find = [this](std::string_view prefix) { return find_stored(prefix); };
    if (const std::string_view folder = chat_export_folder(file.type, file.source); folder.starts_with('/')) {
        if (place_ == file.source || is_regular_file(file.source)) return file.source;
        if (!export_ || export_->folder() != folder) export_.emplace(folder, find, scratch_);
        return export_->path_of(file.source);
    }
    if (place_ != file.source) return volumes_.emplace(file.source, find, scratch_).path();
    return is_url(place_) ? volumes_.emplace(place_, find_objects, scratch_).path() : place_;
}

}  // namespace windrow::extract
