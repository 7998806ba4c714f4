#include "review/production/native_writer.h"

#include <fmt/core.h>

#include <utility>

#include "extract/digest/digests.h"
#include "extract/digest/sha256.h"
#include "extract/identify/extensions.h"
#include "index/read/whole_text.h"
#include "model/chat_export.h"
#include "model/conversion_request.h"

namespace windrow::review {
namespace {

/// Writes the one child of a conversion.
class ConvertedFile : public extract::TypeSink {
  public:
    explicit ConvertedFile(const File& file) : file_(file) { digester_.reset(); }

    void child_bytes(std::string_view bytes) override {
        file_.write_at(std::exchange(size_, size_ + bytes.size()), bytes);
        digester_.update(bytes);
    }

    DeliveredNative finish(std::string_view extension) {
        return {std::string(extension), size_, digester_.finish()};
    }

  private:
    const File& file_;
    uint64_t size_ = 0;
    extract::Digester digester_;
};

}  // namespace

void copy_native(const Item& item, const Content& content, File file) {
    uint64_t size = 0;
    const auto write = [&](std::string_view chunk) {
        file.write_at(std::exchange(size, size + chunk.size()), chunk);
    };
    // The fetcher has checked the bytes, but a file is read a second time here, and may give others now.
    if (content.file() == nullptr) {
        content.for_each_chunk(write);
    } else if (extract::sha256_of(content, write) != item.digests.sha256) {
        throw Error(index::location_of(item) + " changed while it was being copied");
    }
    file.close();
}

void NativeWriter::write(PlannedDocument& document, const Item& item, const Content& content) {
    const Form& form = context_.form;
    if (form.mail_as_msg && document.is_stored_mail && convert(document, item, content, "msg")) return;
    if (form.chats_as_rsmf && item.type == chat_types::day && convert(document, item, content, "rsmf"))
        return;
    document.native = {extract::real_extension(item), item.size, item.digests};
    copy_native(item, content,
                context_.create(context_.path_for("NATIVES", document.number, document.native.extension)));
}

bool NativeWriter::convert(PlannedDocument& document, const Item& item, const Content& content,
                           std::string_view extension) {
    File file = context_.create(context_.path_for("NATIVES", document.number, extension));
    ConvertedFile converted(file);
    const std::string type = std::string(conversion_prefix).append(extension);
    const Outcome outcome =
        parser_.parse({.content = content, .type = type, .name = item.name()}, converted).outcome;
    file.close();
    if (outcome.status == Status::unreadable) throw Error(index::location_of(item) + ": " + outcome.reason);
    if (outcome.ok()) {
        document.native = converted.finish(extension);
        return true;
    }
    remove_tree(file.path());
    document.problems.push_back(
        fmt::format("it could not be written as {}, so it keeps its form: {}", extension, outcome.reason));
    return false;
}

}  // namespace windrow::review
