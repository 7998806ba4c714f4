#include "pipeline/recovery/isolated_retry.h"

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

/// The process inherits its spill file, because a shared file system cannot reopen a file that has no name.
constexpr int spill_descriptor = 3;

/// Returns the signal that killed the process, or 0.
int run_process(const File& request, const File& spill, const std::function<void()>& while_waiting) {
    const pid_t process = spawn({sibling_program("windrow-worker"), "retry", path_for_others(request)},
                                {no_descriptor, no_descriptor, STDERR_FILENO, spill.descriptor()});
    int status = 0;
    for (Backoff backoff; ::waitpid(process, &status, WNOHANG) == 0; backoff.wait()) while_waiting();
    while_waiting();
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

/// Ends the walk once it has passed the place where the rank died.
struct Survived {};

/// Indexes the item's next row as a rank would, and then ends the walk.
class FirstRowHost : public extract::RowSink, public extract::Checkpointer, public extract::WorkSharer {
  public:
    FirstRowHost(const std::string& scratch, const Schema& schema) : folder_(scratch), schema_(schema) {
        make_folders(folder_ / index::layout::text);
    }

    void add(const Row& row) override {
        index::RunBuilder(folder_.path(), "retry", schema_).add(row);
        throw Survived();
    }

    void poll() override { throw_if_stopped(); }

    void note_in_hand(const ItemId& id, const ItemProgress& progress) override {
        const Place place{id, progress.restart.offset};
        if (std::exchange(in_hand_, place).value_or(place) != place) throw Survived();
    }

    std::pair<uint64_t, std::string> name_spill() override { throw Survived(); }
    void hand_off(uint64_t, const Tags&) override {}

  private:
    /// An item, and the last restart point in it.
    using Place = std::pair<ItemId, uint64_t>;

    TemporaryFolder folder_;
    const Schema& schema_;
    std::optional<Place> in_hand_;
};

}  // namespace

bool dies_in_isolation(IsolatedRetry retry, const extract::WorkItem& work_item,
                       const std::function<void()>& while_waiting) {
    const File spill = File::create_unnamed(retry.scratch);
    if (retry.unit.is<SpilledItems>() || work_item.around.depth > 0) {
        retry.unit.number = make_serial(0, 0, 0);
        retry.unit.from = {};
        extract::SpillWriter writer(duplicate(spill));
        writer.add(work_item);
        writer.finish();
    } else {
        retry.unit.from = {.levels = {work_item.progress}};
    }
    const File request = memory_file("the request of an isolated retry", pack(retry));
    // A SIGKILL may come from an administrator, or from a shortage of memory that another job has caused.
    const int signal = run_process(request, spill, while_waiting);
    return (signal == SIGKILL ? run_process(request, spill, while_waiting) : signal) != 0;
}

void run_isolated_retry(IsolatedRetry retry) {
    catch_stop_signals();
    extract::become_expendable();
    try {
        FirstRowHost host(retry.scratch, retry.settings.schema());
        extract::Walker walker(prepare_extraction(retry.settings, retry.scratch), retry.steering,
                               {host, host, host});
        if (!retry.unit.is<SpilledItems>()) {
            extract::SourceReader sources(retry.settings.passwords, retry.scratch);
            extract::WorkItem file = sources.open(retry.unit);
            retry.unit.version.signature = sources.signature();
            walker.walk_file(retry.unit, std::move(file), {});
        } else {
            walker.walk_spill(retry.unit, extract::SpillReader(
                                              File(spill_descriptor, "the spill file of an isolated retry")));
        }
    } catch (...) {
        // An exception would not have killed a rank either.
    }
}

}  // namespace windrow::pipeline
