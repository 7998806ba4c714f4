#include "extract/source/s3/objects.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <optional>

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/checksum.h"
#include "base/error.h"
#include "base/parsing.h"
#include "model/status.h"
#include "model/url.h"

namespace windrow::extract::s3 {
namespace {

FileSignature signature_of(uint64_t size, std::string etag, const FileTimes& times = {}) {
    std::erase(etag, '"');
    return {
        .size = size, .modified = static_cast<int64_t>(hash64(etag)), .file_type = S_IFREG, .times = times};
}

uint64_t number_in(std::string_view text) {
    return std::strtoull(std::string(text).c_str(), nullptr, 10);
}

/// Zero unless the text starts with a time in UTC of that pattern.
int64_t time_in(const std::string& text, const char* pattern) {
    std::tm parts{};
    return ::strptime(text.c_str(), pattern, &parts) == nullptr ? 0 : ::timegm(&parts);
}

/// S3 knows only when an object was uploaded. rclone and s3fs keep the file's own time beside that.
FileTimes times_in(HttpReply& http) {
    // Other tools use the same name for finer units, which would give a far later year.
    constexpr double year_3000 = 32'503'680'000;
    const std::optional<double> own = exact_number<double>(http.headers["x-amz-meta-mtime"]);
    if (own && *own > 0 && *own < year_3000) return {.modified = static_cast<int64_t>(*own)};
    return {.modified = time_in(http.headers["last-modified"], "%a, %d %b %Y %H:%M:%S")};
}

std::string unescaped(std::string_view text) {
    std::string out;
    for (size_t at = 0; at < text.size(); ++at) {
        const auto byte = text[at] == '%' ? from_hex(text.substr(at + 1, 2)) : std::nullopt;
        out += byte ? *byte : std::string(1, text[at] == '+' ? ' ' : text[at]);
        at += byte ? 2 : 0;
    }
    return out;
}

struct Listing {
    std::vector<Object> objects;
    /// Empty if there are no more.
    std::string token;
};

using Query = std::map<std::string, std::string>;

std::string bucket_url(const std::string& url) {
    return std::string(s3_scheme).append(bucket_of(url));
}

Reply ask_for_listing(const std::string& url, const std::string& prefix, Query query) {
    // Keys may hold characters that XML cannot.
    query.insert({{"encoding-type", "url"}, {"list-type", "2"}, {"prefix", prefix}});
    return await(send({.url = bucket_url(url), .query = std::move(query), .root = "ListBucketResult"}));
}

Listing read_listing(const std::string& url, Reply reply) {
    const std::string bucket = bucket_url(url);
    const Xml xml = require(std::move(reply), "list " + url).xml;
    const bool is_escaped = xml.text("EncodingType") == "url";
    Listing listing;
    std::map<std::string, std::string> fields;
    for (const auto& [path, text] : xml.elements()) {
        fields[path] = text;
        if (path != "Contents") continue;
        const std::string& key = fields["Contents/Key"];
        listing.objects.push_back(
            {bucket + '/' + (is_escaped ? unescaped(key) : key),
             signature_of(number_in(fields["Contents/Size"]), fields["Contents/ETag"],
                          {.modified = time_in(fields["Contents/LastModified"], "%Y-%m-%dT%H:%M:%S")})});
    }
    if (xml.text("IsTruncated") == "true" && (listing.token = xml.text("NextContinuationToken")).empty())
        throw Error(fmt::format("cannot list {}: the server lacks the paging of ListObjectsV2", url));
    return listing;
}

std::string prefix_below(const std::string& url) {
    return key_of(url).empty() ? std::string() : std::string(key_of(url)) + '/';
}

Listing list_below(const std::string& url, Query query) {
    return read_listing(url, ask_for_listing(url, prefix_below(url), std::move(query)));
}

/// Of the whole object, from a good reply to a request for a range of it.
FileSignature signature_in(HttpReply& http) {
    const std::string& range = http.headers["content-range"];
    return signature_of(http.status == 206 ? number_in(range.substr(range.find('/') + 1)) : http.body.size(),
                        http.headers["etag"], times_in(http));
}

/// The range begins at or past the end, which for an empty object any range does.
bool is_past_end(const HttpReply& http) {
    return http.status == 416;
}

/// To a user who may not list a key, S3 denies a missing object as it does a forbidden one.
std::optional<Object> find_by_reading(const std::string& url) {
    Reply reply = await(send({.url = url, .size = 1}));
    if (reply.is_denied() || reply.http.status == 404) return std::nullopt;
    if (is_past_end(reply.http)) return Object{url, signature_of(0, {})};
    reply = require(std::move(reply), "read " + url);
    return Object{url, signature_in(reply.http)};
}

/// The object with just this key. Listing finds it without the right to read it.
std::optional<Object> find_object(const std::string& url) {
    if (key_of(url).empty()) return std::nullopt;
    Reply reply = ask_for_listing(url, std::string(key_of(url)), {{"max-keys", "1"}});
    // A policy that grants the prefix "folder/*" does not grant "folder".
    if (reply.is_denied()) return find_by_reading(url);
    const Listing listing = read_listing(url, std::move(reply));
    if (listing.objects.empty() || listing.objects[0].url != url) return std::nullopt;
    return listing.objects[0];
}

/// Guesses keys that lie ever farther beyond a page, from how far its own keys spread. A bad guess costs
/// one request, and no guess can lose a key.
std::vector<std::string> guess_bounds(std::string_view first, std::string_view last, size_t prefix_size) {
    constexpr size_t most_bounds = 3;
    std::vector<std::string> bounds;
    size_t shared = std::ranges::mismatch(first, last).in2 - last.begin();
    for (; shared > prefix_size && bounds.size() < most_bounds; --shared) {
        const auto next = static_cast<char>(last[shared - 1] + 1);
        if (is_alphanumeric(next)) bounds.push_back(std::string(last.substr(0, shared - 1)) + next);
    }
    return bounds;
}

}  // namespace

Page list_page(const KeySpan& span) {
    const std::string prefix = prefix_below(span.url);
    Query query;
    if (!span.token.empty()) {
        query["continuation-token"] = span.token;
    } else if (!span.after.empty()) {
        query["start-after"] = span.after;
    }
    const Listing listing = list_below(span.url, std::move(query));

    Page page;
    if (span.after.empty() && span.token.empty()) {
        if (std::optional<Object> object = find_object(span.url)) page.objects.push_back(std::move(*object));
    }
    std::string_view last = span.after;
    bool is_done = listing.token.empty();
    for (const Object& object : listing.objects) {
        const std::string_view key = key_of(object.url);
        if (key <= last)
            throw Error(fmt::format("cannot list {}: the server gives keys out of order", span.url));
        last = key;
        if (!span.until.empty() && key > span.until) {
            is_done = true;
        } else if (!key.ends_with('/') || object.signature.size > 0) {
            page.objects.push_back(object);
        }
    }
    if (is_done) return page;

    // A page that is not the last may still be empty.
    page.rest.push_back({span.url, std::string(last), span.until, listing.token});
    const std::string_view first =
        listing.objects.empty() ? std::string_view() : key_of(listing.objects[0].url);
    for (const std::string& bound : guess_bounds(first, last, prefix.size())) {
        if (!span.until.empty() && bound >= span.until) break;
        page.rest.back().until = bound;
        page.rest.push_back({span.url, bound, span.until});
    }
    return page;
}

std::vector<Object> list_starting_with(std::string_view prefix) {
    const std::string key(key_of(prefix));
    std::string next_key = key;
    ++next_key.back();
    std::vector<Object> found;
    for (std::vector<KeySpan> spans = {{std::string(prefix.substr(0, prefix.rfind('/'))), key, next_key}};
         !spans.empty();) {
        const Page page = list_page(spans.back());
        spans.pop_back();
        spans.insert(spans.end(), page.rest.begin(), page.rest.end());
        found.insert(found.end(), page.objects.begin(), page.objects.end());
    }
    return found;
}

void check_exists(const std::string& url) {
    const Listing below = list_below(url, {{"max-keys", "1"}});
    if (below.objects.empty() && below.token.empty() && !key_of(url).empty() && !find_object(url))
        throw Error(fmt::format("cannot read {}: there is no such object, and none below it", url));
}

Fetch::Fetch(std::string url, uint64_t offset, uint64_t size)
    : url_(std::move(url)),
      offset_(offset),
      size_(size),
      reply_(send({.url = url_, .offset = offset, .size = size})) {}

Bytes Fetch::take() {
    Reply reply = await(std::move(reply_));
    HttpReply& http = reply.http;
    if (is_past_end(http)) return {signature_of(0, {})};
    if (reply.refuses_credentials()) throw Error(fmt::format("cannot read {}: {}", url_, reply.failure));
    if (!reply.failure.empty()) {
        const std::string code = reply.xml.text("Code");
        // This throws if the rest of the bucket is no better off.
        if (code != "NoSuchKey" && code != "AccessDenied" && code != "InvalidObjectState") find_object(url_);
        throw Trouble(Status::unreadable, reply.failure);
    }
    const std::string& range = http.headers["content-range"];
    const uint64_t start = http.status == 206 ? number_in(range.substr(range.find(' ') + 1)) : 0;
    const FileSignature signature = signature_in(http);
    if (start != offset_ || http.body.size() != std::min(size_, signature.size - start))
        throw Trouble(Status::unreadable, "the server sent other bytes than were asked for");
    return {signature, std::move(http.body)};
}

}  // namespace windrow::extract::s3
