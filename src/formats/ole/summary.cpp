// Summary properties, as in [MS-OLEPS].
#include <map>
#include <set>

#include "base/ascii.h"
#include "base/time.h"
#include "extract/charset/charset.h"
#include "formats/builtin/text/html_tokenizer.h"
#include "formats/ole/binary.h"
#include "formats/ole/crypto.h"
#include "formats/ole/formats.h"
#include "formats/sdk/timestamps.h"

namespace windrow::formats::ole {
namespace {

constexpr std::string_view summary_name = "\5SummaryInformation";
constexpr std::string_view document_summary_name = "\5DocumentSummaryInformation";
constexpr std::string_view hwp_summary_name = "\5HwpSummaryInformation";

enum SummaryId : uint8_t {
    code_page = 1,
    title,
    subject,
    author,
    keywords,
    comments,
    last_author = 8,
    created = 12,
    saved,
};
enum DocumentSummaryId : uint8_t { category = 2, manager = 14, company };
enum ValueType : uint8_t { narrow_string = 30, wide_string, file_time = 64 };

/// One section of a property stream. A property that points outside it counts as absent.
class Properties {
  public:
    Properties(std::string_view stream, uint32_t section) {
        if (stream.size() < 48 || at<uint16_t>(stream, 0) != 0xFFFE || section >= at<uint32_t>(stream, 24))
            return;
        constexpr uint32_t most_properties = 4096;
        const std::string_view bytes = from(stream, at<uint32_t>(stream, 44 + 20 * section));
        const uint32_t count = std::min(at<uint32_t>(bytes, 4), most_properties);
        for (uint32_t number = 0; number < count; ++number) {
            const uint64_t offset = at<uint32_t>(bytes, 12 + 8 * number);
            if (offset + 8 <= bytes.size())
                values_[at<uint32_t>(bytes, 8 + 8 * number)] = from(bytes, offset);
        }
        values_.erase(0);  // The names of the others.
        if (values_.contains(code_page)) code_page_ = at<uint16_t>(values_[code_page], 4);
    }

    std::string text(uint32_t id) const {
        constexpr uint64_t longest = size_t{64} << 10;
        const std::string_view value = find(id);
        if (value.empty()) return {};
        const auto type = at<uint16_t>(value, 0);
        if (type != narrow_string && type != wide_string) return {};
        const uint64_t size = uint64_t{at<uint32_t>(value, 4)} * (type == wide_string ? 2 : 1);
        const std::string_view bytes = value.substr(8, std::min(size, longest));
        const std::string utf8 = type == wide_string || code_page_ == 1200
                                     ? from_utf16(bytes)
                                     : extract::from_code_page(before_zero(bytes), code_page_);
        return std::string(trim(before_zero(utf8)));
    }

    std::string date(uint32_t id) const {
        const std::string_view value = find(id);
        if (value.size() < 12 || at<uint16_t>(value, 0) != file_time) return {};
        const int64_t seconds = from_windows_time(at<uint64_t>(value, 4));
        return seconds > 0 ? format_utc(seconds) : "";
    }

    const std::map<uint32_t, std::string_view>& values() const { return values_; }

  private:
    std::string_view find(uint32_t id) const {
        const auto found = values_.find(id);
        return found == values_.end() ? std::string_view() : found->second;
    }

    std::map<uint32_t, std::string_view> values_;
    unsigned code_page_ = 0;
};

struct ElementText : HtmlTokenizer::Handler {
    std::string lines;

    void text(std::string_view text) override { lines += text; }
    bool wants_attributes(std::string_view /*tag_name*/) override { return false; }
    void tag(const HtmlTag& /*tag*/) override { lines += '\n'; }
};

/// Office 2007 and later keep a bibliography, and the columns of a SharePoint library, as XML.
std::string custom_xml_text(const Storage& store) {
    ElementText elements;
    for (const std::string& name : store.names()) {
        const auto item = store.storage(name);
        const std::string bytes = item ? item->read("Item").value_or("") : "";
        const std::string xml =
            bytes.starts_with("\xFF\xFE") ? from_utf16(from(bytes, 2)) : extract::to_utf8(bytes);
        // The schemas of the columns hold only SharePoint's own words.
        if (xml.find("<xsd:schema") != std::string::npos) continue;
        HtmlTokenizer tokenizer(elements);
        tokenizer.feed(std::string_view(xml).substr(std::min(xml.find('<'), xml.size())));
        tokenizer.finish();
    }
    return std::move(elements.lines);
}

}  // namespace

std::string read_summary(const Storage& root, Findings& findings) {
    std::string others;
    const auto add = [&](const std::string& text) {
        if (!text.empty()) others.append(text).append("\n");
    };

    const std::string summary_stream =
        root.read(root.has(hwp_summary_name) ? hwp_summary_name : summary_name).value_or("");
    const Properties summary(summary_stream, 0);
    findings.value(Field::title, summary.text(title));
    findings.value(Field::subject, summary.text(subject));
    findings.value(Field::author, summary.text(author));
    findings.value(Field::editor, summary.text(last_author));
    findings.value(Field::date, summary.date(summary.date(saved).empty() ? created : saved));
    findings.value(Field::document_created, summary.date(created));
    findings.value(Field::document_modified, summary.date(saved));
    for (const SummaryId id : {keywords, comments}) add(summary.text(id));

    findings.attempt([&] {
        const std::string stream = root.read(document_summary_name).value_or("");
        const Properties document(stream, 0);
        for (const DocumentSummaryId id : {category, manager, company}) add(document.text(id));
        const Properties custom(stream, 1);
        for (const auto& [id, value] : custom.values()) add(custom.text(id));
    });
    findings.attempt([&] {
        if (const auto store = root.storage("MsoDataStore")) add(custom_xml_text(*store));
    });
    return others;
}

void read_encrypted_summary(const Storage& root, const Rc4Key& key, Findings& findings) {
    const auto stream = root.read(root.has("EncryptedSummary") ? "EncryptedSummary" : "encryption");
    if (!stream) return;
    const auto decrypted = [&](std::string_view locked, uint32_t block) {
        std::string bytes(locked);
        key.decrypt_block(block, bytes);
        return bytes;
    };
    const std::string directory =
        decrypted(from(*stream, at<uint32_t>(decrypted(part(*stream, 0, 4), 0), 0)), 0);
    ByteReader entries(directory);
    StorageWriter writer;
    std::set<std::string> wanted = {std::string(summary_name), std::string(document_summary_name)};
    for (auto left = entries.fixed<uint32_t>(); left > 0; --left) {
        const std::string_view entry = entries.take(16);
        const std::string name(before_zero(from_utf16(entries.take(2 * at<uint8_t>(entry, 10) + 2))));
        if (wanted.erase(name) == 0) continue;
        const std::string_view locked = part(*stream, at<uint32_t>(entry, 0), at<uint32_t>(entry, 4));
        writer.add(name, decrypted(locked, at<uint16_t>(entry, 8)));
    }
    const std::string file = writer.finish();
    findings.line(read_summary(Storage(Content(file)), findings));
}

}  // namespace windrow::formats::ole
