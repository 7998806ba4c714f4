#include "review/production/fetch_pass.h"

#include <algorithm>

#include "base/stop.h"
#include "extract/identify/file_types.h"
#include "extract/identify/identify.h"

namespace windrow::review {
namespace {

bool is_mail_store(const Item& item) {
    return item.type == extract::types::mbox || item.type == "application/vnd.ms-outlook-pst" ||
           item.type == "application/x-outlook-olm";
}

struct LockSink : extract::TypeSink {
    void end_child(const Outcome& outcome) override {
        has_locked_child |= outcome.status == Status::encrypted;
    }

    bool has_locked_child = false;
};

ParseSettings without_passwords(ParseSettings settings) {
    settings.passwords.clear();
    return settings;
}

}  // namespace

FetchPass::FetchPass(RankContext& context)
    : context_(context),
      lineages_(context.index),
      writer_(context),
      fetcher_(
          context.extract,
          [this](const extract::Wanted& wanted, const Content& content) { take(wanted, content); },
          [](const extract::Wanted&, const std::string& why) { throw Error(why); }, &context.index),
      without_passwords_(without_passwords(context.extract.formats)),
      lock_tester_(context.extract.parser, without_passwords_) {}

void FetchPass::run(Plan& batch) {
    documents_.clear();
    for (PlannedFamily& family : batch) {
        std::vector<Item> lineage = lineages_.above(context_.index.item(family.documents.front().row));
        for (PlannedDocument& document : family.documents) {
            throw_if_stopped();
            Item item = context_.index.item(document.row);
            std::string().swap(item.meta);
            while (!lineage.empty() && lineage.back().id != item.parent) lineage.pop_back();
            document.is_stored_mail =
                item.type == extract::types::mail && std::ranges::any_of(lineage, is_mail_store);
            const bool is_wanted = document.wants_native || document.is_drawn_from_native(item);
            lineage.push_back(std::move(item));
            if (is_wanted) want(lineage, document);
        }
    }
    while (!sources_.empty()) fetch_first_source();
}

void FetchPass::want(const std::vector<Item>& lineage, PlannedDocument& document) {
    // Bounds the memory. Only a source with more wanted items is opened again.
    constexpr size_t most_in_a_pass = 500'000;
    // So that objects in a bucket arrive while others are unpacked.
    constexpr size_t most_sources_ahead = 32;
    if (sources_.empty() || sources_.back().first.item.id != lineage[0].id || wanted_ == most_in_a_pass) {
        while (sources_.size() >= most_sources_ahead || wanted_ > most_in_a_pass / 100) fetch_first_source();
        sources_.emplace_back(extract::Wanted{lineage[0]}, 0);
        fetcher_.expect(lineage[0]);
    }
    sources_.back().first.add(lineage, documents_.size());
    documents_.push_back(&document);
    ++sources_.back().second;
    ++wanted_;
}

void FetchPass::fetch_first_source() {
    const auto& [source, count] = sources_.front();
    const index::SourceHistory history = index::read_history(context_.index, source.item.source);
    was_read_with_passwords_ = history.current() != nullptr && history.current()->version.passwords != 0;
    const uint64_t before = taken_;
    fetcher_.fetch(source, true);
    // The load file names each of these natives, so none may be missing, whatever the fetcher met.
    if (taken_ - before != count) throw Error("cannot fetch every native from " + source.item.source);
    wanted_ -= count;
    sources_.pop_front();
}

void FetchPass::take(const extract::Wanted& wanted, const Content& content) {
    throw_if_stopped();
    PlannedDocument& document = *documents_.at(wanted.tag);
    document.is_locked = document.is_locked || needs_password(wanted.item, content);
    if (context_.form.images) {
        copy_native(wanted.item, content,
                    context_.files.create(context_.work.staged_native(document.serial)));
    } else {
        writer_.write(document, wanted.item, content);
    }
    ++taken_;
}

bool FetchPass::needs_password(const Item& item, const Content& content) {
    const bool can_be_locked = (item.kind == Kind::document || item.kind == Kind::container) &&
                               item.type.starts_with("application/");
    if (!was_read_with_passwords_ || !can_be_locked) return false;
    LockSink sink;
    const Outcome outcome =
        lock_tester_.parse({.content = content, .type = extract::identify(content)}, sink).outcome;
    return outcome.status == Status::encrypted || sink.has_locked_child;
}

}  // namespace windrow::review
