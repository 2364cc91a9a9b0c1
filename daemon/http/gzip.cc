#include "daemon/http/gzip.h"

#include <zlib-ng.h>

#include <array>
#include <new>

namespace lagwatch::http {
namespace {

constexpr int kGzipWindow = 15 + 16;
using Buffer = std::array<char, 32768>;

template <typename Step>
void Pump(zng_stream& stream, std::string_view in, std::string& out, Step step) {
  stream.next_in = reinterpret_cast<const std::uint8_t*>(in.data());
  stream.avail_in = static_cast<std::uint32_t>(in.size());
  Buffer buffer;
  do {
    stream.next_out = reinterpret_cast<std::uint8_t*>(buffer.data());
    stream.avail_out = buffer.size();
    step();
    out.append(buffer.data(), buffer.size() - stream.avail_out);
  } while (stream.avail_out == 0);
}

}  // namespace

GzipWriter::GzipWriter()
    : stream_(new zng_stream(), [](zng_stream* stream) {
        zng_deflateEnd(std::unique_ptr<zng_stream>(stream).get());
      }) {
  if (zng_deflateInit2(stream_.get(), 2, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
}

void GzipWriter::Deflate(std::string_view text, int flush) {
  Pump(*stream_, text, out_, [&] { zng_deflate(stream_.get(), flush); });
}

void GzipWriter::Write(std::string_view text) { Deflate(text, Z_NO_FLUSH); }

std::string GzipWriter::Finish() {
  Deflate("", Z_FINISH);
  out_.shrink_to_fit();
  return std::move(out_);
}

std::string Gunzip(std::string_view gzip) {
  zng_stream stream{};
  if (zng_inflateInit2(&stream, kGzipWindow) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<zng_stream, decltype(&zng_inflateEnd)> closer(&stream, zng_inflateEnd);
  std::string text;
  Pump(stream, gzip, text, [&] { zng_inflate(&stream, Z_NO_FLUSH); });
  return text;
}

}  // namespace lagwatch::http
