#pragma once

#include <zlib.h>

#include <map>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace windrow {

template <class... Numbers>
std::string packed(Numbers... numbers) {
    return (std::string(bytes_of(numbers)) + ...);
}

inline uint32_t mapi_crc(std::string_view bytes) {
    return ~crc32_z(UINT32_MAX, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

/// Values by id and type, as in 0x0037001F.
using Values = std::map<uint32_t, std::string>;

/// Writes as much of a Unicode PST as a reader needs: [MS-PST] 2.2 and 2.3.
class StoreWriter {
  public:
    static constexpr uint32_t root_folder = 0x122;
    static constexpr size_t first_block = 0x4800;

    struct Node {
        uint64_t data = 0;
        uint64_t subnodes = 0;
    };

    uint64_t block(const std::string& bytes, uint64_t flags = 0) {
        const uint64_t id = ++block_count_ * 4 | flags;
        const auto size = static_cast<uint32_t>(bytes.size());
        blocks_.push_back(packed(id, file_.size(), uint64_t{size}));
        file_ += bytes;
        file_.resize((file_.size() + 16 + 63) / 64 * 64 - 16);
        file_ += packed(size, mapi_crc(bytes), id);
        return id;
    }

    /// A property context. A value of four bytes that is listed in `references` is the id of a subnode.
    uint64_t properties(const Values& values, const Values& references = {}) {
        std::vector<std::string> heap = {packed(uint32_t{0x000602B5}, uint32_t{0x40}), ""};
        Values all = values;
        all.insert(references.begin(), references.end());
        for (const auto& [tag, value] : all) {
            const bool is_inline = (tag & 0xFFFF) == 3 || references.contains(tag);
            if (!is_inline) heap.push_back(value);
            heap[1] += packed(static_cast<uint16_t>(tag >> 16), static_cast<uint16_t>(tag)) +
                       (is_inline ? value : packed(static_cast<uint32_t>(heap.size() << 5)));
        }
        return heap_block(0xBC, heap);
    }

    /// A table with only the column of ids, which must rise. It is one block, so it holds some 600.
    uint64_t table(const std::vector<uint32_t>& ids) {
        constexpr uint16_t four = 4;
        std::string index;
        std::string rows;
        for (uint32_t row = 0; row < ids.size(); ++row) {
            index += packed(ids[row], row);
            rows += packed(ids[row]) + '\x80';
        }
        return heap_block(0x7C, {packed(uint16_t{0x017C}, four, four, four, uint16_t{5}, 0x40, 0x80, 0) +
                                     packed(0x67F20003, uint16_t{0}, four),
                                 packed(0x000404B5, 0x60), index, rows});
    }

    uint64_t attachment_table(uint32_t id) { return table({id}); }

    uint64_t subnodes(const std::map<uint64_t, Node>& nodes) {
        std::string bytes = packed(uint16_t{2}, static_cast<uint16_t>(nodes.size()), 0);
        for (const auto& [id, node] : nodes) bytes += packed(id, node.data, node.subnodes);
        return block(bytes, 2);
    }

    void add(uint32_t id, uint32_t parent, Node node) {
        nodes_[id] = packed(uint64_t{id}, node.data, node.subnodes, uint64_t{parent});
    }

    /// The node and the last `blocks` blocks are listed only on pages that the indexes no longer use.
    void add_deleted(uint32_t id, uint32_t parent, Node node, ptrdiff_t blocks = 1) {
        tree({blocks_.end() - blocks, blocks_.end()}, 0x80);
        blocks_.erase(blocks_.end() - blocks, blocks_.end());
        tree({packed(uint64_t{id}, node.data, node.subnodes, uint64_t{parent})}, 0x81);
    }

    std::string finish() {
        std::vector<std::string> nodes;
        nodes.reserve(nodes_.size());
        for (const auto& [id, entry] : nodes_) nodes.push_back(entry);
        const std::string block_root = tree(blocks_, 0x80);
        const std::string node_root = tree(nodes, 0x81);
        put(0, "!BDN");
        put(8, "SM\x17");
        put(184, packed(file_.size()));
        put(216, node_root + block_root);
        put(512, "\x80");
        put(4, packed(mapi_crc(file_.substr(8, 471))));
        put(524, packed(mapi_crc(file_.substr(8, 516))));
        return file_;
    }

  private:
    void put(size_t at, const std::string& bytes) { file_.replace(at, bytes.size(), bytes); }

    uint64_t heap_block(uint8_t kind, const std::vector<std::string>& values) {
        constexpr size_t header_size = 12;
        std::string body;
        std::string map = packed(static_cast<uint32_t>(values.size()), uint16_t{header_size});
        for (const std::string& value : values) {
            body += value;
            map += packed(static_cast<uint16_t>(header_size + body.size()));
        }
        body.resize((body.size() + 1) / 2 * 2);
        const auto map_offset = static_cast<uint16_t>(header_size + body.size());
        return block(packed(map_offset, uint8_t{0xEC}, kind, 0x20, 0) + body + map);
    }

    /// Gives the id and offset of its root page.
    std::string tree(std::vector<std::string> entries, uint8_t type) {
        constexpr size_t room = 488;
        file_.resize((file_.size() + 511) / 512 * 512);
        for (uint8_t level = 0; level == 0 || entries.size() > 1; ++level) {
            const auto size = static_cast<uint8_t>(entries[0].size());
            const auto most = static_cast<uint8_t>(room / size);
            std::vector<std::string> above;
            for (size_t at = 0; at < entries.size();) {
                above.push_back(entries[at].substr(0, 8) + packed(file_.size(), file_.size()));
                std::string page;
                uint8_t count = 0;
                for (; count < most && at < entries.size(); ++count) page += entries[at++];
                page.resize(room);
                page += packed(count, most, size, level, 0);
                file_ += page + packed(type, type, uint16_t{0}, mapi_crc(page), file_.size());
            }
            entries = std::move(above);
        }
        return entries[0].substr(8);
    }

    /// The header, and then allocation maps that are not valid, so no space counts as free.
    std::string file_ = std::string(first_block, '\0');
    std::vector<std::string> blocks_;
    uint64_t block_count_ = 0;
    std::map<uint32_t, std::string> nodes_;
};

}  // namespace windrow
