#pragma once

#include <cstdint>
#include <deque>
#include <future>
#include <string>
#include <string_view>

#include "extract/source/s3/client.h"

namespace windrow::extract::s3 {

/// Writes one object from start to end. It appears whole at finish, or not at all. Throws Error.
class Upload {
  public:
    Upload(std::string url, uint64_t largest_size);
    Upload(const Upload&) = delete;
    Upload& operator=(const Upload&) = delete;
    ~Upload();

    void append(std::string_view bytes);
    void finish();

  private:
    Reply written(std::future<Reply> reply) const {
        return require(await(std::move(reply)), "write " + url_);
    }
    void send_part();
    void await_part();

    std::string url_;
    uint64_t part_size_;
    std::string buffer_;
    /// Empty unless an upload in parts is open.
    std::string id_;
    std::deque<std::future<Reply>> in_flight_;
    uint64_t parts_done_ = 0;
    std::string part_list_;
};

/// It need not exist.
void remove_object(const std::string& url);

}  // namespace windrow::extract::s3
