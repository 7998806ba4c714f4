#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

#include "formats/chats/days.h"

namespace windrow::formats::chats {

/// What a platform's reader gets: one file, whose messages it adds to `days`.
struct ChatFile {
    const Content& content;
    /// Within the export.
    std::string_view path;
    /// The name of the archive that holds it, if it is read with one.
    std::string_view archive_name;
    const ParseSettings& settings;
    ExportFiles& files;
    Days& days;

    std::string_view folder() const { return folder_of(path); }
};

// Each of these is in the file of its platform's name.
void read_slack(const ChatFile& file);
void read_teams(const ChatFile& file);
void read_telegram(const ChatFile& file);
void read_facebook(const ChatFile& file);
void read_whatsapp(const ChatFile& file);
void read_sms(const ChatFile& file);
void read_rsmf_manifest(const ChatFile& file);

}  // namespace windrow::formats::chats
