#pragma once

#include "formats/builtin/archives/zip_keys.h"

namespace windrow::formats {

/// A ZIP's directory, and the members by it. Each is read as if it were the only one, so they can be had in
/// any selection.
class ZipMembers {
  public:
    ZipMembers(const Content& content, ZipListing listing);
    ZipMembers(const ZipMembers&) = delete;
    ZipMembers& operator=(const ZipMembers&) = delete;

    const ZipListing& listing() const { return listing_; }
    ZipKeys& keys() { return keys_; }
    bool needs_7z() const { return needs_7z_; }
    /// Whether the members lie one after another, and none lies before the first that is listed.
    bool is_sound() const { return is_sound_; }

    /// Gives those in the input's scope. Requires is_sound().
    void give(const Input& input, Sink& sink);

  private:
    using Selection = std::span<const ListedZipMember* const>;

    std::vector<const ListedZipMember*> select(const Input& input) const;
    size_t give_some(const Input& input, Selection selection, Sink& sink);
    void announce(const ListedZipMember& member, const Outcome& outcome, Sink& sink) const;
    uint64_t locator_of(const ListedZipMember& member) const { return &member - listing_.members.data() + 1; }

    ZipListing listing_;
    ZipKeys keys_;
    std::string charset_;
    bool needs_7z_;
    bool is_sound_;
};

}  // namespace windrow::formats
