// Asks libwindrow questions through its public headers, for tests/system/test_library.py.
// Each argument is one question: lines that give a verb, an index, and then KEY=VALUE options.
// All indexes are opened first. Then each question is asked several times on a thread of its own, and the
// answers are printed in order. The ASCII separators end each cell, row and answer.

#include <windrow/searcher.h>

#include <future>
#include <iostream>
#include <sstream>

namespace {

using namespace windrow;

struct Question {
    explicit Question(const std::string& text) {
        std::istringstream lines(text);
        std::getline(std::getline(lines, verb), folder);
        for (std::string key, value; std::getline(std::getline(lines, key, '='), value);)
            options[key].push_back(value);
    }

    std::string get(const std::string& key, const std::string& otherwise = {}) const {
        return options.contains(key) ? options.at(key).back() : otherwise;
    }

    std::vector<std::string> list(const std::string& key) const {
        return options.contains(key) ? options.at(key) : std::vector<std::string>();
    }

    Query query() const {
        return {get("text"),
                list("terms"),
                list("ids"),
                list("within"),
                get("syntax") == "dtsearch" ? Syntax::dtsearch : Syntax::windrow,
                get("timezone", "UTC"),
                options.contains("unique")};
    }

    Page page() const {
        const std::map<std::string, Order> orders = {
            {"", Order::relevance}, {"newest", Order::newest}, {"oldest", Order::oldest}};
        const bool is_bare = options.contains("bare");
        return {std::stoull(get("start", "0")), std::stoull(get("limit", "-1")), orders.at(get("order")),
                !is_bare, !is_bare};
    }

    std::string verb;
    std::string folder;
    std::map<std::string, std::vector<std::string>> options;
};

struct Cancelled {};

template <class... Cells>
std::string row(const Cells&... cells) {
    std::ostringstream out;
    ((out << std::fixed << cells << '\x1F'), ...);
    return out.str() + '\x1E';
}

std::string row_of(const Item& item) {
    std::string meta;
    for (const auto& [name, values] : item.meta) {
        for (const std::string& value : values) meta.append(name).append("=").append(value).append("\n");
    }
    return row(item.id, item.parent, item.family, item.source, item.path, item.name, item.kind, item.type,
               item.size, item.md5, item.sha1, item.sha256, item.status, item.reason, item.custodian,
               item.children, meta);
}

std::string answer(const Question& question, const std::map<std::string, Index>& opened) try {
    const Index index = question.verb == "open" ? Index(question.folder) : opened.at(question.folder);
    const Searcher searcher(index, [&] {
        if (question.options.contains("cancel")) throw Cancelled();
    });
    std::string out;
    if (question.verb == "count") return row(searcher.count(question.query()));
    if (question.verb == "text") return row(index.text(question.get("id")));
    if (question.verb == "search") {
        const Results results = searcher.search(question.query(), question.page());
        out = row(results.total);
        for (const Hit& hit : results.hits) {
            std::string marked;
            for (const auto& [begin, end] : hit.marks) marked += hit.snippet.substr(begin, end - begin) + ' ';
            out += row(hit.item.id, hit.score, hit.snippet, marked);
        }
    } else if (question.verb == "explain") {
        for (const std::string& reading : searcher.explain(question.query())) out += row(reading);
    } else if (question.verb == "items") {
        // It calls the index from within its own callback.
        index.for_each_item(
            [&](const Item& item) { return !(out += row_of(index.find(item.id).value())).empty(); });
    } else if (question.verb == "children") {
        for (const Item& item : index.children(question.get("id"))) out += row(item.id);
    } else if (question.verb == "email") {
        const auto take = [&](const Item& item, const AddressRecord& found) {
            return !(out += row(item.id, found.address, found.record, found.number)).empty();
        };
        for (const std::string& warning : index.for_each_address(question.get("pattern"), take))
            out += row(warning);
    } else if (question.verb == "open") {
        out = row(index.size(), index.schema().positions);
        for (const SchemaField& field : index.schema().fields) out += row(field.name, field.type);
    } else if (question.verb == "warnings") {
        for (const std::string& warning : index.warnings()) out += row(warning);
    }
    return out;
} catch (const QueryError& error) {
    return row("QueryError", error.what(), error.offset(), error.size());
} catch (const UsageError& error) {
    return row("UsageError", error.what());
} catch (const DamageError& error) {
    return row("DamageError", error.what());
} catch (const Error& error) {
    return row("Error", error.what());
} catch (const Cancelled&) {
    return row("Cancelled");
}

}  // namespace

int main(int argument_count, char** arguments) {
    const std::vector<Question> questions(arguments + 1, arguments + argument_count);
    std::map<std::string, Index> opened;
    for (const Question& question : questions) {
        if (question.verb != "open") opened.try_emplace(question.folder, question.folder);
    }
    std::vector<std::future<std::string>> answers;
    answers.reserve(questions.size());
    for (const Question& question : questions) {
        answers.push_back(std::async(std::launch::async, [&] {
            std::string first = answer(question, opened);
            for (int round = 0; round < 10; ++round) {
                if (answer(question, opened) != first) return row("the answer has changed");
            }
            return first;
        }));
    }
    for (std::future<std::string>& each : answers) std::cout << each.get() << '\x1D';
}
