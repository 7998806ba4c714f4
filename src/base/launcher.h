#pragma once

#include <cstdint>
#include <optional>

// What srun or mpirun tells a process through its environment.
namespace windrow::inline base {

/// Nothing unless the variable holds a whole number.
std::optional<uint64_t> number_in_variable(const char* name);

/// Nothing unless a launcher has made this process a rank.
std::optional<uint64_t> given_rank();

/// How many ranks the launcher has started together with this one, if it says so.
std::optional<uint64_t> given_size();

/// Whether srun has started this command several times over. It has not if the command comes from a batch
/// script or an interactive shell, although both can inherit the variables of a step with several tasks.
bool is_one_of_several_tasks();

/// Under srun or mpirun, every rank meets the same wrong argument. All but the first wait here, and as a rule
/// the launcher ends them before they repeat its message.
void let_first_rank_speak();

}  // namespace windrow::inline base
