#include "extract/production/page_lists.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/ascii.h"
#include "base/checksum.h"
#include "base/serial.h"
#include "base/utf8.h"
#include "extract/charset/load_table.h"
#include "extract/production/opened_file.h"

namespace windrow::extract {
namespace {

enum Column : uint8_t { page_number, volume_name, image_path, starts_document };

/// An OPT file's paths start from its own volume, which may be a subfolder of the load file's.
std::string path_from_load_file(const std::string& list_volume, const std::string& written) {
    const size_t start = std::min(written.find_first_not_of("./\\"), written.size());
    const std::string first_part = written.substr(start, written.find_first_of("/\\", start) - start);
    const bool names_volume = equal_ignoring_case(first_part, base_name(list_volume));
    const bool is_inside = list_volume != "." && list_volume != "..";
    const bool is_plain =
        !written.starts_with('/') && !written.starts_with("\\\\") && written.find(':') == std::string::npos;
    return is_inside && is_plain && !names_volume ? list_volume + '/' + written : written;
}

}  // namespace

uint64_t number_key(std::string_view number) {
    return number.empty() ? 0 : hash64(to_lower(number)) | 1;
}

PageLists::PageLists(ProductionFolder& folder, std::string scratch, Findings& findings,
                     const std::function<void()>& poll)
    : scratch_(std::move(scratch)) {
    for (const ProductionFolder::Found& list : folder.find_page_lists()) read(list, findings, poll);
    by_key_.resize(documents_.size());
    std::iota(by_key_.begin(), by_key_.end(), 0);
    std::ranges::stable_sort(by_key_, {}, [&](uint32_t place) { return documents_[place].key; });
}

void PageLists::read(const ProductionFolder::Found& list, Findings& findings,
                     const std::function<void()>& poll) {
    // It bounds the memory if no line marks a document's first page.
    constexpr size_t most_pages = 200'000;
    lists_.push_back({list.path, list.relative_path.find('/') == std::string::npos});
    const std::string volume = volume_of("./" + list.relative_path).substr(1);
    const std::string list_volume = volume.empty() ? "." : volume.substr(1);
    std::vector<ProducedPage> pages;
    uint64_t first_line = 0;
    LoadTableReader reader(list.path, {}, [&](const LoadRow& row) {
        const std::vector<std::string>& cells = row.cells;
        if (cells.size() <= image_path || cells[page_number].empty() || cells[image_path].empty()) {
            // Other programs have files that end in .opt too.
            if (pages.empty()) return;
            return findings.add(Findings::Kind::bad_row, fmt::format("line {} of {} names no page", row.line,
                                                                     escape_stray_bytes(list.relative_path)));
        }
        const bool is_first =
            cells.size() > starts_document && equal_ignoring_case(cells[starts_document], "y");
        // A line of headings names no file.
        if (pages.empty() && !is_first && cells[image_path].find('.') == std::string::npos) return;
        if (is_first || pages.size() == most_pages) store(std::exchange(pages, {}), first_line);
        if (pages.empty()) first_line = row.line;
        pages.push_back({cells[page_number], path_from_load_file(list_volume, cells[image_path])});
    });
    OpenedFile file;
    file.open(list.path, list.signature.size).for_each_chunk([&](std::string_view chunk) {
        reader.feed(chunk);
        poll();
    });
    reader.finish();
    store(pages, first_line);
}

void PageLists::store(const std::vector<ProducedPage>& pages, uint64_t line) {
    if (pages.empty()) return;
    if (held_.size() > largest_item_in_memory) {
        if (!file_.is_open()) file_ = File::create_unnamed(scratch_);
        file_.write_at(std::exchange(in_file_, in_file_ + held_.size()), held_);
        held_.clear();
    }
    const size_t start = held_.size();
    for (const ProducedPage& page : pages) {
        append_counted(held_, page.number);
        append_counted(held_, page.file);
    }
    documents_.push_back({number_key(pages[0].number), in_file_ + start,
                          static_cast<uint32_t>(held_.size() - start), static_cast<uint32_t>(line),
                          static_cast<uint32_t>(lists_.size() - 1)});
}

std::vector<ProducedPage> PageLists::pages_of(const Document& document) const {
    std::string buffer;
    ByteReader in(document.offset < in_file_
                      ? Content(file_, in_file_).read(document.offset, document.size, buffer)
                      : std::string_view(held_).substr(document.offset - in_file_, document.size));
    std::vector<ProducedPage> pages;
    while (!in.done()) pages.push_back({std::string(in.counted()), std::string(in.counted())});
    return pages;
}

std::vector<ProducedPage> PageLists::take(std::string_view number) {
    if (documents_.empty()) return {};
    const uint64_t key = number_key(number);
    const auto key_at = [&](uint32_t place) { return documents_[place].key; };
    const std::span same(std::ranges::lower_bound(by_key_, key, {}, key_at),
                         std::ranges::upper_bound(by_key_, key, {}, key_at));
    if (same.empty()) return {};
    // A production may have one list for its TIFFs and another for its PDFs.
    for (const uint32_t place : same) {
        if (std::exchange(documents_[place].is_taken, true)) break;
        lists_[documents_[place].list].is_used = true;
    }
    return pages_of(documents_[same.front()]);
}

void PageLists::for_each(
    const std::function<void(const std::vector<ProducedPage>&, uint64_t)>& take_pages) const {
    for (const Document& document : documents_) take_pages(pages_of(document), document.line);
}

std::vector<std::string> PageLists::used_lists() const {
    std::vector<std::string> paths;
    for (const List& list : lists_) {
        if (list.is_used) paths.push_back(list.path);
    }
    return paths;
}

void PageLists::report_untaken(Findings& findings) const {
    for (const Document& document : documents_) {
        const List& list = lists_[document.list];
        if (document.is_taken || !(list.is_used || list.is_beside)) continue;
        findings.add(Findings::Kind::unlisted_pages, fmt::format("{} in {}", pages_of(document)[0].number,
                                                                 escape_stray_bytes(base_name(list.path))));
    }
}

}  // namespace windrow::extract
