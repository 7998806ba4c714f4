#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "model/item.h"

namespace windrow::extract {

/// Computes MD5, SHA-1 and SHA-256 in one pass, which a later job can take up.
class Digester {
  public:
    Digester();
    ~Digester();

    /// Starts anew, or from what state() gave.
    void reset(std::string_view state = {});
    void update(std::string_view bytes);
    /// The bytes so far.
    uint64_t size() const;
    std::string state() const;
    Digests finish();

  private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Ids form a chain: a source's comes from its path, and a child's from its parent's id and its locator.
ItemId source_id(std::string_view source);
ItemId child_id(const ItemId& parent, uint64_t locator);

}  // namespace windrow::extract
