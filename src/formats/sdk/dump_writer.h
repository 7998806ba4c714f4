#pragma once

#include <string>
#include <string_view>

#include "analysis/records/record_splitter.h"
#include "formats/sdk/json_inspector.h"

namespace windrow::formats {

/// Writes the pieces of a table, JSON or SQL as one body value: the text that they are, with escapes and
/// encoded values decoded, one record a line. The files in them become children.
class DumpWriter {
  public:
    DumpWriter(Sink& sink, analysis::Layout layout, const Schema& schema)
        : sink_(sink), layout_(layout), schema_(schema) {}

    void add(const analysis::TextPiece& piece);
    /// For text that needs no decoding. Call it only before the first piece.
    void write(std::string_view text);
    /// Throws Trouble if a value was too long to decode.
    void finish();

    /// From now on, short values of JSON are tried as base64 too.
    void expect_base64() { inspector_.expect_base64(); }

  private:
    bool holds_back(const analysis::TextPiece& piece);
    void release_held();
    void add_whole(const analysis::TextPiece& piece);
    std::string_view with_values_decoded(const analysis::TextPiece& piece);
    std::string_view with_escapes_decoded(const analysis::TextPiece& piece, std::string_view text);
    void append_on_one_line(std::string_view text);
    void flush();

    Sink& sink_;
    analysis::Layout layout_;
    const Schema& schema_;
    bool is_json_ = layout_ == analysis::Layout::json || layout_ == analysis::Layout::lines;
    EncodedFiles files_{sink_, schema_};
    JsonInspector inspector_{files_};
    bool has_begun_ = false;
    bool follows_oversize_ = false;
    /// Pieces of something long, which wait in case the next goes on with a value that they end in.
    std::string held_;
    bool held_has_sql_escapes_ = false;
    bool has_undecoded_value_ = false;
    std::string edited_;
    std::string unescaped_;
    std::string batch_;
};

}  // namespace windrow::formats
