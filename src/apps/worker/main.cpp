// windrow-worker: what `windrow` starts for the work that needs MPI or parsers.
//
//     windrow-worker VERB REQUEST
//
// REQUEST is a file with the packed request that the verb takes: just what `windrow` read and checked.

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <functional>
#include <span>

#include "apps/worker/pictures.h"
#include "base/cores.h"
#include "base/output.h"
#include "base/serial.h"
#include "base/stop.h"
#include "extract/fetch/native.h"
#include "index/read/index.h"
#include "index/read/item_tree.h"
#include "index/remote/open_folder.h"
#include "pipeline/natives/audit.h"
#include "pipeline/phases/job.h"
#include "pipeline/recovery/isolated_retry.h"
#include "pipeline/schedule/memory_budget.h"
#include "review/production/export_job.h"

namespace windrow::apps {
namespace {

int run_rank(const std::function<ExitStatus(pipeline::Cluster&)>& work) {
    // So that a limit on file size is an error that names the file, as a full disk is.
    std::signal(SIGXFSZ, SIG_IGN);
    // Hours of work must not end because the reader of its messages has gone.
    std::signal(SIGPIPE, SIG_IGN);
    pipeline::Cluster cluster;
    if (std::getenv(own_core_variable) != nullptr) keep_to_core(cluster.rank());
    try {
        return work(cluster);
    } catch (const std::exception& error) {
        print_diagnostic(error.what());
        cluster.abort(exit_failed);
    }
}

int print_native(const pipeline::NativeRequest& request) {
    const index::Index index(index::open_folder(request.index));
    const std::vector<Item> lineage =
        index::lineage_of(index, index.require(ItemId::parse(request.id).value()));
    // A reader that stops early must not leave private bytes behind.
    std::signal(SIGPIPE, SIG_IGN);
    const TemporaryFolder scratch;
    extract::ExtractSettings extract = pipeline::prepare_extraction(request.settings, scratch.path());
    extract.formats.ocr.enabled = false;
    extract::fetch_native(lineage, extract, print, &index);
    finish_output();
    return exit_done;
}

int run(std::span<const std::string> arguments) {
    if (arguments.size() != 2) throw UsageError("this program is for `windrow` to start");
    const std::string request = read_file(arguments[1]);
    if (arguments[0] == "native") return print_native(unpack<pipeline::NativeRequest>(request));
    if (arguments[0] == "pictures")
        return draw_pictures(unpack<pipeline::PictureRequest>(request)), exit_done;
    if (arguments[0] == "export")
        return run_rank([&](pipeline::Cluster& cluster) {
            return review::run_export(cluster, unpack<review::ExportRequest>(request));
        });
    if (arguments[0] == "retry")
        return pipeline::run_isolated_retry(unpack<pipeline::IsolatedRetry>(request)), exit_done;
    if (arguments[0] == "verify")
        return run_rank([&](pipeline::Cluster& cluster) {
            return pipeline::run_audit(cluster, unpack<index::VerifyRequest>(request));
        });
    auto job = unpack<pipeline::JobRequest>(request);
    catch_stop_signals();
    return run_rank([&](pipeline::Cluster& cluster) {
        pipeline::fit_memory_budget(cluster, job);
        return pipeline::run_job(cluster, job);
    });
}

}  // namespace
}  // namespace windrow::apps

int main(int argument_count, char** arguments) {
    try {
        return windrow::apps::run(std::vector<std::string>(arguments + 1, arguments + argument_count));
    } catch (const std::exception& error) {
        windrow::print_diagnostic(error.what());
        return windrow::exit_status_for(error);
    }
}
