#pragma once

#include <libpff.h>

// Mends faults of libpff 20180714. With any other version these are the library's plain calls.
namespace windrow::formats::mapi {

/// Whether the loaded libpff calls the replacements. If it does not, the functions below see no damage.
/// Throws Trouble (unsupported) if it calls only some, or is another version than the build had.
bool pff_is_mended();

/// Must exist from before a file is opened until after it is closed, for one file at a time.
class PffWorkarounds {
  public:
    PffWorkarounds();
    PffWorkarounds(const PffWorkarounds&) = delete;
    PffWorkarounds& operator=(const PffWorkarounds&) = delete;
    ~PffWorkarounds();
};

/// Whether libpff has passed over damage without reporting it, since the last call.
bool pff_take_hidden_error();
/// Whether a page of an index had a wrong checksum. Pages are cached, so this says nothing of any one item.
bool pff_has_met_bad_pages();
/// Whether the names of the store's named properties are lost or damaged.
bool pff_has_bad_names();
/// Whether a property is empty only because libpff could not read it.
bool pff_has_lost_value(const libpff_record_entry_t* entry);
/// As libpff_attachment_get_item.
int pff_get_embedded_message(libpff_item_t* attachment, libpff_item_t** message);

}  // namespace windrow::formats::mapi
