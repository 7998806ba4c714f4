#include "extract/source/s3/upload.h"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/md5.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/bytes.h"
#include "base/error.h"

namespace windrow::extract::s3 {
namespace {

// S3 takes at most 10,000 parts, and none but the last below 5 MiB.
constexpr uint64_t most_parts = 10'000;
constexpr uint64_t usual_part_size = uint64_t{8} << 20;
constexpr size_t most_parts_in_flight = 4;

std::string sha256_in_hex(std::string_view bytes) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
    return to_hex(bytes_of(digest));
}

std::string md5_in_base64(std::string_view bytes) {
    std::array<unsigned char, MD5_DIGEST_LENGTH> digest{};
    // It is only a checksum, so it need not come from a provider that FIPS approves.
    if (EVP_Q_digest(nullptr, "MD5", "-fips", bytes.data(), bytes.size(), digest.data(), nullptr) != 1)
        throw Error("OpenSSL here has no MD5, which uploads to S3 need");
    std::array<unsigned char, size_t{2} * MD5_DIGEST_LENGTH> text{};
    const int size = EVP_EncodeBlock(text.data(), digest.data(), MD5_DIGEST_LENGTH);
    return {text.begin(), text.begin() + size};
}

std::future<Reply> send_body(Request request, std::string body) {
    request.sha256 = sha256_in_hex(body);
    if (request.method == "PUT") request.md5 = md5_in_base64(body);
    request.body = std::make_shared<const std::string>(std::move(body));
    return send(std::move(request));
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
        id_ = written(send_body({.method = "POST",
                                 .url = url_,
                                 .query = {{"uploads", ""}},
                                 .root = "InitiateMultipartUploadResult"},
                                {}))
                  .xml.text("UploadId");
    }
    if (in_flight_.size() == most_parts_in_flight) await_part();
    const std::string number = std::to_string(parts_done_ + in_flight_.size() + 1);
    in_flight_.push_back(
        send_body({.method = "PUT", .url = url_, .query = {{"partNumber", number}, {"uploadId", id_}}},
                  std::exchange(buffer_, {})));
}

void Upload::await_part() {
    Reply reply = written(std::move(in_flight_.front()));
    in_flight_.pop_front();
    part_list_ += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", ++parts_done_,
                              reply.http.headers["etag"]);
}

void Upload::finish() {
    if (id_.empty()) {
        written(send_body({.method = "PUT", .url = url_}, std::move(buffer_)));
        return;
    }
    send_part();
    while (!in_flight_.empty()) await_part();
    const Reply reply =
        await(send_body({.method = "POST",
                         .url = url_,
                         .query = {{"uploadId", id_}},
                         .root = "CompleteMultipartUploadResult"},
                        "<CompleteMultipartUpload>" + part_list_ + "</CompleteMultipartUpload>"));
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
