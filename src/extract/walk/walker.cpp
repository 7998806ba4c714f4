#include "extract/walk/walker.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/activity.h"
#include "base/error.h"
#include "base/quantity.h"
#include "base/scratch.h"
#include "extract/walk/visit.h"

namespace windrow::extract {

Walker::Walker(ExtractSettings settings, Steering steering, WalkHost& host)
    : settings_(std::move(settings)),
      steering_(std::move(steering)),
      host_(host),
      feeder_(host),
      parsers_(settings_.parser, settings_.formats),
      thumbnailer_(settings_.thumbnails, settings_.parser, settings_.formats) {}

void Walker::start(Piece& piece) {
    // Real collections seldom nest deeper, and each level holds buffers and perhaps a process.
    constexpr size_t levels_kept = 5;
    while (levels_.size() > levels_kept) levels_.pop_back();
    parsers_.keep_at_most(levels_kept);
    piece_ = &piece;
    packet_.reset();
    bookmark_ = piece.from;
    unpacked_ = unpacked_and_shared_ = 0;
    is_source_exhausted_ = false;
    feeder_.start_piece();
}

Walker::Level& Walker::level(size_t number) {
    return number < levels_.size() ? levels_[number] : levels_.emplace_back(settings_);
}

Bookmark Walker::bookmark() {
    feeder_.flush();
    for (size_t at = 0; at < std::min(levels_.size(), bookmark_.levels.size()); ++at) {
        if (levels_[at].hashing) bookmark_.levels[at].hashing = levels_[at].hashing->state();
    }
    return bookmark_;
}

Tags Walker::walk_file(Piece& piece, Parcel file, const std::function<Outcome()>& last_check) {
    start(piece);
    Visit visit(*this, std::move(file), 0);
    Tags needs = visit.read();
    feeder_.flush();
    if (needs.empty()) visit.finish(last_check);
    return needs;
}

void Walker::walk_packet(Piece& piece, PacketReader reader) {
    start(piece);
    const PacketReader& packet = packet_.emplace(std::move(reader));
    while (bookmark_.parcels < packet.parcels()) {
        Parcel parcel = packet.read(bookmark_.parcels);
        parcel.item.source = piece.source;
        parcel.item.custodian = piece.version.custodian;
        if (parcel.is_part) {
            add_part(parcel);
        } else {
            deliver(std::move(parcel), 0, bookmark_.parcels > piece.from.parcels);
        }
        if (++bookmark_.parcels < packet.parcels()) host_.checkpoint();
    }
    packet_.reset();
    feeder_.flush();
}

void Walker::parse_ahead(const Input& record, size_t level_number) {
    ParserProcess& parser = parsers_.find_free();
    RecordBatch batch;
    if (record.content.file() != nullptr || parser.has_parsed(record) ||
        !batch.add(record.type, record.charset, record.content.bytes()))
        return;
    if (level_number > 0) {
        levels_[level_number - 1].parser->add_coming_children(batch);
    } else if (packet_) {
        for (size_t number = bookmark_.parcels + 1; number < packet_->parcels(); ++number) {
            const Parcel next = packet_->read_unchecked(number);
            if (!next.content || !batch.add(next.declared_type, next.charset, next.content->bytes())) break;
        }
    }
    const Doing doing(Activity::parsing);
    if (batch.size() > 1) parser.parse_ahead(std::move(batch));
}

void Walker::deliver(Parcel parcel, size_t level_number, bool may_feed) {
    const bool is_begun = bookmark_.levels.size() > level_number;
    if (may_feed && !is_begun && parcel.content && parcel.content->file() == nullptr && feeder_.is_hungry())
        return feeder_.feed(parcel);
    feeder_.flush();
    Visit visit(*this, std::move(parcel), level_number);
    if (const Tags needs = visit.read(); needs.empty()) {
        visit.finish();
    } else {
        feeder_.send(visit.rest(), needs);
    }
    bookmark_.levels.resize(level_number);
}

void Walker::add_part(const Parcel& part) {
    const uint64_t number = part.progress.parts;
    Parcel stand_in = Visit::stand_in(part, number, fmt::format("part {} of its text", number + 1));
    host_.note_in_hand(stand_in.item.id, {});
    if (!host_.is_deadly(stand_in.item.id, part)) return host_.add({part.item, true, part.content->bytes()});
    stand_in.item.outcome = Visit::deadly_outcome();
    deliver(std::move(stand_in), 0, false);
}

void Walker::recognise_pages(const PageRange& pages, uint64_t share, uint64_t shares) {
    const uint64_t count = pages.end - pages.first;
    const Slice slice{pages.end - (share + 1) * count / shares, pages.end - share * count / shares};
    const Doing doing(Activity::ocr);
    std::optional<PacketReader> packet;
    std::optional<Parcel> scan;
    try {
        scan = packet.emplace(await_packet(pages.packet, Patience::none)).read_unchecked(0);
    } catch (const Error&) {
        // The rank that asked for help has finished without it.
        return;
    }
    TypeSink nothing;
    try {
        parsers_.find_free().parse({.content = *scan->content,
                                    .type = scan->item.type,
                                    .scope = Scope::pages,
                                    .slice = slice,
                                    .identity = pages.identity},
                                   nothing, OcrMode::forced);
    } catch (const ScratchError&) {
        // That rank may remove the packet at any time, and recognises for itself any page that it lacks.
    }
}

uint64_t Walker::allowance_for(uint64_t size) const {
    const __uint128_t allowance = settings_.expansion + __uint128_t{settings_.expansion_ratio} * size;
    return static_cast<uint64_t>(std::min<__uint128_t>(allowance, UINT64_MAX / 2));
}

void Walker::charge(uint64_t bytes, uint64_t ceiling) {
    // Ranks add up what they unpack in steps, which few honest pieces fill.
    const uint64_t step = is_packet(piece_->number) ? uint64_t{8} << 20 : uint64_t{32} << 20;
    if (unpacked_ - unpacked_and_shared_ >= step) {
        const uint64_t total = host_.add_unpacked(unpacked_ - std::exchange(unpacked_and_shared_, unpacked_));
        is_source_exhausted_ = total > allowance_for(piece_->version.stamp.size);
    }
    if (unpacked_ + bytes > ceiling || is_source_exhausted_) {
        throw Trouble(Status::limit,
                      fmt::format("it unpacks to more than {} plus {} times its size",
                                  format_size(settings_.expansion), settings_.expansion_ratio));
    }
    unpacked_ += bytes;
}

}  // namespace windrow::extract
