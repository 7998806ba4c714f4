#include "base/mapping_list.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

namespace windrow::inline base {
namespace {

long count_page_faults() {
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

/// 0 if there is no /proc.
uint64_t resident_file_bytes() {
    uint64_t pages = 0;
    // The third number counts the pages that files back.
    std::ifstream("/proc/self/statm") >> pages >> pages >> pages;
    return pages * static_cast<uint64_t>(::getpagesize());
}

}  // namespace

void MappingList::add(std::string_view mapping) {
    const std::scoped_lock lock(mutex_);
    sizes_[mapping.data()] = mapping.size();
}

void MappingList::remove(std::string_view mapping) {
    const std::scoped_lock lock(mutex_);
    sizes_.erase(mapping.data());
}

void MappingList::trim() {
    // Releasing takes a call for each file, so with many files it waits for more.
    constexpr uint64_t least_growth = uint64_t{2} << 20;
    constexpr uint64_t growth_for_file = uint64_t{16} << 10;
    // Counting faults is cheap, but one fault can map a page or megabytes.
    constexpr long faults_between_looks = 8;
    const long faults = count_page_faults();
    const std::scoped_lock lock(mutex_);
    if (faults < faults_at_last_look_ + faults_between_looks) return;
    faults_at_last_look_ = faults;
    if (resident_after_release_) {
        const uint64_t allowed = least_growth + growth_for_file * sizes_.size();
        if (resident_file_bytes() < *resident_after_release_ + allowed) return;
        for (const auto& [start, size] : sizes_) ::madvise(const_cast<char*>(start), size, MADV_DONTNEED);
    }
    resident_after_release_ = resident_file_bytes();
}

}  // namespace windrow::inline base
