#include "extract/walker.h"

#include <fmt/core.h>

#include <utility>

#include "base/quantity.h"
#include "identify/file_types.h"
#include "identify/identify.h"

namespace windrow {

/// The work on one item.
class Walker::Visit : public ParserSink {
  public:
    Visit(Walker& walker, const Visit* parent, Found found)
        : walker_(walker),
          found_(std::move(found)),
          item_(found_.item),
          depth_(parent == nullptr ? 0 : parent->depth_ + 1),
          level_(depth_ < walker.levels_.size() ? walker.levels_[depth_]
                                                : walker.levels_.emplace_back(walker.settings_)),
          enclosing_family_(parent == nullptr ? ItemId() : parent->family_of_children()),
          is_in_message_(parent != nullptr &&
                         (parent->is_in_message_ || parent->item_.kind == Kind::message)) {
        const ExtractSettings& settings = walker.settings_;
        const __uint128_t own =
            walker.unpacked_ + settings.expansion + __uint128_t{settings.expansion_ratio} * item_.size;
        unpack_ceiling_ = static_cast<uint64_t>(
            std::min<__uint128_t>(own, parent == nullptr ? UINT64_MAX : parent->unpack_ceiling_));
        std::vector<ItemProgress>& progress = walker.bookmark_.levels;
        if (progress.size() == depth_) progress.emplace_back();
        item_.family = enclosing_family_ ? enclosing_family_ : item_.id;
        item_.kind = kind_of_type(item_.type);
        restart();
    }

    void parse(Slice slice = {}, bool only_count_children = false) {
        if (!found_.content) return;
        only_count_children_ = only_count_children;
        const Content& content = *found_.content;
        if (content.file() == nullptr && walker_.settings_.formats.converters.empty() &&
            is_own_text(item_.type, content.bytes(), found_.charset)) {
            level_.text.append(content.bytes());
            return;
        }
        const std::string type = item_.type;
        const Input input{.content = content,
                          .type = type,
                          .name = item_.name(),
                          .charset = found_.charset,
                          .slice = slice,
                          .source = depth_ == 0 ? item_.source : std::string_view(),
                          .is_in_message = is_in_message_};
        ParseResult result = run_parser(input);
        if (result.was_killed) {
            restart();
            result = run_parser(input);
        }
        if (child_) {
            const Status status = result.outcome.status == Status::limit ? Status::limit : Status::partial;
            end_child({status, "cut off by trouble in its parent: " + result.outcome.reason});
        }
        if (item_.outcome.ok()) item_.outcome = result.outcome;
    }

    /// Gives the item's own row.
    void finish() {
        item_.children = std::max(item_.children, progress().children);
        if (found_.is_recovered) {
            level_.text.begin_value(Field::flag);
            level_.text.append(flags::recovered);
        }
        item_.meta = level_.text.meta();
        const std::string_view document = level_.text.finish(
            item_, found_.name_is_made_up ? std::string_view() : item_.name(), progress().parts);
        std::vector<ItemProgress>& levels = walker_.bookmark_.levels;
        levels.resize(depth_);
        if (depth_ > 0) ++levels.back().children;
        walker_.add_row({item_, false, document});
    }

    /// The file's own row is another piece's and knows nothing of this slice, so trouble here gets an item.
    void finish_slice(Slice slice) {
        if (item_.outcome.ok()) return;
        const std::string name = fmt::format("bytes {} to {}", slice.begin, std::min(slice.end, item_.size));
        Found lost = find_child({lost_slice_bit | slice.begin, name, true});
        lost.item.outcome = item_.outcome;
        Visit(walker_, this, std::move(lost)).finish();
    }

    void set_type(std::string_view type) override {
        item_.type = type;
        item_.kind = kind_of_type(type);
    }

    void begin_value(Field field) override { level_.text.begin_value(field); }

    void text(std::string_view utf8) override {
        // A change of charset cannot do this much, so the rest was unpacked.
        constexpr uint64_t most_from_decoding = 4;
        if ((text_size_ += utf8.size()) / most_from_decoding > item_.size) charge(utf8.size());
        level_.text.append(utf8);
    }

    void declare_children(uint64_t count) override { item_.declared_children = count; }

