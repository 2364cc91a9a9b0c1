#include "daemon/http/body_budget.h"

#include <algorithm>

namespace lagwatch::http {
namespace {

// However large pages are, a scrape that straddles a poll must outlive the next scrape's start.
constexpr std::size_t kBodiesAlwaysKept = 2;

}  // namespace

BodyBudget::Reader::Reader(BodyBudget& budget, const std::string& body, std::function<void()> cut)
    : budget_(budget), body_(&body), cut_(std::move(cut)) {
  const auto [place, is_new] = budget_.bodies_.try_emplace(body_);
  if (is_new) budget_.bytes_ += body.size();
  place->second.readers.insert(this);
  NoteProgress();
  budget_.Enforce();
}

BodyBudget::Reader::~Reader() {
  if (body_ == nullptr) return;
  const auto place = budget_.bodies_.find(body_);
  place->second.readers.erase(this);
  if (!place->second.readers.empty()) return;
  budget_.bytes_ -= body_->size();
  budget_.bodies_.erase(place);
}

void BodyBudget::Reader::NoteProgress() {
  if (body_ != nullptr) budget_.bodies_.at(body_).read_at = ++budget_.ticks_;
}

void BodyBudget::Enforce() {
  while (bytes_ > most_bytes_ && bodies_.size() > kBodiesAlwaysKept) {
    const auto stalest = bodies_.extract(std::ranges::min_element(
        bodies_, {}, [](const auto& body) { return body.second.read_at; }));
    bytes_ -= stalest.key()->size();
    for (Reader* reader : stalest.mapped().readers) {
      reader->body_ = nullptr;
      reader->cut_();
    }
  }
}

}  // namespace lagwatch::http
