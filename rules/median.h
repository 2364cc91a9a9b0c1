// The median of the rules: one outlier cannot drag it along.
#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

namespace lagwatch {

// Of an even number of values, the lower of the middle two. There must be at least one.
template <typename T>
T MedianOf(std::vector<T> values) {
  const auto middle = values.begin() + ((std::ssize(values) - 1) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace lagwatch
