#include "formats/sdk/annotator.h"

#include <rapidjson/document.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <map>
#include <memory>
#include <unordered_set>

#include "base/ascii.h"
#include "base/error.h"
#include "base/json.h"
#include "base/utf8.h"
#include "formats/sdk/forwarding_sink.h"
#include "formats/sdk/job_fields.h"
#include "formats/sdk/program.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

/// A request fits the socket's buffer, so that writing it never waits for a program that is itself writing.
constexpr size_t longest_text = size_t{32} << 10;

/// The program at work: a line of JSON in, a line of JSON out.
class Annotator {
  public:
    explicit Annotator(const std::vector<std::string>& command) {
        std::array<int, 2> ends{};
        if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
            throw SystemError("start", command[0]);
        requests_ = File(ends[0], command[0]);
        const File theirs(ends[1], command[0]);
        program_.emplace(Invocation{.arguments = command, .input_stream = &theirs});
    }

    /// Throws Trouble.
    rapidjson::Document ask(std::string_view text) {
        const std::string request = json_.begin_object().key("text").string(text).end_object().take() + '\n';
        // If it has gone, its missing answer says so.
        TEMP_FAILURE_RETRY(::send(requests_.descriptor(), request.data(), request.size(), MSG_NOSIGNAL));
        const std::optional<std::string> line = program_->read_line();
        if (!line)
            throw Trouble(Status::crashed, "it ended with exit status " + std::to_string(program_->wait()));
        rapidjson::Document answer;
        answer.Parse<rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag>(line->c_str());
        if (answer.HasParseError() || !answer.IsObject())
            throw Trouble(Status::crashed, "its answer is not one JSON object on a line");
        return answer;
    }

  private:
    File requests_;
    std::optional<Program> program_;
    JsonWriter json_;
};

class AnnotatingSink : public ForwardingSink {
  public:
    AnnotatingSink(Sink& sink, const ParseSettings& settings)
        : ForwardingSink(sink), command_(settings.annotator), schema_(settings.schema) {}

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
        std::string_view rest = held_;
        while (rest.size() > longest_text) {
            const std::string_view most = rest.substr(0, character_start(rest, longest_text));
            size_t size = most.rfind('\n') + 1;
            if (size < most.size() / 2) size = most.rfind(' ') + 1;
            if (size < most.size() / 2) size = most.size();
            show(rest.substr(0, size));
            rest.remove_prefix(size);
        }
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

        void add(const rapidjson::Value& value) {
            if (value.IsString() && seen.emplace(value.GetString()).second)
                in_order.emplace_back(value.GetString());
        }
    };

    const std::vector<FieldRule<std::string>>& rules() const {
        static const auto all = make_rules(schema_, schema_.fields, &JobField::annotator,
                                           [](const std::string& key) { return key; });
        return all;
    }

    void show(std::string_view text) {
        static std::unique_ptr<Annotator> annotator;
        // A tagger is slow beside a parser: a few thousand words a second.
        constexpr size_t bytes_in_a_second = 4096;
        if (trim(text).empty() || !outcome_.ok()) return;
        if (text.size() > bytes_in_a_second) sink_.allow_seconds(text.size() / bytes_in_a_second);
        try {
            if (!annotator) annotator = std::make_unique<Annotator>(command_);
            note(annotator->ask(text));
        } catch (const Trouble& trouble) {
            annotator.reset();
            outcome_ = {Status::partial, std::string("the annotator failed: ") + trouble.what()};
        }
    }

    void note(const rapidjson::Document& answer) {
        for (const auto& member : answer.GetObject()) {
            Values& values = answers_[member.name.GetString()];
            values.add(member.value);
            if (!member.value.IsArray()) continue;
            for (const rapidjson::Value& value : member.value.GetArray()) values.add(value);
        }
    }

    const std::vector<std::string>& command_;
    const Schema& schema_;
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
