#include "daemon/http/gzip.h"

#include <zlib-ng.h>

#include <array>
#include <new>

namespace lagwatch::http {
namespace {

constexpr int kGzipWindow = 15 + 16;
constexpr std::size_t kPieceBytes = 32768;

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
  stream_->next_in = reinterpret_cast<const std::uint8_t*>(text.data());
  stream_->avail_in = static_cast<std::uint32_t>(text.size());
  std::array<char, kPieceBytes> buffer;
  do {
    stream_->next_out = reinterpret_cast<std::uint8_t*>(buffer.data());
    stream_->avail_out = buffer.size();
    zng_deflate(stream_.get(), flush);
    out_.append(buffer.data(), buffer.size() - stream_->avail_out);
  } while (stream_->avail_out == 0);
}

void GzipWriter::Write(std::string_view text) { Deflate(text, Z_NO_FLUSH); }

std::string GzipWriter::Finish() {
  Deflate("", Z_FINISH);
  out_.shrink_to_fit();
  return std::move(out_);
}

GzipReader::GzipReader(std::string_view gzip)
    : stream_(
          new zng_stream(),
          [](zng_stream* stream) { zng_inflateEnd(std::unique_ptr<zng_stream>(stream).get()); }),
      piece_(kPieceBytes, '\0') {
  if (zng_inflateInit2(stream_.get(), kGzipWindow) != Z_OK) throw std::bad_alloc();
  stream_->next_in = reinterpret_cast<const std::uint8_t*>(gzip.data());
  stream_->avail_in = static_cast<std::uint32_t>(gzip.size());
  // gzip ends with the text's size, in four bytes with the lowest first.
  for (std::size_t i = 1; i <= 4; ++i)
    size_ = (size_ << 8U) | static_cast<std::uint8_t>(gzip.at(gzip.size() - i));
}

std::string_view GzipReader::Next() {
  stream_->next_out = reinterpret_cast<std::uint8_t*>(piece_.data());
  stream_->avail_out = kPieceBytes;
  zng_inflate(stream_.get(), Z_NO_FLUSH);
  return {piece_.data(), kPieceBytes - stream_->avail_out};
}

}  // namespace lagwatch::http
