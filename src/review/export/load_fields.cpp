#include "review/export/load_fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>

#include "base/ascii.h"
#include "base/error.h"
#include "base/time.h"
#include "extract/digest/digests.h"
#include "index/read/collection_paths.h"
#include "index/read/meta_fields.h"
#include "model/extension.h"
#include "model/family_date.h"
#include "model/field_table.h"
#include "review/export/without_paths.h"
#include "search/relations/relations.h"

namespace windrow::review {
namespace {

using Shape = LoadField::Shape;
using Values = LoadField::Values;
using Of = const Document&;

constexpr std::string_view usual_fields =
    "BEGBATES,ENDBATES,BEGATTACH,ENDATTACH,PARENTBATES,CUSTODIAN,ALLCUSTODIANS,FILEPATH,ALLPATHS,FILENAME,"
    "FILEEXT,FILESIZE,DOCTYPE,FROM,TO,CC,BCC,SUBJECT,DATESENT,TIMESENT,TITLE,AUTHOR,DOCDATE,DOCTIME,"
    "FAMILYDATE,TIMEZONE,MESSAGEID,MD5HASH,SHA1HASH,SHA256HASH,EXCEPTION,PAGECOUNT,FLAGS,ITEMID,NATIVEPATH,"
    "TEXTPATH,ATTACHBATES,ATTACHNAMES,DATERCVD,TIMERCVD,DATECREATED,TIMECREATED,DATEMOD,TIMEMOD,"
    "DOCDATECREATED,DOCTIMECREATED,DOCDATEMOD,DOCTIMEMOD,LASTMODIFIEDBY,IMPORTANCE,SENSITIVITY,READSTATUS,"
    "CONVERSATIONINDEX,MESSAGECLASS,FOLDER";

template <class Get>
LoadField single(const char* name, const Get& get, Shape shape = Shape::text) {
    return {name, shape, [get](Of of) { return Values{std::string(get(of))}; }};
}

LoadField from_meta(std::string heading, const FieldInfo& field) {
    const std::string name(field.name);
    const bool repeats = field.has(FieldInfo::repeats);
    return {std::move(heading), repeats ? Shape::list : Shape::text, [name, repeats](Of of) {
                const auto found = std::ranges::find(of.meta, name, &MetaField::name);
                return found != of.meta.end() ? found->values : Values(repeats ? 0 : 1);
            }};
}

LoadField from_property(std::string heading, std::string name) {
    return {std::move(heading), Shape::text,
            [key = std::move(name)](Of of) { return Values{first_value(of.meta, key)}; }};
}

std::string format_moment(const std::string& utc, const TimeZone& zone, const std::string& pattern) {
    const std::optional<Period> period = parse_period(utc);
    return period && period->first == period->last ? zone.format(pattern, period->first) : std::string();
}

/// A year, month or day without a time lies in no zone.
std::string format_date(const std::string& utc, const DateStyle& dates) {
    constexpr int64_t day = int64_t{24} * 60 * 60;
    const std::optional<Period> period = parse_period(utc);
    if (!period || period->last - period->first >= day) return utc;
    return (period->last - period->first == day - 1 ? TimeZone() : dates.zone)
        .format(dates.pattern, period->first);
}

std::string md5_of(const std::string& text) {
    if (text.empty()) return {};
    extract::Digester digester;
    digester.reset();
    digester.update(text);
    return digester.finish().md5.hex();
}

Values other_custodians(Of of) {
    Values others = of.family.custodians;
    std::erase(others, of.item.custodian);
    return others;
}

std::vector<LoadField> all_load_fields(const index::Index& index, const DateStyle& dates) {
    const auto relations = std::make_shared<const search::Relations>(index);
    const auto date_of = [&](Field field) {
        return [dates, name = built_in_info(field).name](Of of) {
            return format_date(first_value(of.meta, name), dates);
        };
    };
    const auto time_of = [&](Field field) {
        return [dates, name = built_in_info(field).name](Of of) {
            return format_moment(first_value(of.meta, name), dates.zone, "%H:%M:%S");
        };
    };
    const auto if_sent = [](const auto& get) {
        return [get](Of of) { return of.item.kind == Kind::message ? get(of) : std::string(); };
    };
    return {
        single("BEGBATES", [](Of of) { return of.number; }),
        single("ENDBATES", [](Of of) { return of.last_number; }),
        single(
            "PAGECOUNT", [](Of of) { return of.pages == 0 ? "" : std::to_string(of.pages); }, Shape::number),
        single("PRODVOL", [](Of of) { return of.volume; }),
        single("LEGEND", [](Of of) { return of.legend; }),
        {"EXCEPTION", Shape::list, [](Of of) { return of.exceptions; }},
        single("BEGATTACH", [](Of of) { return of.family.first_number; }),
        single("ENDATTACH", [](Of of) { return of.family.last_number; }),
        single("PARENTBATES", [](Of of) { return of.parent_number; }),
        single(
            "ATTACHCOUNT", [](Of of) { return std::to_string(of.attachments.numbers.size()); },
            Shape::number),
        {"ATTACHBATES", Shape::list, [](Of of) { return of.attachments.numbers; }},
        {"ATTACHNAMES", Shape::list, [](Of of) { return of.attachments.names; }},
        single("CUSTODIAN", [](Of of) { return of.item.custodian; }),
        {"ALLCUSTODIANS", Shape::list, [](Of of) { return of.family.custodians; }},
        {"DUPCUSTODIAN", Shape::list, other_custodians},
        single("FILEPATH", [&index](Of of) { return index.collection_paths().path_of(of.item); }),
        single("FOLDER", [](Of of) { return of.family.folder; }),
        {"ALLPATHS", Shape::list, [](Of of) { return of.family.locations; }},
        single("FILENAME", [](Of of) { return of.item.name(); }),
        single("FILEEXT", [](Of of) { return extension_of(of.item.name()); }),
        single(
            "FILESIZE", [](Of of) { return std::to_string(of.item.size); }, Shape::number),
        single("DOCTYPE", [](Of of) { return name_of(of.item.kind); }),
        single("MEDIATYPE", [](Of of) { return of.item.type; }),
        from_meta("FROM", built_in_info(Field::from)),
        from_meta("TO", built_in_info(Field::to)),
        from_meta("CC", built_in_info(Field::cc)),
        from_meta("BCC", built_in_info(Field::bcc)),
        from_meta("SUBJECT", built_in_info(Field::subject)),
        from_meta("TITLE", built_in_info(Field::title)),
        from_meta("AUTHOR", built_in_info(Field::author)),
        from_meta("MESSAGEID", built_in_info(Field::message_id)),
        from_meta("FLAGS", built_in_info(Field::flag)),
        from_meta("LASTMODIFIEDBY", built_in_info(Field::editor)),
        from_property("IMPORTANCE", "importance"),
        from_property("SENSITIVITY", "sensitivity"),
        from_property("READSTATUS", "read_status"),
        from_property("CONVERSATIONINDEX", "conversation_index"),
        from_property("MESSAGECLASS", "message_class"),
        from_property("SSDEEP", "ssdeep"),
        single("DATESENT", if_sent(date_of(Field::date))),
        single("TIMESENT", if_sent(time_of(Field::date))),
        single("DATERCVD", date_of(Field::received)),
        single("TIMERCVD", time_of(Field::received)),
        single("DATECREATED", date_of(Field::created)),
        single("TIMECREATED", time_of(Field::created)),
        single("DATEMOD", date_of(Field::modified)),
        single("TIMEMOD", time_of(Field::modified)),
        single("DATEACCESSED", date_of(Field::accessed)),
        single("TIMEACCESSED", time_of(Field::accessed)),
        single("DOCDATECREATED", date_of(Field::document_created)),
        single("DOCTIMECREATED", time_of(Field::document_created)),
        single("DOCDATEMOD", date_of(Field::document_modified)),
        single("DOCTIMEMOD", time_of(Field::document_modified)),
        single("DOCDATE", date_of(Field::date)),
        single("DOCTIME", time_of(Field::date)),
        single("DATETIME",
               [dates](Of of) {
                   return format_moment(first_value(of.meta, "date"), dates.zone, "%E4Y-%m-%dT%H:%M:%S%Ez");
               }),
        single("FAMILYDATE", [dates](Of of) { return format_date(of.family.date, dates); }),
        single("TIMEZONE", [dates](Of) { return dates.zone.name(); }),
        single("MD5HASH", [](Of of) { return of.item.digests.md5.hex(); }),
        single("SHA1HASH", [](Of of) { return of.item.digests.sha1.hex(); }),
        single("SHA256HASH", [](Of of) { return of.item.digests.sha256.hex(); }),
        single("MESSAGEIDHASH", [](Of of) { return md5_of(first_value(of.meta, "message_id")); }),
        single("STATUS", [](Of of) { return name_of(of.item.outcome.status); }),
        single("REASON", [](Of of) { return without_paths(of.item.outcome.reason); }),
        single("ITEMID", [](Of of) { return of.item.id.hex(); }),
        single("FAMILYID", [](Of of) { return of.item.family.hex(); }),
        single("DUPHASH", [relations](Of of) { return relations->copies.digest(of.row).hex(); }),
        single("THREADID", [relations](Of of) { return relations->threads.id(of.row).hex(); }),
        single("INCLUSIVE", [](Of of) { return of.inclusive; }),
        single("NEARDUPGROUP", [relations](Of of) { return relations->near_copies.group(of.row).hex(); }),
        single("NATIVEPATH", [](Of of) { return of.native_path; }),
        single("TEXTPATH", [](Of of) { return of.text_path; }),
    };
}

LoadField::Role role_of(std::string_view name) {
    using enum LoadField::Role;
    const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::count(names, name) > 0;
    };
    if (name == "BEGBATES") return key;
    if (name == "LEGEND") return legend;
    if (name == "INCLUSIVE") return inclusive;
    if (is_one_of({"ALLCUSTODIANS", "DUPCUSTODIAN", "ALLPATHS"})) return copies;
    return is_one_of({"ENDBATES", "BEGATTACH", "ENDATTACH", "PARENTBATES", "PAGECOUNT", "PRODVOL",
                      "EXCEPTION", "CUSTODIAN", "FAMILYDATE", "TIMEZONE", "TEXTPATH"})
               ? production
               : content;
}

/// Where the entry that starts at `start` ends. A constant in quotes may hold commas.
size_t end_of_entry(std::string_view list, size_t start) {
    const size_t sign = list.find_first_of("=,", start);
    const size_t value =
        sign < list.size() && list[sign] == '=' ? list.find_first_not_of(' ', sign + 1) : list.size();
    if (value < list.size() && (list[value] == '"' || list[value] == '\''))
        start = list.find(list[value], value + 1);
    if (start == std::string_view::npos) throw UsageError("a quote in --fields is never closed");
    return std::min(list.find(',', start), list.size());
}

LoadField find_load_field(std::string_view name, const std::vector<LoadField>& known,
                          const index::Index& index) {
    if (name.size() >= 2 && (name.front() == '"' || name.front() == '\'') && name.back() == name.front()) {
        return {{},
                Shape::text,
                [text = std::string(name.substr(1, name.size() - 2))](Of) { return Values{text}; },
                LoadField::Role::production};
    }
    const std::string lower = to_lower(name);
    if (const std::optional<FieldInfo> field = index::find_meta_field(index, lower))
        return from_meta(lower, *field);
    std::vector<std::string_view> names;
    for (const LoadField& each : known) {
        if (equal_ignoring_case(each.heading, name))
            return {each.heading, each.shape, each.get, role_of(each.heading)};
        names.emplace_back(each.heading);
    }
    throw UsageError(
        fmt::format("a load file has no field `{}`; there are {}, and parts of meta such as meta.url", name,
                    fmt::join(names, ", ")));
}

}  // namespace

