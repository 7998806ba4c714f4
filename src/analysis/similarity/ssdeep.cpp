#include "analysis/similarity/ssdeep.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <memory>

#include "analysis/keys/cull_keys.h"
#include "base/ascii.h"
#include "base/checksum.h"
#include "base/error.h"
#include "base/parsing.h"
#include "model/meta.h"

namespace windrow::analysis {
namespace {

void* libfuzzy() {
    static void* const library = ::dlopen("libfuzzy.so.2", RTLD_NOW | RTLD_LOCAL);
    return library;
}

/// The types are those of fuzzy.h.
template <class Function>
Function* function_named(const char* name) {
    void* found = has_libfuzzy() ? ::dlsym(libfuzzy(), name) : nullptr;
    if (found == nullptr) throw Error("ssdeep hashes need the library libfuzzy, which is not installed");
    return reinterpret_cast<Function*>(found);
}

bool is_signature(std::string_view text) {
    constexpr size_t longest = 64;
    const auto is_base64 = [](char c) { return is_alphanumeric(c) || c == '+' || c == '/'; };
    return text.size() <= longest && std::ranges::all_of(text, is_base64);
}

/// libfuzzy does this before it compares.
std::string without_long_runs(std::string_view signature) {
    std::string kept;
    for (const char c : signature) {
        if (!kept.ends_with(std::string(3, c))) kept += c;
    }
    return kept;
}

}  // namespace

bool has_libfuzzy() {
    return libfuzzy() != nullptr;
}

std::string compute_ssdeep(const Content& content, const std::function<void()>& poll) {
    static const auto make = function_named<void*()>("fuzzy_new");
    static const auto set_size = function_named<int(void*, uint_least64_t)>("fuzzy_set_total_input_length");
    static const auto update = function_named<int(void*, const void*, size_t)>("fuzzy_update");
    static const auto digest = function_named<int(const void*, char*, unsigned)>("fuzzy_digest");
    static const auto release = function_named<void(void*)>("fuzzy_free");
    constexpr size_t longest_hash = 148;

    const std::unique_ptr<void, void (*)(void*)> state(make(), release);
    if (!state) throw std::bad_alloc();
    if (set_size(state.get(), content.size()) != 0) return {};
    content.for_each_chunk([&](std::string_view bytes) {
        update(state.get(), bytes.data(), bytes.size());
        if (bytes.size() == Content::chunk_size) poll();
    });
    std::array<char, longest_hash> hash{};
    return digest(state.get(), hash.data(), 0) == 0 ? hash.data() : "";
}

int compare_ssdeep(const std::string& first, const std::string& second) {
    static const auto compare = function_named<int(const char*, const char*)>("fuzzy_compare");
    return std::max(compare(first.c_str(), second.c_str()), 0);
}

std::string ssdeep_of(const Item& item) {
    if (item.meta.find("\"ssdeep\":") == std::string::npos) return {};
    const Meta meta = parse_meta(item.meta);
    const auto found = std::ranges::find(meta, ssdeep_property, &MetaField::name);
    return found == meta.end() || found->values.empty() ? std::string() : found->values[0];
}

/// A hash is a block size, a signature for that size, and one for twice that size. Hashes match only if they
/// are equal, or if their signatures for one size share seven characters in a row.
std::vector<std::string> ssdeep_keys(std::string_view hash) {
    constexpr size_t shared_size = 7;
    constexpr size_t key_bytes = 5;
    const size_t first = hash.find(':');
    const size_t second = hash.rfind(':');
    if (first == second) return {};
    const uint64_t block_size = exact_number<uint32_t>(hash.substr(0, first)).value_or(0);
    const std::array written = {hash.substr(first + 1, second - first - 1), hash.substr(second + 1)};
    if (block_size == 0 || !std::ranges::all_of(written, is_signature)) return {};

    std::vector<std::string> keys;
    const auto add = [&](std::string_view piece, uint64_t size) {
        const uint64_t mixed = hash64(piece, size);
        keys.push_back(make_key(CullKey::ssdeep, bytes_of(mixed).substr(0, key_bytes)));
    };
    const std::array signatures = {without_long_runs(written[0]), without_long_runs(written[1])};
    for (size_t number = 0; number < signatures.size(); ++number) {
        const std::string_view signature = signatures[number];
        for (size_t at = 0; at + shared_size <= signature.size(); ++at)
            add(signature.substr(at, shared_size), block_size << number);
    }
    if (keys.empty()) add(signatures[0] + ':' + signatures[1], block_size);
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    return keys;
}

}  // namespace windrow::analysis
