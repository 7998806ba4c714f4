#include "apps/serve/job_runners.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "apps/serve/child.h"
#include "base/ascii.h"
#include "base/error.h"
#include "index/format/job_status.h"

namespace windrow::apps {
namespace {

/// A job inherits a lock on its log. Unlike a process's id, that cannot come to stand for another.
class LocalRunner : public JobRunner {
  public:
    std::string start(const std::string& folder, const JobOrder& order,
                      const JobRules& rules) const override {
        std::vector<std::string> words = arguments_for(order, rules);
        words.insert(words.begin(), sibling_program("windrow"));
        const File log = File::open(join_path(folder, job_log_file), O_WRONLY | O_CREAT | O_APPEND);
        if (::flock(log.descriptor(), LOCK_EX) != 0) throw SystemError("lock", log.path());
        const pid_t process = start_program(words, File::create(join_path(folder, job_output_file)), log);
        return fmt::format("{}@{}", process, index::host_name());
    }

    Stage stage(const std::string& folder, const std::string& id) const override {
        const File log = File::open(join_path(folder, job_log_file), O_RDONLY | O_CREAT);
        if (::flock(log.descriptor(), LOCK_SH | LOCK_NB) != 0) return Stage::running;
        // It is a child only of the server that started it, and may have closed its files but not yet ended.
        return !id.empty() && ::waitpid(std::stoi(id), nullptr, WNOHANG) == 0 ? Stage::running : Stage::gone;
    }

    void cancel(const std::string&, const std::string& id) const override {
        if (!id.ends_with('@' + index::host_name()))
            throw Error("cannot cancel a job that runs on another machine: " + id);
        ::kill(std::stoi(id), SIGTERM);
    }

    double seconds_between_looks() const override { return 0; }
};

/// Jobs go by name, which is known before sbatch answers and stays through a requeue.
class SlurmRunner : public JobRunner {
  public:
    std::string start(const std::string& folder, const JobOrder& order,
                      const JobRules& rules) const override {
        // Made here, so that they are private whatever Slurm's own mask.
        for (const std::string_view file : {job_output_file, job_log_file})
            File::create(join_path(folder, file));
        std::vector<std::string> words = {"sbatch",
                                          "--parsable",
                                          "--job-name=" + name_of(folder),
                                          "--chdir=" + folder,
                                          "--open-mode=append",
                                          fmt::format("--output={}", job_output_file),
                                          fmt::format("--error={}", job_log_file)};
        if (order.nodes > 0) words.push_back(fmt::format("--nodes={}", order.nodes));
        std::vector<std::string> features = order.tags;
        // From Slurm 23.02 on, a count of nodes needs brackets when it stands beside other features.
        if (!order.ocr_tag.empty())
            features.push_back(features.empty() ? order.ocr_tag + "*1" : '[' + order.ocr_tag + "*1]");
        if (!features.empty()) words.push_back(fmt::format("--constraint={}", fmt::join(features, "&")));
        words.push_back(rules.batch_script);
        std::ranges::move(arguments_for(order, rules), std::back_inserter(words));
        return std::string(trim(ChildProcess(words).finish()));
    }

    Stage stage(const std::string& folder, const std::string&) const override {
        const std::string state =
            ChildProcess({"squeue", "--me", "--noheader", "--name=" + name_of(folder), "--format=%T"})
                .finish();
        return state.empty() ? Stage::gone : trim(state) == "PENDING" ? Stage::waiting : Stage::running;
    }

    void cancel(const std::string& folder, const std::string&) const override {
        ChildProcess({"scancel", "--name=" + name_of(folder)}).finish();
    }

    double seconds_between_looks() const override { return 3; }

  private:
    static std::string name_of(const std::string& folder) {
        return fmt::format("windrow-{}", base_name(folder));
    }
};

}  // namespace

const JobRunner& job_runner(bool uses_slurm) {
    static const LocalRunner local;
    static const SlurmRunner slurm;
    return uses_slurm ? static_cast<const JobRunner&>(slurm) : local;
}

}  // namespace windrow::apps
