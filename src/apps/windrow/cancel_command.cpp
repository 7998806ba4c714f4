#include <thread>

#include "apps/common/command.h"
#include "base/json.h"
#include "base/output.h"
#include "base/utf8.h"
#include "index/format/unfinished.h"
#include "index/write/transaction.h"

namespace windrow::apps {
namespace {

index::ClaimState claim_of(const std::string& index) {
    return index::read_claim(index).value_or(index::ClaimState());
}

void wait_a_moment() {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
}

/// Returns once the job's work is deleted: by the job itself, by the next writer, or else by this process.
void await_rollback(const std::string& index, uint64_t job) {
    for (index::ClaimState claim; (claim = claim_of(index)).finished < job; wait_a_moment()) {
        try {
            if (!claim.is_held()) const index::Transaction rolls_back(index);
        } catch (const index::ClaimRefused&) {
            // The process that holds the claim will do it.
        }
    }
}

/// Returns false if the index has no unfinished job.
bool cancel(const std::string& index) {
    for (index::ClaimState claim; (claim = claim_of(index)).starting != 0 && claim.is_held();)
        wait_a_moment();
    // Claiming an index that has no claim yet finds the work that it holds.
    if (!index::read_claim(index)) const index::Transaction finds_work(index);
    const uint64_t job = index::mark_cancelled(index);
    if (job == 0 && claim_of(index).is_held())
        throw Error("the job that is writing to " + index + " has already committed");
    await_rollback(index, job);
    return job != 0;
}

ExitStatus run(const Arguments& arguments) {
    const std::string index = canonical_path(index::Folder(arguments.operands[0]).path());
    index::require_index(index);
    index::use_umask_of(index);
    const bool is_cancelled = cancel(index);
    for (const std::string& sentence : index::describe_unfinished(index)) print_diagnostic(sentence);

    if (arguments.has("json")) {
        print_line(JsonWriter().begin_object().key("cancelled").boolean(is_cancelled).end_object().take());
    } else {
        print_line(printable_line(is_cancelled ? "Cancelled. " + index + " is as its last commit left it."
                                               : index + " has no unfinished job."));
    }
    return exit_done;
}

}  // namespace

Command cancel_command() {
    return {"cancel",
            "INDEX",
            "Stop the index's job, and discard all work since the last commit.",
            {json_option},
            run};
}

}  // namespace windrow::apps
