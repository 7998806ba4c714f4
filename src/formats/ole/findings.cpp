#include "formats/ole/findings.h"

#include <fmt/core.h>

#include "base/ascii.h"

namespace windrow::formats::ole {

void Findings::text(std::string_view utf8) {
    constexpr size_t batch_size = size_t{64} << 10;
    if (utf8.empty()) return;
    body_ += utf8;
    has_text_ = true;
    at_line_start_ = utf8.back() == '\n';
    if (body_.size() >= batch_size) flush();
}

void Findings::line(std::string_view utf8) {
    std::string mended(utf8);
    for (char& c : mended) {
        if (static_cast<unsigned char>(c) < ' ' && c != '\t') c = '\n';
    }
    if (trim(mended).empty()) return;
    if (!at_line_start_) text("\n");
    text(trim(mended));
    text("\n");
}

void Findings::flush() {
    if (body_.empty()) return;
    if (!std::exchange(in_body_, true)) sink_.begin_value(Field::body);
    sink_.text(body_);
    body_.clear();
}

void Findings::value(Field field, std::string_view utf8) {
    if (utf8.empty()) return;
    flush();
    in_body_ = false;
    sink_.value(field, utf8);
}

void Findings::child(std::string_view name, std::string_view stem, const Producer& produce) {
    flush();
    in_body_ = false;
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

std::string Findings::salvage(const Storage& storage, std::string_view name) {
    std::string bytes;
    attempt([&] { storage.read_into(name, bytes); });
    return bytes;
}

void Findings::note(const Outcome& outcome) {
    if (outcome_.ok() || outcome.status == Status::encrypted) outcome_ = outcome;
}

void Findings::finish() {
    flush();
    for (const std::string_view name : flags_) sink_.value(Field::flag, name);
    if (outcome_.ok()) return;
    const bool is_partial = outcome_.status == Status::corrupt && (has_text_ || children_ > 0);
    throw Trouble(is_partial ? Status::partial : outcome_.status, outcome_.reason);
}

}  // namespace windrow::formats::ole
