// An immutable array that snapshots, rule state and reports share for as long as it is unchanged.
// Copying costs a reference count. Safe to read from any thread.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <utility>
#include <vector>

namespace lagwatch {

template <typename T>
class SharedArray {
 public:
  using value_type = T;
  using const_iterator = const T*;

  SharedArray() = default;
  SharedArray(std::initializer_list<T> items) : SharedArray(std::vector<T>(items)) {}
  explicit SharedArray(std::vector<T> items)
      : items_(items.empty() ? nullptr : std::make_shared<const std::vector<T>>(std::move(items))) {
  }

  const T* begin() const { return items_ ? items_->data() : nullptr; }
  const T* end() const { return begin() + size(); }
  std::size_t size() const { return items_ ? items_->size() : 0; }
  bool empty() const { return !items_; }
  const T& operator[](std::size_t index) const { return (*items_)[index]; }
  const T& front() const { return items_->front(); }
  const T& back() const { return items_->back(); }

  std::vector<T> Copy() const { return items_ ? *items_ : std::vector<T>(); }

  // True only for copies of one array: a constant-time "nothing changed".
  bool SameAs(const SharedArray& other) const { return items_ == other.items_; }

  // Takes `items`, but goes on sharing the present array if they equal it.
  void Assign(std::vector<T> items) {
    if (items_ ? *items_ != items : !items.empty()) *this = SharedArray(std::move(items));
  }

  bool operator==(const SharedArray& other) const {
    return SameAs(other) || (items_ && other.items_ && *items_ == *other.items_);
  }

 private:
  std::shared_ptr<const std::vector<T>> items_;
};

}  // namespace lagwatch
