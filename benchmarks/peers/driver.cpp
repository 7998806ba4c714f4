#include "driver.h"

#include <algorithm>
#include <fstream>
#include <iostream>
#include <stdexcept>

namespace fs = std::filesystem;

std::string peer::read_file(const fs::path& file) {
    std::string content(fs::file_size(file), '\0');
    std::ifstream stream(file, std::ios::binary);
    if (!stream.read(content.data(), static_cast<std::streamsize>(content.size()))) {
        throw std::runtime_error("cannot read " + file.string());
    }
    return content;
}

namespace {

std::vector<fs::path> files_in(const fs::path& folder) {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file()) files.push_back(entry.path());
    }
    std::sort(files.begin(), files.end());
    return files;
}

int run(const std::vector<std::string>& arguments) {
    const auto is_command = [&](const char* name, std::size_t operands) {
        return arguments.size() == operands + 1 && arguments[0] == name;
    };
    if (is_command("index", 2)) {
        peer::build_index(files_in(arguments[1]), arguments[2]);
    } else if (is_command("hits", 2)) {
        std::cout << peer::count_hits(arguments[1], arguments[2]) << '\n';
    } else if (is_command("documents", 1)) {
        std::cout << peer::count_documents(arguments[1]) << '\n';
    } else if (is_command("version", 0)) {
        std::cout << peer::library_version() << '\n';
    } else {
        std::cerr << "usage: index DATA INDEX | hits INDEX PHRASE | documents INDEX | version\n";
        return 2;
    }
    return 0;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        return run({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
