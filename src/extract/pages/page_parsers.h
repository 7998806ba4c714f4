#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "extract/sandbox/process.h"
#include "extract/walk/extract_settings.h"

namespace windrow::extract {

/// Takes the children with which the `pages` module answers.
struct Answers : TypeSink {
    using Take = std::function<void(std::string_view bytes)>;

    /// Unless it is empty, `take_first` gets child 0 in pieces. `take` gets each other child whole.
    explicit Answers(Take take, Take take_first = {})
        : take_(std::move(take)), take_first_(std::move(take_first)) {}

    void begin_child(const Child& child) override {
        is_streamed_ = child.locator == 0 && take_first_;
        held_.clear();
    }
    void child_bytes(std::string_view bytes) override {
        is_streamed_ ? take_first_(bytes) : void(held_ += bytes);
    }
    void end_child(const Outcome& /*outcome*/) override {
        if (!is_streamed_) take_(held_);
    }

  private:
    Take take_;
    Take take_first_;
    bool is_streamed_ = false;
    std::string held_;
};

/// The processes in which pages are made. LibreOffice has one of its own, so it outlasts a crash of the
/// other.
class PageParsers {
  public:
    explicit PageParsers(const ExtractSettings& settings);

    /// `type` and `request` are as model/page_requests.h describes them.
    ParseResult ask(std::string_view type, std::string_view request, const Content& content, Answers& answers,
                    Slice slice = {});

  private:
    ParseSettings settings_;
    ParserProcess renderer_;
    ParserProcess office_;
};

}  // namespace windrow::extract
