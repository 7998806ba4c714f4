#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "formats/outlook/mapi.h"

namespace windrow::formats::mapi {

struct Mailbox {
    std::string name;
    /// Empty if the data does not give one.
    std::string smtp;
    /// An address of another kind, such as Exchange's /O=ACME/CN=ANN, and that kind, such as EX.
    std::string other;
    std::string other_type;
};

/// The properties that together describe one person.
struct Role {
    Tag name;
    Tag type;
    Tag address;
    Tag smtp;
    Tag entry_id;
    Tag search_key;
};

namespace roles {
constexpr Role author{0x0042, 0x0064, 0x0065, 0x5D02, 0x0041, 0x003B};
/// Who sent it for the author. Mostly the same person.
constexpr Role sender{0x0C1A, 0x0C1E, 0x0C1F, 0x5D01, 0x0C19, 0x0C1D};
constexpr Role receiver{0x0040, 0x0075, 0x0076, 0x5D07, 0x003F, 0x0051};
/// Whom it was received for.
constexpr Role addressee{0x0044, 0x0077, 0x0078, 0x5D08, 0x0043, 0x0052};
/// A row of the recipient table.
constexpr Role recipient{0x3001, 0x3002, 0x3003, 0x39FE, 0x0FFF, 0x300B};
}  // namespace roles

constexpr Tag recipient_type = 0x0C15;
enum class RecipientType : uint8_t { originator, to, cc, bcc };
RecipientType type_of(const Properties& recipient);

/// Finds SMTP addresses, also for Exchange addresses that it has seen beside one.
class AddressBook {
  public:
    using Fallback = std::function<const AddressBook&()>;

    /// It asks for the fallback only when it meets an Exchange address that it does not know.
    explicit AddressBook(Fallback fallback = {}) : fallback_(std::move(fallback)) {}

    void learn_from(const Message& message);
    size_t size() const { return known_.size(); }

    Mailbox find(const Properties& properties, const Role& role) const;
    Mailbox find(std::string_view entry_id, std::string_view charset) const;
    /// The author, or else the sender.
    Mailbox author_of(const Message& message) const;

  private:
    void resolve(Mailbox& mailbox) const;

    Fallback fallback_;
    /// By Exchange address in lower case.
    std::unordered_map<std::string, std::string> known_;
};

}  // namespace windrow::formats::mapi
