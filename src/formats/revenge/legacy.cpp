#include <libvisio/libvisio.h>
#include <libwpd/libwpd.h>
#include <libwps/libwps.h>

#include "formats/revenge/formats.h"
#include "formats/revenge/listener.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

const char* wordperfect_password(librevenge::RVNGInputStream& stream, const ParseSettings& settings) {
    for (const std::string& password : settings.passwords) {
        if (libwpd::WPDocument::verifyPassword(&stream, password.c_str()) == libwpd::WPD_PASSWORD_MATCH_OK)
            return password.c_str();
    }
    refuse_locked();
}

}  // namespace

void parse_wordperfect(const Input& input, Sink& sink) {
    using namespace libwpd;
    const auto stream = stream_of(input.content);
    const WPDConfidence confidence = WPDocument::isFileFormatSupported(stream.get());
    if (confidence == WPD_CONFIDENCE_NONE) refuse_version();
    if (confidence == WPD_CONFIDENCE_UNSUPPORTED_ENCRYPTION) refuse_locked();
    const char* password = confidence == WPD_CONFIDENCE_SUPPORTED_ENCRYPTION
                               ? wordperfect_password(*stream, *input.settings)
                               : nullptr;
    Collector collector(sink);
    TextListener listener(collector);
    collector.finish(WPDocument::parse(stream.get(), &listener, password) == WPD_OK);
}

void parse_works(const Input& input, Sink& sink) {
    using namespace libwps;
    const auto stream = stream_of(input.content);
    WPSKind kind = WPS_TEXT;
    WPSCreator creator = WPS_MSWORKS;
    bool lacks_charset = false;
    const WPSConfidence confidence =
        WPSDocument::isFileFormatSupported(stream.get(), kind, creator, lacks_charset);
    if (confidence == WPS_CONFIDENCE_NONE) refuse_version();

    Collector collector(sink);
    TextListener text(collector);
    SheetListener sheets(collector);
    const auto parse = [&](const char* password) {
        return kind == WPS_TEXT ? WPSDocument::parse(stream.get(), &text, password)
                                : WPSDocument::parse(stream.get(), &sheets, password);
    };
    if (confidence != WPS_CONFIDENCE_SUPPORTED_ENCRYPTION) {
        const WPSResult result = parse("");
        if (result == WPS_ENCRYPTION_ERROR) refuse_locked();
        return collector.finish(result == WPS_OK);
    }
    for (const std::string& password : input.settings->passwords) {
        const WPSResult result = parse(password.c_str());
        if (result == WPS_OK || collector.found_text()) return collector.finish(result == WPS_OK);
    }
    refuse_locked();
}

void parse_visio(const Input& input, Sink& sink) {
    parse_drawing<libvisio::VisioDocument>(input, sink);
}

}  // namespace windrow::formats
