#include "daemon/http/gzip.h"

#include <zlib-ng.h>

#include <array>
#include <boost/endian/buffers.hpp>
#include <boost/endian/conversion.hpp>
#include <new>
#include <utility>

namespace lagwatch::http {
namespace {

using namespace std::string_view_literals;

constexpr int kGzipWindow = 15 + 16;
// zlib's own framing could not sum up parts that it has not seen.
constexpr int kRawWindow = -15;
constexpr std::string_view kHeader = "\x1f\x8b\x08\0\0\0\0\0\0\x03"sv;
constexpr std::size_t kPieceBytes = 32768;

}  // namespace

GzipWriter::GzipWriter(std::size_t likely_size)
    : stream_(
          new zng_stream(),
          [](zng_stream* stream) { zng_deflateEnd(std::unique_ptr<zng_stream>(stream).get()); }),
      out_(kHeader),
      open_{.begin = out_.size()} {
  out_.reserve(likely_size + (likely_size / 8));
  if (zng_deflateInit2(stream_.get(), 2, Z_DEFLATED, kRawWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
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

void GzipWriter::Write(std::string_view text) {
  if (text.empty()) return;
  open_.text_size += text.size();
  open_.crc =
      zng_crc32_z(open_.crc, reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
  Deflate(text, Z_NO_FLUSH);
}

GzipPart GzipWriter::Close() {
  open_.size = out_.size() - open_.begin;
  closed_.text_size += open_.text_size;
  closed_.crc = zng_crc32_combine(closed_.crc, open_.crc, static_cast<z_off64_t>(open_.text_size));
  return std::exchange(open_, {.begin = out_.size()});
}

GzipPart GzipWriter::EndPart() {
  Deflate("", Z_FULL_FLUSH);
  return Close();
}

GzipPart GzipWriter::Copy(GzipPart part, std::string_view from) {
  out_ += from.substr(part.begin, part.size);
  open_.text_size = part.text_size;
  open_.crc = part.crc;
  return Close();
}

std::string GzipWriter::Finish() {
  Deflate("", Z_FINISH);
  Close();
  for (const std::size_t field : {std::size_t{closed_.crc}, closed_.text_size}) {
    const boost::endian::little_uint32_buf_t word(static_cast<std::uint32_t>(field));
    out_.append(word.data(), word.data() + sizeof(word));
  }
  if (out_.capacity() > out_.size() + (out_.size() / 4)) out_.shrink_to_fit();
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
  // gzip ends with the text's size.
  size_ = boost::endian::load_little_u32(stream_->next_in + gzip.size() - sizeof(std::uint32_t));
}

std::string_view GzipReader::Next() {
  stream_->next_out = reinterpret_cast<std::uint8_t*>(piece_.data());
  stream_->avail_out = kPieceBytes;
  zng_inflate(stream_.get(), Z_NO_FLUSH);
  return {piece_.data(), kPieceBytes - stream_->avail_out};
}

}  // namespace lagwatch::http
