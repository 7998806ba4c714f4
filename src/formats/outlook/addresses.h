#pragma once

#include <array>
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
    /// No item states `smtp` as the address of `other`. It follows from a name or from Internet headers.
    bool is_inferred = false;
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
/// Whom a read receipt goes to, who made the item, and who last changed it.
constexpr std::array<Role, 3> bystanders = {Role{0x402B, 0x4029, 0x402A, 0x5D05, 0x0046, 0x0053},
                                            Role{0x3FF8, 0x4022, 0x4023, 0x5D0A, 0x3FF9, tags::none},
                                            Role{0x3FFA, 0x4024, 0x4025, 0x5D0B, 0x3FFB, tags::none}};
/// A contact's three addresses.
constexpr std::array<Role, 3> contact = {
    Role{0x048084, 0x048082, 0x048083, tags::none, 0x048085, tags::none},
    Role{0x048094, 0x048092, 0x048093, tags::none, 0x048095, tags::none},
    Role{0x0480A4, 0x0480A2, 0x0480A3, tags::none, 0x0480A5, tags::none}};
}  // namespace roles

constexpr Tag recipient_type = 0x0C15;
enum class RecipientType : uint8_t { originator, to, cc, bcc };
RecipientType type_of(const Properties& recipient);

/// Finds SMTP addresses, also for Exchange addresses that it has seen beside one.
class AddressBook {
  public:
    /// Takes an Exchange address in lower case.
    using Fallback = std::function<const AddressBook&(const std::string& wanted)>;

    /// It asks for the fallback only when it meets an Exchange address that it does not know.
    explicit AddressBook(Fallback fallback = {}) : fallback_(std::move(fallback)) {}

    void learn_from(const Message& message);
    /// Learns from weaker evidence, such as an account or a contact whose name is an address.
    void infer_from(const Message& message);
    /// The same from the headers that it arrived with.
    void infer_from_headers(const Message& message);
    /// Whether an item has stated the SMTP address for this Exchange address, in lower case.
    bool knows(const std::string& address) const { return known_.contains(address); }

    Mailbox find(const Properties& properties, const Role& role) const;
    Mailbox find(std::string_view entry_id, std::string_view charset) const;
    /// The author, or else the sender.
    Mailbox author_of(const Message& message) const;

  private:
    /// Notes the mailbox's own SMTP address, or else `smtp`. Returns whether one is still to be found.
    bool infer(Mailbox mailbox, std::string_view smtp = {});
    void resolve(Mailbox& mailbox) const;

    Fallback fallback_;
    /// By Exchange address in lower case.
    std::unordered_map<std::string, std::string> known_;
    std::unordered_map<std::string, std::string> inferred_;
};

}  // namespace windrow::formats::mapi
