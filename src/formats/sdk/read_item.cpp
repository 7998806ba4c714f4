#include "formats/sdk/read_item.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/ascii.h"
#include "extract/identify/deleted_types.h"
#include "extract/identify/file_types.h"
#include "formats/builtin/archives/inner_sets.h"
#include "formats/builtin/archives/recycled_files.h"
#include "formats/builtin/text/plain_text.h"
#include "formats/builtin/text/readable_strings.h"
#include "formats/sdk/annotator.h"
#include "formats/sdk/forwarding_sink.h"
#include "formats/sdk/ole_parts.h"
#include "formats/sdk/program.h"
#include "formats/sdk/registry.h"
#include "formats/sdk/slicing.h"
#include "formats/sdk/unknown_data.h"
#include "model/fault_note.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

/// Notes whether a format gave any body, or a child that was not carved.
class WatchedSink : public ForwardingSink {
  public:
    using ForwardingSink::ForwardingSink;

    bool has_yielded() const { return has_yielded_; }

    void begin_value(Field field) override {
        in_body_ = field == Field::body;
        sink_.begin_value(field);
    }
    void text(std::string_view utf8) override {
        has_yielded_ |= in_body_ && !utf8.empty();
        sink_.text(utf8);
    }
    void begin_child(const Child& child) override {
        has_yielded_ |= std::ranges::count(child.values, flags::carved, &FieldValue::text) == 0;
        sink_.begin_child(child);
    }

  private:
    bool in_body_ = false;
    bool has_yielded_ = false;
};

/// The one that names the type, else the one with the longest pattern that fits.
const Converter* find_converter(const Input& input) {
    const Converter* best = nullptr;
    for (const Converter& converter : input.settings->converters) {
        if (converter.type == input.type) return &converter;
        if (extract::type_fits(input.type, converter.type) &&
            (best == nullptr || converter.type.size() > best->type.size()))
            best = &converter;
    }
    return best;
}

/// The read guard does not see the reads of a static program, nor most of those that stdio makes. So a
/// converter that has failed is also believed if it blames storage.
void check_for_storage_failure(const Program& program, const File& input) {
    const std::string errors = to_lower(program.errors());
    for (const int code : {EIO, ESTALE, ENOTCONN}) {
        if (const char* cause = ::strerrordesc_np(code); errors.find(to_lower(cause)) != std::string::npos)
            end_parser_for_fault(FaultNote::Kind::read, cause, path_of_descriptor(input.descriptor()).data());
    }
}

void convert(const Converter& converter, const Input& input, WatchedSink& sink) {
    const ProgramFile item(input);
    Invocation command{converter.command, &item.file()};
    std::ranges::replace(command.arguments, std::string("{}"), std::string(Program::file_path));
    Program program(command);
    PlainTextReader reader(sink, {});
    for (std::string_view bytes; !(bytes = program.read()).empty();) {
        // The reader holds text back, which would be lost if the program hung. UTF-16 cannot be cut at an LF.
        const size_t lines = bytes.find('\0') == std::string_view::npos ? bytes.rfind('\n') + 1 : 0;
        reader.feed(bytes.substr(0, lines));
        if (lines > 0 && program.has_paused()) reader.finish();
        reader.feed(bytes.substr(lines));
    }
    reader.finish();
    try {
        program.finish();
    } catch (const Trouble& trouble) {
        check_for_storage_failure(program, item.file());
        if (!sink.has_yielded()) throw;
        throw Trouble(Status::partial, trouble.what());
    }
}

/// Any other format would take Scope::pages for the whole.
bool has_pages(std::string_view type) {
    return type == "application/pdf" || type.starts_with("image/");
}

template <Parse Read>
void with_deleted_data(const Input& input, Sink& sink) {
    parse_and_carve([](const Input& item, Sink& out) { parse_with_recycle_bins(Read, item, out); }, input,
                    sink);
}

void read_unannotated(const Input& input, Sink& sink) {
    drop_kept_unless(input.identity);
    if (input.type == extract::types::strings) return end_with_readable_strings(input, sink);
    const Converter* converter = find_converter(input);
    if (!wants_outline(input)) {
        if (converter == nullptr && (input.scope != Scope::pages || has_pages(input.type)))
            parse_with_inner_sets(with_deleted_data<parse_as_typed>, input, sink);
        return;
    }
    WatchedSink watched(sink);
    try {
        if (converter != nullptr) return convert(*converter, input, watched);
        parse_with_inner_sets(with_deleted_data<parse_with_ole_parts>, input, watched);
    } catch (const Trouble& trouble) {
        const Status status = trouble.outcome().status;
        // Carving may have made these partial, though nothing else was read of them.
        const bool is_only_carved =
            input.deleted.carve && status == Status::partial &&
            (extract::is_unknown_data(input.type) || extract::is_disk_type(input.type));
        if (!watched.has_yielded() &&
            (status == Status::unsupported || status == Status::corrupt || is_only_carved))
            end_with_readable_strings(input, sink);
        throw;
    }
}

}  // namespace

void read_item(const Input& input, Sink& sink) {
    if (input.settings->annotator.empty() || !wants_outline(input)) return read_unannotated(input, sink);
    annotate(input, sink, read_unannotated);
}

}  // namespace windrow::formats
