#pragma once

#include <yaz/proto.h>

#include <map>
#include <string>

#include "apps/serve/access.h"
#include "apps/serve/readers.h"

namespace windrow::apps {

/// What one Z39.50 client has said so far.
class Z3950Session {
  public:
    Z3950Session(const Access& access, Readers& readers) : access_(access), readers_(readers) {}

    /// The answer lies in `memory`.
    Z_APDU* answer(const Z_APDU& asked, ODR memory);
    /// False after a refused Init or a Close, when the connection ends.
    bool is_open() const { return is_open_; }

  private:
    /// Its query runs again for each Present, so that it takes no memory for its hits.
    struct ResultSet {
        std::string cql;
        uint64_t generation = 0;
        Odr_int size = 0;
    };

    Z_APDU* initialise(const Z_InitRequest& asked);
    Z_APDU* search(const Z_SearchRequest& asked);
    Z_APDU* present(const Z_PresentRequest& asked);
    const ResultSet& find_set(const char* name) const;
    Z_Records* fetch(const ResultSet& set, Odr_int first, Odr_int count, const Odr_oid* syntax);
    /// For the exception that is being handled.
    Z_Records* diagnose() const;

    const Access& access_;
    Readers& readers_;
    ODR memory_ = nullptr;
    bool is_open_ = false;
    Odr_int message_size_ = 0;
    std::map<std::string, ResultSet> sets_;
};

}  // namespace windrow::apps
