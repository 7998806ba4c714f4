#include "apps/windrow/protocol.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/ascii.h"
#include "pipeline/config/setting.h"
#include "pipeline/config/settings_reader.h"

namespace windrow::apps {
namespace {

using pipeline::Given;

/// One [[screen]] table.
struct ScreenRule {
    std::vector<review::ScreenLine> lines;
    std::string basis;
    bool spares_family = false;
    /// Of its first key.
    uint64_t line = 0;
};

class ProtocolReader {
  public:
    ProtocolReader(const Arguments& given, std::string path)
        : given_(given), path_(std::move(path)), choices_{given} {}

    Choices read() {
        for (const char* key :
             {"syntax", "timezone", "format", "date_format", "path_style", "prefix", "digits", "image_format",
              "paper", "mail_format", "chat_format", "inline_pictures"})
            add_option(key, [](const Given& value) { return Values{std::string(value.text())}; });
        for (const char* key :
             {"keep_duplicates", "inclusive_only", "images", "all_natives", "no_natives", "no_text"})
            add_switch(key);
        for (const char* key : {"within", "native", "legend"})
            add_option(key, [](const Given& value) { return value.texts; });
        add_option("fields",
                   [](const Given& value) { return Values{fmt::to_string(fmt::join(value.texts, ","))}; });
        settings_.push_back({"terms", [this](const Given& value) { read_terms(value); }});
        settings_.push_back({"screen.*", [this](const Given& value) { read_screen(value); }});
        pipeline::apply_settings_file(settings_, path_);

        for (auto& [number, rule] : rules_) {
            if (rule.lines.empty())
                throw UsageError(
                    fmt::format("{}:{}: this [[screen]] has no `query` or `terms`", path_, rule.line));
            for (review::ScreenLine& line : rule.lines) {
                line.basis = rule.basis;
                line.spares_family = rule.spares_family;
                choices_.screen.push_back(std::move(line));
            }
        }
        return std::move(choices_);
    }

  private:
    using Values = std::vector<std::string>;

    static std::string option_for(std::string key) {
        std::ranges::replace(key, '_', '-');
        return key;
    }

    void add_option(const std::string& key, const std::function<Values(const Given&)>& read_values) {
        settings_.push_back({key, [this, option = option_for(key), read_values](const Given& value) {
                                 const Values values = read_values(value);
                                 if (values.empty() || (given_.has(option) && option != "within")) return;
                                 Values& all = choices_.arguments.options[option];
                                 all.insert(all.end(), values.begin(), values.end());
                             }});
    }

    void add_switch(const std::string& key) {
        settings_.push_back({key, [this, key](const Given& value) {
                                 bool is_on = false;
                                 pipeline::switch_setting(key, is_on).read(value);
                                 if (is_on) choices_.arguments.options[option_for(key)];
                             }});
    }

    /// A list holds the queries themselves, and a single text names a file of them.
    review::List read_queries(const Given& value, bool is_screen) const {
        if (!value.is_list) return review::read_term_list(value.locate(value.text()), is_screen);
        if (value.texts.empty()) throw UsageError("this list is empty");
        review::List list{fmt::format("{} (the list at line {})", path_, value.line)};
        for (const std::string& text : value.texts) list.entries.push_back({list.entries.size() + 1, text});
        return list;
    }

    void read_terms(const Given& value) {
        if (!given_.has("terms")) choices_.terms = read_queries(value, false);
    }

    void read_screen(const Given& value) {
        const size_t dot = value.name.find('.');
        const std::string key = value.name.substr(dot + 1);
        const std::string table = dot == std::string::npos ? "" : value.name.substr(0, dot);
        ScreenRule& rule =
            rules_.try_emplace({table.size(), table}, ScreenRule{.line = value.line}).first->second;
        if (key == "query") {
            rule.lines.push_back({std::string(value.text()), fmt::format("{}, line {}", path_, value.line)});
        } else if (key == "terms") {
            const review::List list = read_queries(value, true);
            for (const review::ListEntry& term : list.entries)
                rule.lines.push_back({term.text, list.place_of(term), term.line});
        } else if (key == "basis") {
            rule.basis = value.text();
        } else if (const std::string what = key == "withhold" ? to_lower(value.text()) : "";
                   what == "family" || what == "attachment") {
            rule.spares_family = what == "attachment";
        } else {
            throw UsageError(
                R"(a [[screen]] has `query` or `terms`, `basis`, and `withhold`, which is "family" or "attachment")");
        }
    }

    const Arguments& given_;
    std::string path_;
    Choices choices_;
    pipeline::SettingList settings_;
    /// By the length and digits of their numbers, which is the file's order.
    std::map<std::pair<size_t, std::string>, ScreenRule> rules_;
};

}  // namespace

Choices apply_protocol(const Arguments& given) {
    const std::optional<std::string> path = given.value("protocol");
    return path ? ProtocolReader(given, *path).read() : Choices{given};
}

}  // namespace windrow::apps
