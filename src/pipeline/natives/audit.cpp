#include "pipeline/natives/audit.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/quantity.h"
#include "extract/digest/sha256.h"
#include "extract/source/opener.h"
#include "index/read/natives.h"
#include "index/verify/verify.h"

namespace windrow {
namespace {

struct Findings {
    uint64_t checked = 0;
    std::vector<std::string> problems;

    auto members() { return std::tie(checked, problems); }
};

/// Hashes extents in batches, so that objects can be fetched ahead and a pack is read in order.
class Checker {
  public:
    using Report = std::function<void(const ByteRange&, const Hash<32>&, const std::string& cause)>;

    explicit Checker(Report report) : opener_(scratch_.path()), report_(std::move(report)) {}

    void add(ByteRange extent, const Hash<32>& sha256) {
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
                if (sha256_of(opener_.open(extent)) != sha256) report_(extent, sha256, {});
            } catch (const Trouble& trouble) {
                report_(extent, sha256, trouble.what());
            }
        }
        return checked_ += std::exchange(batch_, {}).size();
    }

  private:
    TemporaryFolder scratch_;
    Opener opener_;
    Report report_;
    std::vector<std::pair<ByteRange, Hash<32>>> batch_;
    uint64_t checked_ = 0;
};

struct Damage {
    Hash<32> sha256;
    std::string pack;
    std::string cause;

    auto members() { return std::tie(sha256, pack, cause); }
};

Findings check_natives(Cluster& cluster, const Index& index, const Natives& natives) {
    std::vector<Damage> damages;
    Checker checker([&](const ByteRange& extent, const Hash<32>& sha256, const std::string& cause) {
        damages.push_back({sha256, extent.place, cause.empty() ? "it does not match its SHA-256" : cause});
    });
    natives.for_each(share_of_natives(cluster.rank(), cluster.size()),
                     [&](const Hash<32>& sha256, const NativePlace& place) {
                         checker.add({natives.await_pack(place.pack), place.size, place.offset}, sha256);
                     });
    Findings findings{checker.flush()};

    // What a user needs to know is which files have lost their copy.
    damages = cluster.broadcast(cluster.concatenate(std::move(damages)));
    std::ranges::sort(damages, {}, &Damage::sha256);
    for_each_file_in_share(index, cluster.rank(), cluster.size(), [&](RowRef, const Item& file) {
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

Findings check_sources(const Cluster& cluster, const Index& index) {
    Findings findings;
    Checker checker([&](const ByteRange& extent, const Hash<32>& sha256, const std::string& cause) {
        findings.problems.push_back(
            cause.empty() ? fmt::format("the source {} has changed: its SHA-256 is no longer {}",
                                        extent.place, sha256.hex())
                          : fmt::format("the source {} cannot be read: {}", extent.place, cause));
    });
    for_each_file_in_share(index, cluster.rank(), cluster.size(), [&](RowRef, const Item& file) {
        checker.add({file.source, file.size}, file.digests.sha256);
    });
    findings.checked = checker.flush();
    return findings;
}

Findings check_stored_files(const Cluster& cluster, const std::string& index, const Manifest& manifest) {
    Findings findings;
    const ReportProblem report = [&](const std::string& problem) { findings.problems.push_back(problem); };
    check_files(index, manifest, cluster.rank(), cluster.size(), report);
    try {
        const std::vector<ShardRecord> tables = read_native_list(index).value_or(NativeList()).tables;
        for (size_t number = cluster.rank(); number < tables.size(); number += cluster.size())
            check_stored_file(index, tables[number].file);
    } catch (const DamageError& error) {
        report(error.what());
    }
    return findings;
}

}  // namespace

ExitStatus run_audit(Cluster& cluster, const VerifyRequest& request) {
    const Manifest manifest =
        cluster.broadcast(cluster.is_first() ? read_manifest(request.index) : Manifest());
    std::optional<Verdict> verdict;
    if (cluster.is_first()) verdict.emplace(request, manifest);
    const auto tell = [&](Findings own, void (Verdict::*report)(const std::string&)) {
        uint64_t checked = 0;
        for (const Findings& findings : cluster.concatenate(std::vector{std::move(own)})) {
            checked += findings.checked;
            for (const std::string& problem : findings.problems) ((*verdict).*report)(problem);
        }
        return checked;
    };

    tell(check_stored_files(cluster, request.index, manifest), &Verdict::report);
    if (cluster.broadcast(verdict && verdict->check_contents())) {
        const Index index(request.index, manifest);
        if (const Natives natives(request.index); natives.are_kept()) {
            const uint64_t checked = tell(check_natives(cluster, index, natives), &Verdict::report);
            if (verdict) verdict->natives = checked;
        }
        if (request.sources) {
            const uint64_t checked = tell(check_sources(cluster, index), &Verdict::report_source);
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

}  // namespace windrow
