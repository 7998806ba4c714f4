#include <zlib.h>

#include "extract/charset/charset.h"
#include "formats/archives/formats.h"
#include "formats/archives/rar_decoder.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

using Use = RarDecoder::Use;

void ignore(std::string_view /*bytes*/) {}

/// Stored members take no part in a solid run.
bool is_compressed(const RarMember& member) {
    return member.method != 0 && member.packed_size() > 0;
}

class RarReader {
  public:
    RarReader(const Input& input, Sink& sink)
        : settings_(*input.settings),
          sink_(sink),
          keys_(*input.settings, sink),
          archive_(input, sink, keys_) {}

    void read() {
        const std::vector<RarMember>& members = archive_.members();
        if (archive_.outcome().ok()) sink_.declare_children(members.size());
        for (size_t index = 0; index < members.size(); ++index) {
            const RarMember& member = members[index];
            sink_.begin_child(
                {.locator = index + 1,
                 .name = member.name.empty() ? "member-" + std::to_string(index + 1) : member.name,
                 .name_is_made_up = member.name.empty(),
                 .times = member.times});
            const bool continues = is_compressed(member) && member.is_solid && index > 0;
            // What follows a failure in a solid run cannot be read either.
            const Outcome outcome = continues && !run_outcome_.ok() ? run_outcome_ : give_bytes(index);
            if (is_compressed(member)) run_outcome_ = outcome;
            sink_.end_child(outcome);
        }
        throw_if_damaged(archive_.outcome(), !members.empty());
    }

  private:
    Outcome give_bytes(size_t index) {
        const RarMember& member = archive_.members()[index];
        if (!member.obstacle.ok()) return member.obstacle;
        if (member.size == 0 && !is_compressed(member)) return {};
        const bool continues = is_compressed(member) && member.is_solid && decoder_;
        if (member.lock && !continues &&
            !keys_.find_password(*member.lock, [&] { return unpack_alone(member, ignore).ok(); }))
            return needs_password();

        const Use give = [&](std::string_view bytes) { sink_.child_bytes(bytes); };
        if (member.is_link && !is_compressed(member)) {
            constexpr uint64_t longest_path = 4096;
            return {Status::unsupported,
                    "a symbolic link to " + extract::to_utf8(archive_.read_packed(
                                                member, 0, std::min(member.size, longest_path)))};
        }
        if (!is_compressed(member)) return unpack_alone(member, give);
        RarDecoder::Run run;
        if (!continues) {
            decoder_.reset();
            run = run_from(index);
            if (run.size() == 1) return unpack_alone(member, give);
        }
        return checked(member, give, [&](const Use& use) {
            if (!decoder_)
                decoder_.emplace(archive_, run,
                                 RarDecoder::suits_libarchive(archive_, run) ? nullptr : &settings_);
            decoder_->unpack(member, use);
        });
    }

    RarDecoder::Run run_from(size_t index) const {
        const std::vector<RarMember>& members = archive_.members();
        RarDecoder::Run run = {&members[index]};
        while (++index < members.size()) {
            const RarMember& member = members[index];
            if (!is_compressed(member)) continue;
            if (!member.is_solid || (member.lock && !run[0]->lock)) break;
            run.push_back(&member);
        }
        return run;
    }

    Outcome unpack_alone(const RarMember& member, const Use& give) {
        if (!is_compressed(member)) return checked(member, give, [&](const Use& use) { copy(member, use); });
        const auto decode = [&](const ParseSettings* for_unar, const Use& target) {
            return checked(member, target, [&](const Use& use) {
                RarDecoder(archive_, {&member}, for_unar).unpack(member, use);
            });
        };
        if (!RarDecoder::suits_libarchive(archive_, {&member})) return decode(&settings_, give);
        if (archive_.is_rar5()) return decode(nullptr, give);
        // It is small, and libarchive lacks some of RAR 4's filters.
        std::string held;
        Outcome outcome = decode(nullptr, [&](std::string_view bytes) { held += bytes; });
        if (!outcome.ok() && decode(&settings_, ignore).ok()) return decode(&settings_, give);
        give(held);
        return outcome;
    }

    void copy(const RarMember& member, const Use& use) {
        const uint64_t size = std::min(member.size, member.packed_size());
        for (uint64_t offset = 0; offset < size; offset += Content::chunk_size)
            use(archive_.read_packed(member, offset, std::min<uint64_t>(size - offset, Content::chunk_size)));
    }

    /// Passes to `give` what `unpack` yields, and says whether that was the member.
    Outcome checked(const RarMember& member, const Use& give, const std::function<void(const Use&)>& unpack) {
        uint64_t size = 0;
        uint32_t checksum = 0;
        Outcome outcome;
        try {
            unpack([&](std::string_view bytes) {
                size += bytes.size();
                checksum = crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
                give(bytes);
            });
        } catch (const Trouble& trouble) {
            outcome = trouble.outcome();
        }
        if (member.is_unfinished) return {Status::partial, "it is cut short, or a volume is missing"};
        if (!outcome.ok()) return outcome;
        if (size != member.size) return {Status::corrupt, "its data is damaged"};
        if (member.lock && member.lock->disguises_checksum)
            checksum = keys_.key_for(*member.lock).disguise(checksum);
        if (member.checksum.value_or(checksum) != checksum) return {Status::corrupt, "its checksum is wrong"};
        return {};
    }

    const ParseSettings& settings_;
    Sink& sink_;
    RarKeys keys_;
    RarArchive archive_;
    /// For the solid run in hand.
    std::optional<RarDecoder> decoder_;
    Outcome run_outcome_;
};

}  // namespace

void parse_rar(const Input& input, Sink& sink) {
    RarReader(input, sink).read();
}

}  // namespace windrow::formats
