// A run of the page's lines, held as labels and numbers. Telling whether a block is as it was in
// the last page costs far less than writing it out.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/topic.h"

namespace lagwatch::metrics {

class Block {
 public:
  using Digest = std::pair<std::uint64_t, std::uint64_t>;

  // Text that stands as it is.
  void AddText(std::string_view text);
  // The start of the samples that follow: a name, and any labels without their closing brace.
  void AddPrefix(std::string_view prefix);
  void AddSample(std::int64_t value) { items_.push_back({.value = value, .kind = kInteger}); }
  void AddSample(double value);
  // With `partition` as one more label.
  void AddSample(PartitionId partition, std::int64_t value) {
    items_.push_back({.value = value, .partition = partition, .kind = kOfPartition});
  }
  void Clear();

  std::size_t size() const { return items_.size(); }
  Digest digest() const;
  // In Prometheus's text format, a piece at a time.
  void WriteTo(const std::function<void(std::string_view)>& sink) const;

 private:
  // As wide as it takes to leave no padding in an Item, whose bytes are hashed.
  enum Kind : std::int32_t { kText, kPrefix, kInteger, kReal, kOfPartition };
  struct Item {
    std::int64_t value = 0;  // A real number's bits, or the length of the next part of `texts_`.
    PartitionId partition = 0;
    Kind kind = kText;
  };

  std::vector<Item> items_;
  std::string texts_;
};

}  // namespace lagwatch::metrics
