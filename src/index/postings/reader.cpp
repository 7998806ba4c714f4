#include "index/postings/reader.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "index/postings/docid.h"

namespace windrow::index::glass {
namespace {

using namespace std::string_view_literals;

/// Returns the table's root from its description in the version file.
uint64_t read_root(ByteReader& in) {
    const uint64_t root = in.varint();
    for (int other_number = 0; other_number < 4; ++other_number) in.varint();
    in.counted();
    return root;
}

}  // namespace

DatabaseReader::DatabaseReader(const std::string& folder) : folder_(folder) {
    constexpr std::string_view magic = "\x0F\x0DXapian Glass\x04\x6E";
    constexpr size_t uuid_size = 16;
    const std::string path = join_path(folder, "iamglass");
    const std::string version = read_file(path);
    if (!version.starts_with(magic)) throw DamageError(path + " is damaged");
    ByteReader in(version);
    in.take(magic.size() + uuid_size);
    in.varint();
    postings_.emplace(join_path(folder, "postlist.glass"), read_root(in));
    read_root(in);  // Document data.
    read_root(in);  // Term lists.
    positions_root_ = read_root(in);
}

const MappedTable& DatabaseReader::positions() const {
    if (!positions_) positions_.emplace(join_path(folder_, "position.glass"), positions_root_);
    return *positions_;
}

bool DatabaseReader::has_term_starting(std::string_view prefix) const {
    TableCursor cursor(*postings_);
    cursor.seek(prefix);
    return cursor.key() == prefix || (cursor.next() && cursor.key().starts_with(prefix));
}

ListKey::ListKey(std::string_view name, bool is_term)
    // No term is so long, so what is cut finds nothing.
    : name_size_(std::min<size_t>(name.size(), 250)), docid_offset_(name_size_ + size_t{is_term}) {
    *std::copy_n(name.begin(), name_size_, bytes_.begin()) = '\0';
}

std::string_view ListKey::with(uint32_t docid) {
    return {bytes_.data(), write_sortable(&bytes_[docid_offset_], docid)};
}

uint32_t ListKey::docid_in(std::string_view key) const {
    if (key.size() < docid_offset_ + 2 || !key.starts_with({bytes_.data(), docid_offset_})) return 0;
    key.remove_prefix(docid_offset_);
    uint64_t docid = static_cast<unsigned char>(key[0]) & 0xFFU >> std::min<size_t>(key.size() - 1, 8);
    for (const unsigned char byte : key.substr(1)) docid = docid << 8 | byte;
    return static_cast<uint32_t>(docid);
}

PostingList::PostingList(const DatabaseReader& database, const ListKey& key)
    : cursor_(database.postings()), key_(key) {
    cursor_.seek(key_.name());
    if (cursor_.key() == key_.name() && !key_.name().empty()) read_chunk();
}

PostingList PostingList::of_lengths(const DatabaseReader& database) {
    return {database, ListKey("\0\xE0"sv, false)};
}

void PostingList::read_chunk() {
    // The writer keeps each chunk within one piece.
    std::string joined;
    chunk_ = ByteReader(cursor_.value(joined));
    if (cursor_.key() == key_.name()) {
        size_ = chunk_.varint();
        chunk_.varint();
        docid_ = static_cast<uint32_t>(chunk_.varint()) + 1;
    } else {
        docid_ = key_.docid_in(cursor_.key());
    }
    if (docid_ == 0 || !joined.empty()) cursor_.table().fail();
    is_last_chunk_ = chunk_.take(1) == "1";
    chunk_last_ = docid_ + static_cast<uint32_t>(chunk_.varint());
    count_ = static_cast<uint32_t>(chunk_.varint());
}

void PostingList::next_chunk() {
    if (is_last_chunk_) {
        docid_ = chunk_last_ = end;
        return;
    }
    if (!cursor_.next()) cursor_.table().fail();
    read_chunk();
}

void PostingList::skip_chunks(uint32_t wanted) {
    if (!is_last_chunk_) {
        cursor_.seek(key_.with(wanted));
        read_chunk();
    }
    if (wanted <= chunk_last_) return;
    chunk_ = ByteReader({});
    next_chunk();
}

uint32_t PositionList::open(uint32_t docid) {
    const std::string_view key = key_.with(docid);
    cursor_.seek(key);
    waiting_ = 0;
    if (cursor_.key() != key) return position_ = end;
    ByteReader in(cursor_.value(buffer_));
    const auto last = static_cast<uint32_t>(in.varint());
    if (in.done()) return position_ = last;
    bytes_ = in.rest();
    bit_ = place_ = 0;
    position_ = decode(last);
    ahead_[waiting_++] = {decode(last - position_) + 1, last};
    return position_;
}

uint32_t PositionList::next() {
    if (waiting_ == 0) return position_ = end;
    Known known = ahead_[--waiting_];
    while (known.place - place_ > 1) {
        ahead_[waiting_++] = known;
        const uint32_t half = (known.place - place_) / 2;
        known = {place_ + half,
                 position_ + half + decode(known.position - position_ - (known.place - place_) + 1)};
    }
    place_ = known.place;
    return position_ = known.position;
}

/// The inverse of BitWriter::code. The result is below `range`, whatever the bytes.
inline uint32_t PositionList::decode(uint64_t range) {
    const size_t byte = bit_ / 8;
    if (range == 0 || byte > bytes_.size()) cursor_.table().fail();
    uint64_t bits = 0;
    if (byte + sizeof bits <= bytes_.size()) {
        bits = load<uint64_t>(bytes_.data() + byte);
    } else {
        for (size_t at = bytes_.size(); at-- > byte;)
            bits = bits << 8 | static_cast<unsigned char>(bytes_[at]);
    }
    bits >>= bit_ % 8;

    const unsigned width = std::bit_width(range - 1);
    const uint64_t whole = uint64_t{1} << width;
    const uint64_t spare = whole - range;
    const uint64_t low = (range - spare) / 2;
    const uint64_t value = bits & (whole - 1) >> 1;
    const bool is_short = value >= low && spare > 0;
    const bool is_high = !is_short && (bits & whole >> 1) != 0;
    bit_ += width - unsigned{is_short};
    return static_cast<uint32_t>(value + (-uint64_t{is_high} & (low + spare)));
}

}  // namespace windrow::index::glass
