#include "pipeline/recovery/trial.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/serial.h"
#include "base/spawn.h"
#include "base/stop.h"
#include "extract/sandbox/server.h"
#include "extract/source/source_reader.h"
#include "extract/walk/walker.h"
#include "index/write/invert/run_builder.h"
#include "pipeline/config/request.h"
#include "pipeline/mpi/cluster.h"

namespace windrow::pipeline {
namespace {

/// A trial inherits its spill file, because a shared file system cannot reopen a file that has no name.
constexpr int spill_descriptor = 3;

/// The signal that killed it, or 0.
int run_trial(const File& request, const File& spill, const std::function<void()>& while_waiting) {
    const pid_t process = spawn({sibling_program("windrow-worker"), "trial", path_for_others(request)},
                                {no_descriptor, no_descriptor, STDERR_FILENO, spill.descriptor()});
    int status = 0;
    for (Backoff backoff; ::waitpid(process, &status, WNOHANG) == 0; backoff.wait()) while_waiting();
    while_waiting();
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

struct Acquitted {};

/// Indexes the suspect's next row as a rank would, and then ends the walk.
class Court : public extract::WalkHost {
  public:
    Court(const std::string& scratch, const Schema& schema) : folder_(scratch), schema_(schema) {
        make_folders(folder_ / index::layout::text);
    }

    void add(const Row& row) override {
        index::RunBuilder(folder_.path(), "trial", schema_).add(row);
        throw Acquitted();
    }

    void poll() override { throw_if_stopped(); }

    void note_in_hand(const ItemId& id, const ItemProgress&) override {
        if (std::exchange(suspect_, id).value_or(id) != id) throw Acquitted();
    }

    std::pair<uint64_t, std::string> name_spill() override { throw Acquitted(); }
    void hand_off(uint64_t, const Tags&) override {}

  private:
    TemporaryFolder folder_;
    const Schema& schema_;
    std::optional<ItemId> suspect_;
};

}  // namespace

bool fails_trial(Trial trial, const extract::WorkItem& work_item,
                 const std::function<void()>& while_waiting) {
    const File spill = File::create_unnamed(trial.scratch);
    if (trial.unit.is<SpilledItems>() || work_item.around.depth > 0) {
        trial.unit.number = make_serial(0, 0, 0);
        trial.unit.from = {};
        extract::SpillWriter writer(duplicate(spill));
        writer.add(work_item);
        writer.finish();
    } else {
        trial.unit.from = {.levels = {work_item.progress}};
    }
    const File request = memory_file("the request of a trial", pack(trial));
    // An administrator or a neighbour's greed may have sent the first.
    const int signal = run_trial(request, spill, while_waiting);
    return (signal == SIGKILL ? run_trial(request, spill, while_waiting) : signal) != 0;
}

void stand_trial(Trial trial) {
    catch_stop_signals();
    extract::become_expendable();
    try {
        Court court(trial.scratch, trial.settings.schema());
        extract::Walker walker(prepare_extraction(trial.settings, trial.scratch), trial.steering, court);
        if (!trial.unit.is<SpilledItems>()) {
            extract::SourceReader sources(trial.settings.passwords, trial.scratch);
            walker.walk_file(trial.unit, sources.open(trial.unit), {});
        } else {
            walker.walk_spill(trial.unit,
                              extract::SpillReader(File(spill_descriptor, "the packet of a trial")));
        }
    } catch (...) {
        // Whatever a rank would have caught too is no death.
    }
}

}  // namespace windrow::pipeline
