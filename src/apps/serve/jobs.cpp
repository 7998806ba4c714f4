#include "apps/serve/jobs.h"

#include <fmt/core.h>
#include <rapidjson/document.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "apps/serve/access.h"
#include "apps/serve/child.h"
#include "index/format/record_file.h"

namespace windrow::apps {
namespace {

constexpr std::string_view record_file = "job";
constexpr std::string_view cancel_file = "cancel";
constexpr ptrdiff_t most_waiting = 1000;
constexpr std::array<std::string_view, 5> state_names = {"queued", "running", "done", "failed", "cancelled"};

std::string tail_of(const std::string& folder, std::string_view file) {
    const std::string path = join_path(folder, file);
    return await_file(path, std::nullopt, Patience::none) ? read_tail(File::open_to_read(path)) : "";
}

/// The JSON that a job prints when it has finished. A batch script may print more around it.
std::string summary_in(const std::string& folder) {
    const std::string output = '\n' + tail_of(folder, job_output_file);
    const size_t start = output.rfind("\n{");
    if (start == std::string::npos) return {};
    std::string line = output.substr(start + 1, output.find('\n', start + 1) - start - 1);
    return rapidjson::Document().Parse(line.c_str()).HasParseError() ? "" : line;
}

/// The counts of a job's summary.
void write_result(JsonWriter& json, const std::string& summary) {
    const auto write_counts = [&](const rapidjson::Value& object) {
        for (const auto& member : object.GetObject()) {
            if (member.value.IsUint64()) json.key(member.name.GetString()).number(member.value.GetUint64());
        }
    };
    rapidjson::Document document;
    document.Parse(summary.c_str());
    json.begin_object();
    write_counts(document);
    json.key("statuses").begin_object();
    if (const auto statuses = document.FindMember("statuses");
        statuses != document.MemberEnd() && statuses->value.IsObject())
        write_counts(statuses->value);
    json.end_object().end_object();
}

std::string explain_failure(const Job& job, const std::string& log) {
    if (!job.progress.error.empty()) return job.progress.error;
    if (!job.has_begun() && !log.empty()) return log.substr(log.rfind('\n') + 1);
    // The log of a job that had begun ends with its progress, unless Slurm has said why it ended it.
    const size_t remark = log.rfind("slurmstepd");
    return fmt::format(
        "it was {} before it had finished; submit it again to go on{}",
        job.progress.state == index::JobStatus::State::stopped ? "stopped" : "killed",
        remark == std::string::npos ? "" : " (" + log.substr(remark, log.find('\n', remark) - remark) + ')');
}

std::string fingerprint(const std::optional<index::JobStatus>& status) {
    return status ? pack(status->started) + pack(status->phases) : "";
}

std::string make_jobs_folder(const std::string& index) {
    std::string folder = index + ".jobs";
    make_folders(folder);
    return folder;
}

void write_texts(JsonWriter& json, const std::vector<std::string>& texts) {
    json.begin_array();
    for (const std::string& text : texts) json.string(text);
    json.end_array();
}

}  // namespace

std::optional<index::JobStatus> latest_status(const index::Folder& index) {
    try {
        return index::read_job_status(index);
    } catch (const DamageError&) {
        return std::nullopt;
    }
}

Jobs::Jobs(JobRules rules)
    : rules_(std::move(rules)),
      folder_(make_jobs_folder(rules_.index)),
      claim_(folder_, "another server already takes jobs for " + rules_.index) {
    for (const std::string& key : list_folder(folder_)) {
        if (const std::optional<Job> job = index::read_record_file<Job>(
                index::FileKind::server_job, join_path(join_path(folder_, key), record_file)))
            jobs_[job->number] = *job;
    }
}

void Jobs::save(const Job& job) {
    index::write_record_file(index::FileKind::server_job, join_path(folder_of(job), record_file), job);
    const std::scoped_lock lock(mutex_);
    jobs_[job.number] = job;
}

Job Jobs::find(std::string_view key) const {
    const std::scoped_lock lock(mutex_);
    for (const auto& [number, job] : jobs_) {
        if (job.key == key) return job;
    }
    throw HttpError(Http::not_found, "there is no such job");
}

bool Jobs::is_cancelled(const Job& job) const {
    return path_exists(join_path(folder_of(job), cancel_file));
}

Response Jobs::submit(const Request& request) {
    Job job{
        .key = make_secret(), .order = read_job_order(request.body, rules_), .submitted = std::time(nullptr)};
    const std::scoped_lock one_at_a_time(submission_mutex_);
    {
        const std::scoped_lock lock(mutex_);
        if (std::ranges::count_if(jobs_, [](const auto& each) { return !each.second.has_ended(); }) >=
            most_waiting)
            throw HttpError(Http::too_many_requests, "too many jobs are waiting");
        job.number = jobs_.empty() ? 1 : jobs_.rbegin()->first + 1;
    }
    job.uses_slurm = !rules_.batch_script.empty();
    make_folders(folder_of(job));
    save(job);
    Response response = get(job.key);
    response.status = Http::accepted;
    response.headers = {{"Location", "/api/v1/jobs/" + job.key}};
    return response;
}

Response Jobs::get(std::string_view key) const {
    JsonWriter json;
    write(json, find(key));
    return {json.take()};
}

Response Jobs::list(const Request& request) const {
    const uint64_t start = request.number("start", 0);
    const uint64_t end = start + request.number("limit", 20, 200);
    JsonWriter json;
    const std::scoped_lock lock(mutex_);
    json.begin_object().key("total").number(jobs_.size()).key("jobs").begin_array();
    uint64_t at = 0;
    for (auto each = jobs_.rbegin(); each != jobs_.rend() && at < end; ++each) {
        if (at++ >= start) write(json, each->second);
    }
    return {json.end_array().end_object().take()};
}

Response Jobs::cancel(std::string_view key) const {
    const Job job = find(key);
    if (job.has_ended()) throw HttpError(Http::conflict, "the job has already ended");
    replace_file(join_path(folder_of(job), cancel_file), "");
    Response response = get(key);
    response.status = Http::accepted;
    return response;
}

void Jobs::write(JsonWriter& json, const Job& job) const {
    const auto time = [](int64_t seconds) { return seconds == 0 ? "" : format_utc(seconds); };
    json.begin_object().key("key").string(job.key).key("kind").string(job.order.kind);
    json.key("state").string(state_names.at(static_cast<size_t>(job.state)));
    json.key("cancelling").boolean(!job.has_ended() && is_cancelled(job));
    write_texts(json.key("paths"), job.order.paths);
    json.key("custodian").string_or_null(job.order.custodian).key("query").string_or_null(job.order.query);
    write_texts(json.key("tags"), job.order.tags);
    json.key("ocr_tag").string_or_null(job.order.ocr_tag);
    json.key("submitted").string(time(job.submitted)).key("ended").string_or_null(time(job.ended));
    json.key("slurm_job").string_or_null(job.uses_slurm ? job.runner_id : "");
    write_texts(json.key("nodes"), job.nodes);
    json.key("error").string_or_null(job.error).key("log").string(tail_of(folder_of(job), job_log_file));
    if (job.has_begun()) index::write_json(json.key("progress"), job.progress);
    if (const std::string summary = job.state == Job::State::done ? summary_in(folder_of(job)) : "";
        !summary.empty())
        write_result(json.key("result"), summary);
    json.end_object();
}

void Jobs::start(Job& job) {
    const std::optional<index::JobStatus> earlier = latest_status(rules_.index);
    // One that was started from a shell goes first.
    if (earlier && earlier->state == index::JobStatus::State::running) return;
    job.earlier_status = fingerprint(earlier);
    job.uses_slurm = !rules_.batch_script.empty();
    job.started = std::time(nullptr);
    // Saved first, so that no crash can make it start twice.
    save(job);
    job.runner_id = job_runner(job.uses_slurm).start(folder_of(job), job.order, rules_);
}

/// Whether the index's uncommitted work, if it has any, is this job's.
bool Jobs::is_latest_writer(const Job& job) const {
    const std::optional<index::JobStatus> status = latest_status(rules_.index);
    return job.has_begun() && status && status->started == job.progress.started;
}

/// Marks the job's work as void before the job is stopped, so that no other job can commit that work in
/// between. A job that is running and has committed already is left to finish.
void Jobs::stop(const Job& job, const JobRunner& runner, JobRunner::Stage stage) const {
    const bool has_committed = is_latest_writer(job) && index::mark_cancelled(rules_.index) == 0;
    if (!has_committed || stage == JobRunner::Stage::waiting) runner.cancel(folder_of(job), job.runner_id);
}

/// A job deletes its own work, unless it was killed or was waiting in Slurm's queue to go on. If it died on
/// another node a moment ago, its claim still holds, and the mark has the next job delete the work.
void Jobs::discard_work(const Job& job) const {
    if (is_latest_writer(job) && index::mark_cancelled(rules_.index) != 0 &&
        !index::read_claim(rules_.index).value_or(index::ClaimState()).is_held())
        ChildProcess({sibling_program("windrow"), "cancel", rules_.index}).finish();
}

void Jobs::watch(Job& job) {
    const JobRunner& runner = job_runner(job.uses_slurm);
    if (since_look_.seconds() < runner.seconds_between_looks()) return;
    since_look_ = {};
    const JobRunner::Stage stage = runner.stage(folder_of(job), job.runner_id);
    const std::optional<index::JobStatus> status = latest_status(rules_.index);
    if (status && stage != JobRunner::Stage::waiting && fingerprint(status) != job.earlier_status) {
        job.progress = *status;
        std::set<std::string> nodes(job.nodes.begin(), job.nodes.end());
        for (const index::RankStatus& rank : status->ranks) nodes.insert(rank.node);
        // A rank has no node until its first report.
        nodes.erase("");
        job.nodes.assign(nodes.begin(), nodes.end());
    }
    job.error.clear();
    if (stage != JobRunner::Stage::gone) {
        job.state = stage == JobRunner::Stage::waiting ? Job::State::queued : Job::State::running;
        if (is_cancelled(job)) stop(job, runner, stage);
    } else if (job.progress.error.empty() && !summary_in(folder_of(job)).empty()) {
        job.state = Job::State::done;
    } else if (is_cancelled(job) || job.progress.state == index::JobStatus::State::cancelled) {
        discard_work(job);
        job.state = Job::State::cancelled;
    } else {
        job.state = Job::State::failed;
        job.error = explain_failure(job, tail_of(folder_of(job), job_log_file));
    }
}

void Jobs::advance() {
    if (claim_.is_lost()) throw Error(index::lost_claim_message(folder_));
    std::vector<Job> open;
    {
        const std::scoped_lock lock(mutex_);
        for (const auto& [number, job] : jobs_) {
            if (!job.has_ended()) open.push_back(job);
        }
    }
    bool is_first = true;
    for (Job& job : open) {
        const std::string before = pack(job);
        const bool had_started = job.started != 0;
        try {
            if (had_started) {
                watch(job);
            } else if (is_cancelled(job)) {
                job.state = Job::State::cancelled;
            } else if (is_first) {
                start(job);
            }
        } catch (const Error& error) {
            // A job goes on while Slurm does not answer, so that is no end of it.
            job.error = error.what();
            if (!had_started) job.state = Job::State::failed;
        }
        if (job.has_ended()) job.ended = std::time(nullptr);
        try {
            if (pack(job) != before) save(job);
        } catch (const SystemError&) {
            // The job may have filled this very disk, and searches must go on.
            const std::scoped_lock lock(mutex_);
            jobs_[job.number] = job;
        }
        is_first &= job.has_ended();
    }
}

}  // namespace windrow::apps
