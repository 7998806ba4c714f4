#include "base/launcher.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/parsing.h"

namespace windrow::inline base {
namespace {

std::optional<uint64_t> first_number_in(std::initializer_list<const char*> variables) {
    for (const char* variable : variables) {
        if (const std::optional<uint64_t> number = number_in_variable(variable)) return number;
    }
    return std::nullopt;
}

/// No variable tells. The daemon that runs a batch script gives itself the title "slurmstepd: [JOB.batch]".
bool is_in_batch_step() {
    std::ifstream status(fmt::format("/proc/{}/status", number_in_variable("SLURM_TASK_PID").value_or(0)));
    std::string word;
    while (word != "PPid:" && status >> word) {
    }
    std::string title;
    if (status >> word) std::getline(std::ifstream(fmt::format("/proc/{}/cmdline", word)), title);
    return title.find(".batch]") != std::string::npos;
}

}  // namespace

std::optional<uint64_t> number_in_variable(const char* name) {
    const char* value = std::getenv(name);
    return exact_number<uint64_t>(value == nullptr ? "" : value);
}

std::optional<uint64_t> given_rank() {
    // The last is from srun --mpi=cray_shasta.
    return first_number_in({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID"});
}

std::optional<uint64_t> given_size() {
    if (!given_rank()) return std::nullopt;
    // Within a Slurm job, mpirun starts its daemons as a step, and its ranks inherit that step's count.
    if (const std::optional<uint64_t> size = first_number_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}))
        return size;
    if (std::getenv("PRTE_LAUNCHED") != nullptr) return std::nullopt;
    // Unlike SLURM_NTASKS, it counts all components of a heterogeneous step.
    return number_in_variable("SLURM_STEP_NUM_TASKS");
}

bool is_one_of_several_tasks() {
    if (number_in_variable("SLURM_STEP_NUM_TASKS").value_or(1) == 1) return false;
    // srun --pty gives the terminal to its first task alone.
    const bool has_terminal =
        std::getenv("SLURM_PTY_PORT") != nullptr && number_in_variable("SLURM_PROCID") == 0;
    return !has_terminal && !is_in_batch_step();
}

void let_first_rank_speak() {
    constexpr unsigned seconds = 3;
    if (given_rank().value_or(0) != 0) ::sleep(seconds);
}

}  // namespace windrow::inline base
