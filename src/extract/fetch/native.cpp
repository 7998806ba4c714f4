#include "extract/fetch/native.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/stop.h"
#include "extract/digest/sha256.h"

namespace windrow::extract {
namespace {

constexpr const char* changed = "has changed since it was indexed";
constexpr const char* locked = "has encrypted content: give the right --passwords";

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

/// Parses one item, and visits each wanted child as it ends.
class NativeFetcher::Picker : public ParserSink {
  public:
    Picker(NativeFetcher& fetcher, const Wanted& parent, size_t depth)
        : fetcher_(fetcher),
          parent_(parent),
          depth_(depth),
          level_(depth < fetcher.levels_.size() ? fetcher.levels_[depth]
                                                : fetcher.levels_.emplace_back(fetcher.settings_)),
          next_(parent.children.begin()) {}

    void pick(const Content& content, std::string_view charset) {
        std::vector<uint64_t> locators(parent_.children.size());
        std::ranges::transform(parent_.children, locators.begin(), locator_of);
        const Item& item = parent_.item;
        const Input input{.content = content,
                          .type = item.type,
                          .name = item.name(),
                          .charset = charset,
                          .scope = Scope::chosen,
                          .chosen = locators,
                          .source = depth_ == 0 ? fetcher_.local_path_ : std::string_view()};
        Outcome outcome;
        try {
            outcome = level_.parser.parse(input, *this).outcome;
        } catch (const Enough&) {
            // The digest decides whether a child is whole, however the parse ended.
        }
        if (is_in_wanted_ && outcome.status != Status::unreadable) finish_child(outcome);
        const std::string cause = outcome.status == Status::encrypted ? locked
                                  : outcome.ok()                      ? changed
                                                 : fmt::format("cannot be read ({})", outcome.reason);
        while (!is_done()) fetcher_.give_up(*next_++, cause);
    }

    void set_type(std::string_view) override {}
    void begin_value(Field) override {}
    void text(std::string_view) override { pass_over(); }

    void begin_child(const Child& child) override {
        throw_if_stopped();
        while (!is_done() && next_->item.locator < child.locator) fetcher_.give_up(*next_++, changed);
        is_in_wanted_ = !is_done() && next_->item.locator == child.locator;
        if (!is_in_wanted_) return pass_over();
        charset_ = child.charset;
        size_ = 0;
        level_.child.reset();
    }

    void child_bytes(std::string_view bytes) override {
        throw_if_stopped();
        if (!is_in_wanted_) return;
        // What was indexed bounds the space taken, whatever the source has become.
        if (size_ <= next_->item.size) level_.child.append(bytes);
        size_ += bytes.size();
        if (size_ > next_->item.size && next_ + 1 == parent_.children.end()) throw Enough();
    }

    void end_child(const Outcome& outcome) override {
        if (is_in_wanted_) finish_child(outcome);
    }

  private:
    struct Enough : std::exception {};

    bool is_done() const { return next_ == parent_.children.end(); }

    /// Ending a parse early costs a new parser, which pays only for a large item.
    void pass_over() const {
        if (is_done() && parent_.item.size > largest_item_in_memory) throw Enough();
    }

    void finish_child(const Outcome& outcome) {
        is_in_wanted_ = false;
        const Wanted& child = *next_++;
        if (outcome.status == Status::encrypted && child.item.outcome.status != Status::encrypted)
            return fetcher_.give_up(child, locked);
        fetcher_.visit(child, level_.child.content(), charset_, depth_ + 1);
    }

    NativeFetcher& fetcher_;
    const Wanted& parent_;
    size_t depth_;
    Level& level_;
    std::vector<Wanted>::const_iterator next_;
    bool is_in_wanted_ = false;
    std::string charset_;
    uint64_t size_ = 0;
};

NativeFetcher::NativeFetcher(ExtractSettings settings, Take take, Fail fail, const index::Index* index)
    : settings_(std::move(settings)),
      take_(std::move(take)),
      fail_(std::move(fail)),
      originals_(index, settings_.formats.scratch) {
    // Files must split into the records that the index's job made of them.
    if (index != nullptr) settings_.formats.schema = index->schema();
}

void NativeFetcher::fetch(const Wanted& source, bool check_size) {
    std::optional<Content> content;
    try {
        content = originals_.open(source.item);
        local_path_ = source.children.empty() ? std::string() : originals_.stage_volumes(source.item);
    } catch (const Trouble& trouble) {
        return give_up(source, fmt::format("cannot be opened ({})", trouble.what()));
    }
    if (check_size && content->size() != source.item.size) return give_up(source, changed);
    try {
        visit(source, *content, {}, 0);
    } catch (const Trouble& trouble) {
        throw Error(fmt::format("cannot read {}: {}", originals_.place(), trouble.what()));
    }
}

void NativeFetcher::visit(const Wanted& wanted, const Content& content, std::string_view charset,
                          size_t depth) {
    const Item& item = wanted.item;
    if (wanted.is_taken && sha256_of(content) == item.digests.sha256) {
        take_(wanted, content);
    } else if (wanted.is_taken) {
        fail_(wanted,
              fmt::format("{} {}: {} no longer matches its SHA-256", originals_.place(), changed, item.path));
    }
    if (!wanted.children.empty()) Picker(*this, wanted, depth).pick(content, charset);
}

void NativeFetcher::give_up(const Wanted& wanted, const std::string& cause) {
    if (wanted.is_taken)
        fail_(wanted, fmt::format("cannot fetch {}: {} {}", wanted.item.path, originals_.place(), cause));
    for (const Wanted& child : wanted.children) give_up(child, cause);
}

void fetch_native(const std::vector<Item>& lineage, const ExtractSettings& settings,
                  const std::function<void(std::string_view)>& take, const index::Index* index) {
    const Item& item = lineage.back();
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
