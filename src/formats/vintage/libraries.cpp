#include <libcdr/libcdr.h>
#include <libe-book/libe-book.h>
#include <libqxp/libqxp.h>
#include <libwpg/libwpg.h>

#include <libmwaw/libmwaw.hxx>
#include <libstaroffice/libstaroffice.hxx>

#include "formats/revenge/listener.h"
#include "formats/vintage/formats.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

/// For libmwaw and libstaroffice, which have one interface and choose among all four listeners.
template <class Document>
class Suite {
  public:
    explicit Suite(Sink& sink) : collector(sink) {
        // They give a drawing or a table within a document as an object of their own, such as image/mwaw-odg.
        collector.read_object = [this](std::string_view type, const librevenge::RVNGBinaryData& object) {
            if (type.ends_with("-odg")) return Document::decodeGraphic(object, &drawing);
            if (type.ends_with("-ods")) return Document::decodeSpreadsheet(object, &sheets);
            return type.ends_with("-odt") && Document::decodeText(object, &text);
        };
    }

    Collector collector;
    TextListener text{collector};
    SheetListener sheets{collector};
    SlideListener slides{collector};
    DrawingListener drawing{collector};
};

/// Calls `parse` with no password, and then with each until it does not give `mismatch`.
template <class Result, class Parse>
Result try_passwords(const Input& input, Result mismatch, Parse parse) {
    if (const Result result = parse(nullptr); result != mismatch) return result;
    for (const std::string& password : input.settings->passwords) {
        if (const Result result = parse(password.c_str()); result != mismatch) return result;
    }
    refuse_locked();
}

}  // namespace

void parse_classic_mac(const Input& input, Sink& sink) {
    using Document = MWAWDocument;
    const auto stream = stream_of(input.content);
    Document::Type type = Document::MWAW_T_UNKNOWN;
    Document::Kind kind = Document::MWAW_K_UNKNOWN;
    const Document::Confidence confidence = Document::isFileFormatSupported(stream.get(), type, kind);
    if (confidence == Document::MWAW_C_NONE) refuse_version();
    if (confidence == Document::MWAW_C_UNSUPPORTED_ENCRYPTION) refuse_locked();
    Suite<Document> suite(sink);
    suite.collector.expects_text = kind != Document::MWAW_K_DRAW && kind != Document::MWAW_K_PAINT;
    const auto parse = [&](const char* password) {
        switch (kind) {
            case Document::MWAW_K_TEXT: return Document::parse(stream.get(), &suite.text, password);
            case Document::MWAW_K_PRESENTATION: return Document::parse(stream.get(), &suite.slides, password);
            case Document::MWAW_K_SPREADSHEET:
            case Document::MWAW_K_DATABASE: return Document::parse(stream.get(), &suite.sheets, password);
            default: return Document::parse(stream.get(), &suite.drawing, password);
        }
    };
    suite.collector.finish(try_passwords(input, Document::MWAW_R_PASSWORD_MISSMATCH_ERROR, parse) ==
                           Document::MWAW_R_OK);
}

void parse_star_office(const Input& input, Sink& sink) {
    using Document = STOFFDocument;
    const auto stream = stream_of(input.content);
    Document::Kind kind = Document::STOFF_K_UNKNOWN;
    const Document::Confidence confidence = Document::isFileFormatSupported(stream.get(), kind);
    if (confidence == Document::STOFF_C_NONE) refuse_version();
    if (confidence == Document::STOFF_C_UNSUPPORTED_ENCRYPTION) refuse_locked();
    Suite<Document> suite(sink);
    const auto parse = [&](const char* password) {
        switch (kind) {
            case Document::STOFF_K_TEXT: return Document::parse(stream.get(), &suite.text, password);
            case Document::STOFF_K_PRESENTATION:
                return Document::parse(stream.get(), &suite.slides, password);
            case Document::STOFF_K_SPREADSHEET:
            case Document::STOFF_K_DATABASE: return Document::parse(stream.get(), &suite.sheets, password);
            case Document::STOFF_K_DRAW:
            case Document::STOFF_K_GRAPHIC: return Document::parse(stream.get(), &suite.drawing, password);
            default: refuse_version();
        }
    };
    suite.collector.finish(try_passwords(input, Document::STOFF_R_PASSWORD_MISSMATCH_ERROR, parse) ==
                           Document::STOFF_R_OK);
}

void parse_old_ebook(const Input& input, Sink& sink) {
    using Document = libebook::EBOOKDocument;
    const auto stream = stream_of(input.content);
    Document::Type type = Document::TYPE_UNKNOWN;
    const Document::Confidence confidence = Document::isSupported(stream.get(), &type);
    if (confidence == Document::CONFIDENCE_NONE) refuse_version();
    Collector collector(sink);
    TextListener listener(collector);
    const Document::Result result = Document::parse(stream.get(), &listener, type);
    if (result == Document::RESULT_UNSUPPORTED_ENCRYPTION || result == Document::RESULT_PASSWORD_MISMATCH)
        refuse_locked();
    collector.finish(result == Document::RESULT_OK);
}

void parse_corel_draw(const Input& input, Sink& sink) {
    parse_drawing<libcdr::CDRDocument>(input, sink, false);
}

void parse_corel_exchange(const Input& input, Sink& sink) {
    parse_drawing<libcdr::CMXDocument>(input, sink, false);
}

void parse_quark_xpress(const Input& input, Sink& sink) {
    using Document = libqxp::QXPDocument;
    const auto stream = stream_of(input.content);
    if (!Document::isSupported(stream.get())) refuse_version();
    Collector collector(sink);
    DrawingListener listener(collector);
    collector.finish(Document::parse(stream.get(), &listener) == Document::RESULT_OK);
}

void parse_wordperfect_graphic(const Input& input, Sink& sink) {
    parse_drawing<libwpg::WPGraphics>(input, sink, false);
}

}  // namespace windrow::formats
