#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/ascii.h"
#include "extract/identify/file_types.h"
#include "extract/identify/identify.h"
#include "formats/builtin/mail/mail_dates.h"
#include "formats/builtin/mail/mime_headers.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/builtin/text/html.h"
#include "formats/builtin/text/plain_text.h"
#include "formats/records/formats.h"
#include "formats/records/http.h"
#include "formats/sdk/job_fields.h"
#include "formats/sdk/timestamps.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

std::vector<FieldRule<std::string>> make_header_rules(const Schema& schema) {
    std::vector<JobField> fields = schema.fields;
    for (const JobField& usual : {JobField{.name = "url", .header = {"WARC-Target-URI"}},
                                  JobField{.name = "date", .header = {"WARC-Date"}}}) {
        const auto fills_it = [&](const JobField& field) {
            return field.name == usual.name && !field.header.empty();
        };
        if (std::ranges::none_of(fields, fills_it)) fields.push_back(usual);
    }
    return make_rules(schema, fields, &JobField::header,
                      [](const std::string& name) { return to_lower(name); });
}

struct Response {
    HeaderBlock warc;
    HeaderBlock http = {};

    /// WARC 1.0's grammar put it in angle brackets, and some crawlers followed that.
    std::string_view url() const {
        const std::string_view url = warc.find("WARC-Target-URI");
        return url.starts_with('<') && url.ends_with('>') ? url.substr(1, url.size() - 2) : url;
    }

    std::string_view without_scheme() const {
        const size_t slashes = url().find("//");
        return slashes == npos ? std::string_view() : url().substr(slashes + 2);
    }

    std::string host() const {
        std::string_view name = without_scheme().substr(0, without_scheme().find_first_of("/?#"));
        name.remove_prefix(name.rfind('@') + 1);
        return to_lower(name.substr(0, name.starts_with('[') ? name.find(']') + 1 : name.find(':')));
    }

    std::string_view content_type() const { return (http.size() > 0 ? http : warc).find("Content-Type"); }

    void find(const std::string& name, FieldWriter& writer) const {
        const std::string& line = http.first_line();
        if (name == ":status") return writer.add(line.substr(line.find(' ') + 1, 3));
        if (name == ":host") return writer.add(host());
        if (name == ":type") return writer.add(main_value(content_type()));
        if (name == "warc-target-uri") return writer.add(url());
        const bool is_the_warcs = name.starts_with("warc-") || http.size() == 0;
        for (const std::string_view value : (is_the_warcs ? warc : http).find_all(name)) writer.add(value);
    }

    Child payload() const {
        const std::string_view path = without_scheme().substr(0, without_scheme().find_first_of("?#"));
        const std::string name = extract::to_utf8(decode_hex_escapes(path.substr(path.rfind('/') + 1), '%'));
        return {.name = name.empty() ? "payload" : name,
                .name_is_made_up = name.empty(),
                .charset = find_parameter(content_type(), "charset"),
                .declared_type = main_value(content_type()) == extract::types::html
                                     ? std::string(extract::types::html)
                                     : ""};
    }
};

template <class Reader>
Outcome read_text(Reader& reader, const ByteSource& source) {
    const Outcome outcome = drain([&] {
        const std::string_view bytes = source();
        reader.feed(bytes);
        return bytes;
    });
    reader.finish();
    return outcome;
}

/// A page or a text is the record's own. Any other file is its child.
Outcome give_payload(const ByteSource& source, const Response& response, const Schema& schema, Sink& sink) {
    Child child = response.payload();
    constexpr size_t head_size = 4096;
    std::string head;
    bool has_more = true;
    Outcome early = drain([&] {
        const std::string_view bytes = head.size() < head_size ? source() : std::string_view();
        has_more = head.size() >= head_size;
        head += bytes;
        return bytes;
    });
    if (head.empty()) return early;
    bool is_at_start = true;
    const ByteSource whole = [&] {
        if (std::exchange(is_at_start, false)) return std::string_view(head);
        if (!early.ok()) throw Trouble(early.status, early.reason);
        return has_more ? source() : std::string_view();
    };

    const std::string_view type =
        extract::identify(Content(head), child.declared_type, child.charset, schema);
    if (type == extract::types::html || type == extract::types::xhtml) {
        FoundFiles files;
        HtmlReader reader(sink, files, child.charset, HtmlReader::Role::document);
        Outcome outcome = read_text(reader, whole);
        files.give(sink);
        return outcome;
    }
    if (type == extract::types::text) {
        PlainTextReader reader(sink, child.charset);
        return read_text(reader, whole);
    }
    child.times.modified = if_set(parse_mail_date(response.http.find("Last-Modified")).value_or(0));
    sink.begin_child(child);
    Outcome outcome = give_child_bytes(whole, sink);
    sink.end_child(outcome);
    return outcome;
}

}  // namespace

void parse_warc_record(const Input& input, Sink& sink) {
    static const std::vector<FieldRule<std::string>> rules = make_header_rules(input.settings->schema);
    extract::Window window(input.content);
    Slice rest{0, input.content.size()};
    Response response{HeaderBlock(window.first(rest, HeaderBlock::longest))};
    if (!response.warc.first_line().starts_with("WARC/"))
        throw Trouble(Status::corrupt, "it is no WARC record");
    rest.begin += response.warc.size();
    const bool is_whole = std::strtoull(std::string(response.warc.find("Content-Length")).c_str(), nullptr,
                                        10) == rest.end - rest.begin;
    // An interim reply, such as 100 Continue, stands before the real one.
    for (bool is_interim = true; is_interim && window.first(rest, 5) == "HTTP/";) {
        response.http = HeaderBlock(window.first(rest, HeaderBlock::longest));
        rest.begin += response.http.size();
        is_interim = response.http.size() > 0 && response.http.first_line().find(" 1") == 8;
    }

    FieldWriter writer(sink);
    for (const FieldRule<std::string>& rule : rules)
        writer.write(rule, [&](const std::string& name) { response.find(name, writer); });
    const Outcome outcome =
        give_payload(decoded_body(window, rest, response.http), response, input.settings->schema, sink);
    if (!response.warc.find("WARC-Truncated").empty())
        throw Trouble(Status::partial, "the crawler cut it short");
    if (!outcome.ok()) throw Trouble(outcome.status, outcome.reason);
    if (!response.warc.find("WARC-Segment-Number").empty())
        throw Trouble(Status::partial, "it is one segment of a longer reply");
    if (is_whole) write_key(sink, record_key, writer.key());
    writer.finish();
}

}  // namespace windrow::formats
