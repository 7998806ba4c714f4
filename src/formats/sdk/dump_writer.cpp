#include "formats/sdk/dump_writer.h"

#include <algorithm>
#include <utility>

#include "analysis/addresses/addresses.h"
#include "analysis/records/encoded_values.h"
#include "analysis/records/record_marks.h"
#include "formats/sdk/escapes.h"
#include "formats/sdk/sql_hex.h"

namespace windrow::formats {
namespace {

using analysis::Layout;
using analysis::TextPiece;
using Kind = TextPiece::Kind;

constexpr size_t npos = std::string_view::npos;
constexpr size_t sample_size = 64;

bool may_be_encoded(std::string_view sample) {
    return sample.size() == sample_size &&
           std::ranges::all_of(sample, [](char c) { return analysis::is_base64_digit(c) != 0 || c == '\\'; });
}

}  // namespace

void DumpWriter::add(const TextPiece& piece) {
    if ((piece.kind == Kind::oversize || !held_.empty()) && holds_back(piece)) return;
    add_whole(piece);
}

void DumpWriter::write(std::string_view text) {
    if (!std::exchange(has_begun_, true)) sink_.begin_value(Field::body);
    sink_.text(text);
}

void DumpWriter::finish() {
    release_held();
    flush();
    files_.flush();
    if (has_undecoded_value_) throw encoded_value_too_long();
}

bool DumpWriter::holds_back(const TextPiece& piece) {
    if (layout_ == Layout::rows) return false;
    if (!held_.empty()) {
        const bool goes_on = may_be_encoded(std::string_view(held_).substr(held_.size() - sample_size)) ||
                             may_be_encoded(piece.text.substr(0, sample_size));
        has_undecoded_value_ |= goes_on && held_.size() > longest_encoded_value;
        if (!goes_on || held_.size() > longest_encoded_value) release_held();
    }
    const bool is_open = piece.kind == Kind::oversize && !piece.text.ends_with('\n');
    if (held_.empty() && (!is_open || piece.text.size() < sample_size)) return false;
    held_ += piece.text;
    held_has_sql_escapes_ = piece.has_sql_escapes;
    if (!is_open) release_held();
    return true;
}

void DumpWriter::release_held() {
    if (!held_.empty()) add_whole({Kind::oversize, std::exchange(held_, {}), held_has_sql_escapes_});
}

void DumpWriter::add_whole(const TextPiece& piece) {
    constexpr size_t batch_size = size_t{64} << 10;
    // Each record of a list is followed by such a piece.
    if (piece.text.size() == 1 && piece.text[0] == ',' && piece.kind == Kind::between) {
        batch_ += ',';
        follows_oversize_ = false;
        if (batch_.size() >= batch_size) flush();
        return;
    }
    const std::string_view text = with_escapes_decoded(piece, with_values_decoded(piece));
    follows_oversize_ = piece.kind == Kind::oversize;
    if (layout_ == Layout::lines) {
        batch_ += text;
    } else if (layout_ == Layout::rows) {
        append_on_one_line(text.substr(0, text.size() - 1));
        batch_ += text.back();
    } else if (piece.kind == Kind::record || analysis::AddressScanner(text).next()) {
        const size_t start = std::min(text.find_first_not_of(' '), text.size() - 1);
        (batch_ += text.substr(0, start)) += analysis::marks::record_start;
        append_on_one_line(text.substr(start));
        batch_ += analysis::marks::record_end;
    } else {
        append_on_one_line(text);
    }
    if (batch_.size() >= batch_size) flush();
}

std::string_view DumpWriter::with_values_decoded(const TextPiece& piece) {
    const std::string_view text = piece.text;
    if (layout_ == Layout::sql && may_hold_hex(text))
        return edited_ = with_hex_decoded(piece, files_, schema_);
    if (!is_json_) return text;
    // The other pieces may open or close an object, or name the file in the next.
    const bool is_whole_value = piece.kind == Kind::record || (text.size() > 1 && text[0] == '{');
    if (is_whole_value && !inspector_.wants_next() && !JsonInspector::may_find(text)) return text;
    const std::vector<TextEdit>& edits = inspector_.inspect(text);
    if (edits.empty()) return text;
    edited_.clear();
    size_t copied = 0;
    for (const TextEdit& edit : edits) {
        edited_ += text.substr(copied, edit.begin - copied);
        copied = edit.end;
        if (edit.addition.empty()) continue;
        // In quotes, it counts as one more value of its member.
        ((edited_ += analysis::marks::addition_start) += '"') += edit.addition;
        (edited_ += '"') += analysis::marks::addition_end;
    }
    return edited_ += text.substr(copied);
}

std::string_view DumpWriter::with_escapes_decoded(const TextPiece& piece, std::string_view text) {
    if (text.find('\\') == npos) return text;
    const bool is_cut = piece.kind == Kind::oversize || follows_oversize_;
    unescaped_.clear();
    append_unescaped(unescaped_, text,
                     is_json_                ? (is_cut ? Escapes::cut_json : Escapes::json)
                     : piece.has_sql_escapes ? Escapes::sql
                                             : Escapes::none);
    return unescaped_;
}

void DumpWriter::append_on_one_line(std::string_view text) {
    for (size_t end = 0; (end = text.find('\n')) != npos; text.remove_prefix(end + 1))
        (batch_ += text.substr(0, end)) += analysis::marks::inner_break;
    batch_ += text;
}

void DumpWriter::flush() {
    if (!batch_.empty()) write(batch_);
    batch_.clear();
}

}  // namespace windrow::formats
