#pragma once

#include <cstdint>
#include <future>
#include <string>
#include <vector>

#include "extract/source/s3/client.h"
#include "extract/source/s3/key_span.h"
#include "model/source.h"

// Listing and reading objects. An object's file signature is its size, and a hash of its ETag for a time.
namespace windrow::extract::s3 {

struct Object {
    std::string url;
    FileSignature signature;
};

struct Page {
    /// Without the empty objects that only mark folders.
    std::vector<Object> objects;
    /// What is left, cut up so that several ranks can list at once.
    std::vector<KeySpan> rest;
};

/// Throws Error: a listing with a hole would lose objects in silence.
Page list_page(const KeySpan& span);

/// The objects whose URLs go on from `prefix`, which must end in an ASCII character of a key.
std::vector<Object> list_starting_with(std::string_view prefix);

/// Throws a message for the user unless the URL is a bucket that can be listed, or has an object at or below
/// it.
void check_exists(const std::string& url);

struct Bytes {
    /// Of the whole object.
    FileSignature signature;
    std::string bytes;
};

/// A range of an object on its way.
class Fetch {
  public:
    /// Requires a size above 0.
    Fetch(std::string url, uint64_t offset, uint64_t size);

    bool wait_for(std::chrono::milliseconds time) const {
        return reply_.wait_for(time) == std::future_status::ready;
    }
    /// Fewer bytes only at the object's end. Throws Trouble (unreadable) if the fault is the object's, and
    /// Error if it is the service's or the account's.
    Bytes take();

  private:
    std::string url_;
    uint64_t offset_;
    uint64_t size_;
    std::future<Reply> reply_;
};

}  // namespace windrow::extract::s3
