// Xapian's write API: positions, but no stems, no term lists, no document data and no fsync.
#include <xapian.h>

#include <iterator>
#include <sstream>
#include <stdexcept>

#include "driver.h"

namespace peer {
namespace {

// Xapian's errors do not derive from std::exception, which is what the driver reports.
template <typename Action>
auto with_standard_errors(const Action& action) {
    try {
        return action();
    } catch (const Xapian::Error& error) {
        throw std::runtime_error(error.get_description());
    }
}

}  // namespace

void build_index(const std::vector<std::filesystem::path>& files, const std::filesystem::path& index) {
    with_standard_errors([&] {
        Xapian::WritableDatabase database(index,
                                          Xapian::DB_CREATE | Xapian::DB_NO_TERMLIST | Xapian::DB_NO_SYNC);
        Xapian::TermGenerator generator;
        for (const auto& file : files) {
            const Xapian::Document document;
            generator.set_document(document);
            generator.index_text(read_file(file));
            database.add_document(document);
        }
        database.commit();
    });
}

std::int64_t count_hits(const std::filesystem::path& index, const std::string& phrase) {
    std::istringstream stream(phrase);
    const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    return with_standard_errors([&] {
        const Xapian::Database database(index);
        Xapian::Enquire enquire(database);
        enquire.set_query(Xapian::Query(Xapian::Query::OP_PHRASE, words.begin(), words.end()));
        return enquire.get_mset(0, database.get_doccount()).size();
    });
}

std::int64_t count_documents(const std::filesystem::path& index) {
    return with_standard_errors([&] { return Xapian::Database(index).get_doccount(); });
}

std::string library_version() {
    return Xapian::version_string();
}

}  // namespace peer
