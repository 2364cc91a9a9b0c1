// Writes one seed's set-up, and then a timeline of the truth beside what lagwatch said.
#pragma once

#include <iosfwd>
#include <span>
#include <string>

#include "tests/unit/sim/score/oracle.h"
#include "tests/unit/sim/score/scenario.h"

namespace lagwatch::score {

class Story {
 public:
  // It writes a line when the verdict or an alert changes, and else every `period`. With no
  // stream it does nothing.
  Story(const Scenario& scenario, Duration period, std::ostream* out);

  // Call it whenever a poll is due, with all the breaches so far.
  void Continue(std::span<const Breach> breaches);

 private:
  void WriteEvents();

  const Scenario& scenario_;
  Duration period_;
  std::ostream* out_;
  Duration written_at_{};
  std::string judgement_;
  std::size_t events_ = 0;
  std::size_t breaches_ = 0;
};

}  // namespace lagwatch::score
