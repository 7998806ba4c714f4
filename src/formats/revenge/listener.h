#pragma once

#include "formats/revenge/collector.h"

namespace windrow::formats {

/// Any of librevenge's four interfaces, which share most of their calls. So none is marked as overriding.
template <class Interface>
class Listener : public Interface {
  public:
    explicit Listener(Collector& collector) : collector_(collector) {}

    // NOLINTBEGIN(readability-identifier-naming,modernize-use-override)
    void insertText(const librevenge::RVNGString& text) { collector_.add(text.cstr()); }
    void setDocumentMetaData(const Properties& properties) { collector_.metadata(properties); }
    void openLink(const Properties& properties) { collector_.link(properties); }
    void openSheet(const Properties& properties) { collector_.open_sheet(properties); }
    void closeSheet() { collector_.close_sheet(); }
    void openSpan(const Properties& properties) { collector_.open_span(properties); }
    void closeSpan() { collector_.close_span(); }
    void insertField(const Properties& properties) { collector_.field(properties); }
    void openComment(const Properties&) { collector_.open_aside(); }
    void closeComment() { collector_.close_aside(); }
    void openFrame(const Properties&) { collector_.open_aside(); }
    void closeFrame() { collector_.close_aside(); }
    void openFootnote(const Properties&) { collector_.open_aside(); }
    void closeFootnote() { collector_.close_aside(); }
    void startPage(const Properties& properties) { collector_.page(properties); }
    void insertBinaryObject(const Properties& properties) { collector_.picture(properties); }
    void drawGraphicObject(const Properties& properties) { collector_.picture(properties); }
    void openParagraph(const Properties&) { collector_.open_paragraph(); }
    void closeParagraph() { collector_.close_paragraph(); }
    void openListElement(const Properties&) { collector_.open_paragraph(); }
    void closeListElement() { collector_.close_paragraph(); }
    void startTextObject(const Properties&) { collector_.open_paragraph(); }
    void endTextObject() { collector_.close_paragraph(); }
    void insertTab() { collector_.add("\t"); }
    void insertSpace() { collector_.add(" "); }
    void insertLineBreak() { collector_.add("\n"); }
    void openSheetCell(const Properties& properties) { collector_.open_cell(properties); }
    void closeSheetCell() { collector_.close_cell(); }
    void closeTableCell() { collector_.prose.end_cell(); }
    void closeTableRow() { collector_.prose.end_row(); }

    // Layout, shapes and styles.
    // clang-format off
#define OPEN(name) void name(const Properties&) {}
#define CLOSE(name) void name() {}
    OPEN(defineCharacterStyle) OPEN(defineChartStyle) OPEN(defineEmbeddedFont) OPEN(defineGraphicStyle)
    OPEN(definePageStyle) OPEN(defineParagraphStyle) OPEN(defineSectionStyle) OPEN(defineSheetNumberingStyle)
    OPEN(drawConnector) OPEN(drawEllipse) OPEN(drawPath) OPEN(drawPolygon) OPEN(drawPolyline)
    OPEN(drawRectangle) OPEN(insertAnimation) OPEN(insertChartAxis) OPEN(insertColorAnimation)
    OPEN(insertCoveredTableCell) OPEN(insertEffect) OPEN(insertEquation) OPEN(insertMotionAnimation)
    OPEN(openAnimationGroup) OPEN(openAnimationIteration) OPEN(openAnimationSequence) OPEN(openChart)
    OPEN(openChartPlotArea) OPEN(openChartSerie) OPEN(openChartSeries) OPEN(openChartTextObject)
    OPEN(openEndnote) OPEN(openFooter) OPEN(openGroup) OPEN(openHeader) OPEN(openOrderedListLevel)
    OPEN(openPageSpan) OPEN(openSection) OPEN(openSheetRow) OPEN(openTable) OPEN(openTableCell)
    OPEN(openTableRow) OPEN(openTextBox) OPEN(openUnorderedListLevel) OPEN(setSlideTransition) OPEN(setStyle)
    OPEN(startComment) OPEN(startDocument) OPEN(startEmbeddedGraphics) OPEN(startLayer) OPEN(startMasterPage)
    OPEN(startMasterSlide) OPEN(startNotes) OPEN(startSlide) OPEN(startTableObject)

    CLOSE(closeAnimationGroup) CLOSE(closeAnimationIteration) CLOSE(closeAnimationSequence) CLOSE(closeChart)
    CLOSE(closeChartPlotArea) CLOSE(closeChartSerie) CLOSE(closeChartSeries) CLOSE(closeChartTextObject)
    CLOSE(closeEndnote) CLOSE(closeFooter) CLOSE(closeGroup) CLOSE(closeHeader) CLOSE(closeLink)
    CLOSE(closeOrderedListLevel) CLOSE(closePageSpan) CLOSE(closeSection) CLOSE(closeSheetRow)
    CLOSE(closeTable) CLOSE(closeTextBox) CLOSE(closeUnorderedListLevel) CLOSE(endComment) CLOSE(endDocument)
    CLOSE(endEmbeddedGraphics) CLOSE(endLayer) CLOSE(endMasterPage) CLOSE(endMasterSlide) CLOSE(endNotes)
    CLOSE(endPage) CLOSE(endSlide) CLOSE(endTableObject)
#undef OPEN
#undef CLOSE
    // NOLINTEND(readability-identifier-naming,modernize-use-override)

  private:
        // clang-format on
        Collector& collector_;
};

using TextListener = Listener<librevenge::RVNGTextInterface>;
using SheetListener = Listener<librevenge::RVNGSpreadsheetInterface>;
using DrawingListener = Listener<librevenge::RVNGDrawingInterface>;
using SlideListener = Listener<librevenge::RVNGPresentationInterface>;

/// For a library whose class has isSupported and parse for drawings.
template <class Document>
void parse_drawing(const Input& input, Sink& sink, bool expects_text = true) {
    const auto stream = stream_of(input.content);
    if (!Document::isSupported(stream.get())) refuse_version();
    Collector collector(sink);
    collector.expects_text = expects_text;
    DrawingListener listener(collector);
    collector.finish(Document::parse(stream.get(), &listener));
}

}  // namespace windrow::formats
