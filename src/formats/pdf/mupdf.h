#pragma once

#include <mupdf/fitz.h>
#include <mupdf/pdf.h>

#include <exception>
#include <memory>
#include <type_traits>

#include "model/status.h"

// MuPDF reports an error with longjmp, which runs no destructors, and a C++ exception must not pass through
// MuPDF. So `call` is the way into the library, and `call_back` is the way out of it.
namespace windrow::formats::mupdf {

/// The process's only one. Scripts stay off in it, and it has no way to open a file or a URL.
fz_context* context();

/// MuPDF has given up on a part of the file.
class Damage : public Trouble {
  public:
    Damage() : Trouble(Status::partial, "a part of the PDF is damaged") {}
};

/// Whether, since the last call, MuPDF has passed over something that may have held text.
bool take_loss();

/// What a callback has thrown, until `call` throws it again.
extern std::exception_ptr callback_error;

/// Runs `step`, which must hold no object with a destructor. Throws Damage, or what a callback has thrown.
void run_guarded(void (*step)(void*), void* argument);

/// Calls a function of MuPDF with the context and these arguments. Throws as run_guarded does.
template <class Result, class... Parameters>
Result call(Result (*function)(fz_context*, Parameters...), std::type_identity_t<Parameters>... arguments) {
    const auto guard = [](auto step) {
        run_guarded([](void* argument) { (*static_cast<decltype(step)*>(argument))(); }, &step);
    };
    if constexpr (std::is_void_v<Result>) {
        guard([&] { function(context(), arguments...); });
    } else {
        Result result{};
        guard([&] { result = function(context(), arguments...); });
        return result;
    }
}

/// Runs the body of a callback. False if it, or an earlier one, has thrown.
template <class Body>
bool call_back(Body body) noexcept {
    if (callback_error) return false;
    try {
        body();
        return true;
    } catch (...) {
        callback_error = std::current_exception();
        return false;
    }
}

/// MuPDF's functions that keep or drop a reference never fail.
template <auto drop>
struct Dropper {
    void operator()(auto* pointer) const { drop(context(), pointer); }
};

template <class T, auto drop>
using Owned = std::unique_ptr<T, Dropper<drop>>;

using Stream = Owned<fz_stream, fz_drop_stream>;

}  // namespace windrow::formats::mupdf
