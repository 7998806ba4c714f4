#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "model/item.h"
#include "pipeline/config/settings.h"

// How the server gets pictures of pages. It starts a worker with a PictureRequest, and then writes orders to
// its standard input. The worker answers each with a Picture. Both go as packed messages.
namespace windrow::pipeline {

struct PictureRequest {
    std::string index;
    Settings settings;

    auto members() { return std::tie(index, settings); }
};

struct PictureOrder {
    ItemId item;
    Hash<32> sha256;
    /// From 1. For 0, the pages are only counted.
    uint64_t page = 0;

    auto members() { return std::tie(item, sha256, page); }
};

struct Picture {
    uint64_t pages = 0;
    /// Why there are no pages, or what they lack.
    std::string problem = {};
    /// Empty if there is no such page.
    std::string jpeg = {};

    auto members() { return std::tie(pages, problem, jpeg); }
};

/// Returns false if the pipe's reader has gone.
bool send_message(int pipe, std::string_view message);
/// Nothing if the pipe's writer has gone.
std::optional<std::string> receive_message(int pipe);

}  // namespace windrow::pipeline
