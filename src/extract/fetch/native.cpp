#include "extract/fetch/native.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/local_zone.h"
#include "base/stop.h"
#include "extract/digest/sha256.h"
#include "extract/fetch/outdated_sources.h"
#include "extract/production/produced_document.h"

namespace windrow::extract {
namespace {

constexpr const char* changed = "has changed since it was indexed";
constexpr const char* locked = "has encrypted content: give the right --passwords";

/// Ends a parse that has given all that is wanted.
struct Enough : std::exception {};

uint64_t locator_of(const Wanted& wanted) {
    return wanted.item.locator;
}

}  // namespace

void Wanted::add(const std::vector<Item>& lineage, uint64_t its_tag) {
    Wanted* node = this;
    for (auto step = lineage.begin() + 1; step != lineage.end(); ++step) {
        auto child = std::ranges::lower_bound(node->children, step->locator, {}, locator_of);
        if (child == node->children.end() || child->item.id != step->id)
            child = node->children.insert(child, {*step});
        node = &*child;
    }
    node->is_taken = true;
    node->tag = its_tag;
}

/// Parses one item, and visits each wanted child that it finds at its locator.
class NativeFetcher::Picker : public TypeSink {
  public:
    /// With `missed`, it visits only children that have their SHA-256, and adds the others to that list.
    Picker(NativeFetcher& fetcher, const Item& parent, const Children& wanted, size_t depth, Children* missed)
        : fetcher_(fetcher),
          parent_(parent),
          wanted_(wanted),
          depth_(depth),
          level_(fetcher.levels_[depth]),
          missed_(missed),
          next_(wanted.begin()) {}

    void pick(Input input) {
        std::vector<uint64_t> locators;
        for (const Wanted* child : wanted_) locators.push_back(child->item.locator);
        input.scope = Scope::chosen;
        input.chosen = locators;
        Outcome outcome;
        try {
            outcome = level_.parser.parse(input, *this).outcome;
        } catch (const Enough&) {
            // The digest decides whether a child is whole, however the parse ended.
        }
        if (is_in_wanted_ && outcome.status != Status::unreadable) finish_child(outcome);
        while (!is_done()) miss(**next_++, outcome);
    }

    void text(std::string_view) override { pass_over(); }

    void begin_child(const Child& child) override {
        throw_if_stopped();
        while (!is_done() && next().locator < child.locator) miss(**next_++, {});
        is_in_wanted_ = !is_done() && next().locator == child.locator;
        if (!is_in_wanted_) return pass_over();
        charset_ = child.charset;
        size_ = 0;
        level_.child.reset();
    }

    void child_bytes(std::string_view bytes) override {
        throw_if_stopped();
        if (!is_in_wanted_) return;
        // What was indexed bounds the space taken, whatever the source has become.
        if (size_ <= next().size) level_.child.append(bytes);
        size_ += bytes.size();
        if (size_ > next().size && next_ + 1 == wanted_.end()) throw Enough();
    }

    void end_child(const Outcome& outcome) override {
        if (is_in_wanted_) finish_child(outcome);
    }

  private:
    bool is_done() const { return next_ == wanted_.end(); }
    const Item& next() const { return (*next_)->item; }

    /// Ending a parse early costs a new parser, which pays only for a large item.
    void pass_over() const {
        if (is_done() && parent_.size > largest_item_in_memory) throw Enough();
    }

    void finish_child(const Outcome& outcome) {
        is_in_wanted_ = false;
        const Wanted& child = **next_++;
        if (outcome.status == Status::encrypted && child.item.outcome.status != Status::encrypted)
            return miss(child, outcome);
        const Content content = level_.child.content();
        if (missed_ != nullptr && sha256_of(content) != child.item.digests.sha256) return miss(child, {});
        fetcher_.visit(child, content, charset_, depth_ + 1, missed_ != nullptr);
    }

    void miss(const Wanted& child, const Outcome& outcome) {
        if (missed_ != nullptr) return missed_->push_back(&child);
        if (outcome.status == Status::encrypted) return fetcher_.give_up(child, locked);
        const bool is_damaged = outcome.status == Status::partial || outcome.status == Status::corrupt;
        const bool is_mismatch = outcome.ok() || (is_damaged && fetcher_.explain_mismatch() != changed);
        fetcher_.give_up(child, is_mismatch ? fetcher_.explain_mismatch()
                                            : fmt::format("cannot be read ({})", outcome.reason));
    }

