// Mutates the values inside a journal's records. Most changes of raw bytes only break the
// MessagePack, and never reach the rules.
#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <msgpack.hpp>
#include <random>
#include <vector>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

using Random = std::mt19937_64;

void Collect(msgpack::object& value, std::vector<msgpack::object*>& all) {
  all.push_back(&value);
  if (value.type == msgpack::type::ARRAY) {
    for (std::uint32_t i = 0; i < value.via.array.size; ++i) Collect(value.via.array.ptr[i], all);
  } else if (value.type == msgpack::type::MAP) {
    for (std::uint32_t i = 0; i < value.via.map.size; ++i) Collect(value.via.map.ptr[i].val, all);
  }
}

std::int64_t OddNumber(std::uint64_t old, Random& random) {
  const std::uint64_t power = std::uint64_t{1} << (random() % 64);
  const std::array<std::uint64_t, 9> numbers = {
      0, random() % 8, 0 - old, power, 0 - power, power - 1, old + power, old - power, INT32_MAX};
  return static_cast<std::int64_t>(numbers.at(random() % numbers.size()));
}

void Mutate(msgpack::object& value, Random& random) {
  using Limits = std::numeric_limits<double>;
  constexpr std::array kOdd = {Limits::quiet_NaN(), Limits::infinity(), -1e30, 1e30, 1e-30, 1e9};
  const bool floating =
      value.type == msgpack::type::FLOAT32 || value.type == msgpack::type::FLOAT64;
  if (random() % 16 == 0) {
    value = msgpack::object();
  } else if (value.type == msgpack::type::BOOLEAN) {
    value.via.boolean = !value.via.boolean;
  } else if (value.type == msgpack::type::BIN) {
    value.via.bin.size /= 2;
  } else if (value.type == msgpack::type::ARRAY && value.via.array.size > 0) {
    msgpack::object_array& items = value.via.array;
    std::swap(items.ptr[random() % items.size], items.ptr[items.size - 1]);
    if (random() % 2 == 0) items.size = static_cast<std::uint32_t>(random() % items.size);
  } else if (value.type == msgpack::type::MAP && value.via.map.size > 0) {
    // Under another tag, a value sets a member that was at its default.
    value.via.map.ptr[random() % value.via.map.size].key = msgpack::object(random() % 28);
  } else if (floating || random() % 16 == 0) {
    value = msgpack::object(kOdd.at(random() % kOdd.size()));
  } else {
    value = msgpack::object(OddNumber(value.is_nil() ? 0 : value.via.u64, random));
  }
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  Random random(seed);
  if (size == 0 || data[0] == 'L' || random() % 8 == 0) return LLVMFuzzerMutate(data, size, most);
  msgpack::zone zone;
  std::vector<msgpack::object> records;
  try {
    for (std::size_t at = 0; at < size;) {
      records.push_back(msgpack::unpack(zone, reinterpret_cast<const char*>(data), size, at,
                                        nullptr, nullptr,
                                        msgpack::unpack_limit(size, size, size, size, 0, 32)));
    }
  } catch (const std::exception&) {
    return LLVMFuzzerMutate(data, size, most);
  }
  // Half of the changes go to the checkpoint.
  for (std::uint64_t count = 1 + (random() % 3); count > 0; --count) {
    std::vector<msgpack::object*> all;
    Collect(records[random() % 2 == 0 ? 0 : random() % records.size()], all);
    Mutate(*all[random() % all.size()], random);
  }
  msgpack::sbuffer out;
  for (const msgpack::object& record : records) msgpack::pack(out, record);
  if (out.size() > most) return LLVMFuzzerMutate(data, size, most);
  std::memcpy(data, out.data(), out.size());
  return out.size();
}
