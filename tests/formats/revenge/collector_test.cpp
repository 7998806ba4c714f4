// No program at hand writes the formats in which the libraries report these, so the calls are made here.
#include "formats/revenge/collector.cpp"  // NOLINT(bugprone-suspicious-include)

#include "formats/revenge/listener.h"
#include "recorder.h"

namespace windrow {
namespace {

using testing::ElementsAre;

template <class Listener>
void write_paragraph(Listener& listener, const char* text, const char* display = "true") {
    Properties span;
    span.insert("text:display", display);
    listener.openParagraph({});
    listener.openSpan(span);
    listener.insertText(text);
    listener.closeSpan();
    listener.closeParagraph();
}

TEST(Collector, MarksHiddenText) {
    Recorder sink;
    Collector collector(sink);
    TextListener listener(collector);
    write_paragraph(listener, "shown");
    write_paragraph(listener, "side deal", "none");
    collector.finish(true);
    EXPECT_THAT(sink.of(Field::body), ElementsAre("shown\n⟦hidden: side deal⟧"));
    EXPECT_THAT(sink.of(Field::flag), ElementsAre("hidden"));
}

TEST(Collector, ACommentFollowsItsSheetWhichSurvivesAFailure) {
    Recorder sink;
    Collector collector(sink);
    SheetListener listener(collector);
    Properties place;
    place.insert("librevenge:sheet-name", "Ledger");
    place.insert("librevenge:column", 1);
    listener.openSheet(place);
    listener.openSheetCell(place);
    listener.openComment({});
    write_paragraph(listener, "ask Ann");
    listener.closeComment();
    write_paragraph(listener, "two");
    write_paragraph(listener, "lines");
    EXPECT_THROW(collector.finish(false), Trouble);
    EXPECT_THAT(sink.of(Field::body), ElementsAre("⟦sheet: Ledger⟧\n\ttwo lines\n\nask Ann\n"));
}

}  // namespace
}  // namespace windrow
