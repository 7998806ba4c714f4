#pragma once

#include <fnmatch.h>

#include <cstdint>
#include <deque>
#include <filesystem>
#include <mutex>
#include <sstream>
#include <string>
#include <string_view>

/// The faults that faulty-fs injects. tests/system/faulty_fs.py explains each member of a rule.
class FaultRules {
  public:
    struct Rule {
        std::string operation;
        /// A negative node, offset or count stands for any.
        int node = -1;
        int64_t offset = -1;
        int64_t after = 0;
        int64_t count = -1;
        int error = 0;
        double stall = 0;
        bool is_uncached = false;
        std::string program;
        std::string pattern;
        int64_t calls = 0;
        int64_t fired = 0;
        bool is_lifted = false;

        bool covers(int asking_node, const std::string& path) const {
            return !is_lifted && (node < 0 || node == asking_node) &&
                   ::fnmatch(pattern.c_str(), path.c_str(), 0) == 0;
        }
    };

    /// Obeys "add RULE", "fired NUMBER" or "lift NUMBER". Returns the new rule's number, or how often a rule
    /// has fired.
    int64_t obey(const std::string& line) {
        const std::lock_guard lock(mutex_);
        std::istringstream words(line);
        std::string verb;
        words >> verb;
        if (verb == "add") {
            Rule& rule = rules_.emplace_back();
            words >> rule.operation >> rule.node >> rule.offset >> rule.after >> rule.count >> rule.error >>
                rule.stall >> rule.is_uncached >> rule.program;
            std::getline(words >> std::ws, rule.pattern);
            return static_cast<int64_t>(rules_.size()) - 1;
        }
        size_t number = 0;
        words >> number;
        if (verb == "lift") rules_.at(number).is_lifted = true;
        return rules_.at(number).fired;
    }

    /// The first rule that fires for this call, or null. Its `error` and `stall` never change.
    const Rule* fire(std::string_view operation, int node, pid_t caller, const std::string& path,
                     int64_t offset, int64_t size) {
        const std::lock_guard lock(mutex_);
        for (Rule& rule : rules_) {
            if (rule.operation != operation || !rule.covers(node, path)) continue;
            if (rule.offset >= 0 && (rule.offset < offset || rule.offset >= offset + size)) continue;
            if (rule.program != "*" && rule.program != program_of(caller)) continue;
            if (++rule.calls <= rule.after || rule.fired == rule.count) continue;
            ++rule.fired;
            return &rule;
        }
        return nullptr;
    }

    bool is_lifted(const Rule& rule) {
        const std::lock_guard lock(mutex_);
        return rule.is_lifted;
    }

    bool is_uncached(int node, const std::string& path) {
        const std::lock_guard lock(mutex_);
        for (const Rule& rule : rules_) {
            if (rule.is_uncached && rule.covers(node, path)) return true;
        }
        return false;
    }

  private:
    static std::string program_of(pid_t thread) {
        std::error_code ignored;
        return std::filesystem::read_symlink("/proc/" + std::to_string(thread) + "/exe", ignored).filename();
    }

    std::mutex mutex_;
    std::deque<Rule> rules_;
};
