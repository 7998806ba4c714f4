#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "apps/known/scratch_database.h"
#include "apps/known/set_writer.h"

// NIST's RDSv3: a SQLite database each year, and each quarter a delta, which is a script of INSERT, UPDATE
// and DELETE statements for it. One hash can be in many rows, and a statement need not name the hash of the
// row that it changes. So SQLite runs the script, and the hashes are taken from the result.
namespace windrow::apps {

/// Whether a line is one with which scripts of SQL start.
bool starts_sql_script(std::string_view line);

/// A database and the deltas that are given with it, or deltas alone.
class NsrlRelease {
  public:
    /// `base` is the database's path, or empty.
    NsrlRelease(std::string base, std::string scratch_folder)
        : base_(std::move(base)), scratch_folder_(std::move(scratch_folder)) {}

    void begin_delta(const std::string& path);
    void add_delta_line(std::string_view line, uint64_t number);
    /// Throws if the delta is cut short, and warns of changes to rows that are not there.
    void end_delta();

    /// Returns the number of rows without a hash, and warns of them.
    uint64_t add_hashes(KnownSetWriter& set);

  private:
    void run_pending();
    void run(const std::string& statement);
    void make_table_for(std::string_view insert);
    [[noreturn]] void fail_in_delta(std::string_view cause) const;

    std::string base_;
    std::string scratch_folder_;
    /// Null until the first delta.
    std::unique_ptr<ScratchDatabase> changed_;

    std::string delta_;
    /// The lines of a statement that has not ended, and where it starts.
    std::string pending_;
    uint64_t line_ = 0;
    uint64_t unmatched_ = 0;
};

}  // namespace windrow::apps
