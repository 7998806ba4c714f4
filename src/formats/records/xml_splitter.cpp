#include <algorithm>
#include <array>
#include <deque>

#include "base/ascii.h"
#include "base/scratch.h"
#include "base/simd.h"
#include "extract/identify/file_types.h"
#include "extract/identify/record_types.h"
#include "formats/records/formats.h"
#include "formats/records/record_file.h"
#include "formats/records/xml.h"
#include "formats/sdk/registry.h"
#include "formats/sdk/xml_prolog.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t longest_prolog = size_t{1} << 20;
/// Entities may add this many bytes for each in a record, beyond a first allowance for the whole file.
constexpr size_t entity_growth = 16;
constexpr size_t entity_allowance = size_t{4} << 20;

/// The document without its records, which is read as any XML is.
class OtherXml {
  public:
    explicit OtherXml(const Input& input) : input_(input) {}

    void add(std::string_view bytes) {
        held_ += bytes;
        if (held_.size() > Content::chunk_size) spill();
    }

    void write(Sink& sink) {
        if (file_.is_open()) {
            spill();
            check_writes(file_);
        }
        parse_as_typed({.content = file_.is_open() ? Content(file_, spilled_) : Content(held_),
                        .type = extract::types::xml,
                        .settings = input_.settings},
                       sink);
    }

  private:
    void spill() {
        if (!file_.is_open()) file_ = File::create_unnamed(input_.settings->scratch);
        file_.write_at(spilled_, held_);
        spilled_ += held_.size();
        held_.clear();
    }

    const Input& input_;
    std::string held_;
    File file_;
    uint64_t spilled_ = 0;
};

/// The size of the tag that starts `text`. A broken one ends before the next.
size_t tag_size(std::string_view text) {
    char quote = 0;
    for (size_t at = 1; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '<') return at;
        if (c == '>' && quote == 0) return at + 1;
        if (c == quote || (quote == 0 && (c == '"' || c == '\''))) quote = quote == 0 ? c : '\0';
    }
    return text.size();
}

/// Looks only for the records' own tags and for comments, so that no fault within a record can derail it.
class XmlSplitter {
  public:
    XmlSplitter(const Input& input, Sink& sink)
        : sink_(sink),
          rules_(input.settings->schema.records),
          file_(input, sink,
                input.type == extract::types::marcxml ? extract::types::marcxml_record
                                                      : extract::types::xml_record),
          is_pubmed_(input.type == extract::types::pubmed),
          names_(input.type == extract::types::marcxml ? std::vector<std::string>{"record"} : rules_.xml),
          other_(input) {
        if (is_pubmed_) names_ = {"PubmedArticle", "PubmedBookArticle"};
        if (is_pubmed_ && !rules_.key.empty() && std::ranges::count(rules_.xml, names_[0]) > 0)
            names_.insert(names_.end(), {"DeleteCitation", "DeleteDocument"});
        open_.resize(names_.size());
        if (!file_.decode_if_wide()) charset_ = declared_xml_charset(file_.bytes(0));
        file_.read_to(longest_prolog);
        scanned_ = entities_.read_doctype(file_.bytes(0));
    }

    void split() {
        // So that each tag that is looked at is wholly at hand.
        constexpr uint64_t margin = uint64_t{16} << 10;
        for (bool goes_on = true; goes_on;) {
            goes_on = file_.read_to(scanned_ + 4 * margin);
            scan(goes_on ? file_.end() - margin : file_.end());
            release(!goes_on);
            if (starts_.empty()) pass_to(goes_on ? std::max(file_.begin(), scanned_ - margin) : file_.end());
        }
        SinkAtOffset after_records(sink_, file_.end());
        if (rules_.other_text) other_.write(after_records);
        file_.finish();
        if (is_in_root_ && has_records_ && !rules_.sgml) throw Trouble(Status::partial, "it is cut short");
        if (!is_expanded_)
            throw Trouble(Status::limit, "its entities expand too far, so some stay as written");
    }

  private:
    struct Start {
        uint64_t begin;
        size_t name;
        /// 0 until its end tag comes.
        uint64_t end = 0;
    };

    struct Hit {
        uint64_t at;
        /// npos for an exclamation mark.
        size_t name;
    };

    void scan(uint64_t limit) {
        hits_.clear();
        const std::string_view text = file_.bytes(scanned_);
        const size_t size = limit - scanned_;
        for (size_t at = text.find('!'); at < size; at = text.find('!', at + 1))
            hits_.push_back({scanned_ + at, npos});
        for (size_t name = 0; name < names_.size(); ++name) {
            for (size_t at = 0; (at = find_bytes(text, names_[name], at)) < size; ++at)
                hits_.push_back({scanned_ + at, name});
        }
        std::ranges::sort(hits_, {}, &Hit::at);
        for (const Hit& hit : hits_) {
            if (hit.at >= scanned_) hit.name == npos ? skip_section(hit.at) : take_tag(hit);
        }
        scanned_ = std::max(scanned_, limit);
    }

