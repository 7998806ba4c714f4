#pragma once

#include <cstdint>
#include <optional>

#include "extract/walk/packet.h"
#include "extract/walk/walk_host.h"

namespace windrow::extract {

/// Gathers parcels into packets for other ranks.
class Feeder {
  public:
    explicit Feeder(WalkHost& host) : host_(host) {}

    /// Packets start with one parcel and then double, since a parcel may take a moment or a minute.
    void start_piece() { most_parcels_ = 1; }
    /// Whether it would take a parcel now.
    bool is_hungry() { return packet_ || host_.wants_work(); }
    /// Requires content in memory.
    void feed(const Parcel& parcel);
    /// In a packet of its own.
    void send(const Parcel& parcel, const Tags& needs);
    /// Hands off the packet that is being filled.
    void flush();

  private:
    WalkHost& host_;
    std::optional<PacketWriter> packet_;
    uint64_t number_ = 0;
    size_t most_parcels_ = 1;
};

}  // namespace windrow::extract
