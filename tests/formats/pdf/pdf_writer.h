#pragma once

#include <fmt/core.h>

#include <numeric>

#include "recorder.h"

namespace windrow {

inline std::string stream(const std::string& bytes, const std::string& entries = "") {
    return fmt::format("<< /Length {} {} >>\nstream\n{}\nendstream", bytes.size(), entries, bytes);
}

inline std::string line(int y, const std::string& text) {
    return fmt::format("BT /F 12 Tf 10 {} Td ({}) Tj ET\n", y, text);
}

/// A PDF of one page. The other objects are numbered from 5.
struct Pdf {
    std::string contents;
    std::string catalog;
    std::string page;
    std::string resources;
    std::string trailer;
    Strings objects;

    std::string bytes() const {
        Strings all = {
            "<< /Type /Catalog /Pages 2 0 R " + catalog + " >>", "<< /Type /Pages /Count 1 /Kids [3 0 R] >>",
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 200 100] /Contents 4 0 R " + page +
                " /Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> " +
                resources + " >> >>",
            stream(contents)};
        all.insert(all.end(), objects.begin(), objects.end());
        std::string file = "%PDF-1.7\n";
        std::string table = fmt::format("xref\n0 {}\n0000000000 65535 f \n", all.size() + 1);
        for (size_t at = 0; at < all.size(); ++at) {
            table += fmt::format("{:010} 00000 n \n", file.size());
            file += fmt::format("{} 0 obj\n{}\nendobj\n", at + 1, all[at]);
        }
        return fmt::format("{}{}trailer\n<< /Size {} /Root 1 0 R {} >>\nstartxref\n{}\n%%EOF\n", file, table,
                           all.size() + 1, trailer, file.size());
    }
};

/// Appends a revision in which one object is new or replaced.
inline std::string revised(const std::string& file, int number, const std::string& object) {
    const std::string body = fmt::format("{}{} 0 obj\n{}\nendobj\n", file, number, object);
    return fmt::format(
        "{}xref\n{} 1\n{:010} 00000 n \ntrailer\n<< /Size 20 /Root 1 0 R /Prev {} >>\nstartxref\n{}\n%%EOF\n",
        body, number, file.size(), std::stoi(file.substr(file.rfind("startxref") + 9)), body.size());
}

inline std::string replaced(std::string text, const std::string& old, const std::string& replacement) {
    return text.replace(text.find(old), old.size(), replacement);
}

inline std::string body_of(const Recorder& read) {
    const Strings values = read.of(Field::body);
    return std::accumulate(values.begin(), values.end(), std::string());
}

}  // namespace windrow
