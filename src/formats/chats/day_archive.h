#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "model/sink.h"

// A day's native is the ZIP that RSMF wraps: the manifest, and then the attachments. Its bytes must be the
// same in every build, so no library writes it, nothing is compressed and no member has a time.
namespace windrow::formats::chats {

constexpr std::string_view manifest_name = "rsmf_manifest.json";

struct DayMember {
    using Take = std::function<void(std::string_view)>;

    /// Calls `bytes` once, to learn their size and checksum.
    DayMember(std::string its_name, std::function<Outcome(const Take&)> bytes);

    std::string name;
    /// Calls its argument with the same bytes each time.
    std::function<Outcome(const Take&)> read;
    uint64_t size = 0;
    uint32_t checksum = 0;
    Outcome outcome;
};

/// Gives the archive to the sink's open child. The first member must be the manifest.
void write_day_archive(std::span<const DayMember> members, Sink& sink);

}  // namespace windrow::formats::chats
