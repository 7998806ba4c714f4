#include "review/production/export_job.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <xapian.h>

#include <array>
#include <optional>

#include "base/output.h"
#include "base/stop.h"
#include "pipeline/mpi/failure.h"
#include "pipeline/schedule/dispatcher.h"
#include "review/production/batches.h"
#include "review/production/fetch_pass.h"
#include "review/production/volume.h"
#include "review/production/write_pass.h"

namespace windrow::review {
namespace {

/// All ranks throw this together, once rank 0 has said why.
struct Ended {
    ExitStatus status;
};

struct BatchTask {
    uint64_t number = 0;
    Plan families;

    auto members() { return std::tie(number, families); }
};

class ExportJob {
  public:
    ExportJob(pipeline::Cluster& cluster, const ExportRequest& request)
        : cluster_(cluster), request_(request) {}

    void run() {
        on_first([&] { volume_.emplace(request_); });
        order_ = cluster_.broadcast(volume_ ? volume_->order() : VolumeOrder());
        on_all([&] { context_.emplace(request_, order_); });
        const bool has_images = context_->form.images.has_value();

        if (!has_images) on_first([&] { volume_->assign_numbers(); });
        fetch();
        std::optional<PageWriter> pages;
        if (has_images) {
            on_all([&] { pages.emplace(*context_); });
            revise_plan(Pass::lay_out, [&](Plan& batch) { pages->lay_out(batch); });
            on_first([&] { volume_->assign_numbers(); });
        }
        const size_t batches = write(pages ? &*pages : nullptr);

        // The work folder can go only once no rank has a file open in it.
        on_all([&] {
            pages.reset();
            context_.reset();
        });
        on_first([&] {
            volume_->publish(batches);
            finish_output();
        });
    }

  private:
    /// Collective. If the step fails or is stopped on any rank, the job ends on all.
    template <class Step>
    void on_all(Step step) {
        bool was_stopped = false;
        const std::optional<pipeline::Failure> failure = pipeline::first_failure(cluster_, [&] {
            try {
                step();
            } catch (const Stopped&) {
                was_stopped = true;
            } catch (const Xapian::Error& error) {
                throw Error("cannot read the full-text index: " + error.get_description());
            }
        });
        if (!failure && !cluster_.any(was_stopped)) return;
        if (cluster_.is_first()) {
            print_diagnostic(failure ? failure->message
                                     : "stopped early; nothing is delivered yet, so run it again to go on");
            if (volume_) volume_->give_up();
        }
        throw Ended{failure ? failure->status : exit_stopped};
    }

    template <class Step>
    void on_first(Step step) {
        on_all([&] {
            if (cluster_.is_first()) step();
        });
    }

    void fetch() {
        std::optional<FetchPass> pass;
        on_all([&] { pass.emplace(*context_); });
        revise_plan(Pass::fetch, [&](Plan& batch) { pass->run(batch); });
    }

    size_t write(PageWriter* pages) {
        std::optional<WritePass> pass;
        on_all([&] { pass.emplace(*context_, pages); });
        return share(Pass::write, [&](Plan& batch) { return pack(pass->run(batch)); });
    }

    /// Collective: runs a pass that adds to what the plan knows of its documents.
    void revise_plan(Pass pass, const std::function<void(Plan&)>& revise) {
        const size_t batches = share(pass, [&](Plan& batch) { return revise(batch), pack(batch); });
        on_first([&] {
            Plan& plan = volume_->plan();
            plan.clear();
            for (size_t batch = 0; batch < batches; ++batch)
                std::ranges::move(unpack<Plan>(context_->work.read_result(pass, batch)),
                                  std::back_inserter(plan));
        });
    }

    /// Collective: has the ranks do those batches of a pass that no earlier attempt has finished. `work`
    /// gives a batch's result. Rank 0 gets the number of batches.
    size_t share(Pass pass, const std::function<std::string(Plan&)>& work) {
        std::vector<pipeline::Task> tasks;
        size_t batches = 0;
        on_first([&] { batches = list_tasks(pass, tasks); });
        const size_t to_do = tasks.size();
        pipeline::Dispatcher dispatcher(cluster_);
        if (cluster_.is_first()) dispatcher.add(std::move(tasks));
        on_all([&] {
            try {
                take_tasks(pass, dispatcher, work, to_do);
            } catch (...) {
                dispatcher.finish(true);
                throw;
            }
            dispatcher.finish();
        });
        return batches;
    }

    size_t list_tasks(Pass pass, std::vector<pipeline::Task>& tasks) {
        const Plan& plan = volume_->plan();
        const std::vector<Batch> batches =
            cut_into_batches(context_->index, plan, pass, context_->form.images.has_value());
        const std::set<uint64_t> finished = context_->work.finished_batches(pass);
        for (size_t number = 0; number < batches.size(); ++number) {
            if (finished.contains(number)) continue;
            const Batch& batch = batches[number];
            const std::span families = std::span(plan).subspan(batch.begin, batch.end - batch.begin);
            tasks.push_back({.bytes = pack(BatchTask{number, {families.begin(), families.end()}}),
                             .weight = batch.weight});
        }
        return batches.size();
    }

    void take_tasks(Pass pass, pipeline::Dispatcher& dispatcher,
                    const std::function<std::string(Plan&)>& work, size_t to_do) {
        constexpr std::array doings = {"fetching natives", "laying out pages", "writing documents"};
        constexpr double longest_interval = 60;
        constexpr double least_interval_to_report = 8;
        std::vector<uint64_t> unrecorded;
        const auto checkpoint = [&] {
            context_->work.checkpoint(pass, std::exchange(unrecorded, {}), context_->files);
        };
        // Checkpoints grow rarer, so that a kill costs little of a short job and syncing little of a long
        // one.
        double interval = 0.5;
        Stopwatch since_checkpoint;
        try {
            while (const auto assignment = dispatcher.next([] {})) {
                auto task = unpack<BatchTask>(assignment->bytes);
                context_->work.write_result(pass, task.number, work(task.families), context_->files);
                unrecorded.push_back(task.number);
                const uint64_t done = dispatcher.reserve("batches", 1) + 1;
                if (since_checkpoint.seconds() < interval) continue;
                checkpoint();
                if (cluster_.is_first() && interval >= least_interval_to_report)
                    print_diagnostic(
                        fmt::format("{}: {}%", doings.at(static_cast<size_t>(pass)), 100 * done / to_do));
                since_checkpoint = {};
                interval = std::min(2 * interval, longest_interval);
            }
        } catch (const Stopped&) {
            checkpoint();
            throw;
        }
        checkpoint();
    }

    pipeline::Cluster& cluster_;
    const ExportRequest& request_;
    /// Only rank 0 has it.
    std::optional<Volume> volume_;
    VolumeOrder order_;
    std::optional<RankContext> context_;
};

}  // namespace

ExitStatus run_export(pipeline::Cluster& cluster, const ExportRequest& request) {
    ::umask(0077);
    catch_stop_signals();
    try {
        ExportJob(cluster, request).run();
    } catch (const Ended& ended) {
        return ended.status;
    }
    return exit_done;
}

}  // namespace windrow::review
