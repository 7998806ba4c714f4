#include "extract/production/production.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/ascii.h"
#include "base/quantity.h"
#include "extract/production/row_fields.h"
#include "model/bates.h"

namespace windrow::extract {
namespace {

constexpr size_t npos = std::string_view::npos;

/// The ends of "A1 - A5" or "A1-A5". A single number is only a first end.
std::pair<std::string_view, std::string_view> split_range(std::string_view text) {
    const size_t spaced = text.find(" - ");
    const size_t dash = spaced != npos ? spaced + 1 : text.size() / 2;
    if (dash >= text.size() || text[dash] != '-') return {text, {}};
    const std::string_view first = trim(text.substr(0, dash));
    const std::string_view last = trim(text.substr(dash + 1));
    if (spaced == npos && (is_digit(text[0]) || count_numbers(first, last, UINT32_MAX) == 0))
        return {text, {}};
    return {first, last};
}

bool is_path_of_text(std::string_view cell) {
    constexpr size_t longest_path = 1024;
    return cell.size() < longest_path && to_lower(cell).ends_with(".txt") && cell.find('\n') == npos &&
           (cell.find('\\') != npos || cell.find(' ') == npos || cell.find('/') < cell.find(' '));
}

Kind kind_of_row(std::string_view written, bool has_sender, bool is_attachment) {
    const std::string key = heading_key(written);
    if (const std::optional<Kind> kind = find_named<Kind>(kind_names, key)) return *kind;
    // An attachment's row often repeats its message's sender.
    const bool is_mail = is_one_of_ignoring_case(key, {"email", "emailmessage", "mail"});
    return is_mail || (has_sender && !is_attachment) ? Kind::message : Kind::document;
}

/// With "!/", it would look like the way into another item.
void add_to_path(std::string& path, std::string_view part) {
    if (!path.empty()) path += '/';
    path += part;
    std::ranges::replace(path.end() - std::ssize(part), path.end(), '/', '_');
    if (path.ends_with('!')) path.back() = '_';
}

std::string make_path(std::string_view folder, std::string_view number, std::string_view name,
                      std::string_view native) {
    std::string path;
    for (const std::string_view part : split_list(folder, "/\\"))
        add_to_path(path, part.substr(0, part.size() - (part.ends_with('!') ? 1 : 0)));
    add_to_path(path, number);
    const size_t dot = native.find_last_of("./\\");
    if (!name.empty()) {
        add_to_path(path, name);
    } else if (dot != npos && native[dot] == '.') {
        path += native.substr(dot);
    }
    return path;
}

void add_numbers(const Numbering::Row& numbers, ProducedDocument& document) {
    std::vector<FieldValue>& values = document.values;
    const auto add = [&](std::string_view number) {
        if (!number.empty()) values.push_back({Field::property, make_property(bates_property, number)});
    };
    add(numbers.first);
    const uint32_t count = count_numbers(numbers.first, numbers.last);
    if (const std::optional<BatesNumber> first = BatesNumber::parse(numbers.first)) {
        for (uint32_t page = 1; page < count; ++page) add(first->with(first->value + page));
    }
    if (count == 0) add(numbers.last);
    for (const ProducedPage& page : document.files.pages) {
        if (count_numbers(numbers.first, page.number, count) == 0) add(page.number);
    }
    if (!numbers.last.empty()) values.push_back({Field::property, make_property("end_bates", numbers.last)});
    values.push_back({Field::name, std::string(numbers.first)});
}

}  // namespace

Production::Production(const std::string& path, const Content& content, Options options)
    : content_(content),
      options_(std::move(options)),
      folder_(path),
      page_lists_(folder_, options_.scratch, findings_, options_.poll) {
    Numbering numbering;
    read_table([&](const LoadRow& row) { survey(row, numbering); });
    numbering.sort();
    numbering.report(findings_);
    page_lists_.report_untaken(findings_);
    const bool has_ranges =
        !columns_.of(Role::first_of_family).empty() || !columns_.of(Role::range_of_family).empty();
    families_.resolve(numbering, has_ranges, options_.most_depth);
}

void Production::read_table(const TakeLoadRow& take) {
    if (is_page_list(folder_.load_file())) {
        LoadRow row{.headings = {"BEGBATES", "ENDBATES"}};
        return page_lists_.for_each([&](const std::vector<ProducedPage>& pages, uint64_t line) {
            row.cells = {pages.front().number, pages.back().number};
            row.line = line;
            take(row);
        });
    }
    try {
        LoadTableReader reader("it", number_headings(), take);
        content_.for_each_chunk([&](std::string_view chunk) {
            reader.feed(chunk);
            options_.poll();
        });
        reader.finish();
    } catch (const NoHeadingError& error) {
        throw Trouble(Status::unsupported, error.what());
    }
}

Production::Links Production::links_of(const LoadRow& row) const {
    const auto cell = [&](Role role) { return columns_.find(role, row.cells); };
    Links links{
        {cell(Role::number), cell(Role::control_number), cell(Role::parent), cell(Role::first_of_family)},
        {{},
         cell(Role::last_number),
         number_in<uint32_t>(cell(Role::page_count)),
         cell(Role::last_of_family)}};
    RowFamilies::Row& family = links.family;
    if (family.number.empty()) family.number = family.control_number;
    links.numbers.first = family.number;
    if (family.group.empty()) {
        const auto [first, last] = split_range(cell(Role::range_of_family));
        family.group = first.empty() ? cell(Role::group) : first;
        if (!last.empty()) links.numbers.last_of_family = last;
    }
    for (const std::string_view entry : split_list(cell(Role::attachments), ";,\n")) {
        const auto [first, last] = split_range(entry);
        family.attachments.push_back(first);
        if (!last.empty()) links.numbers.last_of_family = last;
    }
    // Some programs write these for none.
    for (std::string_view* link : {&family.parent, &family.group}) {
        if (is_one_of_ignoring_case(*link, {"0", "-", "n/a", "none", "null"})) *link = {};
    }
    return links;
}

std::vector<ProducedPage> Production::pages_of(const Links& links) {
    std::vector<ProducedPage> pages = page_lists_.take(links.family.number);
    return pages.empty() ? page_lists_.take(links.family.control_number) : pages;
}

void Production::survey(const LoadRow& row, Numbering& numbering) {
    constexpr uint32_t most_rows = 100'000'000;
    constexpr uint32_t rows_to_look_for_natives = 1000;
    if (families_.rows() == most_rows)
        throw Trouble(Status::limit, fmt::format("it has over {}", format_count(most_rows, "row")));
    if (row.headings.size() != columns_.size()) columns_ = Columns(row.headings, options_.schema);
    Links links = links_of(row);
    const std::vector<ProducedPage> pages = pages_of(links);
    if (links.numbers.last.empty() && !pages.empty()) links.numbers.last = pages.back().number;
    numbering.add(links.numbers);
    families_.add(links.family);
    for (auto role = static_cast<size_t>(Role::date); role <= static_cast<size_t>(Role::document_modified);
         ++role) {
        for (const size_t column : columns_.of(static_cast<Role>(role))) date_order_.note(row.cells[column]);
    }
    if (has_natives_in_some_path_ || !columns_.of(Role::native_path).empty()) return;
    const std::string path = to_lower(columns_.find(Role::some_path, row.cells));
    has_natives_in_some_path_ =
        path.starts_with(".\\") || path.find("natives\\") != npos || path.find("natives/") != npos ||
        (families_.rows() <= rows_to_look_for_natives && !path.empty() && folder_.find(path));
}

uint64_t Production::count_heads() const {
    uint64_t heads = 0;
    for (uint32_t row = 0; row < families_.rows(); ++row) heads += families_.parent_of(row) ? 0 : 1;
    return heads;
}

void Production::for_each_row(const std::function<void(ProducedRow&)>& take) {
    RowFields fields(columns_, date_order_.style(options_.date_order), findings_);
    uint32_t number = 0;
    read_table([&](const LoadRow& row) {
        if (number == families_.rows())
            throw Trouble(Status::unreadable, "it changed while it was being read");
        ProducedRow produced = describe(row, number++, fields);
        take(produced);
    });
}

ProducedRow Production::describe(const LoadRow& row, uint32_t number, RowFields& fields) {
    ProducedRow produced{.number = number, .key = families_.key_of(number)};
    if (const std::optional<uint32_t> parent = families_.parent_of(number))
        produced.parent_key = families_.key_of(*parent);
    produced.head_key = families_.key_of(families_.head_of(number));

    fields.begin(row);
    if (fields.take(Role::number).empty()) fields.take(Role::control_number);
    for (const Role role :
         {Role::last_number, Role::parent, Role::first_of_family, Role::last_of_family, Role::attachments})
        fields.take(role);
    ProducedDocument& document = produced.document;
    Links links = links_of(row);
    ProducedFiles& files = document.files;
    files = {
        .line = row.line,
        .native = std::string(fields.take(has_natives_in_some_path_ ? Role::some_path : Role::native_path)),
        .text = std::string(fields.take(Role::text_path)),
        .pages = pages_of(links)};
    const std::string_view text = fields.take(Role::text);
    (files.text.empty() && is_path_of_text(text) ? files.text : document.text) = text;
    if (links.numbers.last.empty() && !files.pages.empty()) links.numbers.last = files.pages.back().number;

    const auto cell = [&](Role role) { return columns_.find(role, row.cells); };
    const std::vector<std::string_view> custodians = split_list(cell(Role::custodian), ";");
    if (!custodians.empty()) produced.custodian = custodians.front();
    if (custodians.size() == 1) fields.take(Role::custodian);
    const std::string name =
        links.family.number.empty() ? fmt::format("line {}", row.line) : std::string(links.family.number);
    produced.path = make_path(cell(Role::folder), name, fields.take(Role::file_name), files.native);
    document.attachments = families_.attachments_of(number);
    document.kind = kind_of_row(cell(Role::kind), !cell(Role::from).empty(), produced.parent_key.has_value());

    constexpr size_t usual_values = 32;
    document.values.reserve(usual_values);
    add_numbers(links.numbers, document);
    fields.finish(document.values);
    check(row, links, produced);
    return produced;
}

void Production::check(const LoadRow& row, const Links& links, ProducedRow& produced) {
    const std::string_view number = links.family.number;
    const auto require_row = [&](std::string_view relative, std::string_view relation) {
        if (!relative.empty() && !families_.find(relative))
            findings_.add(Findings::Kind::absent_relative,
                          fmt::format("{} ({} of {})", relative, relation, number));
    };
    require_row(links.family.parent, "parent");
    for (const std::string_view attachment : links.family.attachments) require_row(attachment, "attachment");

    const std::optional<BatesNumber> first = BatesNumber::parse(number);
    const std::optional<BatesNumber> last = BatesNumber::parse(links.numbers.last);
    const uint32_t pages = count_numbers(number, links.numbers.last);
    const std::vector<ProducedPage>& listed = produced.document.files.pages;
    // One TIFF or PDF file may hold all the pages.
    const bool lacks_pages = listed.size() > 1 && listed.size() < pages;
    std::string fault = row.fault;
    if (fault.empty() && number.empty()) fault = "has no number";
    if (fault.empty() && families_.was_cut_off(produced.number))
        fault = "names parents that form a loop or lie too deep";
    if (fault.empty() && pages == 0 && first && last && first->has_series_of(*last)) {
        fault = fmt::format("ends at {}, which is before its start or over {} after it", links.numbers.last,
                            format_count(most_pages_in_document, "page"));
    }
    if (fault.empty() && lacks_pages)
        fault = fmt::format("has {} pages, of which the OPT file lists {}", pages, listed.size());
    if (fault.empty()) return;
    findings_.add(Findings::Kind::bad_row, fmt::format("line {} {}", row.line, fault));
    produced.document.fault = "its row " + fault;
}

void check_load_file(const std::string& path) {
    constexpr size_t head_size = size_t{1} << 20;
    const File file = File::open_to_read(path);
    std::string head(head_size, '\0');
    head.resize(file.read_at(0, head));
    if (is_page_list(path)) return;
    LoadTableReader reader(path, number_headings(), [](const LoadRow&) {});
    reader.feed(head);
    if (head.size() < head_size) reader.finish();
}

}  // namespace windrow::extract
