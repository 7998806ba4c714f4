#pragma once

#include <Object.h>

#include <set>
#include <string>
#include <vector>

#include "formats/sdk/description.h"
#include "model/sink.h"

namespace windrow::formats {

/// The files embedded in a PDF, each once however many places name it.
class Attachments {
  public:
    Attachments(XRef& xref, Description& notes) : xref_(xref), notes_(notes) {}

    /// Takes a file specification, or an array or name tree of them.
    void add(const Object& specifications);
    void write(Sink& sink) const;

  private:
    struct Attachment {
        std::string name;
        /// The stream, not yet fetched.
        Object reference;
    };

    void add_one(const Object& specification);

    XRef& xref_;
    Description& notes_;
    std::set<int> seen_;
    std::vector<Attachment> attachments_;
};

}  // namespace windrow::formats
