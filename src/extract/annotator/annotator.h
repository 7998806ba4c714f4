#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "model/schema.h"

// A user's own program, which answers a line of JSON with a line of JSON. docs/jobs.md has the protocol.
namespace windrow::extract {

struct Annotation {
    std::string text;
    /// For a span, its bytes in the text that was asked about.
    size_t begin = 0;
    size_t end = 0;
};

/// By the keys of the answer.
using Annotations = std::map<std::string, std::vector<Annotation>>;

class Annotator {
  public:
    /// `variables` are NAME=VALUE, and are all of the program's environment. `while_waiting` is called a few
    /// times a second, and may throw.
    Annotator(
        const std::vector<std::string>& command, const std::vector<std::string>& variables,
        std::function<void()> while_waiting = [] {});
    Annotator(const Annotator&) = delete;
    Annotator& operator=(const Annotator&) = delete;
    ~Annotator();

    /// Throws Trouble, with the program's last words. After that it must not be asked again.
    Annotations ask(std::string_view text) { return std::move(ask_all({text})[0]); }
    /// Sends all the requests before it needs an answer, as a model is faster on a batch.
    std::vector<Annotations> ask_all(const std::vector<std::string_view>& texts);

  private:
    std::string exchange(std::string_view request, size_t lines);
    Annotations read_answer(const std::string& line, std::string_view text);
    [[noreturn]] void fail(std::string problem);

    std::function<void()> while_waiting_;
    File socket_;
    File errors_;
    File lifeline_;
    pid_t process_ = 0;
};

/// Gives NAME=VALUE for each entry: the entry itself, or for a bare name this process's variable, if it is
/// set.
std::vector<std::string> resolve_variables(const std::vector<std::string>& entries);

/// How many bytes of an item's text one request may hold. A field with a single value describes all of an
/// item, so the annotator must then see it whole.
size_t longest_request(const std::vector<JobField>& fields);
constexpr size_t longest_piece = size_t{32} << 10;

/// The size of the next request from a text, which ends at a line or word if it can.
size_t size_of_request(std::string_view text, size_t longest);

/// The time that a request gets beyond a parser's limit. A tagger manages a few thousand words a second.
inline uint64_t seconds_for(std::string_view text) {
    return text.size() / 4096;
}

}  // namespace windrow::extract
