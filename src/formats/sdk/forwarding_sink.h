#pragma once

#include "model/sink.h"

namespace windrow::formats {

/// Passes every call on, for a sink that watches some of them.
class ForwardingSink : public Sink {
  public:
    explicit ForwardingSink(Sink& sink) : sink_(sink) {}

    void begin_value(Field field) override { sink_.begin_value(field); }
    void text(std::string_view utf8) override { sink_.text(utf8); }
    void begin_child(const Child& child) override { sink_.begin_child(child); }
    void child_bytes(std::string_view bytes) override { sink_.child_bytes(bytes); }
    void end_child(const Outcome& outcome) override { sink_.end_child(outcome); }
    void declare_children(uint64_t count) override { sink_.declare_children(count); }
    void allow_seconds(uint64_t seconds) override { sink_.allow_seconds(seconds); }
    void offer_pages(uint64_t page, uint64_t pages) override { sink_.offer_pages(page, pages); }
    void expect_ocr(uint64_t page, uint64_t pages) override { sink_.expect_ocr(page, pages); }
    void note_scanned(uint64_t offset) override { sink_.note_scanned(offset); }

  protected:
    Sink& sink_;
};

}  // namespace windrow::formats
