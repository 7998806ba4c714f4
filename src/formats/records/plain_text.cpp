// Plain text as records: its lines, paragraphs or sections.

#include <algorithm>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "extract/charset/line_decoder.h"
#include "extract/identify/record_types.h"
#include "formats/records/formats.h"
#include "formats/records/record_file.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

/// Passes each record on as it comes, so a record may have any length.
class TextSplitter {
  public:
    TextSplitter(const RecordRules& rules, RecordFile& file, Sink& sink)
        : rules_(rules), file_(file), sink_(sink) {}

    void feed(std::string_view text) {
        // Enough of a line to tell whether it is blank or a heading.
        constexpr size_t telling_size = 4096;
        while (!text.empty()) {
            const size_t size = std::min(text.find('\n'), text.size() - 1) + 1;
            line_ += text.substr(0, size);
            text.remove_prefix(size);
            if (line_.ends_with('\n') || line_.size() > telling_size) pass_on();
        }
    }

    void finish() {
        pass_on();
        end_record();
    }

  private:
    void pass_on() {
        const std::string_view words = trim(line_);
        const auto is_heading = [&](const std::string& start) { return words.starts_with(start); };
        if (is_at_line_start_ && (rules_.text == "line" || (rules_.text == "paragraph" && words.empty()) ||
                                  std::ranges::any_of(rules_.headings, is_heading)))
            end_record();
        if (!words.empty() && !std::exchange(is_in_record_, true)) file_.begin_record(offset_, "utf-8");
        if (is_in_record_) sink_.child_bytes(line_);
        offset_ += line_.size();
        is_at_line_start_ = line_.ends_with('\n');
        line_.clear();
    }

    void end_record() {
        if (std::exchange(is_in_record_, false)) sink_.end_child({});
    }

    const RecordRules& rules_;
    RecordFile& file_;
    Sink& sink_;
    std::string line_;
    /// In the decoded text.
    uint64_t offset_ = 0;
    bool is_at_line_start_ = true;
    bool is_in_record_ = false;
};

}  // namespace

void split_text(const Input& input, Sink& sink) {
    RecordFile file(input, sink, extract::types::text_record);
    TextSplitter splitter(input.settings->schema.records, file, sink);
    extract::LineDecoder decoder(input.charset, [&](std::string_view text) { splitter.feed(text); });
    for (; file.read_to(file.begin() + 1); file.drop_to(file.end())) decoder.feed(file.bytes(file.begin()));
    decoder.finish();
    splitter.finish();
    file.finish();
}

void parse_text_record(const Input& input, Sink& sink) {
    sink.begin_value(Field::body);
    extract::LineDecoder decoder("utf-8", [&](std::string_view text) { sink.text(text); });
    input.content.for_each_chunk([&](std::string_view bytes) { decoder.feed(bytes); });
    decoder.finish();
}

}  // namespace windrow::formats
