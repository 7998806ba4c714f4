// Hands documents to windrow-office.

#include <unistd.h>

#include <csignal>
#include <optional>

#include "base/error.h"
#include "base/serial.h"
#include "base/spawn.h"
#include "base/utf8.h"
#include "formats/pages/office/order.h"
#include "formats/pages/requests.h"
#include "formats/sdk/program.h"
#include "model/page_requests.h"
#include "model/parser_folder.h"

namespace windrow::formats {
namespace {

using office::Receipt;
using office::Result;

class Office {
  public:
    Office(const std::string& installation, const std::string& folder)
        : program_({.arguments = {sibling_program("windrow-office"), installation, folder},
                    .input_stream = &orders_.reader}) {
        orders_.reader = File();
        if (program_.read_line()) return;
        // It has seen no document yet, so its words can quote none.
        const std::string& errors = program_.errors();
        throw Trouble(Status::unsupported, errors.substr(0, errors.find('\n')));
    }

    Receipt convert(const office::Order& order) {
        std::signal(SIGPIPE, SIG_IGN);
        ::dprintf(orders_.writer.descriptor(), "%s\n", to_hex(pack(order)).c_str());
        const std::optional<std::string> line = program_.read_line();
        // After this status the rank starts a new parser, and that a new LibreOffice.
        if (!line) throw Trouble(Status::crashed, "LibreOffice crashed on it, or ran out of memory");
        return unpack<Receipt>(from_hex(*line).value_or(""));
    }

  private:
    Pipe orders_;
    Program program_;
};

std::string as_file_name(std::string_view name) {
    constexpr size_t longest = 200;
    if (name.size() > longest) name.remove_prefix(character_start(name, name.size() - longest));
    std::string safe(name);
    std::ranges::replace_if(
        safe, [](char c) { return c == '/' || (c >= 0 && c < ' '); }, '_');
    return safe.find_first_not_of('.') == std::string::npos ? "document" : safe;
}

void copy_to(const std::string& path, const Content& content) {
    File copy = File::create(path);
    uint64_t size = 0;
    content.for_each_chunk(
        [&](std::string_view bytes) { copy.write_at(std::exchange(size, size + bytes.size()), bytes); });
    copy.close();
}

pages::Form form_of(Result result) {
    switch (result) {
        case Result::text: return pages::Form::pdf;
        case Result::slides: return pages::Form::slides;
        case Result::sheets: return pages::Form::sheets;
        case Result::locked: throw Trouble(Status::encrypted, "LibreOffice cannot unlock it");
        case Result::unread: throw Trouble(Status::corrupt, "LibreOffice cannot read it");
        default: throw Trouble(Status::corrupt, "LibreOffice cannot print it");
    }
}

}  // namespace

void convert_with_office(const Input& input, Sink& sink) {
    const auto request = unpack<pages::OfficeRequest>(input.name);
    const std::string folder = canonical_path(parser_folder(input.settings->scratch, ::getpid()));
    const std::string documents = join_path(folder, office::documents_folder);
    static std::optional<Office> running;
    if (!running) {
        constexpr uint64_t seconds_to_start = 60;
        sink.allow_seconds(seconds_to_start);
        make_folders(documents);
        running.emplace(request.installation, folder);
    }
    // No document may find an earlier one.
    const std::string result = join_path(folder, office::result_name);
    remove_tree(result);
    for (const std::string& name : list_folder(documents)) remove_tree(join_path(documents, name));

    const office::Order order{as_file_name(request.name), request.time, input.settings->passwords};
    copy_to(join_path(documents, order.name), input.content);
    const Receipt receipt = running->convert(order);
    const pages::OfficeReply reply{form_of(receipt.result), receipt.slides};
    const File pdf = File::open_to_read(result);
    sink.begin_child({0});
    Content(pdf, pdf.size()).for_each_chunk([&](std::string_view bytes) { sink.child_bytes(bytes); });
    sink.end_child({});
    give_answer(1, pack(reply), sink);
}

}  // namespace windrow::formats
