#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "extract/charset/charset.h"
#include "formats/builtin/text/html_tokenizer.h"
#include "model/sink.h"

namespace windrow::formats {

/// Turns a stream of HTML into its visible text, as one body value. What would interrupt a phrase, such as
/// alt text and link targets, follows in values of its own.
class HtmlReader : private HtmlTokenizer::Handler {
  public:
    enum class Role : uint8_t {
        document,
        part,  ///< Of a message, which does not take its title and author: they are body text.
    };

    HtmlReader(Sink& sink, std::string_view declared_charset, Role role);

    void feed(std::string_view bytes);
    void finish();

  private:
    struct Aside {
        Field field;
        std::string text;
    };

    void text(std::string_view text) override;
    bool wants_attributes(std::string_view tag_name) override;
    void tag(const HtmlTag& tag) override;

    void start_decoding();
    void read_attributes(const HtmlTag& tag);
    void end_title();
    void set_aside(Field field, std::string_view text);
    void write_body();
    void write_asides();

    Sink& sink_;
    Role role_;
    std::string declared_charset_;
    /// The first bytes wait here until the charset is known.
    std::string head_;
    std::unique_ptr<extract::Decoder> decoder_;
    HtmlTokenizer tokenizer_{*this};

    std::string body_;
    bool body_begun_ = false;
    /// The space or line end that is due before the next word, or 0.
    char separator_ = 0;
    bool preformatted_ = false;

    std::string title_;
    bool in_title_ = false;
    bool had_title_ = false;
    std::vector<Aside> asides_;
    size_t aside_bytes_ = 0;
};

}  // namespace windrow::formats
