#include "extract/source/opener.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/error.h"
#include "extract/sandbox/channel.h"
#include "extract/source/s3/object_file.h"
#include "extract/source/source_reader.h"
#include "model/status.h"
#include "model/url.h"

namespace windrow::extract {
namespace {

constexpr size_t most_started = 256;
constexpr uint64_t most_bytes_started = uint64_t{16} << 20;

/// Of a large one, a byte is enough to learn its file signature.
uint64_t size_to_fetch(const ByteRange& extent) {
    return extent.size > largest_item_in_memory ? 1 : std::max<uint64_t>(extent.size, 1);
}

std::unique_ptr<s3::Fetch> start_fetch(const ByteRange& extent) {
    return std::make_unique<s3::Fetch>(extent.place, extent.offset.value_or(0), size_to_fetch(extent));
}

void check_holds(uint64_t size, const ByteRange& extent) {
    if (extent.offset && extent.size > 0 && size < *extent.offset + extent.size)
        throw Trouble(Status::unreadable, "it is cut short");
}

}  // namespace

Opener::Opener(std::string scratch) : scratch_(std::move(scratch)) {}
Opener::~Opener() = default;

void Opener::expect(ByteRange extent) {
    if (!is_url(extent.place)) return;
    expected_.push_back({std::move(extent)});
    fetch_ahead();
}

void Opener::fetch_ahead() {
    for (; started_ < std::min(expected_.size(), most_started) && bytes_started_ < most_bytes_started;
         ++started_) {
        Expected& next = expected_[started_];
        next.fetch = start_fetch(next.extent);
        bytes_started_ += size_to_fetch(next.extent);
    }
}

std::unique_ptr<s3::Fetch> Opener::take_expected(const ByteRange& extent) {
    const auto found = std::ranges::find(expected_, extent, &Expected::extent);
    if (found == expected_.end()) return start_fetch(extent);
    std::unique_ptr<s3::Fetch> fetch = found->fetch ? std::move(found->fetch) : start_fetch(extent);
    for (auto each = expected_.begin(); each <= found && started_ > 0; ++each, --started_)
        bytes_started_ -= size_to_fetch(each->extent);
    expected_.erase(expected_.begin(), found + 1);
    fetch_ahead();
    return fetch;
}

Content Opener::open(const ByteRange& extent) {
    part_of_file_.reset();
    object_.reset();
    const Content content = is_url(extent.place) ? open_object(extent) : open_file(extent);
    if (content.file() == nullptr || content.size() > largest_item_in_memory) return content;
    return Content(content.read(0, content.size(), buffer_));
}

Content Opener::open_file(const ByteRange& extent) {
    try {
        if (!extent.offset || file_.path() != extent.place) file_ = open_source(extent.place);
        const uint64_t size = file_.size();
        check_holds(size, extent);
        if (extent.offset.value_or(0) == 0) return {file_, extent.offset ? extent.size : size};
    } catch (const SystemError& error) {
        throw_as_trouble(error);
    }
    const Content whole(file_, *extent.offset + extent.size);
    if (extent.size <= largest_item_in_memory)
        return Content(whole.read(*extent.offset, extent.size, buffer_));
    part_of_file_ = std::make_unique<ServedFile>(
        extent.place, [whole, start = *extent.offset](uint64_t offset, size_t size, const std::stop_token&) {
            std::string buffer;
            return std::string(whole.read(start + offset, size, buffer));
        });
    return {part_of_file_->file(), extent.size};
}

Content Opener::open_object(const ByteRange& extent) {
    s3::Bytes got = take_expected(extent)->take();
    signature_ = got.signature;
    check_holds(signature_.size, extent);
    const uint64_t size = extent.offset ? extent.size : signature_.size;
    if (got.bytes.size() >= size) {
        buffer_ = std::move(got.bytes);
        return Content(std::string_view(buffer_).substr(0, size));
    }
    object_ = std::make_unique<s3::ObjectFile>(extent.place, signature_, scratch_, extent.offset.value_or(0));
    object_->expect_end(size);
    return {object_->file(), size};
}

Content Opener::open_slice(const std::string& url, const FileSignature& signature, uint64_t end) {
    if (!object_ || !object_->is(url, signature))
        object_ = std::make_unique<s3::ObjectFile>(url, signature, scratch_);
    signature_ = signature;
    object_->expect_end(end);
    return {object_->file(), signature.size};
}

}  // namespace windrow::extract
