#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/sdk/forwarding_sink.h"

namespace windrow::formats {

/// Holds back the text of a multipart/alternative, to leave out each value that a later, richer form repeats.
///
/// What it leaves out never counted in the message's digest (analysis/similarity/message_body.h), so the
/// digest is that of a copy whose forms are all stored.
class AlternativeBodies : public ForwardingSink {
  public:
    using ForwardingSink::ForwardingSink;

    bool is_holding() const { return is_holding_; }
    /// Call before each part of the multipart.
    void begin_form();
    /// Gives what it holds. Until the next form begins, all passes straight on.
    void finish();

    void begin_value(Field field) override;
    void text(std::string_view utf8) override;

  private:
    struct Value {
        Field field;
        size_t form;
        std::string text = {};
    };

    void drop_repeats();
    void give();

    std::vector<Value> values_;
    size_t form_ = 0;
    size_t held_bytes_ = 0;
    bool is_holding_ = false;
};

}  // namespace windrow::formats
