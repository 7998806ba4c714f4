#include "pipeline/natives/audit.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/quantity.h"
#include "extract/digest/sha256.h"
#include "extract/source/opener.h"
#include "index/read/natives.h"
#include "index/remote/open_folder.h"
#include "index/verify/verify.h"

namespace windrow::pipeline {
namespace {

struct Findings {
    uint64_t checked = 0;
    std::vector<std::string> problems;

    auto members() { return std::tie(checked, problems); }
};

/// Hashes extents in batches, so that objects can be fetched ahead and a pack is read in order.
class Checker {
  public:
    using Report = std::function<void(const extract::ByteRange&, const Hash<32>&, const std::string& cause)>;

    explicit Checker(Report report) : opener_(scratch_.path()), report_(std::move(report)) {}

    void add(extract::ByteRange extent, const Hash<32>& sha256) {
        constexpr size_t batch_size = size_t{1} << 16;
        batch_.emplace_back(std::move(extent), sha256);
        if (batch_.size() == batch_size) flush();
    }

    /// Returns how many it has checked in all.
    uint64_t flush() {
        std::ranges::sort(batch_, {},
                          [](const auto& each) { return std::tie(each.first.place, each.first.offset); });
        for (const auto& [extent, sha256] : batch_) opener_.expect(extent);
        for (const auto& [extent, sha256] : batch_) {
            try {
                if (extract::sha256_of(opener_.open(extent)) != sha256) report_(extent, sha256, {});
            } catch (const Trouble& trouble) {
                report_(extent, sha256, trouble.what());
            }
        }
        return checked_ += std::exchange(batch_, {}).size();
    }

  private:
    TemporaryFolder scratch_;
    extract::Opener opener_;
    Report report_;
    std::vector<std::pair<extract::ByteRange, Hash<32>>> batch_;
    uint64_t checked_ = 0;
};

struct Damage {
    Hash<32> sha256;
    std::string pack;
    std::string cause;

    auto members() { return std::tie(sha256, pack, cause); }
};

Findings check_natives(Cluster& cluster, const index::Index& index, const index::Natives& natives) {
    std::vector<Damage> damages;
    Checker checker([&](const extract::ByteRange& extent, const Hash<32>& sha256, const std::string& cause) {
        damages.push_back({sha256, extent.place, cause.empty() ? "it does not match its SHA-256" : cause});
    });
    natives.for_each(index::share_of_natives(cluster.rank(), cluster.size()),
                     [&](const Hash<32>& sha256, const index::NativePlace& place) {
                         checker.add({natives.await_pack(place.pack), place.size, place.offset}, sha256);
                     });
    Findings findings{checker.flush()};

    // What a user needs to know is which files have lost their copy.
    damages = cluster.all_gather(damages);
    std::ranges::sort(damages, {}, &Damage::sha256);
    index::for_each_file_in_share(index, cluster.rank(), cluster.size(), [&](RowRef, const Item& file) {
        const auto damage = std::ranges::lower_bound(damages, file.digests.sha256, {}, &Damage::sha256);
        if (damage != damages.end() && damage->sha256 == file.digests.sha256) {
            findings.problems.push_back(fmt::format("the native of {} in {} is damaged: {}", file.source,
                                                    damage->pack, damage->cause));
        } else if (!natives.find(file.digests.sha256)) {
            findings.problems.push_back(
                file.source + " has no stored native; `windrow index` copies it, if it is still there");
        }
    });
    if (cluster.is_first() && !damages.empty()) {
        findings.problems.push_back(fmt::format("the store has {}, the first in {}",
                                                format_count(damages.size(), "damaged native"),
                                                damages[0].pack));
    }
    return findings;
}

Findings check_sources(const Cluster& cluster, const index::Index& index) {
    Findings findings;
    Checker checker([&](const extract::ByteRange& extent, const Hash<32>& sha256, const std::string& cause) {
        findings.problems.push_back(
            cause.empty() ? fmt::format("the source {} has changed: its SHA-256 is no longer {}",
                                        extent.place, sha256.hex())
                          : fmt::format("the source {} cannot be read: {}", extent.place, cause));
    });
    index::for_each_file_in_share(index, cluster.rank(), cluster.size(), [&](RowRef, const Item& file) {
        checker.add({file.source, file.size}, file.digests.sha256);
    });
    findings.checked = checker.flush();
    return findings;
}

Findings check_postings(const Cluster& cluster, const index::Index& index) {
    Findings findings;
    try {
        index::check_postings(index, cluster.rank(), cluster.size(),
                              [&](const std::string& problem) { findings.problems.push_back(problem); });
    } catch (const DamageError& error) {
        findings.problems.emplace_back(error.what());
    }
    return findings;
}

Findings check_stored_files(const Cluster& cluster, const index::Folder& index,
                            const index::Manifest& manifest) {
    Findings findings;
    const index::ReportProblem report = [&](const std::string& problem) {
        findings.problems.push_back(problem);
    };
    index::check_files(index, manifest, cluster.rank(), cluster.size(), report);
    try {
        const std::vector<index::ShardRecord> tables =
            index::read_native_list(index).value_or(index::NativeList()).tables;
        for (size_t number = cluster.rank(); number < tables.size(); number += cluster.size())
            index::check_stored_file(index, tables[number].file);
    } catch (const DamageError& error) {
        report(error.what());
    }
    return findings;
}

}  // namespace

ExitStatus run_audit(Cluster& cluster, const index::VerifyRequest& request) {
    const index::Folder folder = index::open_folder(request.index);
    const index::Manifest manifest =
        cluster.broadcast(cluster.is_first() ? index::read_manifest(folder) : index::Manifest());
    std::optional<index::Verdict> verdict;
    if (cluster.is_first()) verdict.emplace(request, folder, manifest);
    const auto tell = [&](Findings own, void (index::Verdict::*report)(const std::string&)) {
        uint64_t checked = 0;
        for (const Findings& findings : cluster.gather(std::vector{std::move(own)})) {
            checked += findings.checked;
            for (const std::string& problem : findings.problems) ((*verdict).*report)(problem);
        }
        return checked;
    };

    tell(check_stored_files(cluster, folder, manifest), &index::Verdict::report);
    if (cluster.broadcast(verdict && verdict->check_contents())) {
        const index::Index index(folder, manifest);
        if (request.postings) tell(check_postings(cluster, index), &index::Verdict::report);
        if (const index::Natives natives(folder); natives.are_kept()) {
            const uint64_t checked = tell(check_natives(cluster, index, natives), &index::Verdict::report);
            if (verdict) verdict->natives = checked;
        }
        if (request.sources) {
            const uint64_t checked = tell(check_sources(cluster, index), &index::Verdict::report_source);
            if (verdict) verdict->sources = checked;
        }
    }
    ExitStatus status = exit_done;
    try {
        if (verdict) verdict->finish();
    } catch (const Error& error) {
        print_diagnostic(error.what());
        status = exit_failed;
    }
    return cluster.broadcast(status);
}

}  // namespace windrow::pipeline
