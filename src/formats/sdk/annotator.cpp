#include "formats/sdk/annotator.h"

#include <map>
#include <memory>
#include <unordered_set>

#include "base/ascii.h"
#include "base/quantity.h"
#include "extract/annotator/annotator.h"
#include "formats/sdk/forwarding_sink.h"
#include "formats/sdk/job_fields.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

class AnnotatingSink : public ForwardingSink {
  public:
    AnnotatingSink(Sink& sink, const ParseSettings& settings)
        : ForwardingSink(sink), settings_(settings), schema_(settings.schema) {}

    void begin_value(Field field) override {
        const FieldInfo info = schema_.info(field);
        is_prose_ = info.has(FieldInfo::shown) && info.indexing == Indexing::words;
        if (is_prose_ && !held_.empty() && !held_.ends_with('\n')) held_ += '\n';
        sink_.begin_value(field);
    }

    void text(std::string_view utf8) override {
        sink_.text(utf8);
        if (!is_prose_) return;
        held_ += utf8;
        if (held_.size() <= longest_) return;
        if (longest_ > extract::longest_piece) {
            outcome_ = {Status::partial, "a field with one value needs the whole text, which is over " +
                                             format_size(longest_)};
            held_.clear();
        }
        std::string_view rest = held_;
        for (size_t size = 0; rest.size() > longest_; rest.remove_prefix(size))
            show(rest.substr(0, size = extract::size_of_request(rest, longest_)));
        held_.erase(0, held_.size() - rest.size());
    }

    /// Gives the fields, and says whether they are all there.
    Outcome finish() {
        show(held_);
        FieldWriter writer(sink_);
        for (const FieldRule<std::string>& rule : rules()) {
            writer.write(rule, [&](const std::string& key) {
                for (const std::string& value : answers_[key].in_order) writer.add(value);
            });
        }
        if (outcome_.ok()) writer.finish();
        return outcome_;
    }

  private:
    struct Values {
        std::vector<std::string> in_order;
        std::unordered_set<std::string> seen;
    };

    const std::vector<FieldRule<std::string>>& rules() const {
        static const auto all = make_rules(schema_, schema_.fields, &JobField::annotator,
                                           [](const std::string& key) { return key; });
        return all;
    }

    void show(std::string_view text) {
        static std::unique_ptr<extract::Annotator> annotator;
        if (trim(text).empty() || !outcome_.ok()) return;
        if (const uint64_t seconds = extract::seconds_for(text); seconds > 0) sink_.allow_seconds(seconds);
        try {
            if (!annotator)
                annotator = std::make_unique<extract::Annotator>(settings_.annotator,
                                                                 settings_.annotator_environment);
            for (auto& [key, annotations] : annotator->ask(text)) {
                Values& values = answers_[key];
                for (extract::Annotation& each : annotations) {
                    if (values.seen.insert(each.text).second) values.in_order.push_back(std::move(each.text));
                }
            }
        } catch (const Trouble& trouble) {
            annotator.reset();
            outcome_ = {Status::partial, std::string("the annotator failed: ") + trouble.what()};
        }
    }

    const ParseSettings& settings_;
    const Schema& schema_;
    size_t longest_ = extract::longest_request(schema_.fields);
    bool is_prose_ = false;
    std::string held_;
    std::map<std::string, Values> answers_;
    Outcome outcome_;
};

}  // namespace

void annotate(const Input& input, Sink& sink, Parse parse) {
    AnnotatingSink annotating(sink, *input.settings);
    Outcome outcome;
    try {
        parse(input, annotating);
    } catch (const Trouble& trouble) {
        outcome = trouble.outcome();
    }
    const Outcome annotated = annotating.finish();
    if (outcome.ok()) outcome = annotated;
    if (!outcome.ok()) throw Trouble(outcome.status, outcome.reason);
}

}  // namespace windrow::formats
