#include <charconv>

#include "base/ascii.h"
#include "extract/identify/record_types.h"
#include "formats/records/formats.h"
#include "formats/records/http.h"
#include "formats/records/record_file.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

/// The other types tell of the crawl, and hold nothing that was fetched.
bool holds_payload(std::string_view type) {
    return type != "warcinfo" && type != "request" && type != "metadata" && type != "revisit";
}

class WarcSplitter {
  public:
    WarcSplitter(const Input& input, Sink& sink)
        : sink_(sink),
          file_(input, sink, extract::types::warc_record),
          keeps_other_text_(input.settings->schema.records.other_text) {
        file_.skip_damaged_members();
    }

    void split() {
        while (file_.read_to(file_.begin() + 1)) {
            const char first = file_.bytes(file_.begin())[0];
            if (is_space(first) || first == '\0') {
                file_.drop_to(file_.begin() + 1);
            } else {
                take_record();
            }
        }
        file_.finish();
    }

  private:
    void take_record() {
        const uint64_t begin = file_.begin();
        file_.read_to(begin + HeaderBlock::longest);
        const HeaderBlock headers(starts_record(begin) ? file_.bytes(begin) : std::string_view());
        const std::string_view stated = headers.find("Content-Length");
        uint64_t length = 0;
        const bool has_length = std::from_chars(stated.begin(), stated.end(), length).ec == std::errc();
        if (headers.size() == 0 || !has_length || length > INT64_MAX)
            return give_broken("it is no WARC record");

        const uint64_t end = begin + headers.size() + length;
        // Where a huge record ends cannot be checked beforehand, but a header that soon follows belies it.
        const bool is_huge = length > longest_held;
        if (is_huge ? has_next_record_near(begin) : !ends_record(end))
            return give_broken("its stated length is wrong");
        if (is_huge) return stream_record(end);
        if (holds_payload(to_lower(headers.find("WARC-Type")))) return file_.give_record(end);
        if (keeps_other_text_) sink_.value(Field::body, extract::to_utf8(file_.bytes(begin, end)));
        file_.drop_to(end);
    }

    bool starts_record(uint64_t at) {
        constexpr size_t size = 11;
        file_.read_to(at + size);
        const std::string_view line = file_.bytes(at, at + size);
        return line.starts_with("WARC/") && line.find('\n') != std::string_view::npos && line[6] == '.';
    }

    /// Whether line ends follow, and then the next record or nothing.
    bool ends_record(uint64_t end) {
        constexpr size_t reach = 16;
        if (!file_.read_to(end)) return false;
        file_.read_to(end + reach);
        const std::string_view after = file_.bytes(end, end + reach);
        const size_t blank = std::min(after.find_first_not_of("\r\n"), after.size());
        // A damaged header after a proper end is the next record's trouble.
        return blank == after.size() || after.starts_with("\r\n\r\n") || starts_record(end + blank);
    }

    std::optional<uint64_t> find_next_record(uint64_t begin) {
        std::optional<uint64_t> at = begin;
        while ((at = file_.find("WARC/", *at + 1, begin + longest_held)) && !starts_record(*at)) continue;
        return at;
    }

    bool has_next_record_near(uint64_t begin) {
        const std::optional<uint64_t> next = find_next_record(begin);
        // A fetched file may itself be a WARC, which then starts with the record's own payload.
        return next && to_lower(HeaderBlock(file_.bytes(*next)).find("WARC-Type")) != "warcinfo";
    }

    void give_broken(const std::string& reason) {
        const uint64_t begin = file_.begin();
        const std::optional<uint64_t> next = find_next_record(begin);
        file_.give_record(next.value_or(std::min(file_.end(), begin + longest_held)),
                          {Status::corrupt, reason});
    }

    void stream_record(uint64_t end) {
        file_.begin_record(file_.begin());
        while (file_.begin() < end && file_.read_to(file_.begin() + 1)) {
            sink_.child_bytes(file_.bytes(file_.begin(), end));
            file_.drop_to(std::min(end, file_.end()));
        }
        sink_.end_child(file_.begin() == end ? Outcome()
                                             : Outcome{Status::partial, "the record is cut short"});
    }

    Sink& sink_;
    RecordFile file_;
    bool keeps_other_text_;
};

}  // namespace

void split_warc(const Input& input, Sink& sink) {
    WarcSplitter(input, sink).split();
}

}  // namespace windrow::formats
