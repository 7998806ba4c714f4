#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

// `windrow-office INSTALLATION FOLDER` keeps one LibreOffice running, with all its files in the folder. It
// prints an empty line once it has started. For each line of its input, which is a packed Order in hex, it
// converts a document and prints a packed Receipt in hex.
namespace windrow::formats::office {

/// In the folder.
constexpr std::string_view documents_folder = "documents";
constexpr std::string_view result_name = "result.pdf";

struct Order {
    /// Of a file among the documents.
    std::string name;
    /// What the clock shows meanwhile.
    int64_t time = 0;
    std::vector<std::string> passwords;

    auto members() { return std::tie(name, time, passwords); }
};

enum class Result : uint8_t { text, slides, sheets, locked, unread, unwritten };

struct Receipt {
    Result result = Result::unread;
    /// With the hidden ones.
    uint64_t slides = 0;

    auto members() { return std::tie(result, slides); }
};

}  // namespace windrow::formats::office
