#include "extract/sandbox/record_batch.h"

#include "base/error.h"
#include "base/serial.h"
#include "extract/sandbox/events.h"

namespace windrow::extract {

bool RecordBatch::add(std::string_view type, std::string_view charset, std::string_view bytes) {
    constexpr size_t most_records = 64;
    constexpr size_t most_bytes = size_t{128} << 10;
    static_assert(most_bytes <= SharedMemory::message_capacity / 2);
    bytes_ += type.size() + charset.size() + bytes.size();
    if (bytes_ > most_bytes || size() == most_records || (size() > 0 && type != records_[0].type))
        return false;
    records_.push_back({std::string(type), std::string(charset), std::string(bytes)});
    return true;
}

void RecordBatch::add_children(std::string_view events) {
    try {
        Child child;
        std::string bytes;
        for (ByteReader in(events); !in.done();) {
            const auto [event, payload] = StoredEvent(in);
            if (event == Event::child) child = unpack<Child>(payload.rest());
            if (event == Event::child_bytes) bytes += payload.rest();
            if (event != Event::child_end) continue;
            if (!add(child.declared_type, child.charset, bytes)) return;
            bytes.clear();
        }
    } catch (const DamageError&) {
        // The parse to which they belong reports it when it gets there.
    }
}

bool ParsedRecords::add_events(std::string_view events) {
    const size_t start = events_.size();
    try {
        for (ByteReader in(std::string_view(events_ += events).substr(start)); !in.done();) {
            auto [event, payload] = StoredEvent(in);
            if (event == Event::needs_ocr) return false;
            if (event != Event::done) continue;
            if (is_complete() || payload.varint() == static_cast<uint64_t>(Status::crashed)) return false;
            ends_.push_back(events_.size() - in.rest().size());
        }
        return true;
    } catch (const DamageError&) {
        return false;
    }
}

bool ParsedRecords::skip_to(const Input& input) {
    for (size_t number = next_; number < ends_.size(); ++number) {
        const SmallRecord& record = records_[number];
        if (record.bytes.size() == input.content.size() && record.bytes == input.content.bytes() &&
            record.type == input.type && record.charset == input.charset &&
            timezone_ == local_zone().name()) {
            next_ = number;
            return true;
        }
    }
    return false;
}

std::string_view ParsedRecords::take_events() {
    const size_t start = next_ == 0 ? 0 : ends_[next_ - 1];
    return std::string_view(events_).substr(start, ends_[next_++] - start);
}

}  // namespace windrow::extract