    NativeFetcher& fetcher_;
    const Item& parent_;
    const Children& wanted_;
    size_t depth_;
    Level& level_;
    Children* missed_;
    Children::const_iterator next_;
    bool is_in_wanted_ = false;
    std::string charset_;
    uint64_t size_ = 0;
};

/// Parses one item, and visits each wanted child that it finds by its size and SHA-256, at any locator.
class NativeFetcher::Finder : public TypeSink {
  public:
    Finder(NativeFetcher& fetcher, const Children& wanted, size_t depth)
        : fetcher_(fetcher), depth_(depth), level_(fetcher.levels_[depth]) {
        for (const Wanted* child : wanted) by_size_.emplace(child->item.size, child);
    }

    /// Returns the children that it has not found.
    Children find(const Input& input) {
        try {
            level_.parser.parse(input, *this, OcrMode::off);
        } catch (const Enough&) {
            // The last one is found.
        }
        Children missed;
        for (const auto& [size, child] : by_size_) missed.push_back(child);
        std::ranges::sort(missed, {}, [](const Wanted* child) { return child->item.locator; });
        return missed;
    }

    void begin_child(const Child& child) override {
        throw_if_stopped();
        charset_ = child.charset;
        size_ = 0;
        level_.child.reset();
    }

    void child_bytes(std::string_view bytes) override {
        throw_if_stopped();
        if ((size_ += bytes.size()) <= by_size_.rbegin()->first) level_.child.append(bytes);
    }

    void end_child(const Outcome&) override {
        auto [candidate, end] = by_size_.equal_range(size_);
        if (candidate == end) return;
        const Content content = level_.child.content();
        for (const Hash<32> sha256 = sha256_of(content); candidate != end;) {
            const Wanted& child = *candidate->second;
            const bool is_found = child.item.digests.sha256 == sha256;
            candidate = is_found ? by_size_.erase(candidate) : std::next(candidate);
            if (is_found) fetcher_.visit(child, content, charset_, depth_ + 1, true);
        }
        if (by_size_.empty()) throw Enough();
    }

