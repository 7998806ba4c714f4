#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/padded.h"

namespace windrow::analysis {

/// Finds the email addresses in UTF-8 text, in order.
class AddressScanner {
  public:
    explicit AddressScanner(std::string_view text);
    AddressScanner(const AddressScanner&) = delete;
    AddressScanner& operator=(const AddressScanner&) = delete;

    bool next();
    /// Case-folded, with a plain '@'. Valid until the next call.
    PaddedView address() const { return address_; }
    PaddedView local_part() const { return address_.first(local_size_); }
    PaddedView domain() const { return address_.from(local_size_ + 1); }
    /// As in ann+shop@example.org.
    bool has_tag() const { return has_tag_; }
    /// Where it lies in the text.
    size_t begin() const { return begin_; }
    size_t end() const { return end_; }

  private:
    bool take_plain(size_t sign);
    bool take_any(size_t sign, size_t domain);

    std::string_view text_;
    size_t next_sign_;
    size_t next_encoded_sign_;
    size_t begin_ = 0;
    size_t end_ = 0;
    PaddedView address_{nullptr, 0};
    size_t local_size_ = 0;
    bool has_tag_ = false;
    /// The address is in one of these.
    std::array<char, 2 * padding> plain_;
    std::string other_;
};

/// Whether the last label of a domain is a country's, or one such as "com".
bool is_usual_ending(std::string_view label);

/// Whether what the scanner found from `begin` to `end` is a password and a host, as in
/// "https://ann:secret@example.org/".
bool is_password_in_url(std::string_view text, size_t begin, size_t end);

/// Whether cutting a text just after this byte leaves every word and address as it was.
bool is_safe_cut_after(char byte);

}  // namespace windrow::analysis
