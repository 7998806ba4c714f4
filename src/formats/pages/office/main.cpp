// windrow-office: a confined LibreOffice that converts documents to PDF, as order.h describes.

#define LOK_USE_UNSTABLE_API
#include <LibreOfficeKit/LibreOfficeKit.h>
#include <LibreOfficeKit/LibreOfficeKitEnums.h>
#include <LibreOfficeKit/LibreOfficeKitInit.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <memory>

#include "base/ascii.h"
#include "base/error.h"
#include "base/file.h"
#include "base/serial.h"
#include "formats/pages/confinement.h"
#include "formats/pages/office/clock.h"
#include "formats/pages/office/file_gate.h"
#include "formats/pages/office/order.h"
#include "formats/pages/office/profile.h"

namespace windrow::formats::office {
namespace {

std::string url_of(std::string_view path) {
    std::string url = "file://";
    for (const char c : path) {
        const bool is_plain = is_alphanumeric(c) || c == '/' || c == '.' || c == '-' || c == '_';
        url += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return url;
}

std::string pdf_options() {
    // Pictures are passed on at their own size, which is quicker and loses nothing.
    std::string json;
    for (const auto& [name, is_on] : {std::pair{"ExportNotes", true},
                                      {"ExportNotesPages", true},
                                      {"ExportHiddenSlides", true},
                                      {"ExportFormFields", false},
                                      {"ExportBookmarks", false},
                                      {"UseTaggedPDF", false},
                                      {"ReduceImageResolution", false}})
        json +=
            fmt::format(R"({}"{}":{{"type":"boolean","value":"{}"}})", json.empty() ? '{' : ',', name, is_on);
    return json + '}';
}

class Converter {
  public:
    Converter(LibreOfficeKit& kit, std::string folder, int replies)
        : kit_(kit), folder_(std::move(folder)), replies_(replies) {
        kit.pClass->setOptionalFeatures(&kit, LOK_FEATURE_DOCUMENT_PASSWORD);
        kit.pClass->registerCallback(
            &kit,
            [](int event, const char* url, void* self) {
                if (event == LOK_CALLBACK_DOCUMENT_PASSWORD) static_cast<Converter*>(self)->try_password(url);
            },
            this);
    }

    /// Documents are converted inside LibreOffice's own loop, so that its timers cannot race with them.
    void serve() {
        kit_.pClass->runLoop(
            &kit_, [](void* self, int wait) { return static_cast<Converter*>(self)->poll(wait); },
            [](void* /*self*/) {}, this);
    }

  private:
    int poll(int microseconds) {
        // An import that runs on another thread, as that of XLSX does, waits for it in this loop.
        constexpr unsigned pause = 500;
        if (is_converting_) {
            if (microseconds != 0) ::usleep(pause);
            return 0;
        }
        // Between documents, it frees what the last one has left.
        constexpr int most_chores = 100;
        if (microseconds == 0 && ++chores_ < most_chores) return 0;
        chores_ = 0;
        if (!std::exchange(has_started_, true)) reply({});
        std::string line;
        if (!std::getline(std::cin, line)) ::_exit(exit_done);
        order_ = unpack<Order>(from_hex(line).value_or(""));
        is_converting_ = true;
        reply(to_hex(pack(convert())));
        is_converting_ = false;
        return 0;
    }

    void reply(const std::string& line) const {
        if (::dprintf(replies_, "%s\n", line.c_str()) < 0) ::_exit(exit_failed);
    }

    /// LibreOffice asks again after a wrong one, until it is given none.
    void try_password(const char* url) {
        const bool has_more = passwords_asked_ < order_.passwords.size();
        kit_.pClass->setDocumentPassword(&kit_, url,
                                         has_more ? order_.passwords[passwords_asked_].c_str() : nullptr);
        ++passwords_asked_;
    }

    Receipt convert() {
        stop_clock_at(order_.time);
        passwords_asked_ = 0;
        // A field may show this path, so it is the same in every run.
        const std::string url = url_of("/proc/self/cwd/" + order_.name);
        const std::unique_ptr<LibreOfficeKitDocument, void (*)(LibreOfficeKitDocument*)> document(
            kit_.pClass->documentLoad(&kit_, url.c_str()),
            [](LibreOfficeKitDocument* loaded) { loaded->pClass->destroy(loaded); });
        if (!document) return {passwords_asked_ > order_.passwords.size() ? Result::locked : Result::unread};
        const LibreOfficeKitDocumentClass& methods = *document->pClass;
        const int type = methods.getDocumentType(document.get());
        if (type == LOK_DOCTYPE_TEXT)
            methods.postUnoCommand(document.get(), ".uno:ShowTrackedChanges",
                                   R"({"ShowTrackedChanges": {"type": "boolean", "value": "true"}})", false);
        const std::string result = url_of(join_path(folder_, result_name));
        if (methods.saveAs(document.get(), result.c_str(), "pdf", pdf_options().c_str()) == 0)
            return {Result::unwritten};
        if (type == LOK_DOCTYPE_PRESENTATION)
            return {Result::slides, static_cast<uint64_t>(methods.getParts(document.get()))};
        return {type == LOK_DOCTYPE_SPREADSHEET ? Result::sheets : Result::text};
    }

    LibreOfficeKit& kit_;
    std::string folder_;
    int replies_;
    bool has_started_ = false;
    bool is_converting_ = false;
    int chores_ = 0;
    Order order_;
    size_t passwords_asked_ = 0;
};

void run(const std::string& installation, const std::string& folder) {
    // LibreOffice prints things of its own.
    const int replies = ::dup(STDOUT_FILENO);
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    const std::string profile = join_path(folder, "profile");
    write_profile(profile);
    const std::string documents = join_path(folder, documents_folder);
    if (::chdir(documents.c_str()) != 0) throw SystemError("enter", documents);
    // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread yet.
    for (const char* name : {"HOME", "TMPDIR"}) ::setenv(name, folder.c_str(), 1);
    ::setenv("SAL_LOK_OPTIONS", "unipoll", 1);
    ::setenv("SAL_DISABLE_OPENCL", "1", 1);
    ::setenv("SAL_RAND_REPEATABLE", "1", 1);
    // Each rank has one core.
    ::setenv("MAX_CONCURRENCY", "1", 1);
    // NOLINTEND(concurrency-mt-unsafe)
    std::set<std::string> readable = system_paths();
    // Debian spreads the installation over several folders.
    readable.insert({parent_folder(installation), "/etc/libreoffice", "/usr/share/libreoffice",
                     "/var/lib/libreoffice", "/var/spool/libreoffice"});
    if (std::set<std::string> writable = {folder, "/dev/null"}; !confine_renderer(readable, writable)) {
        readable.merge(writable);
        open_only(readable);
    }
    LibreOfficeKit* kit = lok_init_2(installation.c_str(), url_of(profile).c_str());
    if (kit == nullptr) throw Error("cannot load LibreOffice from " + installation);
    if (!LIBREOFFICEKIT_HAS(kit, runLoop)) throw Error("this LibreOffice is too old");
    Converter(*kit, folder, replies).serve();
}

}  // namespace
}  // namespace windrow::formats::office

int main(int argument_count, char** arguments) {
    using namespace windrow;
    try {
        if (argument_count != 3) throw UsageError("this program is for `windrow` to start");
        formats::office::run(arguments[1], arguments[2]);
    } catch (const std::exception& error) {
        print_diagnostic(error.what());
        ::_exit(exit_status_for(error));
    }
    // Its loop ends only if it could not start. Its libraries may crash on the way out.
    ::_exit(exit_failed);
}
