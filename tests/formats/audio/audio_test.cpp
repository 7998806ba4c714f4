#include "base/bytes.h"
#include "mutation.h"
#include "workshop.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string frames = repeated("\xFF\xFB\x90\x64" + std::string(413, '\0'), 4);

std::string chunk(const std::string& id, const std::string& data) {
    return id + std::string(bytes_of(static_cast<uint32_t>(data.size()))) + data +
           std::string(data.size() % 2, '\0');
}

/// Mutagen writes the tags.
struct Audio : testing::Test, Workshop {
    Recorder tagged(const std::string& bytes, const std::string& script) const {
        write("a", bytes);
        write("tag.py", "from mutagen import apev2, flac, id3, ogg, oggopus, wave\n" + script);
        run("/usr/bin/python3 tag.py");
        expect_damage_is_survived(read("a"));
        return parse("a");
    }
};

TEST_F(Audio, AnMp3GivesEveryKindOfTag) {
    const Recorder read = tagged(frames, R"(
ape = apev2.APEv2()
ape["Note"] = "second tag"
ape.save("a")
tag = id3.ID3()
for frame in (id3.TIT2(3, "Ängar"), id3.TPE1(3, "Ann Lee"), id3.TDRC(3, "2001-02-03"),
              id3.COMM(3, "eng", "", "call back"), id3.USLT(3, "eng", "", "sung words"),
              id3.TXXX(3, "Case", "own field"), id3.APIC(3, "image/png", 3, "", b"cover"),
              id3.SYLT(3, "eng", 2, 1, "", [("har", 0), ("vest", 9)]),
              id3.GEOB(3, "text/plain", "memo.txt", "", b"inside"),
              id3.CHAP("c", 0, 9, sub_frames=[id3.TIT2(3, "first chapter")])):
    tag.add(frame)
tag.save("a")
)");
    EXPECT_THAT(read.of(Field::title), ElementsAre("Ängar"));
    EXPECT_THAT(read.of(Field::author), ElementsAre("Ann Lee"));
    EXPECT_THAT(read.of(Field::date), ElementsAre("2001-02-03T00:00:00Z"));
    for (const char* text :
         {"second tag", "call back", "sung words", "own field", "harvest", "first chapter"})
        EXPECT_THAT(whole_body(read), HasSubstr(text));
    EXPECT_THAT(read.listing(),
                testing::UnorderedElementsAre("memo.txt=inside", testing::EndsWith("=cover")));
    EXPECT_TRUE(read.outcome.ok());
    EXPECT_EQ(windrow::parse(this->read("a").substr(0, 100)).outcome.status, Status::partial);
}

TEST_F(Audio, ATagInAnotherCodePageGetsASecondReading) {
    const Recorder read = tagged(frames, R"(
tag = id3.ID3()
tag.add(id3.TIT2(0, "Запись совещания о поставках зерна".encode("cp1251").decode("latin-1")))
tag.save("a")
)");
    EXPECT_THAT(whole_body(read), HasSubstr("Запись совещания"));
}

TEST_F(Audio, Lyrics3IsRead) {
    EXPECT_THAT(whole_body(windrow::parse(frames + "LYRICSBEGININD0000210LYR00009old words000038LYRICS200")),
                HasSubstr("\nold words\n"));
}

TEST_F(Audio, FlacGivesItsCommentsAndPictures) {
    const std::string stream_info =
        "\x10\0\x10\0"s + std::string(6, '\0') + "\x0A\xC4\x42\xF0" + std::string(20, '\0');
    const Recorder read = tagged("fLaC\x80\0\0\x22"s + stream_info, R"(
sound = flac.FLAC("a")
sound.update({"title": "Interview", "witness": ["Bo", "Cy"]})
picture = flac.Picture()
picture.data = b"cover"
sound.add_picture(picture)
sound.save()
)");
    EXPECT_THAT(read.of(Field::title), ElementsAre("Interview"));
    EXPECT_THAT(read.of(Field::body), ElementsAre("Bo\nCy\n"));
    EXPECT_THAT(read.listing(), ElementsAre("object-1=cover"));
}

TEST_F(Audio, AnOggOfSeveralRecordingsIsPartial) {
    const std::string script = R"py(
def recording(serial):
    pages = [ogg.OggPage() for _ in range(3)]
    packets = [b"OpusHead\1\1" + bytes(9), b"OpusTags" + bytes(4) + b"\1\0\0\0\7\0\0\0title=A", b"\0"]
    for number, page in enumerate(pages):
        page.serial, page.sequence, page.packets = serial, number, [packets[number]]
        page.first, page.last = number == 0, number == 2
    return b"".join(page.write() for page in pages)
)py";
    const Recorder one = tagged("", script + "open('a', 'wb').write(recording(1))");
    EXPECT_THAT(one.of(Field::title), ElementsAre("A"));
    EXPECT_TRUE(one.outcome.ok());
    EXPECT_EQ(tagged("", script + "open('a', 'wb').write(recording(1) + recording(2))").outcome.status,
              Status::partial);
}

TEST_F(Audio, AWaveFileGivesItsNotesAndNoneOfItsSound) {
    const std::string chunks = chunk("fmt ", "\1\0\1\0\x40\x1F\0\0\x40\x1F\0\0\1\0\x08\0"s) +
                               chunk("bext", "Board meeting") + chunk("data", "mere samples") +
                               chunk("LIST", "INFO" + chunk("ICMT", "room two\0"s));
    const Recorder read = tagged(chunk("RIFF", "WAVE" + chunks), R"(
sound = wave.WAVE("a")
sound["TIT2"] = id3.TIT2(3, "Minutes")
sound.save()
)");
    EXPECT_THAT(read.of(Field::title), ElementsAre("Minutes"));
    EXPECT_THAT(read.of(Field::body), ElementsAre("room two\nBoard meeting\n"));
}

}  // namespace
}  // namespace windrow
