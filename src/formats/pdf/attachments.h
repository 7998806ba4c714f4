#pragma once

#include <set>
#include <string>
#include <vector>

#include "formats/pdf/objects.h"
#include "formats/sdk/description.h"
#include "model/sink.h"

namespace windrow::formats {

/// The files embedded in a PDF, each once however many places and revisions name it.
class Attachments {
  public:
    /// `count` is how many children the item has given so far. It rises with each that is written.
    explicit Attachments(uint64_t& count) : count_(count) {}

    /// Takes a file specification, or an array or name tree of them. Their names and descriptions go to
    /// `notes`.
    void add(const Object& specifications, Description& notes);
    /// Gives those that were added since the last call, whose document must still be open. False if there are
    /// none.
    bool write(Sink& sink);

  private:
    struct Attachment {
        std::string name;
        Object stream;
    };

    void add_one(const Object& specification, Description& notes);

    /// The offsets of their streams, or the negated object numbers of those that are missing.
    std::set<int64_t> seen_;
    std::vector<Attachment> waiting_;
    uint64_t& count_;
};

}  // namespace windrow::formats
