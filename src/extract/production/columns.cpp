#include "extract/production/columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/words/folding.h"
#include "base/ascii.h"
#include "base/parsing.h"
#include "base/utf8.h"
#include "extract/charset/load_table.h"
#include "model/bates.h"
#include "model/produced_files.h"

namespace windrow::extract {
namespace {

/// The keys of the usual headings, the most telling first.
constexpr auto usual_headings = std::to_array<std::pair<Role, std::string_view>>({
    {Role::number,
     "begbates prodbegbates productionbegbates productionbeginbates productionbatesbegin prodbeg prodbegin "
     "productionbegin prodbegdoc prodbegno beginbates beginningbates batesbeg batesbegin batesstart "
     "startbates "
     "firstbates begbatesnumber beginbatesnumber beginningbatesnumber batesnumberbegin bates batesnumber "
     "batesno "
     "begno begnum begdoc begdocno begindoc begcontrol"},
    {Role::control_number,
     "controlnumber controlno controlid docid documentid docno docnumber documentnumber itemid windrowid id"},
    {Role::last_number,
     "endbates prodendbates productionendbates productionbatesend prodend productionend prodenddoc prodendno "
     "endingbates batesend lastbates endbatesnumber endingbatesnumber batesnumberend endno endnum enddoc "
     "enddocno endcontrol"},
    {Role::page_count, "pagecount pgcount pages numpages numberofpages pagecnt"},
    {Role::parent,
     "parentbates parentbegbates parentbatesnumber parentid parentdocid parentdocumentid parentcontrolnumber "
     "parentno parent"},
    {Role::first_of_family,
     "begattach prodbegattach productionbegattach productionbeginattachment beginattach beginattachment "
     "begattachment begatt attachbeg attachbegin attachmentbegin batesbegattach begbatesattach begfamily "
     "beginfamily familybeg familybegin"},
    {Role::last_of_family,
     "endattach prodendattach productionendattach productionendattachment endattachment endatt attachend "
     "attachmentend batesendattach endbatesattach endfamily familyend"},
    {Role::range_of_family, "attachrange attachmentrange attrange familyrange"},
    {Role::group, "groupidentifier groupid familyid familygroup familyidentifier"},
    {Role::attachments,
     "attachbates attachmentbates childbates attachids attachid attachmentids attachmentid attachdocids "
     "attachmentdocumentids childids childid"},
    {Role::native_path,
     "nativepath nativelink nativefile nativefilepath nativefilelink native natives nativelocation doclink "
     "itempath"},
    {Role::some_path, "filepath filelink path link file"},
    {Role::text_path,
     "textpath textlink textfile textfilepath textfilelink extractedtextpath extractedtextlink fulltextpath "
     "ocrpath ocrlink ocrtextpath txtpath textlocation"},
    {Role::text, "extractedtext fulltext text ocrtext ocr doctext documenttext body"},
    {Role::custodian, "custodian custodianname primarycustodian custodians allcustodians"},
    {Role::file_name, "filename originalfilename origfilename nativefilename documentname docname"},
    {Role::folder, "folder folderpath originalfolderpath originalfolder foldername mailfolder"},
    {Role::kind, "doctype recordtype documenttype"},
    {Role::flags, "flags"},
    {Role::zone, "timezone timezoneprocessed processingtimezone timezonefield tz"},
    {Role::from, "from sender"},
    {Role::to, "to recipients recipient"},
    {Role::cc, "cc copyee"},
    {Role::bcc, "bcc"},
    {Role::subject, "subject"},
    {Role::title, "title doctitle documenttitle"},
    {Role::author, "author docauthor documentauthor authors"},
    {Role::editor, "lastmodifiedby lastsavedby lastauthor modifiedby lasteditedby"},
    {Role::message_id, "messageid internetmessageid intmsgid msgid"},
    {Role::in_reply_to, "inreplyto inreplytoid"},
    {Role::date, "datesent sentdate sent senton docdate documentdate date"},
    {Role::received,
     "datercvd datereceived receiveddate rcvddate daterecd daterecvd daterec received receivedon"},
    {Role::modified,
     "datemod datemodified datelastmodified datelastmod lastmodifieddate lastmoddate modifieddate moddate "
     "filedatemodified filemodifieddate filelastmodified lastmodified modified"},
    {Role::created,
     "datecreated createddate createdate creationdate datecrtd filedatecreated filecreateddate created"},
    {Role::accessed,
     "dateaccessed datelastaccessed lastaccesseddate lastaccessdate accesseddate accessdate lastaccessed "
     "accessed"},
    {Role::document_created, "docdatecreated documentcreated documentcreateddate"},
    {Role::document_modified, "docdatemod documentmodified documentmodifieddate datelastsaved lastsaveddate"},
});

/// The properties that readers of mail give.
constexpr auto usual_properties = std::to_array<std::string_view>(
    {"importance", "sensitivity", "read_status", "conversation_index", "message_class"});

struct Meaning {
    Role role;
    /// Lower for a more telling heading.
    size_t rank;
};

const std::map<std::string_view, Meaning>& meanings() {
    static const auto all = [] {
        std::map<std::string_view, Meaning> found;
        for (const auto& [role, keys] : usual_headings) {
            for (size_t start = 0, end = 0; start < keys.size(); start = end + 1) {
                end = std::min(keys.find(' ', start), keys.size());
                found.emplace(keys.substr(start, end - start), Meaning{role, found.size()});
            }
        }
        return found;
    }();
    return all;
}

std::string replace_first(std::string text, std::string_view from, std::string_view to) {
    const size_t at = text.find(from);
    return at == std::string::npos ? text : text.replace(at, from.size(), to);
}

bool names_utc(std::string_view key) {
    return key.ends_with("utc") || key.ends_with("gmt");
}

/// "Email Sent Date/Time (UTC)" gives "sentdate".
std::string plain_key(const std::string& heading) {
    const std::string whole = heading_key(heading);
    std::string_view key = whole;
    take_prefix(key, "email");
    if (names_utc(key)) key.remove_suffix(3);
    return replace_first(std::string(key), "datetime", "date");
}

const Meaning* find_meaning(const std::string& key) {
    const auto found = meanings().find(key);
    return found == meanings().end() ? nullptr : &found->second;
}

std::string property_name(const std::string& heading, const std::string& key) {
    constexpr size_t longest = 60;
    for (const std::string_view usual : usual_properties) {
        if (heading_key(usual) == key) return std::string(usual);
    }
    std::string name;
    for (const char c : analysis::fold_case(heading)) {
        if (is_alphanumeric(c) || !is_ascii(c)) {
            name += c;
        } else if (!name.empty() && !name.ends_with('_')) {
            name += '_';
        }
    }
    if (name.ends_with('_')) name.pop_back();
    return name.substr(0, character_start(name, std::min(name.size(), longest)));
}

}  // namespace

std::span<const std::string_view> number_headings() {
    static const auto keys = [] {
        std::vector<std::string_view> found;
        for (const auto& [key, meaning] : meanings()) {
            if (meaning.role <= Role::control_number) found.push_back(key);
        }
        std::ranges::sort(found, {}, [](std::string_view key) { return meanings().at(key).rank; });
        return found;
    }();
    return keys;
}

Columns::Columns(const std::vector<std::string>& headings, const Schema& schema) {
    std::vector<std::string> keys;
    std::set<std::string> names;
    for (const std::string& heading : headings) {
        const std::string& key = keys.emplace_back(plain_key(heading));
        if (const Meaning* meaning = find_meaning(key))
            by_role_.at(static_cast<size_t>(meaning->role)).push_back(columns_.size());
        std::string name = property_name(heading, key);
        if (schema.find_field(name) || name == bates_property || ProducedFiles::is_meta_name(name))
            name.insert(0, "column_");
        if (name.empty()) name = fmt::format("column_{}", keys.size());
        while (!names.insert(name).second) name += fmt::format("_{}", keys.size());
        columns_.push_back(
            {.heading = heading, .property = name, .is_in_utc = names_utc(heading_key(heading))});
    }
    for (std::vector<size_t>& columns : by_role_)
        std::ranges::stable_sort(columns, {},
                                 [&](size_t column) { return meanings().at(keys[column]).rank; });
    pair_times_with_dates(keys);
}

/// TIMESENT goes with DATESENT, or failing that with another column of the same role, such as "Sent Date".
void Columns::pair_times_with_dates(const std::vector<std::string>& keys) {
    for (size_t time = 0; time < keys.size(); ++time) {
        const std::string as_date = replace_first(keys[time], "time", "date");
        const Meaning* meaning = as_date == keys[time] ? nullptr : find_meaning(as_date);
        if (meaning == nullptr || meaning->role < Role::date) continue;
        std::vector<size_t>& dates = by_role_.at(static_cast<size_t>(meaning->role));
        const auto twin = std::ranges::find(dates, as_date, [&](size_t column) { return keys[column]; });
        if (dates.empty()) {
            // Such as "Creation Time", which then holds the date too.
            dates.push_back(time);
        } else if (twin != dates.end()) {
            columns_[*twin].time_column = time;
        } else if (!columns_[dates.front()].time_column) {
            columns_[dates.front()].time_column = time;
        }
    }
}

std::string_view Columns::find(Role role, const std::vector<std::string>& cells) const {
    for (const size_t column : of(role)) {
        if (column < cells.size() && !cells[column].empty()) return cells[column];
    }
    return {};
}

}  // namespace windrow::extract
