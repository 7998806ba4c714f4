#pragma once

#include <deque>
#include <string>
#include <vector>

#include "extract/fetch/native.h"
#include "review/production/native_writer.h"

namespace windrow::review {

/// Takes natives from their sources: into the volume, or for page images into the work folder, since their
/// numbers are not known yet.
class FetchPass {
  public:
    explicit FetchPass(RankContext& context);

    /// The families of one source must come together.
    void run(Plan& batch);

  private:
    void want(const std::vector<Item>& lineage, PlannedDocument& document);
    void fetch_first_source();
    void take(const extract::Wanted& wanted, const Content& content);
    /// Whether a native that the index could read needs a password.
    bool needs_password(const Item& item, const Content& content);

    RankContext& context_;
    Lineages lineages_;
    NativeWriter writer_;
    extract::NativeFetcher fetcher_;
    ParseSettings without_passwords_;
    extract::ParserProcess lock_tester_;

    /// The documents of the batch that are wanted. A Wanted's tag is a place here.
    std::vector<PlannedDocument*> documents_;
    /// Still to be fetched, each with its number of wanted items.
    std::deque<std::pair<extract::Wanted, size_t>> sources_;
    size_t wanted_ = 0;
    uint64_t taken_ = 0;
    /// Of the source in hand.
    bool was_read_with_passwords_ = false;
};

}  // namespace windrow::review
