#include "apps/common/launch.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <initializer_list>
#include <vector>

#include "base/cores.h"
#include "base/error.h"
#include "base/memory_limit.h"
#include "base/serial.h"
#include "base/spawn.h"
#include "pipeline/config/job_check.h"
#include "pipeline/config/settings_reader.h"

namespace windrow::apps {
namespace {

/// Where Slurm does not bind a job to its CPUs, the job can see the others too.
uint64_t allotted_cores() {
    return std::min<uint64_t>(usable_cores(), number_in_variable("SLURM_CPUS_ON_NODE").value_or(UINT64_MAX));
}

/// By these, a batch script tells the status of its own attempt from that of another job on the index.
void note_slurm_attempt(std::vector<index::NamedValue>& listed_settings) {
    const std::optional<uint64_t> job = number_in_variable("SLURM_JOB_ID");
    if (!job) return;
    listed_settings.push_back({"slurm.job", std::to_string(*job)});
    listed_settings.push_back(
        {"slurm.restarts", std::to_string(number_in_variable("SLURM_RESTART_COUNT").value_or(0))});
}

/// Keeps MPI on this machine, which also spares Open MPI a third of a second of probing for networks.
void prepare_local_mpi(uint64_t ranks) {
    if (is_one_of_several_tasks())
        throw UsageError("srun has started the ranks without MPI: give it --mpi=pmix");
    // With these, Open MPI would look to Slurm for its ranks.
    for (const char* variable : {"SLURM_JOBID", "SLURM_NODELIST", "SLURM_STEP_ID"}) ::unsetenv(variable);

    // Two jobs that start at once would race to make and remove Open MPI's usual folder.
    const std::string session =
        std::filesystem::temp_directory_path() / fmt::format("ompi.windrow.{}", ::getpid());
    const std::initializer_list<std::pair<const char*, const char*>> defaults = {
        {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
        // Variables, as one launcher refuses another's options: for Open MPI 4, and then for 5.
        {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
        {"OMPI_MCA_hwloc_base_binding_policy", "none"},
        {"OMPI_MCA_orte_execute_quiet", "1"},
        {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
        {"PRTE_MCA_hwloc_default_binding_policy", "none"},
        {"OMPI_MCA_orte_top_session_dir", session.c_str()},
        {"OMPI_MCA_pml", "ob1"},
        {"OMPI_MCA_btl", ranks == 1 ? "self" : "self,vader"},
        {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
        {"OMPI_MCA_ess_singleton_isolated", "1"},
        {"OMPI_MCA_plm", "isolated"},
        {"OMPI_MCA_oob_tcp_if_include", "lo"},
        {"OMPI_MCA_coll", "basic,libnbc,self"},
        {"OMPI_MCA_osc", "sm"},
        {"PMIX_MCA_gds", "hash"},
        // Each component that is not ruled out is a library to load, in every process.
        {"OMPI_MCA_op", "^avx"},
        {"OMPI_MCA_mpool", "^hugepage"},
        {"OMPI_MCA_schizo", "ompi,orte"},
        {"OMPI_MCA_shmem", "mmap"},
        {"OMPI_MCA_reachable", "weighted"},
        {"OMPI_MCA_pmix", "^flux"},
        {"OMPI_MCA_ras", "^simulator,slurm,gridengine"},
        {"OMPI_MCA_rmaps", "round_robin"},
        // The launcher of MPICH would spread the ranks over a Slurm job's nodes.
        {"HYDRA_RMK", "user"},
        {"HYDRA_LAUNCHER", "fork"},
        // Nothing here needs to know the machine's devices.
        {"HWLOC_COMPONENTS", "-pci,-linuxio"},
        {"HWLOC_PLUGINS_PATH", "/dev/null"},
    };
    for (const auto& [variable, value] : defaults) ::setenv(variable, value, 0);
}

/// The request goes in an unnamed file, because mpirun cannot pass on the thousands of paths of a glob.
/// This process keeps its number and the file when it becomes the worker.
std::vector<std::string> worker_command(const char* verb, const std::string& request) {
    static const File file(::memfd_create("windrow-request", 0), "the request for a worker");
    file.write_at(0, request);
    return {sibling_program("windrow-worker"), verb, path_for_others(file)};
}

volatile pid_t launcher = 0;
volatile sig_atomic_t stops_asked = 0;

/// Open MPI 5 follows a rank's error with notices that the rank has failed, and cannot be told not to.
/// Removes those from `text`, and returns how much of it cannot be the start of another.
size_t drop_exit_notices(std::string& text) {
    const std::string rule = std::string(74, '-') + '\n';
    constexpr std::array openings = {"MPI_ABORT was invoked", "prterun has exited due to process rank",
                                     "prterun detected that one or more processes exited with non-zero"};
    // A zero byte follows some notices.
    std::erase(text, '\0');
    // Its launcher may also complain, in one line, that it cannot reach a rank that has ended.
    for (const char* complaint : {"] PMIX ERROR: PMIX_ERR_UNREACH in file ", "[warn] Epoll MOD("}) {
        for (size_t at = 0; (at = text.find(complaint)) != std::string::npos;) {
            const size_t start = text.rfind('\n', at) + 1;
            text.erase(start, std::min(text.find('\n', at), text.size() - 1) + 1 - start);
        }
    }
    for (size_t at = 0; (at = text.find(rule, at)) != std::string::npos;) {
        const std::string_view body = std::string_view(text).substr(at + rule.size());
        if (body.find('\n') == std::string_view::npos) return at;
        if (std::ranges::none_of(openings, [&](const char* opening) { return body.starts_with(opening); })) {
            at += rule.size();
            continue;
        }
        const size_t end = body.find(rule);
        if (end == std::string_view::npos) return at;
        text.erase(at, end + 2 * rule.size());
    }
    return text.find_last_not_of('-') + 1;
}

/// mpirun ends the job when a few of its writes have found no reader, so it writes to this process.
void relay_messages(const File& pipe) {
    std::signal(SIGPIPE, SIG_IGN);
    std::array<char, 4096> buffer{};
    std::string held;
    for (ssize_t size = 0; (size = ::read(pipe.descriptor(), buffer.data(), buffer.size())) > 0;) {
        held.append(buffer.data(), size);
        const size_t ready = drop_exit_notices(held);
        std::fwrite(held.data(), 1, ready, stderr);
        held.erase(0, ready);
    }
    std::fwrite(held.data(), 1, held.size(), stderr);
}

/// mpirun gives its ranks one second after SIGTERM or Ctrl-C, too little to commit. So it runs out of their
/// reach, and gets SIGUSR1 instead, which it passes on.
[[noreturn]] void supervise(const std::vector<std::string>& command) {
    Pipe messages;
    const auto report_failure = [](const char* path) {
        print_diagnostic(SystemError("start", path).what());
        ::_exit(exit_failed);
    };
    // A launcher reads its input for rank 0, and a terminal would stop it for that.
    launcher = spawn(command, {no_descriptor, STDOUT_FILENO, messages.writer.descriptor()},
                     {.dies_with_parent = true, .on_failure = report_failure});
    messages.writer = File();
    for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) {
        std::signal(signal, [](int received) {
            const bool insists = received == SIGINT && stops_asked != 0;
            stops_asked = 1;
            ::kill(launcher, insists ? SIGTERM : SIGUSR1);
        });
    }
    relay_messages(messages.reader);
    int status = 0;
    ::waitpid(launcher, &status, 0);
    const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    // The signal may have come before the ranks could catch it.
    std::exit(code == 128 + SIGUSR1 ? exit_stopped : code);
}

}  // namespace

void launch_job(pipeline::JobRequest request) {
    pipeline::require_parts(request);
    request.listed_settings = pipeline::list_values(request.settings);
    note_slurm_attempt(request.listed_settings);
    const uint64_t ranks = request.settings.ranks;
    launch_ranks("index", pack(request), ranks != 0 ? ranks : usual_ranks(request.settings.memory));
}

uint64_t usual_ranks(uint64_t budget) {
    return std::min(allotted_cores(), ranks_that_fit(budget));
}

bool is_rank() {
    return given_rank().has_value();
}

uint64_t ranks_that_fit(uint64_t budget) {
    return std::max<uint64_t>(usable_memory() / budget, 1);
}

void launch_ranks(const char* verb, const std::string& packed_request, uint64_t ranks) {
    std::vector<std::string> command = worker_command(verb, packed_request);
    if (is_rank()) become(command);

    if (ranks == 0) ranks = allotted_cores();
    prepare_local_mpi(ranks);
    if (ranks == 1) become(command);
    // A rank and its parsers take turns, and lose up to a fifth of their speed if they wake on other cores.
    if (ranks == usable_cores()) ::setenv(own_core_variable, "1", 1);
    command.insert(command.begin(), {WINDROW_MPIEXEC, "-n", std::to_string(ranks)});
    supervise(command);
}

void launch_worker(const char* verb, const std::string& packed_request) {
    become(worker_command(verb, packed_request));
}

void launch_native(const pipeline::NativeRequest& request) {
    launch_worker("native", pack(request));
}

}  // namespace windrow::apps
