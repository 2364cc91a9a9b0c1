#include "collectors/tail/trust.h"

namespace lagwatch {

void TailTrust::Hear(PartitionId partition, bool commits, Time now) {
  if (refuted_ || (home_ && home_ != partition)) Rebase(now);
  home_ = partition;
  refuted_ = false;
  if (!commits) return;
  commits_heard_at_ = now;
  doubted_since_.reset();
}

void TailTrust::Follow(std::optional<Coverage> coverage, bool presumed, Time now) {
  if (!coverage) {
    covered_since_ = doubted_since_ = std::nullopt;
    based_ = false;
  } else if (!covered_since_) {
    covered_since_ = now;
  } else if (doubted_since_ && coverage->passed > *doubted_since_) {
    refuted_ = true;
    home_.reset();
    doubted_since_.reset();
  }
  trusted_ = coverage && !refuted_ && (home_ || presumed);
}

void TailTrust::Rebase(Time now) {
  based_ = false;
  if (covered_since_) covered_since_ = now;
}

void TailTrust::Fetched(Time asked_at, bool differs, Time now) {
  if (!covered_since_ || asked_at < *covered_since_) return;
  if (based_ && differs && !refuted_ && !HeardCommitsSince(asked_at)) {
    doubted_since_ = doubted_since_.value_or(now);
  }
  based_ = true;
}

}  // namespace lagwatch
