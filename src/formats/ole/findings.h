#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "formats/ole/storage.h"
#include "formats/sdk/marked_text.h"
#include "model/sink.h"

namespace windrow::formats::ole {

/// Passes on what a document yields, and holds back its first trouble, so that a damaged part does not cost
/// the others.
class Findings {
  public:
    /// Gives all of a child's bytes. It may throw.
    using Producer = std::function<void(const Storage::Take& take)>;

    explicit Findings(Sink& sink) : sink_(sink) {}

    /// Adds to the body.
    void text(std::string_view utf8);
    /// Adds to the body on lines of its own. Control characters become breaks, and blank lines are dropped.
    void line(std::string_view utf8, Mark mark = Mark::none);
    void end_line();
    /// Text that follows is a new value of the body.
    void end_value();
    void value(Field field, std::string_view utf8);
    void flag(std::string_view name) { flags_.insert(name); }

    /// Says that this many children are about to come.
    void expect_children(uint64_t count) { sink_.declare_children(declared_ = children_ + count); }
    /// Without a name, it is called `stem` and its number.
    void child(std::string_view name, std::string_view stem, const Producer& produce);
    void child(std::string_view name, std::string_view stem, std::string_view bytes);
    /// Runs `give` in `finish`, so it must own what it uses. Stored indexes know children by their numbers,
    /// so kinds of child that earlier versions skipped come after all others.
    void postpone(std::function<void()> give) { postponed_.push_back(std::move(give)); }
    void last_child(std::string_view stem, Producer produce);
    void last_child(std::string_view stem, std::string bytes);
    bool has_yielded() const { return has_text_ || children_ > 0; }

    template <class Work>
    void attempt(Work work) {
        note(outcome_of(work));
    }
    /// As much of a stream as can be had; none if it is missing.
    std::string salvage(const Storage& storage, std::string_view name);
    void note(const Outcome& outcome);
    const Outcome& outcome() const { return outcome_; }
    /// Throws the first trouble. Damage is `partial` if there was any text or child, else `corrupt`.
    void finish();

  private:
    template <class Work>
    static Outcome outcome_of(Work work) {
        try {
            work();
        } catch (const Trouble& trouble) {
            return trouble.outcome();
        } catch (const DamageError&) {
            return {Status::corrupt, "one of its records is damaged or cut short"};
        }
        return {};
    }

    void flush();

    Sink& sink_;
    std::string body_;
    bool in_body_ = false;
    bool at_line_start_ = true;
    bool has_text_ = false;
    std::set<std::string_view> flags_;
    uint64_t children_ = 0;
    uint64_t declared_ = 0;
    std::vector<std::function<void()>> postponed_;
    Outcome outcome_;
};

}  // namespace windrow::formats::ole
