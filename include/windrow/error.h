#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace windrow::inline v1 {

/// The work cannot be done. The message is one line for the user, as the command would print it.
class Error : public std::runtime_error {
  public:
    using std::runtime_error::runtime_error;
};

/// The caller asked for something that makes no sense, or that this index cannot answer.
class UsageError : public Error {
  public:
    using Error::Error;
};

/// Query::text cannot be read.
class QueryError : public UsageError {
  public:
    QueryError(const std::string& message, std::size_t offset, std::size_t size)
        : UsageError(message), offset_(offset), size_(size) {}

    /// The bytes of the text that are at fault. The size is 0 if something is missing at its end.
    std::size_t offset() const { return offset_; }
    std::size_t size() const { return size_; }

  private:
    std::size_t offset_;
    std::size_t size_;
};

/// A file of the index is missing, or is not what was written.
class DamageError : public Error {
  public:
    using Error::Error;
};

}  // namespace windrow::inline v1
