#include "extract/walk/feeder.h"

#include <algorithm>

#include "base/activity.h"

namespace windrow::extract {

void Feeder::feed(const Parcel& parcel) {
    // About a tenth of a second's work.
    constexpr uint64_t most_bytes = uint64_t{2} << 20;
    constexpr size_t most_parcels_ever = 1024;
    const Doing doing(Activity::reading);
    if (!packet_) {
        const auto [number, path] = host_.name_packet();
        number_ = number;
        packet_.emplace(path);
    }
    packet_->add(parcel);
    if (packet_->parcels() < most_parcels_ && packet_->size() < most_bytes) return;
    most_parcels_ = std::min(2 * most_parcels_, most_parcels_ever);
    flush();
}

void Feeder::send(const Parcel& parcel, const Tags& needs) {
    const Doing doing(Activity::reading);
    const auto [number, path] = host_.name_packet();
    PacketWriter packet(path);
    packet.add(parcel);
    packet.finish();
    host_.hand_off(number, needs);
}

void Feeder::flush() {
    if (!packet_) return;
    packet_->finish();
    packet_.reset();
    host_.hand_off(number_, {});
}

}  // namespace windrow::extract
