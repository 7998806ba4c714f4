#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "model/item.h"

struct evp_md_ctx_st;

namespace windrow {

/// Computes MD5, SHA-1 and SHA-256 in one pass.
class Digester {
  public:
    Digester();

    void reset();
    void update(std::string_view bytes);
    Digests finish();

  private:
    struct Free {
        void operator()(evp_md_ctx_st* context) const;
    };

    std::array<std::unique_ptr<evp_md_ctx_st, Free>, 3> contexts_;
};

/// Ids form a chain: a source's comes from its path, and a child's from its parent's id and its locator.
ItemId source_id(std::string_view source);
ItemId child_id(const ItemId& parent, uint64_t locator);

}  // namespace windrow
