// Windows shortcuts, as in [MS-SHLLINK].
#include "formats/sdk/format_module.h"

#include <fmt/core.h>
#include <liblnk.h>

#include <memory>

#include "base/time.h"
#include "formats/builtin/text/readable_strings.h"
#include "formats/sdk/description.h"
#include "formats/sdk/program_file.h"
#include "formats/sdk/timestamps.h"

namespace windrow::formats {
namespace {

struct Property {
    int (*get_size)(liblnk_file_t*, size_t*, liblnk_error_t**);
    int (*get)(liblnk_file_t*, uint8_t*, size_t, liblnk_error_t**);
};

// Later versions of liblnk deprecate two of these, for functions that Debian 12's lacks.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#define PROPERTY(name) \
    { liblnk_file_get_utf8_##name##_size, liblnk_file_get_utf8_##name }
constexpr Property properties[] = {PROPERTY(local_path),        PROPERTY(network_path),
                                   PROPERTY(relative_path),     PROPERTY(command_line_arguments),
                                   PROPERTY(working_directory), PROPERTY(description),
                                   PROPERTY(icon_location),     PROPERTY(environment_variables_location),
                                   PROPERTY(volume_label),      PROPERTY(machine_identifier)};
#undef PROPERTY
#pragma GCC diagnostic pop

/// When its target was last changed.
void add_date(liblnk_file_t* link, Description& description) {
    uint64_t ticks = 0;
    liblnk_file_get_file_modification_time(link, &ticks, nullptr);
    const int64_t time = from_windows_time(ticks);
    if (time > 0) description.add_date(Field::date, format_utc(time));
}

void parse_shortcut(const Input& input, Sink& sink) {
    const ProgramFile item(input);
    liblnk_file_t* link = nullptr;
    if (liblnk_file_initialize(&link, nullptr) != 1) throw std::bad_alloc();
    const std::unique_ptr<liblnk_file_t, void (*)(liblnk_file_t*)> owner(
        link, [](liblnk_file_t* file) { liblnk_file_free(&file, nullptr); });
    const std::string path = fmt::format("/proc/self/fd/{}", item.file().descriptor());
    if (liblnk_file_open(link, path.c_str(), LIBLNK_OPEN_READ, nullptr) != 1)
        throw Trouble(Status::corrupt, "the shortcut is cut short or damaged");

    Description description;
    for (const auto& [get_size, get] : properties) {
        size_t size = 0;
        if (get_size(link, &size, nullptr) != 1) continue;
        std::string text(size, '\0');
        if (get(link, reinterpret_cast<uint8_t*>(text.data()), size, nullptr) == 1)
            description.add(Field::body, text);
    }
    add_date(link, description);
    description.write(sink);
    // liblnk does not decode the shell's list of folders or its properties, which may alone name the target.
    give_readable_strings(input, sink);
}

}  // namespace
}  // namespace windrow::formats

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow::formats;
    static constexpr Format list[] = {{"application/x-ms-shortcut", parse_shortcut}};
    *formats = list;
}
