#include "formats/outlook/pff_workarounds.h"

#if LIBPFF_VERSION == 20180714

#include <dlfcn.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "formats/outlook/interposition.h"
#include "formats/outlook/mapi.h"

// This version calls its private functions through the dynamic linker, which looks in this module first. So
// the functions below replace the library's own. Their signatures and layouts hold for this version only.
namespace windrow::formats::mapi {
namespace {

struct Node;

struct Block {
    std::array<uint64_t, 5> ids_and_data;
    /// As its trailer states it.
    uint32_t size;
    std::array<uint32_t, 2> expanded_size_and_checksum;
    uint8_t flags;
};

/// What the library would search lists for.
struct Tables {
    std::unordered_map<uint32_t, Node*> nodes;
    std::unordered_map<Node*, std::vector<Node*>> children;
    std::unordered_map<uint32_t, void*> named_properties;
    bool has_hidden_errors = false;
    bool has_bad_pages = false;
    bool has_bad_names = false;
    bool seeks_embedded_message = false;
};

std::optional<Tables> open_file;

Tables& tables() {
    return open_file ? *open_file : open_file.emplace();
}

template <class Function>
Function* original(Function* /*replacement*/, const char* name) {
    return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int libcdata_tree_node_get_value(void* node, uint32_t** descriptor, void* error);
int libcdata_tree_node_append_node(void* parent, void* node, void* error);

/// A node's value is a descriptor, which starts with the item's id.
static uint32_t id_of(void* node) {
    uint32_t* descriptor = nullptr;
    libcdata_tree_node_get_value(node, &descriptor, nullptr);
    return *descriptor;
}

/// The original walks all the siblings, to keep an order that nothing needs. Only the tree of items uses it.
int libcdata_tree_node_insert_node(void* parent, void* node, void* /*compare*/, uint8_t /*flags*/,
                                   void* error) {
    if (!tables().nodes.try_emplace(id_of(node), static_cast<Node*>(node)).second) return 0;
    tables().children[static_cast<Node*>(parent)].push_back(static_cast<Node*>(node));
    return libcdata_tree_node_append_node(parent, node, error);
}

/// The original walks the whole tree, for the parent of each item. It also takes any item of the store for an
/// embedded message with the same id, though such ids count only within their attachment.
int libpff_item_tree_get_tree_node_by_identifier(void* root, uint32_t id, void** node, void* /*error*/) {
    const auto found = tables().nodes.find(id);
    if (tables().seeks_embedded_message || (id != 0 && found == tables().nodes.end())) return 0;
    *node = id == 0 ? root : found->second;
    return 1;
}

/// The original walks a list, so listing a folder is quadratic.
int libcdata_tree_node_get_sub_node_by_index(void* parent, int index, void** node, void* error) {
    static const auto own = original(libcdata_tree_node_get_sub_node_by_index, __func__);
    const auto found = tables().children.find(static_cast<Node*>(parent));
    if (found == tables().children.end() || static_cast<size_t>(index) >= found->second.size())
        return own(parent, index, node, error);
    *node = found->second[index];
    return 1;
}

/// The original walks a list, for each named property of each item.
int libpff_name_to_id_map_entry_get_entry_by_identifier(void* list, uint32_t id, void** entry, void* error) {
    static const auto own = original(libpff_name_to_id_map_entry_get_entry_by_identifier, __func__);
    const auto [known, is_new] = tables().named_properties.try_emplace(id, nullptr);
    if (is_new) own(list, id, &known->second, error);
    *entry = known->second;
    return *entry != nullptr ? 1 : 0;
}

/// For a compressed block of an OST, the caller passes the size that it had before it was expanded. The size
/// is only a bound, and the block is the whole of an allocation.
int libpff_data_array_read(void* array, void* io, void* file, void* offsets, void* list, uint8_t recovered,
                           uint8_t* block, size_t /*size*/, void* error) {
    static const auto own = original(libpff_data_array_read, __func__);
    return own(array, io, file, offsets, list, recovered, block, ::malloc_usable_size(block), error);
}

/// The original seeks a deleted item's blocks only among deleted ones, but it may share some with live items.
int libpff_offsets_index_get_index_value_by_identifier(void* index, void* file, uint64_t id,
                                                       uint8_t recovered, int choice, void** value,
                                                       void* error) {
    static const auto own = original(libpff_offsets_index_get_index_value_by_identifier, __func__);
    if (recovered != 0 && own(index, file, id, 0, 0, value, error) == 1) return 1;
    return own(index, file, id, recovered, choice, value, error);
}

/// The original gives up on the whole store if the names of its properties are lost.
int libpff_name_to_id_map_read(void* list, void* io, void* file, void* descriptors, void* offsets,
                               void* error) {
    static const auto own = original(libpff_name_to_id_map_read, __func__);
    const bool had_errors = pff_take_hidden_error();
    const int result = own(list, io, file, descriptors, offsets, error);
    tables().has_bad_names = result < 0 || tables().has_hidden_errors;
    tables().has_hidden_errors = had_errors || tables().has_bad_names;
    tables().named_properties.clear();
    return std::max(result, 0);
}

/// The original takes a byte at a time, and a fifth of all the time.
int libfmapi_checksum_calculate_weak_crc32(uint32_t* sum, const char* bytes, size_t size, uint32_t start,
                                           void* /*error*/) {
    *sum = checksum({bytes, size}, start);
    return 1;
}

/// The original notes a wrong checksum, and nothing looks at the note. It takes a block whose trailer is
/// zeroed for a sound and empty one.
int libpff_data_block_read_file_io_handle(Block* block, void* file, int64_t offset, uint32_t size,
                                          uint8_t file_type, void* error) {
    static const auto own = original(libpff_data_block_read_file_io_handle, __func__);
    constexpr uint8_t wrong_checksum = 0x10;
    const int result = own(block, file, offset, size, file_type, error);
    tables().has_hidden_errors |= (block->flags & wrong_checksum) != 0 || (size > 0 && block->size == 0);
    return result;
}

/// The original ignores a wrong checksum on a page of an index.
int libpff_index_node_read_data(void* node, const char* page, size_t size, uint8_t file_type, void* error) {
    static const auto own = original(libpff_index_node_read_data, __func__);
    const int result = own(node, page, size, file_type, error);
    const bool is_ansi = file_type == LIBPFF_FILE_TYPE_32BIT;
    const size_t summed = is_ansi ? 500 : file_type == LIBPFF_FILE_TYPE_64BIT ? 496 : 4072;
    if (result == 1)
        tables().has_bad_pages |=
            checksum({page, summed}) != load<uint32_t>(page + summed + (is_ansi ? 8 : 4));
    return result;
}

/// Windrow asks for no error objects, so this is called only where the library drops an error and goes on.
void libcerror_error_free(void** error) {
    static const auto own = original(libcerror_error_free, __func__);
    tables().has_hidden_errors = true;
    if (error != nullptr) own(error);
}
}
#pragma GCC visibility pop

bool pff_is_mended() {
    static constexpr auto replaced = std::to_array<std::string_view>({
        "libcdata_tree_node_get_sub_node_by_index",
        "libcdata_tree_node_insert_node",
        "libcerror_error_free",
        "libfmapi_checksum_calculate_weak_crc32",
        "libpff_data_array_read",
        "libpff_data_block_read_file_io_handle",
        "libpff_index_node_read_data",
        "libpff_item_tree_get_tree_node_by_identifier",
        "libpff_name_to_id_map_entry_get_entry_by_identifier",
        "libpff_name_to_id_map_read",
        "libpff_offsets_index_get_index_value_by_identifier",
    });
    static const size_t in_effect =
        count_interposed(reinterpret_cast<const void*>(&libpff_get_version), replaced);
    if (in_effect == 0) return false;
    // The replacements rely on each other, and on this version's layouts.
    if (in_effect < replaced.size() || std::string_view(libpff_get_version()) != LIBPFF_VERSION_STRING)
        throw Trouble(Status::unsupported, "this build needs Debian's libpff " LIBPFF_VERSION_STRING);
    return true;
}

PffWorkarounds::PffWorkarounds() {
    // It throws before libpff can call a replacement that does not fit.
    pff_is_mended();
    open_file.reset();
}

PffWorkarounds::~PffWorkarounds() {
    open_file.reset();
}

bool pff_take_hidden_error() {
    return std::exchange(tables().has_hidden_errors, false);
}

bool pff_has_met_bad_pages() {
    return tables().has_bad_pages;
}

bool pff_has_bad_names() {
    return tables().has_bad_names;
}

bool pff_has_lost_value(const libpff_record_entry_t* entry) {
    struct Layout {
        std::array<uint64_t, 3> identifier;
        void* data;
        size_t size;
        int64_t offset;
        void* name;
        int code_page;
        uint8_t flags;
    };
    constexpr uint8_t missing_data = 1;
    return pff_is_mended() && (reinterpret_cast<const Layout*>(entry)->flags & missing_data) != 0;
}

int pff_get_embedded_message(libpff_item_t* attachment, libpff_item_t** message) {
    tables().seeks_embedded_message = true;
    const int result = libpff_attachment_get_item(attachment, message, nullptr);
    tables().seeks_embedded_message = false;
    return result;
}

}  // namespace windrow::formats::mapi

#else

namespace windrow::formats::mapi {

bool pff_is_mended() {
    return false;
}

PffWorkarounds::PffWorkarounds() = default;
PffWorkarounds::~PffWorkarounds() = default;

bool pff_take_hidden_error() {
    return false;
}

bool pff_has_met_bad_pages() {
    return false;
}

bool pff_has_bad_names() {
    return false;
}

bool pff_has_lost_value(const libpff_record_entry_t* /*entry*/) {
    return false;
}

int pff_get_embedded_message(libpff_item_t* attachment, libpff_item_t** message) {
    return libpff_attachment_get_item(attachment, message, nullptr);
}

}  // namespace windrow::formats::mapi

#endif
