#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/sdk/found_files.h"
#include "model/schema.h"
#include "model/sink.h"

namespace windrow::formats {

/// Lets another format write a body of a message. The body's children are numbered along with the message's,
/// and it cannot change the message's own fields.
class BodySink : public Sink {
  public:
    BodySink(const Schema& schema, Sink& message, uint64_t& last_locator, FoundFiles& files)
        : schema_(schema), message_(message), last_locator_(last_locator), files_(files) {}

    void begin_value(Field field) override {
        field_ = field;
        if (is_passed_on()) message_.begin_value(field == Field::header ? field : Field::body);
    }

    void text(std::string_view utf8) override {
        if (is_passed_on()) return message_.text(utf8);
        if (field_ == Field::flag && std::find(flags_.begin(), flags_.end(), utf8) == flags_.end())
            message_.value(Field::flag, flags_.emplace_back(utf8));
    }

    void begin_child(const Child& child) override {
        if (child.locator >= FoundFiles::first_locator) return void(found_ = {child, {}});
        Child numbered = child;
        numbered.locator = ++last_locator_;
        message_.begin_child(numbered);
    }

    void child_bytes(std::string_view bytes) override {
        if (!found_) return message_.child_bytes(bytes);
        found_->bytes += bytes;
    }

    void end_child(const Outcome& outcome) override {
        if (!found_) return message_.end_child(outcome);
        if (found_->child.name_is_made_up) found_->child.name.clear();
        found_->outcome = outcome;
        files_.add(*std::exchange(found_, std::nullopt));
    }

    void allow_seconds(uint64_t seconds) override { message_.allow_seconds(seconds); }
    void expect_ocr(uint64_t page, uint64_t pages) override { message_.expect_ocr(page, pages); }

  private:
    bool is_passed_on() const { return schema_.info(field_).indexing == Indexing::words; }

    const Schema& schema_;
    Sink& message_;
    uint64_t& last_locator_;
    FoundFiles& files_;
    /// The child that is being given, if the body found it in its text.
    std::optional<FoundFiles::File> found_;
    Field field_ = Field::body;
    std::vector<std::string> flags_;
};

}  // namespace windrow::formats
