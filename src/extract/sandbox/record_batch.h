#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "extract/sandbox/channel.h"

namespace windrow::extract {

/// Records of one type that follow each other, as many as are worth parsing in one turn.
class RecordBatch {
  public:
    /// False if it does not belong or fit, and then no later one should be tried.
    bool add(std::string_view type, std::string_view charset, std::string_view bytes);
    /// Adds the whole children with which a parser's events start.
    void add_children(std::string_view events);

    size_t size() const { return records_.size(); }
    std::vector<SmallRecord> take() && { return std::move(records_); }

  private:
    std::vector<SmallRecord> records_;
    size_t bytes_ = 0;
};

/// A batch, and a parser's events for as many of its records as came to an orderly end.
class ParsedRecords {
  public:
    ParsedRecords() = default;
    explicit ParsedRecords(std::vector<SmallRecord> records) : records_(std::move(records)) {}

    /// False if they show that the parser is not to be trusted any more.
    bool add_events(std::string_view events);
    size_t event_bytes() const { return events_.size(); }
    bool is_complete() const { return ends_.size() == records_.size(); }

    /// Whether it is among those left. If so, all before it are dropped.
    bool skip_to(const Input& input);
    /// Those of the record that skip_to found. They end with Event::done.
    std::string_view take_events();

  private:
    std::vector<SmallRecord> records_;
    std::string timezone_ = local_zone().name();
    std::string events_;
    std::vector<size_t> ends_;
    size_t next_ = 0;
};

}  // namespace windrow::extract
