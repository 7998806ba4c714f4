#include "formats/audio/tag_reader.h"

#include <apefile.h>
#include <apetag.h>
#include <attachedpictureframe.h>
#include <chapterframe.h>
#include <flacfile.h>
#include <generalencapsulatedobjectframe.h>
#include <id3v1tag.h>
#include <id3v2tag.h>
#include <mpcfile.h>
#include <mpegfile.h>
#include <privateframe.h>
#include <synchronizedlyricsframe.h>
#include <tableofcontentsframe.h>
#include <tpropertymap.h>
#include <unknownframe.h>
#include <wavfile.h>
#include <wavpackfile.h>
#include <xiphcomment.h>

#include <algorithm>

#include "base/ascii.h"
#include "extract/charset/charset.h"

namespace windrow::formats {
namespace {

using namespace TagLib;

std::string_view view_of(const ByteVector& bytes) {
    return {bytes.data(), bytes.size()};
}

class TagReader {
  public:
    explicit TagReader(MediaTags& tags) : tags_(tags) {}

    void read(TagLib::File& file) {
        if (auto* mpeg = dynamic_cast<MPEG::File*>(&file)) {
            read(mpeg->ID3v2Tag());
            read_ape_and_id3v1(mpeg);
        } else if (auto* flac = dynamic_cast<FLAC::File*>(&file)) {
            read(flac->xiphComment());
            read(flac->pictureList());
            read(flac->ID3v2Tag());
            read(flac->ID3v1Tag());
        } else if (auto* wave = dynamic_cast<RIFF::WAV::File*>(&file)) {
            read(wave->ID3v2Tag());
            read(wave->InfoTag());
        }
        read_ape_and_id3v1(dynamic_cast<APE::File*>(&file));
        read_ape_and_id3v1(dynamic_cast<MPC::File*>(&file));
        read_ape_and_id3v1(dynamic_cast<WavPack::File*>(&file));
        // AIFF and Ogg have one kind of tag.
        read(dynamic_cast<ID3v2::Tag*>(file.tag()));
        read(dynamic_cast<Ogg::XiphComment*>(file.tag()));
        add_properties(file.properties());
        if (const std::string guessed = extract::to_utf8(latin_1_); guessed != String(latin_1_).to8Bit(true))
            tags_.add({}, guessed);
    }

  private:
    void add(const String& key, const String& text) {
        tags_.add(key.to8Bit(true), text.to8Bit(true));
        if (!text.isLatin1() || latin_1_.size() >= enough_latin_1) return;
        // Accented letters seldom follow each other, but those of another alphabet do.
        const std::string bytes = text.to8Bit();
        const auto are_foreign = [](char one, char next) { return !is_ascii(one) && !is_ascii(next); };
        if (std::ranges::adjacent_find(bytes, are_foreign) != bytes.end() &&
            latin_1_.find(bytes) == std::string::npos)
            latin_1_ += bytes + '\n';
    }

    void add_properties(const PropertyMap& properties) {
        for (const auto& [key, values] : properties) {
            for (const String& value : values) add(key, value);
        }
    }

    template <class AudioFile>
    void read_ape_and_id3v1(AudioFile* file) {
        if (file == nullptr) return;
        read(file->APETag());
        read(file->ID3v1Tag());
    }

    void read(const ID3v1::Tag* tag) {
        if (tag != nullptr) add_properties(tag->properties());
    }

    void read(const RIFF::Info::Tag* tag) {
        if (tag == nullptr) return;
        add_properties(tag->properties());
        for (const auto& [id, text] : tag->fieldListMap()) add({}, text);
    }

    void read(Ogg::XiphComment* tag) {
        if (tag == nullptr) return;
        add_properties(tag->properties());
        read(tag->pictureList());
    }

    void read(const List<FLAC::Picture*>& pictures) {
        for (const FLAC::Picture* picture : pictures) {
            add({}, picture->description());
            tags_.add_file({}, view_of(picture->data()));
        }
    }

    void read(const APE::Tag* tag) {
        if (tag == nullptr) return;
        add_properties(tag->properties());
        for (const auto& [key, item] : tag->itemListMap()) {
            for (const String& value : item.values()) add({}, value);
            // A binary item is a file's name, a zero, and the file.
            const ByteVector data = item.binaryData();
            const std::string_view bytes = view_of(data);
            const size_t end = bytes.find('\0');
            tags_.add_file(bytes.substr(0, end == std::string_view::npos ? 0 : end), bytes.substr(end + 1));
        }
    }

    void read(const ID3v2::Tag* tag) {
        if (tag == nullptr) return;
        add_properties(tag->properties());
        for (const ID3v2::Frame* frame : tag->frameList()) read(*frame, false);
    }

    /// Takes what a tag's properties leave out.
    void read(const ID3v2::Frame& frame, bool is_in_chapter) {
        using namespace ID3v2;
        if (const auto* picture = dynamic_cast<const AttachedPictureFrame*>(&frame)) {
            add({}, picture->description());
            tags_.add_file({}, view_of(picture->picture()));
        } else if (const auto* object = dynamic_cast<const GeneralEncapsulatedObjectFrame*>(&frame)) {
            add({}, object->description());
            tags_.add_file(object->fileName().to8Bit(true), view_of(object->object()));
        } else if (const auto* lyrics = dynamic_cast<const SynchronizedLyricsFrame*>(&frame)) {
            // Its pieces may be syllables, and hold their own spaces and line ends.
            String text;
            for (const auto& piece : lyrics->synchedText()) text += piece.text;
            add({}, text);
            for (const auto& piece : lyrics->synchedText()) add({}, piece.text);
        } else if (const auto* chapter = dynamic_cast<const ChapterFrame*>(&frame)) {
            for (const Frame* inner : chapter->embeddedFrameList()) read(*inner, true);
        } else if (const auto* contents = dynamic_cast<const TableOfContentsFrame*>(&frame)) {
            for (const Frame* inner : contents->embeddedFrameList()) read(*inner, true);
        } else if (const auto* own = dynamic_cast<const PrivateFrame*>(&frame)) {
            tags_.add_binary(view_of(own->data()));
        } else if (const auto* unknown = dynamic_cast<const UnknownFrame*>(&frame)) {
            tags_.add_binary(view_of(unknown->data()));
        } else if (is_in_chapter || frame.frameID() == "POPM" || frame.frameID() == "OWNE") {
            add({}, frame.toString());
        }
    }

    static constexpr size_t enough_latin_1 = size_t{64} << 10;

    MediaTags& tags_;
    /// Many programs wrote their own code page where a tag should hold Latin-1. So these get a second
    /// reading.
    std::string latin_1_;
};

}  // namespace

void read_tags(TagLib::File& file, MediaTags& tags) {
    TagReader(tags).read(file);
}

}  // namespace windrow::formats