    void begin_child(const Child& child) override {
        // Each child costs a row, however empty it is.
        constexpr uint64_t charge_for_child = 1024;
        if (depth_ == walker_.settings_.depth) {
            throw Trouble(Status::limit, fmt::format("it holds items more than {} levels deep", depth_));
        }
        if (child_ || child.locator < next_locator_ || child.locator >= lost_slice_bit) {
            throw Trouble(Status::crashed, "the parser gave its children out of order");
        }
        next_locator_ = child.locator + 1;
        if (only_count_children_ || item_.children < progress().children) {
            ++item_.children;
            return;
        }
        child_ = child;
        level_.child.reset();
        charge(charge_for_child);
    }

    void child_bytes(std::string_view bytes) override {
        if (!child_) return;
        charge(bytes.size());
        level_.child.append(bytes);
    }

    void end_child(const Outcome& outcome) override {
        if (!child_) return;
        const Child child = *std::exchange(child_, std::nullopt);
        Found found = find_child(child);
        found.item.outcome = outcome;
        const Content content = level_.child.content();
        found.item.size = content.size();
        // What a limit cut off is not worth the time, as it is most likely a bomb.
        if (outcome.ok() || (content.size() > 0 && outcome.status != Status::limit)) {
            found.item.digests = level_.child.digests();
            found.item.type = identify(content, child.declared_type, child.charset);
            found.content = content;
        }
        Visit visit(walker_, this, std::move(found));
        visit.parse();
        visit.finish();
        ++item_.children;
        walker_.rows_.checkpoint();
    }

  private:
    ItemProgress& progress() { return walker_.bookmark_.levels[depth_]; }

    ItemId family_of_children() const {
        return enclosing_family_ || item_.kind == Kind::container ? enclosing_family_ : item_.id;
    }

    void restart() {
        child_.reset();
        item_.children = next_locator_ = text_size_ = 0;
        level_.text.reset([this](uint64_t number, std::string_view document) {
            if (number < progress().parts) return;
            ++progress().parts;
            walker_.add_row({item_, true, document});
            walker_.rows_.checkpoint();
        });
    }

    ParseResult run_parser(const Input& input) {
        try {
            return level_.parser.parse(input, *this, only_count_children_);
        } catch (const Trouble& trouble) {
            return {trouble.outcome()};
        }
    }

    void charge(uint64_t bytes) {
        if (walker_.unpacked_ + bytes > unpack_ceiling_) {
            throw Trouble(Status::limit, fmt::format("it unpacks to more than {} plus {} times its size",
                                                     format_size(walker_.settings_.expansion),
                                                     walker_.settings_.expansion_ratio));
        }
        walker_.unpacked_ += bytes;
    }

    Found find_child(const Child& child) const {
        return {.item{.id = child_id(item_.id, child.locator),
                      .parent = item_.id,
                      .locator = child.locator,
                      .source = item_.source,
                      .path = item_.path + "!/" + child.name,
                      .type = std::string(types::unknown),
                      .custodian = item_.custodian},
                .name_is_made_up = child.name_is_made_up,
                .charset = child.charset,
                .is_recovered = child.is_recovered};
    }

    Walker& walker_;
    Found found_;
    Item& item_;
    size_t depth_;
    Level& level_;
    ItemId enclosing_family_;
    bool is_in_message_;
    uint64_t unpack_ceiling_;
    uint64_t next_locator_ = 0;
    uint64_t text_size_ = 0;
    bool only_count_children_ = false;
    /// The child whose bytes are arriving, unless it is to be skipped.
    std::optional<Child> child_;
};

void Walker::start(Bookmark from) {
    // Real collections seldom nest deeper, and each level holds a process and its buffers.
    constexpr size_t levels_kept = 5;
    while (levels_.size() > levels_kept) levels_.pop_back();
    bookmark_ = std::move(from);
    unpacked_ = 0;
}

void Walker::add_row(const Row& row) {
    ++bookmark_.rows;
    rows_.add(row);
}

void Walker::walk(Found file) {
    Visit visit(*this, nullptr, std::move(file));
    visit.parse();
    visit.finish();
}

void Walker::walk_head(Found file) {
    Visit visit(*this, nullptr, std::move(file));
    visit.parse({}, true);
    visit.finish();
}

void Walker::walk_slice(Found file, Slice slice) {
    Visit visit(*this, nullptr, std::move(file));
    visit.parse(slice);
    visit.finish_slice(slice);
}

}  // namespace windrow