  private:
    NativeFetcher& fetcher_;
    size_t depth_;
    Level& level_;
    /// The wanted children that are not found yet.
    std::multimap<uint64_t, const Wanted*> by_size_;
    std::string charset_;
    uint64_t size_ = 0;
};

NativeFetcher::NativeFetcher(ExtractSettings settings, Take take, Fail fail, const index::Index* index)
    : settings_(std::move(settings)),
      take_(std::move(take)),
      fail_(std::move(fail)),
      index_(index),
      originals_(index, settings_.formats.scratch) {
    // Files must split into the records that the index's job made of them.
    if (index != nullptr) settings_.formats.schema = index->schema();
}

void NativeFetcher::fetch(const Wanted& source, bool check_size) {
    by_other_readers_.reset();
    if (index_ != nullptr && !source.children.empty()) {
        const index::SourceHistory history = index::read_history(*index_, source.item.source);
        const index::VersionState* current = history.current();
        if (current != nullptr && !current->is_read_by(reader_versions())) by_other_readers_ = *current;
        // The zone decides where the days of a chat end.
        if (current != nullptr) set_local_zone(current->version.timezone);
    }
    if (source.item.type != types::load_file) return fetch_file(source, source.item, check_size);
    if (source.is_taken) fetch_file({source.item, true, source.tag}, source.item, check_size);
    fetch_produced(source, check_size);
}

void NativeFetcher::fetch_file(const Wanted& wanted, const Item& file, bool check_size) {
    file_ = &file;
    mismatch_.clear();
    try {
        content_ = originals_.open(file);
        const bool may_have_volumes = !wanted.children.empty() && !wanted.item.parent;
        local_path_ = may_have_volumes ? originals_.stage_volumes(file) : std::string();
    } catch (const Trouble& trouble) {
        return give_up(wanted, fmt::format("cannot be opened ({})", trouble.what()));
    }
    if (check_size && content_->size() != file.size) return give_up(wanted, changed);
    try {
        visit(wanted, *content_, {}, 0);
    } catch (const Trouble& trouble) {
        throw Error(fmt::format("cannot read {}: {}", originals_.place(), trouble.what()));
    }
}

void NativeFetcher::fetch_produced(const Wanted& parent, bool check_size) {
    // A caller may have dropped the items' `meta` to save memory.
    const auto whole = [&](const Wanted& each) {
        return index_ == nullptr ? each.item : index_->item(index_->require(each.item.id));
    };
    for (const Wanted& row : parent.children) {
        throw_if_stopped();
        // A row has either attachments with rows or items that were unpacked from its native, never both.
        const bool has_rows_below = !row.children.empty() && is_produced(whole(row.children.front()));
        if (row.is_taken || !has_rows_below) {
            const Item item = whole(row);
            if (!is_produced(item) || !item.digests.sha256)
                throw Error(fmt::format("the index does not say where {} lies", item.path));
            const Wanted alone{row.item, true, row.tag};
            fetch_file(has_rows_below ? alone : row, native_and_pages_of(item).front(), check_size);
        }
        if (has_rows_below) fetch_produced(row, check_size);
    }
}

void NativeFetcher::visit(const Wanted& wanted, const Content& content, std::string_view charset,
                          size_t depth, bool is_verified) {
    const Item& item = wanted.item;
    if (wanted.is_taken && (is_verified || sha256_of(content) == item.digests.sha256)) {
        take_(wanted, content);
    } else if (wanted.is_taken && explain_mismatch() != changed) {
        fail_(wanted, fmt::format("cannot fetch {}: {} {}", item.path, file_->source, explain_mismatch()));
    } else if (wanted.is_taken) {
        fail_(wanted,
              fmt::format("{} {}: {} no longer matches its SHA-256", originals_.place(), changed, item.path));
    }
    if (!wanted.children.empty()) visit_children(wanted, content, charset, depth);
}

void NativeFetcher::visit_children(const Wanted& parent, const Content& content, std::string_view charset,
                                   size_t depth) {
    if (depth == levels_.size()) levels_.emplace_back(settings_);
    const Input input{.content = content,
                      .type = parent.item.type,
                      .name = parent.item.name(),
                      .charset = charset,
                      .source = depth == 0 ? local_path_ : std::string_view()};
    Children wanted;
    for (const Wanted& child : parent.children) wanted.push_back(&child);
    if (by_other_readers_) {
        Children missed;
        Picker(*this, parent.item, wanted, depth, &missed).pick(input);
        wanted = missed.empty() ? missed : Finder(*this, missed, depth).find(input);
    }
    // A child whose own bytes differ may still hold the wanted items, so this pass goes by locators alone.
    if (!wanted.empty()) Picker(*this, parent.item, wanted, depth, nullptr).pick(input);
}

const std::string& NativeFetcher::explain_mismatch() {
    if (!mismatch_.empty()) return mismatch_;
    if (!by_other_readers_ || sha256_of(*content_) != file_->digests.sha256) return mismatch_ = changed;
    return mismatch_ = fmt::format(
               "was indexed by a version of Windrow that built this item differently; run `windrow migrate "
               "{}{}` "
               "with the index's job file and passwords",
               index_->folder(),
               OutdatedSources(*index_).has_outdated_reader(*by_other_readers_) ? "" : " --all");
}

void NativeFetcher::give_up(const Wanted& wanted, const std::string& cause) {
    if (wanted.is_taken)
        fail_(wanted, fmt::format("cannot fetch {}: {} {}", wanted.item.path, originals_.place(), cause));
    for (const Wanted& child : wanted.children) give_up(child, cause);
}

void fetch_native(const std::vector<Item>& lineage, const ExtractSettings& settings,
                  const std::function<void(std::string_view)>& take, const index::Index* index) {
    const Item& item = lineage.back();
    if (item.type == types::produced_document && item.outcome.ok())
        throw Error(item.path + " was produced without a native");
    if (!item.digests.sha256)
        throw Error(fmt::format("{} has no bytes to give: {}", item.path, item.outcome.reason));
    Wanted source{lineage.front()};
    source.add(lineage);
    NativeFetcher(
        settings, [&](const Wanted&, const Content& content) { content.for_each_chunk(take); },
        [](const Wanted&, const std::string& why) { throw Error(why); }, index)
        .fetch(source);
}

}  // namespace windrow::extract