    void skip_section(uint64_t mark) {
        if (mark == file_.begin()) return;
        const bool is_comment = file_.bytes(mark - 1).starts_with("<!--");
        if (!is_comment && !file_.bytes(mark - 1).starts_with("<![CDATA[")) return;
        uint64_t& searched = sections_searched_[is_comment ? 0 : 1];
        const std::optional<uint64_t> end =
            file_.find(is_comment ? "-->" : "]]>", std::max(mark + 3, searched), mark + longest_held);
        if (end) scanned_ = *end;
        searched = end.value_or(mark + longest_held);
    }

    void take_tag(const Hit& hit) {
        const std::string_view text = file_.bytes(file_.begin());
        const std::optional<extract::XmlTag> tag =
            extract::tag_named_at(text, hit.at - file_.begin(), names_[hit.name].size());
        if (!tag) return;
        const std::string_view whole = text.substr(tag->begin, tag_size(text.substr(tag->begin)));
        const uint64_t begin = file_.begin() + tag->begin;
        std::deque<Start*>& open = open_[hit.name];
        if (!tag->closes) open.push_back(&starts_.emplace_back(Start{begin, hit.name}));
        if ((tag->closes || whole.ends_with("/>")) && !open.empty()) {
            open.back()->end = begin + whole.size();
            open.pop_back();
        }
        scanned_ = begin + whole.size();
        release(false);
    }

    /// A record may hold others of its name, so one without an end is only known when the file or limit
    /// comes.
    void release(bool is_last) {
        while (!starts_.empty()) {
            const Start first = starts_.front();
            const bool has_next = starts_.size() > 1;
            const bool is_too_long = scanned_ - first.begin > longest_held;
            if (first.end == 0 && !is_last && !is_too_long && !(is_pubmed_ && has_next)) return;
            const uint64_t end = first.end != 0 ? first.end : has_next ? starts_[1].begin : scanned_;
            pass_to(first.begin);
            give(first, end,
                 first.end != 0             ? Outcome()
                 : is_too_long && !has_next ? too_long()
                                            : Outcome{Status::corrupt, "the record has no end tag"});
            for (; !starts_.empty() && starts_.front().begin < end; starts_.pop_front()) {
                if (starts_.front().end == 0) open_[starts_.front().name].pop_front();
            }
        }
    }

    void give(const Start& start, uint64_t end, const Outcome& outcome) {
        has_records_ = true;
        const bool deletes = is_pubmed_ && names_[start.name].starts_with("Delete");
        if (deletes && write_deletions(file_.bytes(start.begin, end), sink_)) return file_.drop_to(end);
        if (entities_.empty()) return file_.give_record(end, outcome, charset_);

        // A record is parsed without its file's DTD.
        const std::string_view written = file_.bytes(start.begin, end);
        entity_budget_ = std::min(entity_budget_ + entity_growth * written.size(), longest_held);
        std::string expanded;
        is_expanded_ &= entities_.append_expanded(expanded, written, entity_budget_);
        file_.begin_record(start.begin, charset_);
        sink_.child_bytes(expanded);
        sink_.end_child(outcome);
        file_.drop_to(end);
    }

    void pass_to(uint64_t offset) {
        const std::string_view text = file_.bytes(file_.begin(), offset);
        for (size_t at = text.find('<'); at != npos && at + 1 < text.size(); at = text.find('<', at + 1)) {
            if (text[at + 1] == '/' && has_records_) is_in_root_ = false;
            if (is_letter(text[at + 1]) && !has_records_) is_in_root_ = true;
        }
        if (rules_.other_text) other_.add(text);
        file_.drop_to(offset);
    }

    Sink& sink_;
    const RecordRules& rules_;
    RecordFile file_;
    bool is_pubmed_;
    std::vector<std::string> names_;
    OtherXml other_;
    std::string charset_;
    XmlEntities entities_;
    size_t entity_budget_ = entity_allowance;
    bool is_expanded_ = true;

    uint64_t scanned_ = 0;
    std::vector<Hit> hits_;
    /// No comment, or no CDATA section, ends between the place in hand and here.
    std::array<uint64_t, 2> sections_searched_{};
    /// From the first record that is not yet given.
    std::deque<Start> starts_;
    /// For each name, those without an end so far.
    std::vector<std::deque<Start*>> open_;
    bool has_records_ = false;
    bool is_in_root_ = false;
};

}  // namespace

void split_xml(const Input& input, Sink& sink) {
    XmlSplitter(input, sink).split();
}

}  // namespace windrow::formats
