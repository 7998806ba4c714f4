#include "formats/packages/package.h"

#include <cstring>

#include "base/ascii.h"
#include "formats/builtin/archives/archive_reader.h"

namespace windrow::formats {
namespace {

bool comes_before(const std::string& a, const std::string& b) {
    return ::strverscmp(a.c_str(), b.c_str()) < 0;
}

class ElementReader : public XmlReader {
  public:
    explicit ElementReader(const std::function<void(const Element&)>& take) : take_(take) {}

  private:
    void start(const Element& element) override { take_(element); }

    const std::function<void(const Element&)>& take_;
};

/// Looks for short ASCII words in XML that comes in pieces. XML in UTF-16 may hold any.
class WordSearch {
  public:
    explicit WordSearch(std::initializer_list<std::string_view> words)
        : may_be_there(words.size()), words_(words) {}

    void feed(std::string_view bytes) {
        constexpr size_t longest_word = 32;
        text_.erase(0, text_.size() - std::min(text_.size(), longest_word));
        text_ += bytes;
        const bool is_wide = text_.find('\0') != std::string::npos;
        for (size_t number = 0; number < words_.size(); ++number) {
            const std::string_view word = words_[number];
            may_be_there[number] = may_be_there[number] || is_wide ||
                                   ::memmem(text_.data(), text_.size(), word.data(), word.size()) != nullptr;
        }
    }

    std::vector<bool> may_be_there;

  private:
    std::vector<std::string_view> words_;
    std::string text_;
};

}  // namespace

std::string_view Part::extension() const {
    const size_t dot = key.find_last_of("./");
    return dot != std::string::npos && key[dot] == '.' ? std::string_view(key).substr(dot + 1) : "";
}

Package::Package(const Input& input, Sink& sink) : prose(sink), sink_(sink), zip_(input.content) {
    if (!zip_.is_whole()) note({Status::partial, "it is cut short, or its directory is damaged"});
    std::vector<Part> members;
    for (const ZipMember& member : zip_.members()) {
        std::string name = extract::to_utf8(member.name.substr(0, member.name.find('\0')));
        std::replace(name.begin(), name.end(), '\\', '/');
        name.erase(0, name.find_first_not_of('/'));
        members.push_back({name, to_lower(name), {&member}});
    }
    const auto by_key = [](const Part& a, const Part& b) { return comes_before(a.key, b.key); };
    std::stable_sort(members.begin(), members.end(), by_key);
    for (Part& member : members) {
        // Pieces are named PART/[0].piece, PART/[1].piece and so on.
        const size_t end = member.extension() == "piece" ? member.key.rfind("/[") : std::string::npos;
        if (end != std::string::npos) {
            member.key.resize(end);
            member.name.resize(end);
        }
        if (end != std::string::npos && !parts_.empty() && parts_.back().key == member.key) {
            parts_.back().pieces.push_back(member.pieces.front());
        } else {
            parts_.push_back(std::move(member));
        }
    }
    std::stable_sort(parts_.begin(), parts_.end(), by_key);
}

Part* Package::find(std::string_view name) {
    const std::string key = to_lower(name);
    const auto part = std::partition_point(parts_.begin(), parts_.end(),
                                           [&](const Part& other) { return comes_before(other.key, key); });
    return part != parts_.end() && part->key == key ? &*part : nullptr;
}

Outcome Package::unpack(const Part& part, const ZipDirectory::Take& take) const {
    Outcome outcome;
    if (part.cipher) {
        constexpr size_t largest = size_t{256} << 20;
        std::string stored;
        outcome = zip_.read(*part.pieces.front(), [&](std::string_view bytes) {
            if ((stored += bytes).size() > largest)
                throw Trouble(Status::limit, "an encrypted part of it is over 256M");
        });
        sink_.allow_seconds(1);
        if (part.cipher->unpack(std::move(stored), password_, take) || !outcome.ok()) return outcome;
        return {Status::corrupt, "its encrypted data is damaged"};
    }
    for (size_t piece = 0; piece < part.pieces.size() && outcome.ok(); ++piece)
        outcome = zip_.read(*part.pieces[piece], take);
    return outcome;
}

void Package::read(Part& part, const ZipDirectory::Take& take) {
    part.is_used = true;
    const Outcome outcome = unpack(part, take);
    if (!outcome.ok()) note({outcome.status, part.name + ": " + outcome.reason});
}

void Package::read_xml(Part& part, XmlReader&& reader) {
    read(part, [&](std::string_view bytes) { reader.feed(bytes); });
    // Excel itself leaves <br> unclosed in VML.
    if (!reader.finish() && part.extension() != "vml")
        note({Status::corrupt, part.name + ": it is not well-formed XML"});
    prose.close_paragraphs();
}

void Package::read_elements(Part& part, const std::function<void(const Element&)>& take) {
    read_xml(part, ElementReader(take));
}

std::vector<bool> Package::may_hold(const Part& part, std::initializer_list<std::string_view> words) const {
    WordSearch search(words);
    const Outcome outcome = unpack(part, [&](std::string_view bytes) { search.feed(bytes); });
    return outcome.ok() ? search.may_be_there : std::vector<bool>(words.size(), true);
}

void Package::unlock(const Part& sample, const std::vector<std::string>& passwords) {
    if (!sample.cipher || !sample.cipher->takes_a_password())
        throw Trouble(Status::encrypted, "it is encrypted for a certificate, or its manifest is damaged");
    for (const std::string& password : passwords) {
        password_ = password;
        if (unpack(sample, [](std::string_view) {}).ok()) return;
    }
    throw Trouble(Status::encrypted,
                  passwords.empty() ? "it needs a password" : "none of the passwords opens it");
}

void Package::finish(bool gave_other_text) {
    prose.finish();
    const auto count =
        std::count_if(parts_.begin(), parts_.end(), [](const Part& part) { return !part.is_used; });
    if (count > 0) sink_.declare_children(prose.children() + count);
    // Locators go on from those of any children that the XML itself held.
    uint64_t locator = prose.children();
    for (const Part& part : parts_) {
        if (part.is_used) continue;
        sink_.begin_child({++locator, part.name.empty() ? "part" : part.name, part.name.empty()});
        sink_.end_child(unpack(part, [&](std::string_view bytes) { sink_.child_bytes(bytes); }));
    }
    throw_if_damaged(prose.loss(), gave_other_text || prose.size() > 0 || count > 0);
}

void read_flat_document(const Input& input, XmlReader&& reader, Prose& prose) {
    input.content.for_each_chunk([&](std::string_view bytes) { reader.feed(bytes); });
    if (!reader.finish()) prose.note_loss({Status::corrupt, "it is not well-formed XML"});
    prose.finish();
    throw_if_damaged(prose.loss(), prose.size() > 0);
}

void look_ahead(const Content& content, std::string_view word, XmlReader& reader) {
    std::string buffer;
    const auto feed = [&](auto& taker) {
        for (uint64_t at = 0; at < content.size(); at += Content::chunk_size)
            taker.feed(content.read(at, Content::chunk_size, buffer));
    };
    WordSearch search({word});
    feed(search);
    if (!search.may_be_there.front()) return;
    feed(reader);
    reader.finish();
}

bool is_font(const Part& part) {
    const std::string_view extension = part.extension();
    return extension == "odttf" || extension == "fntdata" || extension == "ttf" || extension == "otf" ||
           extension == "woff" || extension == "woff2";
}

}  // namespace windrow::formats
