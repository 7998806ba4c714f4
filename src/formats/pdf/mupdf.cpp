#include "formats/pdf/mupdf.h"

#include <string_view>
#include <utility>

namespace windrow::formats::mupdf {
namespace {

bool has_loss = false;

/// MuPDF complains of much that does no harm, and tells of real loss only in these words.
void note_complaint(void* /*user*/, const char* message) {
    const auto says = [&](const char* words) {
        return std::string_view(message).find(words) != std::string_view::npos;
    };
    // A reference to an object that was never written is allowed, and MuPDF says so just before it gives up.
    static bool is_object_absent = false;
    has_loss |= says("cannot load object") && !is_object_absent;
    is_object_absent = says("out of range") || says("cannot find object");
    for (const char* sign :
         {"read error", "in flate filter", "zlib error", "in lzw decode", "unknown filter", "not a stream",
          "content stream part", "cannot find XObject", "ignoring rest of page", "reference in dict",
          "jbig2dec error", "openjpeg error", "end of file in jpeg", "truncated image", "alloc"})
        has_loss |= says(sign);
}

fz_context* new_context() {
    constexpr size_t largest_cache = size_t{64} << 20;
    fz_context* made = fz_new_context(nullptr, nullptr, largest_cache);
    if (made == nullptr) throw std::bad_alloc();
    fz_set_error_callback(made, note_complaint, nullptr);
    fz_set_warning_callback(made, note_complaint, nullptr);
    // Colour profiles cost milliseconds on every page, and neither OCR nor thumbnails need them.
    fz_disable_icc(made);
    return made;
}

bool succeeds(fz_context* const in, void (*step)(void*), void* argument) {
    // NOLINTNEXTLINE(cert-err52-cpp): MuPDF has no other way to report an error.
    fz_try(in) step(argument);
    fz_catch(in) {
#if FZ_VERSION_MINOR >= 24
        fz_report_error(in);
#endif
        return false;
    }
    return true;
}

}  // namespace

std::exception_ptr callback_error;

fz_context* context() {
    static fz_context* const only = new_context();
    return only;
}

bool take_loss() {
    // Otherwise a warning that repeats the last one would not be passed on.
    fz_flush_warnings(context());
    return std::exchange(has_loss, false);
}

void run_guarded(void (*step)(void*), void* argument) {
    const bool has_succeeded = succeeds(context(), step, argument);
    if (callback_error) std::rethrow_exception(std::exchange(callback_error, nullptr));
    if (!has_succeeded) throw Damage();
}

}  // namespace windrow::formats::mupdf