std::vector<LoadField> choose_fields(const index::Index& index, std::string_view list,
                                     const DateStyle& dates) {
    if (list.empty() || list == "usual") list = usual_fields;
    const std::vector<LoadField> known = all_load_fields(index, dates);
    std::vector<LoadField> chosen;
    for (size_t start = 0, end = 0; start <= list.size(); start = end + 1) {
        end = end_of_entry(list, start);
        const std::string_view entry = list.substr(start, end - start);
        const size_t sign = entry.find('=');
        LoadField field = find_load_field(trim(entry.substr(sign + 1)), known, index);
        if (sign != std::string_view::npos) field.heading = trim(entry.substr(0, sign));
        if (field.heading.empty() || std::ranges::count(chosen, field.heading, &LoadField::heading) > 0)
            throw UsageError(
                fmt::format("`{}` in --fields needs a heading of its own, as in HEADING=FIELD", entry));
        chosen.push_back(std::move(field));
    }
    return chosen;
}

std::string first_value(const Meta& meta, std::string_view name) {
    const auto found = std::ranges::find(meta, name, &MetaField::name);
    return found == meta.end() || found->values.empty() ? std::string() : found->values[0];
}

std::string family_date_of(const Item& head, const Schema& schema) {
    const Meta meta = parse_meta(head.meta);
    for (const Field field : family_date_fields) {
        std::string date = schema.is_hidden(field) ? "" : first_value(meta, built_in_info(field).name);
        if (!date.empty()) return date;
    }
    return {};
}

}  // namespace windrow::review
