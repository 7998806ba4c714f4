#include <fmt/core.h>

#include <memory>
#include <semaphore>

#include "base/ascii.h"
#include "base/utf8.h"
#include "serve/child.h"
#include "serve/items.h"

namespace windrow {
namespace {

/// Each download is a process, which may unpack a large archive.
class Turn {
  public:
    Turn() {
        if (!turns().try_acquire_for(std::chrono::seconds(10)))
            throw HttpError(Http::unavailable, "too many downloads are under way; try again");
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { turns().release(); }

  private:
    static std::counting_semaphore<>& turns() {
        static std::counting_semaphore<> left(8);
        return left;
    }
};

struct Download {
    Turn turn;
    Child child;
};

/// For a header, as RFC 8187 has it.
std::string encode_file_name(std::string_view name) {
    constexpr size_t longest = 200;
    const std::string shown = printable_line(name);
    std::string encoded = "UTF-8''";
    for (char c : shown.substr(character_start(shown, std::max(shown.size(), longest) - longest))) {
        if (c == '\\') c = '_';
        const bool is_plain = is_alphanumeric(c) || c == '.' || c == '-' || c == '_';
        encoded += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return encoded;
}

}  // namespace

Response get_native(const std::string& index, const Item& item, const std::string& passwords) {
    require_stored_text();
    std::vector<std::string> words = {sibling_program("windrow"), "show", index, item.id.hex(), "--native"};
    if (!passwords.empty()) words.push_back("--passwords=" + passwords);
    const std::shared_ptr<Download> download(new Download{{}, Child(words)});
    try {
        // It checks the hash before it writes a byte.
        download->child.wait_for_output();
    } catch (const Error& error) {
        throw HttpError(Http::conflict, error.what());
    }
    std::string name(item.name());
    if (item.type == "message/rfc822" && !to_lower(name).ends_with(".eml")) name += ".eml";
    return {.type = "application/octet-stream",
            .headers = {{"Content-Disposition", "attachment; filename*=" + encode_file_name(name)}},
            .stream = [download](std::span<char> buffer) { return download->child.read(buffer); },
            .stream_size = item.size};
}

}  // namespace windrow
