#pragma once

#include <string>
#include <string_view>

namespace windrow {

/// Finds the email addresses in UTF-8 text, in order.
class AddressScanner {
  public:
    explicit AddressScanner(std::string_view text);

    bool next();
    /// Case-folded, with a plain '@'.
    const std::string& address() const { return address_; }
    /// Where it lies in the text.
    size_t begin() const { return begin_; }
    size_t end() const { return end_; }

  private:
    bool take_plain(size_t sign);

    std::string_view text_;
    size_t next_sign_;
    size_t next_encoded_sign_;
    size_t begin_ = 0;
    size_t end_ = 0;
    std::string address_;
};

/// Whether what the scanner found from `begin` to `end` is likelier a password, as in
/// "https://ann:secret@example.org/" and "ann@example.org:P@ss.word". `previous_end` is of the address
/// before.
bool may_be_password(std::string_view text, size_t previous_end, size_t begin, size_t end);

/// Whether cutting a text just after this byte leaves every word and address as it was.
bool is_safe_cut_after(char byte);

}  // namespace windrow
