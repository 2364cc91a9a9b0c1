// Adds outcomes up, and prints them as Markdown tables.
#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include "tests/unit/sim/score/play.h"

namespace lagwatch::score {

class Totals {
 public:
  // Times to alert count only at the default `window`, so that they can be compared.
  void Add(std::uint64_t seed, Duration window, const Outcome& outcome);

  int failed() const { return all_.failed; }
  void PrintIncidents(std::ostream& out) const;
  void PrintHealthyDays(std::ostream& out) const;

 private:
  struct Row {
    int seeds = 0;
    int failed = 0;
    int owed = 0;
    int alerted = 0;
    int tolerated = 0;
    int causes = 0;
    int right_causes = 0;
    std::map<std::string, int> wrong_causes;
    std::vector<Duration> times;
    std::map<Check, std::vector<std::uint64_t>> failures;
  };

  static std::string Counts(const Row& row, std::initializer_list<Check> checks);
  void PrintFailures(std::ostream& out) const;

  std::map<std::string_view, Row> rows_;
  Row all_;
};

// Each plays `count` seeds in a row.
Totals PlayIncidents(std::uint64_t first_seed, std::uint64_t count,
                     std::optional<GroupProtocol> only = {});
Totals PlayHealthyDays(std::uint64_t first_seed, std::uint64_t count,
                       std::optional<GroupProtocol> only = {});

}  // namespace lagwatch::score
