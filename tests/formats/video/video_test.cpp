extern "C" {
#include <libavformat/avformat.h>
}

#include <cstring>

#include "mutation.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

/// FFmpeg writes a file with a title, a comment and one frame of video.
class Film {
  public:
    explicit Film(const char* container) {
        avformat_alloc_output_context2(&format_, nullptr, container, nullptr);
        av_dict_set(&format_->metadata, "title", "Site visit", 0);
        av_dict_set(&format_->metadata, "comment", "cracked beam", 0);
        AVCodecParameters& video =
            *add(AVMEDIA_TYPE_VIDEO, container == "flv"s ? AV_CODEC_ID_FLV1 : AV_CODEC_ID_MPEG4, "frame")
                 ->codecpar;
        video.width = video.height = 16;
    }
    ~Film() { avformat_free_context(format_); }

    AVStream* add(AVMediaType type, AVCodecID codec, const std::string& data) {
        AVStream* stream = avformat_new_stream(format_, nullptr);
        stream->time_base = {1, 25};
        stream->codecpar->codec_type = type;
        stream->codecpar->codec_id = codec;
        if (type != AVMEDIA_TYPE_ATTACHMENT) {
            packets_.push_back(data);
            return stream;
        }
        stream->codecpar->extradata = static_cast<uint8_t*>(av_memdup(data.data(), data.size()));
        stream->codecpar->extradata_size = static_cast<int>(data.size());
        av_dict_set(&stream->metadata, "filename", "notes.txt", 0);
        av_dict_set(&stream->metadata, "mimetype", "text/plain", 0);
        return stream;
    }

    std::string bytes() {
        const TemporaryFolder folder;
        avio_open(&format_->pb, (folder / "film").c_str(), AVIO_FLAG_WRITE);
        EXPECT_GE(avformat_write_header(format_, nullptr), 0);
        AVPacket* packet = av_packet_alloc();
        for (size_t number = 0; number < packets_.size(); ++number) {
            av_new_packet(packet, static_cast<int>(packets_[number].size()));
            std::memcpy(packet->data, packets_[number].data(), packet->size);
            packet->stream_index = static_cast<int>(number);
            packet->pts = packet->dts = 0;
            packet->duration = 1000;
            packet->flags = AV_PKT_FLAG_KEY;
            EXPECT_EQ(av_interleaved_write_frame(format_, packet), 0);
        }
        av_packet_free(&packet);
        av_write_trailer(format_);
        avio_closep(&format_->pb);
        return read_file(folder / "film");
    }

  private:
    AVFormatContext* format_ = nullptr;
    Strings packets_;
};

TEST(Video, EachContainerGivesItsTags) {
    for (const char* container : {"matroska", "mp4", "mov", "avi", "asf", "flv"}) {
        const std::string file = Film(container).bytes();
        const Recorder read = parse(file);
        EXPECT_THAT(read.of(Field::title), ElementsAre("Site visit")) << container;
        EXPECT_THAT(whole_body(read), HasSubstr("cracked beam")) << container;
        EXPECT_EQ(read.outcome.reason, "") << container;
        expect_damage_is_survived(file);
    }
}

TEST(Video, GivesSubtitlesAndAttachments) {
    Film film("matroska");
    film.add(AVMEDIA_TYPE_SUBTITLE, AV_CODEC_ID_SUBRIP, "We <i>kn</i>ew, in\nMarch");
    film.add(AVMEDIA_TYPE_ATTACHMENT, AV_CODEC_ID_NONE, "inside");
    const std::string file = film.bytes();
    const Recorder read = parse(file);
    EXPECT_THAT(whole_body(read), HasSubstr("We knew, in March\n"));
    EXPECT_THAT(read.listing(), ElementsAre("notes.txt=inside"));
    EXPECT_TRUE(read.outcome.ok());
    EXPECT_FALSE(parse(file.substr(0, file.find("March"))).outcome.ok());
    expect_damage_is_survived(file);

    Film mp4("mp4");
    mp4.add(AVMEDIA_TYPE_SUBTITLE, AV_CODEC_ID_MOV_TEXT, "\0\7We knew"s);
    EXPECT_THAT(whole_body(parse(mp4.bytes())), HasSubstr("We knew\n"));
}

TEST(Video, SubtitlesThatArePicturesMakeItPartial) {
    Film film("matroska");
    film.add(AVMEDIA_TYPE_SUBTITLE, AV_CODEC_ID_DVD_SUBTITLE, "pixels");
    EXPECT_EQ(parse(film.bytes()).outcome.status, Status::partial);
}

TEST(Video, OnlyItsTagsAreRead) {
    const std::string head = Film("matroska").bytes();
    const File file = file_with(head + std::string(size_t{1} << 20, '\0'));
    // Reading past the file's real end would fail.
    const Recorder read = parse_content(Content(file, uint64_t{1} << 40), "video/x-matroska");
    EXPECT_THAT(read.of(Field::title), ElementsAre("Site visit"));
    EXPECT_TRUE(read.outcome.ok());
}

TEST(Video, APlaylistOpensNoOtherFile) {
    const TemporaryFolder folder;
    write_file(folder / "a.mkv", Film("matroska").bytes());
    const Recorder read = parse("ffconcat version 1.0\nfile " + folder / "a.mkv" + "\n", "video/mp4");
    EXPECT_EQ(read.outcome.status, Status::unsupported);
    EXPECT_TRUE(read.values.empty());
}

}  // namespace
}  // namespace windrow
