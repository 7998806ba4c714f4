#include "formats/ole/findings.h"

#include <fmt/core.h>

#include "formats/ole/binary.h"

namespace windrow::formats::ole {

void Findings::text(std::string_view utf8) {
    constexpr size_t batch_size = size_t{64} << 10;
    if (utf8.empty()) return;
    body_ += utf8;
    has_text_ = true;
    at_line_start_ = utf8.back() == '\n';
    if (body_.size() >= batch_size) flush();
}

void Findings::line(std::string_view utf8, Mark mark) {
    for_each_line(utf8, [&](std::string_view one) {
        end_line();
        text(marked(trim(one), mark));
        end_line();
    });
}

void Findings::end_line() {
    if (!at_line_start_) text("\n");
}

void Findings::flush() {
    if (body_.empty()) return;
    if (!std::exchange(in_body_, true)) sink_.begin_value(Field::body);
    sink_.text(body_);
    body_.clear();
}

void Findings::end_value() {
    flush();
    in_body_ = false;
    at_line_start_ = true;
}

void Findings::value(Field field, std::string_view utf8) {
    if (utf8.empty()) return;
    end_value();
    sink_.value(field, utf8);
}

void Findings::child(std::string_view name, std::string_view stem, const Producer& produce) {
    end_value();
    if (declared_ <= children_) expect_children(1);
    ++children_;
    sink_.begin_child(
        {children_, name.empty() ? fmt::format("{}-{}", stem, children_) : std::string(name), name.empty()});
    bool has_bytes = false;
    Outcome outcome = outcome_of([&] {
        produce([&](std::string_view bytes) {
            has_bytes = has_bytes || !bytes.empty();
            sink_.child_bytes(bytes);
        });
    });
    if (outcome.status == Status::corrupt && has_bytes) outcome.status = Status::partial;
    sink_.end_child(outcome);
}

void Findings::child(std::string_view name, std::string_view stem, std::string_view bytes) {
    child(name, stem, [&](const Storage::Take& take) { take(bytes); });
}

void Findings::last_child(std::string_view stem, Producer produce) {
    postpone([this, stem, produce = std::move(produce)] { child({}, stem, produce); });
}

void Findings::last_child(std::string_view stem, std::string bytes) {
    postpone([this, stem, bytes = std::move(bytes)] { child({}, stem, bytes); });
}

std::string Findings::salvage(const Storage& storage, std::string_view name) {
    std::string bytes;
    attempt([&] { storage.read_into(name, bytes); });
    return bytes;
}

void Findings::note(const Outcome& outcome) {
    if (outcome_.ok() || outcome.status == Status::encrypted) outcome_ = outcome;
}

void Findings::finish() {
    for (const auto& give : std::exchange(postponed_, {})) attempt(give);
    flush();
    for (const std::string_view name : flags_) sink_.value(Field::flag, name);
    if (outcome_.ok()) return;
    const bool is_partial = outcome_.status == Status::corrupt && has_yielded();
    throw Trouble(is_partial ? Status::partial : outcome_.status, outcome_.reason);
}

}  // namespace windrow::formats::ole
