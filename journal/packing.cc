#include "journal/packing.h"

#include <boost/pfr/core.hpp>
#include <msgpack.hpp>
#include <span>

namespace lagwatch {
namespace {

template <typename T, template <typename...> class Template>
constexpr bool kIs = false;
template <template <typename...> class Template, typename... Arguments>
constexpr bool kIs<Template<Arguments...>, Template> = true;

struct StringSink {
  std::string bytes;
  void write(const char* data, std::size_t size) { bytes.append(data, size); }
};
using Packer = msgpack::packer<StringSink>;

template <typename T>
void Write(Packer& out, const T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, Labels>) {
    out.pack(value);
  } else if constexpr (std::is_enum_v<T>) {
    out.pack(static_cast<int>(value));
  } else if constexpr (std::is_same_v<T, Duration>) {
    out.pack(value.count());
  } else if constexpr (std::is_same_v<T, Time>) {
    Write(out, value.time_since_epoch());
  } else if constexpr (std::is_same_v<T, Name>) {
    Write(out, std::string(value.view()));
  } else if constexpr (std::is_same_v<T, std::string>) {
    const auto size = static_cast<std::uint32_t>(value.size());
    out.pack_bin(size).pack_bin_body(value.data(), size);
  } else if constexpr (kIs<T, std::optional>) {
    if (value) return Write(out, *value);
    out.pack_nil();
  } else if constexpr (kIs<T, std::vector> || kIs<T, SharedArray>) {
    out.pack_array(static_cast<std::uint32_t>(value.size()));
    for (const auto& item : value) Write(out, item);
  } else {
    out.pack_array(boost::pfr::tuple_size_v<T>);
    boost::pfr::for_each_field(value, [&](const auto& field) { Write(out, field); });
  }
}

std::span<const msgpack::object> ItemsOf(const msgpack::object& in) {
  if (in.type != msgpack::type::ARRAY) throw msgpack::type_error();
  return {in.via.array.ptr, in.via.array.size};
}

template <typename T>
void Read(const msgpack::object& in, T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, Labels> ||
                std::is_same_v<T, std::string>) {
    in.convert(value);
  } else if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(in.as<std::uint8_t>());
  } else if constexpr (std::is_same_v<T, Duration> || std::is_same_v<T, Time>) {
    value = T(Duration(in.as<std::int64_t>()));
  } else if constexpr (std::is_same_v<T, Name>) {
    value = Name(in.as<std::string>());
  } else if constexpr (kIs<T, std::optional>) {
    if (!in.is_nil()) Read(in, value.emplace());
  } else if constexpr (kIs<T, std::vector> || kIs<T, SharedArray>) {
    std::vector<typename T::value_type> items;
    items.reserve(ItemsOf(in).size());
    for (const msgpack::object& item : ItemsOf(in)) Read(item, items.emplace_back());
    value = T(std::move(items));
  } else {
    boost::pfr::for_each_field(value, [fields = ItemsOf(in)](auto& field, std::size_t index) {
      if (index < fields.size()) Read(fields[index], field);
    });
  }
}

template <typename T>
std::string PackAny(const T& value) {
  StringSink sink;
  Packer packer(sink);
  Write(packer, value);
  return std::move(sink.bytes);
}

template <typename T>
T UnpackAny(std::string_view bytes) {
  // No count can be more than the bytes that there are.
  const std::size_t most = bytes.size();
  constexpr std::size_t kMostDepth = 16;
  try {
    const msgpack::object_handle root =
        msgpack::unpack(bytes.data(), bytes.size(), nullptr, nullptr,
                        msgpack::unpack_limit(most, most, most, most, 0, kMostDepth));
    T value;
    Read(root.get(), value);
    return value;
  } catch (const std::exception&) {
    throw JournalError("a record cannot be decoded");
  }
}

}  // namespace

std::string Pack(const Checkpoint& checkpoint) { return PackAny(checkpoint); }
std::string Pack(const SnapshotDelta& delta) { return PackAny(delta); }
Checkpoint UnpackCheckpoint(std::string_view bytes) { return UnpackAny<Checkpoint>(bytes); }
SnapshotDelta UnpackDelta(std::string_view bytes) { return UnpackAny<SnapshotDelta>(bytes); }

}  // namespace lagwatch
