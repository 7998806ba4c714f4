// libxml2's SAX parser, its fastest, feeding Xapian's write API with the fields of jobs/medline.toml.
// It has positions, but no stems, term lists, stored text, digests, replacing of records or fsync.
//
//     medline-peer index INDEX FILE...
//     medline-peer count INDEX [WORD...]     the records, or those with this phrase in their titles
#include <libxml/parser.h>
#include <xapian.h>

#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace {

enum class Use { words, exact, year };

struct Rule {
    std::string_view parent;
    Use use;
    std::string prefix;
};

const std::unordered_map<std::string_view, Rule> rules = {
    {"PMID", {"MedlineCitation", Use::exact, "Q"}}, {"ArticleTitle", {"Article", Use::words, "S"}},
    {"LastName", {"Author", Use::words, "A"}},      {"ForeName", {"Author", Use::words, "A"}},
    {"Year", {"PubDate", Use::year, ""}},           {"AbstractText", {"Abstract", Use::words, ""}},
    {"Title", {"Journal", Use::words, "XJ"}},       {"DescriptorName", {"MeshHeading", Use::words, "XM"}},
    {"Keyword", {"KeywordList", Use::words, "K"}},  {"Language", {"Article", Use::exact, "L"}},
};

class Indexer {
  public:
    explicit Indexer(const std::string& index)
        : database_(index, Xapian::DB_CREATE | Xapian::DB_NO_TERMLIST | Xapian::DB_NO_SYNC) {
        generator_.set_document(document_);
    }

    bool read(const std::string& file) {
        xmlSAXHandler handler{};
        handler.initialized = XML_SAX2_MAGIC;
        handler.startElementNs = [](void* self, const xmlChar* name, const xmlChar*, const xmlChar*, int,
                                    const xmlChar**, int, int, const xmlChar**) {
            static_cast<Indexer*>(self)->start(reinterpret_cast<const char*>(name));
        };
        handler.endElementNs = [](void* self, const xmlChar*, const xmlChar*, const xmlChar*) {
            static_cast<Indexer*>(self)->end();
        };
        handler.characters = [](void* self, const xmlChar* text, int size) {
            Indexer& indexer = *static_cast<Indexer*>(self);
            if (indexer.rule_ != nullptr) indexer.text_.append(reinterpret_cast<const char*>(text), size);
        };
        // It unpacks gzip itself.
        return xmlSAXUserParseFile(&handler, this, file.c_str()) == 0;
    }

    void commit() { database_.commit(); }

  private:
    void start(std::string_view name) {
        const auto found = rule_ == nullptr && !open_.empty() ? rules.find(name) : rules.end();
        if (found != rules.end() && found->second.parent == open_.back()) {
            rule_ = &found->second;
            rule_depth_ = open_.size();
        }
        open_.push_back(name);
    }

    void end() {
        open_.pop_back();
        if (rule_ != nullptr && open_.size() == rule_depth_) add_value();
        if (open_.size() != 1) return;
        database_.add_document(document_);
        document_ = Xapian::Document();
        generator_.set_document(document_);
    }

    void add_value() {
        if (rule_->use == Use::exact) document_.add_boolean_term(rule_->prefix + text_);
        if (rule_->use == Use::year)
            document_.add_value(0, Xapian::sortable_serialise(std::atof(text_.c_str())));
        if (rule_->use == Use::words) generator_.index_text(text_, 1, rule_->prefix);
        generator_.increase_termpos();
        text_.clear();
        rule_ = nullptr;
    }

    Xapian::WritableDatabase database_;
    Xapian::TermGenerator generator_;
    Xapian::Document document_;
    std::vector<std::string_view> open_;
    const Rule* rule_ = nullptr;
    size_t rule_depth_ = 0;
    std::string text_;
};

size_t count(const std::string& index, std::vector<std::string> words) {
    const Xapian::Database database(index);
    if (words.empty()) return database.get_doccount();
    for (std::string& word : words) word.insert(0, "S");
    Xapian::Enquire enquire(database);
    enquire.set_query(Xapian::Query(Xapian::Query::OP_PHRASE, words.begin(), words.end()));
    return enquire.get_mset(0, database.get_doccount()).size();
}

}  // namespace

int main(int argument_count, char** arguments) try {
    if (argument_count < 3) return EXIT_FAILURE;
    const std::vector<std::string> rest(arguments + 3, arguments + argument_count);
    if (std::string_view(arguments[1]) == "count") {
        std::cout << count(arguments[2], rest) << '\n';
        return EXIT_SUCCESS;
    }
    Indexer indexer(arguments[2]);
    for (const std::string& file : rest) {
        if (!indexer.read(file)) return EXIT_FAILURE;
    }
    indexer.commit();
} catch (const Xapian::Error& error) {
    std::cerr << error.get_description() << '\n';
    return EXIT_FAILURE;
}
