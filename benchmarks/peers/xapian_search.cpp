// Xapian's own matcher on a Windrow index of plain text files, which has words in bodies and names only.
//
//     xapian-search DATABASE count LIST   prints the exact count of each line's hits, without scores
//     xapian-search DATABASE rank QUERY   prints the ten best hits and then their exact count
//
// A query is a word, "a phrase", `a w/5 b` or `a pre/5 b`, in lower case.
#include <xapian.h>

#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace {

using Xapian::Query;

Query in_field(std::string text, const std::string& prefix) {
    std::erase(text, '"');
    std::istringstream stream(text);
    std::vector<std::string> terms(std::istream_iterator<std::string>(stream), {});
    const size_t slash = terms.size() == 3 ? terms[1].find('/') : std::string::npos;
    if (slash != std::string::npos) {
        const std::vector<std::string> ends = {prefix + terms[0], prefix + terms[2]};
        const auto window = static_cast<Xapian::termcount>(std::stoul(terms[1].substr(slash + 1)) + 1);
        return {terms[1][0] == 'w' ? Query::OP_NEAR : Query::OP_PHRASE, ends.begin(), ends.end(), window};
    }
    for (std::string& term : terms) term.insert(0, prefix);
    return {Query::OP_PHRASE, terms.begin(), terms.end()};
}

Xapian::MSet match(const Xapian::Database& database, const std::string& text, Xapian::doccount shown) {
    Xapian::Enquire enquire(database);
    if (shown == 0) enquire.set_weighting_scheme(Xapian::BoolWeight());
    enquire.set_query(in_field(text, "") | in_field(text, "F"));
    return enquire.get_mset(0, shown, database.get_doccount());
}

}  // namespace

int main(int argument_count, char** arguments) try {
    if (argument_count != 4) return 2;
    const Xapian::Database database(arguments[1]);
    if (std::string(arguments[2]) == "rank") {
        const Xapian::MSet best = match(database, arguments[3], 10);
        for (auto hit = best.begin(); hit != best.end(); ++hit)
            std::cout << hit.get_document().get_data() << '\n';
        std::cout << best.get_matches_estimated() << '\n';
        return 0;
    }
    std::ifstream list(arguments[3]);
    for (std::string line; std::getline(list, line);)
        std::cout << match(database, line, 0).get_matches_estimated() << '\n';
    return 0;
} catch (const Xapian::Error& error) {
    std::cerr << error.get_description() << '\n';
    return 1;
}
