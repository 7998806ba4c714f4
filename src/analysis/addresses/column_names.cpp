#include "analysis/addresses/column_names.h"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "base/ascii.h"

namespace windrow::analysis {
namespace {

constexpr size_t longest_name = 40;

}  // namespace

ColumnRole role_of_column(std::string_view name) {
    if (name.size() > longest_name || name.find('@') != name.npos) return ColumnRole::unknown;
    std::array<char, longest_name> buffer;
    size_t size = 0;
    for (const char c : name) {
        if (is_letter(c) || !is_ascii(c)) buffer[size++] = to_lower(c);
    }
    const std::string_view letters(buffer.data(), size);
    using Words = std::initializer_list<std::string_view>;
    const auto ends_with = [&](Words words) {
        return std::ranges::any_of(words, [&](std::string_view word) { return letters.ends_with(word); });
    };
    const auto is = [&](Words words) { return std::ranges::find(words, letters) != words.end(); };

    // These are common passwords.
    if (is({"gmail", "hotmail", "mymail"})) return ColumnRole::unknown;
    // The last word decides between "password_reset_email" and "email_password".
    if (ends_with({"mail", "mails", "mailaddress", "mailaddresses", "mailadresse", "correo", "courriel"}))
        return ColumnRole::address;
    if (letters.find("passw") != letters.npos || is({"pass", "pw", "plain", "plaintext", "secret"}) ||
        ends_with({"userpass", "mailpass", "oldpass", "newpass", "passphrase", "passcode", "pwd", "kennwort",
                   "motdepasse", "contraseña", "contrasena", "senha", "wachtwoord", "пароль", "密码"}))
        return ColumnRole::password;
    return is({"login", "user", "username", "account", "contact"}) ? ColumnRole::login : ColumnRole::unknown;
}

std::string_view label_before(std::string_view text, size_t at) {
    constexpr size_t reach = 128;
    text = text.substr(at - std::min(at, reach), std::min(at, reach));
    const auto drop_while = [&](auto belongs) {
        while (!text.empty() && belongs(text.back())) text.remove_suffix(1);
    };
    const auto is_padding = [](char c) { return c == ' ' || c == '\t' || c == '"' || c == '\'' || c == '>'; };
    drop_while([](char c) { return std::string_view(" \t\n\"':=,;|&").find(c) == std::string_view::npos; });
    drop_while(is_padding);
    if (!text.ends_with(':') && !text.ends_with('=')) return {};
    text.remove_suffix(1);
    drop_while([&](char c) { return is_padding(c) || c == '`' || c == ']'; });
    const char* end = text.end();
    drop_while([](char c) { return is_alphanumeric(c) || c == '_' || !is_ascii(c); });
    return {text.end(), end};
}

}  // namespace windrow::analysis
