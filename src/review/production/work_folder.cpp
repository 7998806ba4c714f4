#include "review/production/work_folder.h"

#include <fmt/core.h>

#include <array>

#include "base/checksum.h"
#include "base/error.h"
#include "base/serial.h"
#include "base/shared_files.h"
#include "index/format/claim.h"
#include "index/format/record_file.h"

namespace windrow::review {
namespace {

constexpr std::array<std::string_view, 3> pass_folders = {"fetched", "laid-out", "written"};
constexpr std::string_view checkpoint_prefix = "finished-from-";

std::string with_checksum(std::string_view bytes) {
    return std::string(bytes).append(bytes_of(hash64(bytes)));
}

/// Nothing if the file is missing.
std::optional<std::string> read_checked(const std::string& path) {
    std::optional<std::string> body;
    read_latest(path, [&](const std::string& bytes) { body = index::without_checksum(bytes); });
    return body;
}

std::string folder_of(const WorkFolder& work, Pass pass) {
    return work / pass_folders.at(static_cast<size_t>(pass));
}

}  // namespace

std::string WorkFolder::staged(uint64_t serial) const {
    return fmt::format("{}/staged/{}/{}", path_, serial / 1000, serial);
}

std::optional<WorkFolder::Purpose> WorkFolder::purpose() const {
    const std::optional<std::string> bytes = read_checked(*this / "purpose");
    // Without its delivery, the folder is what a finished export had no time to remove.
    if (!bytes || !await_file(delivery(), std::nullopt, Patience::none)) return std::nullopt;
    return unpack<Purpose>(*bytes);
}

void WorkFolder::start(const Purpose& purpose) const {
    remove_tree(*this / "purpose");
    sync_folder(path_);
    for (const std::string& name : list_folder(path_)) {
        if (name != index::claim_folder_name) remove_tree(*this / name);
    }
    make_folders(delivery());
    for (const std::string_view name : pass_folders) make_folders(*this / name);
    replace_file(*this / "purpose", with_checksum(pack(purpose)));
}

std::set<uint64_t> WorkFolder::finished_batches(Pass pass) const {
    const std::string folder = folder_of(*this, pass);
    revalidate(folder);
    std::set<uint64_t> batches;
    for (const std::string& name : list_folder(folder)) {
        // A name with a dot is that of a checkpoint that was never completed.
        if (!name.starts_with(checkpoint_prefix) || name.find('.') != std::string::npos) continue;
        if (const std::optional<std::string> bytes = read_checked(join_path(folder, name))) {
            for (const uint64_t batch : unpack<std::vector<uint64_t>>(*bytes)) batches.insert(batch);
        }
    }
    return batches;
}

void WorkFolder::write_result(Pass pass, uint64_t batch, std::string_view bytes, UnsyncedFiles& files) const {
    write_file(files.add(join_path(folder_of(*this, pass), std::to_string(batch))), with_checksum(bytes));
}

std::string WorkFolder::read_result(Pass pass, uint64_t batch) const {
    const std::string path = join_path(folder_of(*this, pass), std::to_string(batch));
    std::optional<std::string> bytes = await_file(path) ? read_checked(path) : std::nullopt;
    if (!bytes) throw Error(fmt::format("{} is missing; delete {} and export again", path, path_));
    return std::move(*bytes);
}

void WorkFolder::checkpoint(Pass pass, const std::vector<uint64_t>& batches, UnsyncedFiles& files) const {
    if (batches.empty()) return;
    files.sync();
    replace_file(fmt::format("{}/{}{}", folder_of(*this, pass), checkpoint_prefix, batches.front()),
                 with_checksum(pack(batches)));
}

}  // namespace windrow::review
