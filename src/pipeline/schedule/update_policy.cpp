#include "pipeline/schedule/update_policy.h"

#include <algorithm>
#include <cassert>
#include <optional>

namespace windrow::pipeline {
namespace {

bool is_same_file(const StoredVersion& stored, const SourceVersion& wanted) {
    return stored.version != nullptr && stored.version->signature == wanted.signature &&
           stored.version->custodian == wanted.custodian && stored.version->timezone == wanted.timezone &&
           stored.version->load_file == wanted.load_file;
}

/// Whether the rest of the newest version would come out as its beginning did.
bool is_resumable(const UpdateFacts& facts) {
    const SourceVersion& wanted = *facts.wanted;
    if (!facts.newest_is_unfinished || facts.checkpoint_is_of_other_readers ||
        !is_same_file(facts.newest, wanted))
        return false;
    const SourceVersion& begun = *facts.newest.version;
    // New passwords might open what the first ones left locked, and no passwords would lock what they opened.
    const bool passwords_fit = begun.passwords == wanted.passwords ||
                               (wanted.passwords != 0 && !facts.newest.has(Status::encrypted));
    return passwords_fit && begun.settings == wanted.settings && begun.deleted == wanted.deleted &&
           begun.has_thumbnails == wanted.has_thumbnails;
}

/// Whether this job may get more out of the unchanged file than the current version holds.
bool may_improve(const UpdateFacts& facts, bool is_committed) {
    using enum Status;
    const SourceVersion& wanted = *facts.wanted;
    const SourceVersion& current = *facts.current.version;
    const auto has_any = [&](std::initializer_list<Status> statuses) {
        return std::ranges::any_of(statuses, [&](Status status) { return facts.current.has(status); });
    };
    // A resumed job does not retry what it retried before it was stopped.
    const bool is_asked = facts.retries && is_committed;
    const bool has_new_passwords = wanted.passwords != 0 && wanted.passwords != current.passwords;
    return facts.has_outdated_reader || (wanted.has_thumbnails && !current.has_thumbnails) ||
           (wanted.deleted.ssdeep && !current.deleted.ssdeep) ||
           (is_asked && has_any({partial, corrupt, unreadable})) ||
           ((is_asked || wanted.settings != current.settings) &&
            has_any({limit, crashed, pending, unsupported})) ||
           ((is_asked || has_new_passwords) && has_any({encrypted}));
}

/// `ask` answers a probe.
template <class Ask>
UpdateAction decide(const UpdateFacts& facts, Ask ask) {
    using enum Probe;
    if (is_resumable(facts) && ask(spills_are_sound)) return UpdateAction::resume;
    if (!is_same_file(facts.current, *facts.wanted)) return UpdateAction::read;
    const bool is_committed = facts.current.version->generation <= facts.committed_generation;
    const bool is_stale =
        facts.is_password_file
            ? ask(password_file_was_indexed)
            : may_improve(facts, is_committed) ||
                  (facts.wanted->deleted != facts.current.version->deleted && ask(may_hold_deleted_data)) ||
                  (facts.has_known_set && ask(known_set_disagrees)) ||
                  (!facts.wanted->load_file.empty() && is_committed && ask(production_changed)) ||
                  (facts.may_start_split_set && is_committed && ask(later_volume_changed));
    // The newest version counts here too, as it may have been dropped for being unreadable.
    const bool read_failed = facts.current.has(Status::unreadable) || facts.newest.has(Status::unreadable);
    return is_stale || (read_failed && !ask(access_is_denied)) ? UpdateAction::read : UpdateAction::skip;
}

}  // namespace

std::variant<UpdateAction, Probe> plan_update(const UpdateFacts& facts) {
    assert(facts.wanted != nullptr);
    assert(facts.newest.version != nullptr || facts.current.version == nullptr);
    std::optional<Probe> unanswered;
    const UpdateAction action = decide(facts, [&](Probe probe) {
        const auto answer = facts.answers.find(probe);
        if (answer != facts.answers.end()) return answer->second;
        unanswered = unanswered.value_or(probe);
        return false;
    });
    if (unanswered) return *unanswered;
    return action;
}

}  // namespace windrow::pipeline
