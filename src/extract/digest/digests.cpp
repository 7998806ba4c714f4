#include "extract/digest/digests.h"

// Only OpenSSL's older calls have a state that can be saved, and hashing a terabyte takes an hour.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md5.h>
#include <openssl/sha.h>

#include <algorithm>
#include <tuple>

#include "base/bytes.h"
#include "extract/digest/joint_digests.h"

namespace windrow::extract {
namespace {

ItemId make_id(std::string_view seed) {
    SHA256_CTX context;
    SHA256_Init(&context);
    SHA256_Update(&context, seed.data(), seed.size());
    Hash<32> digest;
    SHA256_Final(digest.value.data(), &context);
    return load<ItemId>(digest.bytes().data());
}

}  // namespace

struct Digester::State {
    void update_together(std::string_view blocks) {
        DigestWords words{{md5.A, md5.B, md5.C, md5.D}, {sha1.h0, sha1.h1, sha1.h2, sha1.h3, sha1.h4}};
        std::ranges::copy(sha256.h, words.sha256.begin());
        digest_together(words, blocks);
        std::tie(md5.A, md5.B, md5.C, md5.D) = std::tuple_cat(words.md5);
        std::tie(sha1.h0, sha1.h1, sha1.h2, sha1.h3, sha1.h4) = std::tuple_cat(words.sha1);
        std::ranges::copy(words.sha256, sha256.h);
        size += blocks.size();
        md5.Nl = sha1.Nl = sha256.Nl = static_cast<uint32_t>(size << 3);
        md5.Nh = sha1.Nh = sha256.Nh = static_cast<uint32_t>(size >> 29);
    }

    uint64_t size;
    MD5_CTX md5;
    SHA_CTX sha1;
    SHA256_CTX sha256;
};

Digester::Digester() : state_(std::make_unique<State>()) {
    reset();
}

Digester::~Digester() = default;

void Digester::reset(std::string_view state) {
    if (state.size() == sizeof(State)) {
        *state_ = load<State>(state.data());
        return;
    }
    state_->size = 0;
    MD5_Init(&state_->md5);
    SHA1_Init(&state_->sha1);
    SHA256_Init(&state_->sha256);
}

void Digester::update(std::string_view bytes) {
    if (state_->size % digest_block_size == 0 && can_digest_together()) {
        const size_t whole = bytes.size() / digest_block_size * digest_block_size;
        state_->update_together(bytes.substr(0, whole));
        bytes.remove_prefix(whole);
    }
    state_->size += bytes.size();
    MD5_Update(&state_->md5, bytes.data(), bytes.size());
    SHA1_Update(&state_->sha1, bytes.data(), bytes.size());
    SHA256_Update(&state_->sha256, bytes.data(), bytes.size());
}

uint64_t Digester::size() const {
    return state_->size;
}

std::string Digester::state() const {
    return {reinterpret_cast<const char*>(state_.get()), sizeof(State)};
}

Digests Digester::finish() {
    Digests digests;
    MD5_Final(digests.md5.value.data(), &state_->md5);
    SHA1_Final(digests.sha1.value.data(), &state_->sha1);
    SHA256_Final(digests.sha256.value.data(), &state_->sha256);
    return digests;
}

ItemId source_id(std::string_view source) {
    return make_id(std::string("S") += source);
}

ItemId child_id(const ItemId& parent, uint64_t locator) {
    return make_id((std::string("C") += parent.bytes()) += bytes_of(locator));
}

}  // namespace windrow::extract
