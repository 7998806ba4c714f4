#include "extract/source/s3/upload.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace windrow::extract::s3 {
namespace {

// S3 takes at most 10,000 parts, and none but the last below 5 MiB.
constexpr uint64_t most_parts = 10'000;
constexpr uint64_t usual_part_size = uint64_t{8} << 20;
constexpr size_t most_parts_in_flight = 4;

std::shared_ptr<const std::string> body_of(std::string bytes) {
    return std::make_shared<const std::string>(std::move(bytes));
}

}  // namespace

Upload::Upload(std::string url, uint64_t largest_size)
    : url_(std::move(url)), part_size_(std::max(usual_part_size, largest_size / most_parts + 1)) {}

Upload::~Upload() {
    // The parts of an open upload are paid for until it is aborted.
    if (!id_.empty())
        send({.method = "DELETE", .url = url_, .query = {{"uploadId", id_}}})
            .wait_for(std::chrono::seconds(2));
}

void Upload::append(std::string_view bytes) {
    while (!bytes.empty()) {
        if (buffer_.size() == part_size_) send_part();
        const size_t size = std::min(bytes.size(), part_size_ - buffer_.size());
        buffer_ += bytes.substr(0, size);
        bytes.remove_prefix(size);
    }
}

void Upload::send_part() {
    if (id_.empty()) {
        id_ = written(send({.method = "POST",
                            .url = url_,
                            .query = {{"uploads", ""}},
                            .body = body_of({}),
                            .root = "InitiateMultipartUploadResult"}))
                  .xml.text("UploadId");
    }
    if (in_flight_.size() == most_parts_in_flight) await_part();
    const std::string number = std::to_string(parts_done_ + in_flight_.size() + 1);
    in_flight_.push_back(send({.method = "PUT",
                               .url = url_,
                               .query = {{"partNumber", number}, {"uploadId", id_}},
                               .body = body_of(std::exchange(buffer_, {}))}));
}

void Upload::await_part() {
    Reply reply = written(std::move(in_flight_.front()));
    in_flight_.pop_front();
    part_list_ += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", ++parts_done_,
                              reply.http.headers["etag"]);
}

void Upload::finish() {
    if (id_.empty()) {
        written(send({.method = "PUT", .url = url_, .body = body_of(std::move(buffer_))}));
        return;
    }
    send_part();
    while (!in_flight_.empty()) await_part();
    const Reply reply =
        await(send({.method = "POST",
                    .url = url_,
                    .query = {{"uploadId", id_}},
                    .body = body_of("<CompleteMultipartUpload>" + part_list_ + "</CompleteMultipartUpload>"),
                    .root = "CompleteMultipartUploadResult"}));
    // If an earlier attempt succeeded and only its reply was lost, the upload is gone and the object is
    // there.
    if (reply.xml.text("Code") == "NoSuchUpload") {
        written(send({.url = url_, .size = 1}));
    } else {
        require(reply, "write " + url_);
    }
    id_.clear();
}

void remove_object(const std::string& url) {
    require(await(send({.method = "DELETE", .url = url})), "remove " + url);
}

}  // namespace windrow::extract::s3
