#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "extract/charset/charset.h"
#include "formats/builtin/text/html_data_urls.h"
#include "formats/builtin/text/html_marks.h"
#include "formats/builtin/text/html_ruby.h"
#include "formats/builtin/text/html_tables.h"
#include "formats/builtin/text/html_tokenizer.h"
#include "formats/sdk/found_files.h"
#include "model/sink.h"

namespace windrow::formats {

/// Turns a stream of HTML into its text, as one body value. What would interrupt a phrase, such as alt text
/// and link targets, follows in values of its own. What no browser prints, such as comments, becomes headers.
class HtmlReader : private HtmlTokenizer::Handler {
  public:
    enum class Role : uint8_t {
        document,
        part,  ///< Of a message, which does not take its title and author: they are body text.
    };

    /// The files in its data: URLs go to `files`, which the caller must give after the item's other children.
    HtmlReader(Sink& sink, FoundFiles& files, std::string_view declared_charset, Role role);

    void feed(std::string_view bytes);
    void finish();

  private:
    struct Aside {
        Field field;
        std::string text;
    };

    void text(std::string_view text) override;
    bool wants_attributes(std::string_view tag_name) override;
    bool wants_attribute(std::string_view name) override;
    void tag(const HtmlTag& tag) override;
    void code(std::string_view text) override;
    void comment(std::string_view text) override;
    void end_comment() override;

    void start_decoding();
    void end_text();
    bool has_text() const { return body_begun_ || !body_.empty() || !marked_.plain().empty(); }
    void add_to_body(std::string_view text);
    void start_line_or_cell();
    void set_mark(Mark mark);
    void read_attributes(const HtmlTag& tag);
    void add_unprinted(std::string_view text);
    void end_unprinted();
    std::string text_of_inner_page(std::string_view html);
    void end_title();
    void set_aside(Field field, std::string_view text);
    void set_aside_header(std::string_view label, std::string_view text);
    void write_body();
    void write_asides();

    Sink& sink_;
    FoundFiles& files_;
    Role role_;
    /// How many frames and comments lie around this page.
    int depth_ = 0;
    std::string declared_charset_;
    /// The first bytes wait here until the charset is known.
    std::string head_;
    std::unique_ptr<extract::Decoder> decoder_;
    HtmlTokenizer tokenizer_{*this};
    DataUrlFinder data_urls_{files_};

    std::string body_;
    bool body_begun_ = false;
    /// The space or line end that is due before the next word, or 0.
    char separator_ = 0;
    bool preformatted_ = false;

    HtmlMarks marks_;
    /// The mark of `body_`. Text from before the mark last changed waits in `marked_`.
    Mark mark_ = Mark::none;
    MarkedText marked_;
    OtherReadings other_readings_;
    /// Whether the last thing read was the end of a <del> or an <ins>.
    bool is_after_edit_ = false;
    bool has_hidden_text_ = false;
    bool has_deleted_text_ = false;

    HtmlTables tables_;
    /// Where the last text stands.
    uint64_t last_row_ = 0;
    size_t last_column_ = 0;
    /// Each tag adds a few, so that wide gaps cannot make the text grow faster than the page.
    size_t spare_tabs_ = size_t{1} << 16;

    HtmlRuby ruby_;

    /// The comment or the block of data that is being read, and the label of its header.
    std::string unprinted_;
    std::string_view unprinted_label_;

    std::string title_;
    bool in_title_ = false;
    bool had_title_ = false;
    std::vector<Aside> asides_;
    size_t aside_bytes_ = 0;
};

}  // namespace windrow::formats
