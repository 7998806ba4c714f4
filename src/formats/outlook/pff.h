#pragma once

#include <libpff.h>

#include <memory>

#include "formats/outlook/mapi.h"
#include "formats/outlook/pff_workarounds.h"
#include "model/content.h"

// libpff, with ownership and exceptions.
namespace windrow::formats::mapi {

/// Owns what one of libpff's functions puts in `out()`.
template <class Object, auto Free>
class PffHandle {
  public:
    PffHandle() = default;
    PffHandle(const PffHandle&) = delete;
    PffHandle& operator=(const PffHandle&) = delete;
    ~PffHandle() { Free(&object_, nullptr); }

    Object** out() { return &object_; }
    Object* get() const { return object_; }

  private:
    Object* object_ = nullptr;
};

using PffItem = PffHandle<libpff_item_t, libpff_item_free>;

/// An open PST or OST.
class PffFile {
  public:
    /// Throws Trouble.
    explicit PffFile(const Content& content);

    libpff_file_t* get() const { return file_.get(); }
    /// The same bytes, as a later parse has them.
    void read_from(const Content& content) { source_.content = content; }
    /// Throws the Trouble that reading the content has met, which libpff can only report as damage.
    void throw_if_unreadable() const;

  private:
    struct Source {
        Content content;
        uint64_t offset = 0;
        std::string buffer = {};
        Outcome outcome = {};
    };

    PffWorkarounds workarounds_;
    Source source_;
    PffHandle<libbfio_handle_t, libbfio_handle_free> stream_;
    PffHandle<libpff_file_t, libpff_file_free> file_;
};

/// Takes what a libpff function returned: false for "there is none", and Trouble (partial) for an error.
bool pff_check(int result, const char* what);

/// Makes an `ok` outcome `partial` if this libpff could have hidden damage.
void note_unchecked(Outcome& outcome);

/// Of a folder or the store. Throws Trouble.
Properties read_pff_properties(libpff_item_t* item);
/// Throws Trouble if none of it can be read.
Message read_pff_message(libpff_item_t* item);
/// The same without its attachments.
Message read_pff_envelope(libpff_item_t* item);

}  // namespace windrow::formats::mapi
