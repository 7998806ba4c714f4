// An RSMF file is a mail message. Its attachment rsmf.zip holds the manifest and the files.

#include <algorithm>
#include <unordered_set>

#include "base/ascii.h"
#include "extract/identify/file_types.h"
#include "formats/builtin/mail/eml.h"
#include "formats/chats/exports.h"
#include "formats/chats/formats.h"
#include "model/parse_settings.h"

namespace windrow::formats::chats {
namespace {

/// Takes RSMF's mail message apart.
class Envelope : public Sink {
  public:
    explicit Envelope(const std::string& scratch) : archive(scratch), others(scratch) {}

    struct Other {
        std::string name;
        Slice place;
        Outcome outcome;
    };

    void begin_value(Field field) override {
        is_text_ = field != Field::date && field != Field::flag && field != Field::property;
        cover += '\n';
    }
    void text(std::string_view utf8) override { cover += is_text_ ? utf8 : ""; }
    void begin_child(const Child& child) override {
        is_in_archive_ = archive.size() == 0 && to_lower(child.name).ends_with("rsmf.zip");
        if (!is_in_archive_) attached.push_back({child.name, {others.size(), others.size()}, {}});
    }
    void child_bytes(std::string_view bytes) override { (is_in_archive_ ? archive : others).append(bytes); }
    void end_child(const Outcome& outcome) override {
        if (is_in_archive_) return;
        attached.back().place.end = others.size();
        attached.back().outcome = outcome;
    }

    /// Its headers and its text.
    std::string cover;
    Spool archive;
    Spool others;
    std::vector<Other> attached;

  private:
    bool is_text_ = false;
    bool is_in_archive_ = false;
};

/// With `is_json`, the letter of an escape such as \n is no part of a word.
template <class Take>
void for_each_word(std::string_view text, bool is_json, Take take) {
    const auto is_in_word = [](char c) { return is_alphanumeric(c) || !is_ascii(c) || c == '@'; };
    for (size_t at = 0; at < text.size();) {
        const size_t size = std::ranges::find_if_not(text.substr(at), is_in_word) - text.substr(at).begin();
        if (size > 0) take(text.substr(at, size));
        at += size > 0 ? size : is_json && text[at] == '\\' ? 2 : 1;
    }
}

}  // namespace

void parse_rsmf(const Input& input, Sink& sink) {
    Envelope envelope(input.settings->scratch);
    Outcome outcome;
    try {
        read_mime(input, envelope, MimeRole::message);
    } catch (const Trouble& trouble) {
        if ((outcome = trouble.outcome()).status == Status::unreadable) throw;
    }
    if (envelope.archive.size() == 0) {
        sink.begin_child({0, "message.eml", true, {}, std::string(extract::types::mail)});
        input.content.for_each_chunk([&](std::string_view bytes) { sink.child_bytes(bytes); });
        sink.end_child({});
        throw Trouble(Status::partial, "it has no rsmf.zip, so it was read as mail");
    }

    // The cover repeats the messages of all days. Only the words that no day has become the export's text.
    std::unordered_set<std::string_view> unseen;
    for_each_word(envelope.cover, false, [&](std::string_view word) { unseen.insert(word); });
    const auto prepare = [&](Days& days) {
        for (const Envelope::Other& other : envelope.attached) {
            days.keep(other.name, {}, other.outcome);
            read_range(envelope.others.content(), other.place,
                       [&](std::string_view bytes) { days.keep(other.name, bytes); });
        }
        days.watch_manifests([&](std::string_view manifest) {
            for_each_word(manifest, true, [&](std::string_view word) { unseen.erase(word); });
        });
    };
    Input archive = input;
    archive.content = envelope.archive.content();
    archive.identity = archive.source = {};
    try {
        read_archive(archive, sink, prepare);
    } catch (const Trouble& trouble) {
        if ((outcome = trouble.outcome()).status != Status::partial && outcome.status != Status::corrupt)
            throw;
    }
    std::string rest;
    for_each_word(envelope.cover, false, [&](std::string_view word) {
        if (unseen.contains(word)) (rest += word) += ' ';
    });
    sink.value(Field::body, rest);
    if (!outcome.ok()) throw Trouble(outcome.status, outcome.reason);
}

}  // namespace windrow::formats::chats
