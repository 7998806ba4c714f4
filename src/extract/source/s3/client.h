#pragma once

#include <cstdint>
#include <future>
#include <map>
#include <memory>
#include <string>

#include "extract/source/s3/transport.h"
#include "extract/source/s3/xml.h"

// Requests to S3, with its rules for retrying. The first call in a process reads the account and loads
// libcurl.
namespace windrow::extract::s3 {

struct Request {
    std::string method = "GET";
    /// "s3://BUCKET" or "s3://BUCKET/KEY".
    std::string url;
    std::map<std::string, std::string> query;
    /// Of a GET. A size of 0 is no range.
    uint64_t offset = 0;
    uint64_t size = 0;
    std::shared_ptr<const std::string> body;
    /// Of the body, in hex and in base64. The caller computes them, so that a program that only reads links
    /// no digests. The default is that of no bytes.
    std::string sha256 = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    std::string md5;
    /// The root element that a good reply has, if it is XML. S3 can fail after it has said 200.
    std::string root;
};

struct Reply {
    HttpReply http;
    Xml xml;
    /// Why the last attempt failed, in words without secrets. Empty if it did not.
    std::string failure;

    bool is_denied() const { return xml.text("Code") == "AccessDenied"; }
    bool refuses_credentials() const;
};

std::future<Reply> send(Request request);

/// Throws Stopped if the job is stopped meanwhile, and Error if no credentials can be had.
Reply await(std::future<Reply> reply);

/// Throws "cannot ACTION: FAILURE" unless it succeeded.
Reply require(Reply reply, const std::string& action);

}  // namespace windrow::extract::s3
