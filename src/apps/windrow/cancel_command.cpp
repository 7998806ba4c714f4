#include <thread>

#include "apps/common/command.h"
#include "base/json.h"
#include "base/output.h"
#include "base/time.h"
#include "base/utf8.h"
#include "index/format/job_status.h"
#include "index/write/transaction.h"

namespace windrow::apps {
namespace {

/// Marks the job that is running, if one is, and waits for it to end. Returns whether it marked one.
bool stop_running_job(const std::string& index) {
    // A job takes its number a moment after it has claimed the index.
    constexpr double seconds_to_begin = 3;
    bool is_marked = index::mark_cancelled(index);
    for (const Stopwatch waited; index::read_claim(index).value_or(index::ClaimState()).is_held();) {
        if (!is_marked && !(is_marked = index::mark_cancelled(index)) && waited.seconds() > seconds_to_begin)
            throw Error("the job that is writing to " + index + " has already committed");
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    return is_marked;
}

void note_in_status(const std::string& index) {
    try {
        std::optional<index::JobStatus> status = index::read_job_status(index);
        if (!status || status->state == index::JobStatus::State::done) return;
        status->state = index::JobStatus::State::cancelled;
        status->error.clear();
        index::write_job_status(index, *status);
    } catch (const DamageError&) {
        // The next job writes a new one.
    }
}

ExitStatus run(const Arguments& arguments) {
    const std::string index = canonical_path(arguments.operands[0]);
    index::require_index(index);
    index::use_umask_of(index);
    const bool was_marked = stop_running_job(index);
    index::Transaction transaction(index);
    const bool is_cancelled = transaction.roll_back() || was_marked;
    if (is_cancelled) note_in_status(index);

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
