#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "base/file.h"
#include "base/local_zone.h"
#include "model/parse_settings.h"
#include "model/sink.h"

// How a rank and its parser process talk. They take turns, so together they use one core. Data lies in shared
// memory, where it outlives a parser that crashes; a socket only passes the turn, and open files.
namespace windrow::extract {

/// An item up to this size is held in memory, and a larger one in a file.
constexpr size_t largest_item_in_memory = size_t{4} << 20;

struct SharedMemory {
    static constexpr size_t message_capacity = size_t{1} << 20;

    /// The bytes of `messages` that hold whole events. Before the first, it holds the request.
    std::atomic<uint64_t> used;
    /// How far the parser has read a file that it takes from start to end, or 0.
    uint64_t streamed;
    char messages[message_capacity];
    /// The item, unless it is in a file. When the parser starts, its packed ParseSettings.
    char content[largest_item_in_memory];
};

/// The descriptors with which a parser process starts.
constexpr int parser_socket = 3;
constexpr int parser_memory = 4;

enum class OcrMode : uint8_t {
    as_set,
    /// Whatever the settings say, and for images of any size.
    forced,
    off,
    /// The parse ends before the first page that needs it.
    elsewhere,
};

/// A small record, whose parse depends on nothing else but the job's settings and the time zone.
struct SmallRecord {
    std::string type;
    std::string charset;
    std::string bytes;

    auto members() { return std::tie(type, charset, bytes); }
};

/// An Input, less its bytes.
struct ParseRequest {
    std::string type;
    uint64_t size = 0;
    /// Only the final type is wanted.
    bool only_refines = false;
    std::string name = {};
    std::string charset = {};
    Scope scope = Scope::whole;
    Slice slice = {};
    std::vector<uint64_t> chosen = {};
    std::string identity = {};
    std::string source = {};
    bool is_in_message = false;
    uint64_t scanned = 0;
    DeletedData deleted = {};
    OcrMode ocr = OcrMode::as_set;
    std::string timezone = local_zone().name();
    /// These are parsed in turn, instead of one item.
    std::vector<SmallRecord> records = {};

    auto members() {
        return std::tie(type, size, only_refines, name, charset, scope, slice.begin, slice.end, chosen,
                        identity, source, is_in_message, scanned, deleted, ocr, timezone, records);
    }
};

/// An event is this byte and a counted payload. They mirror Sink's calls.
enum class Event : uint8_t {
    type,
    value,
    text,
    child,
    child_bytes,
    child_end,
    declared_children,
    more_time,
    offered_pages,
    ocr_page,
    scanned,
    needs_ocr,
    done
};

/// One end of the socket and the shared memory.
class Channel {
  public:
    Channel(File socket, const File& memory);
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;
    ~Channel();

    SharedMemory& shared() const { return *shared_; }

    /// False if the other end has gone.
    bool pass_turn(const File* file = nullptr) const;
    /// From now on take_turn waits at most this long.
    void set_patience(int milliseconds) const;

    struct Turn {
        enum class Result : uint8_t { taken, not_yet, other_end_gone } result;
        /// Not open unless one was passed.
        File file = {};

        explicit operator bool() const { return result == Result::taken; }
    };

    Turn take_turn() const;

  private:
    File socket_;
    SharedMemory* shared_;
};

}  // namespace windrow::extract
