// Bounds the memory that responses in flight keep alive. Readers of one body, such as one metrics
// page, count once. Not thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>

namespace lagwatch::http {

class BodyBudget {
 public:
  explicit BodyBudget(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  // One response in flight. If it takes the budget over, the body that has gone unread for longest
  // is given up: `cut` is called for each of its readers, and must end them soon but not at once.
  class Reader {
   public:
    Reader(BodyBudget& budget, const std::string& body, std::function<void()> cut);
    ~Reader();
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    void NoteProgress();

   private:
    friend class BodyBudget;
    BodyBudget& budget_;
    const std::string* body_;  // Null once it is cut.
    std::function<void()> cut_;
  };

  std::size_t bytes() const { return bytes_; }

 private:
  struct Body {
    std::set<Reader*> readers;
    std::uint64_t read_at = 0;  // On `ticks_`.
  };

  void Enforce();

  const std::size_t most_bytes_;
  std::map<const std::string*, Body> bodies_;
  std::size_t bytes_ = 0;
  std::uint64_t ticks_ = 0;
};

}  // namespace lagwatch::http
