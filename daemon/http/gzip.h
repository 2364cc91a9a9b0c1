// gzip in memory.
#pragma once

#include <memory>
#include <string>
#include <string_view>

struct zng_stream_s;

namespace lagwatch::http {

// Compresses text as it comes, so that the whole of it is never held.
class GzipWriter {
 public:
  GzipWriter();

  void Write(std::string_view text);
  std::string Finish();

 private:
  void Deflate(std::string_view text, int flush);

  std::unique_ptr<zng_stream_s, void (*)(zng_stream_s*)> stream_;
  std::string out_;
};

// Inflates what a GzipWriter wrote, a small piece at a time. It points into `gzip`.
class GzipReader {
 public:
  explicit GzipReader(std::string_view gzip);

  // Of the whole text, which must be under 4 GiB.
  std::size_t size() const { return size_; }

  // Valid until the next call. Empty at the end.
  std::string_view Next();

 private:
  std::unique_ptr<zng_stream_s, void (*)(zng_stream_s*)> stream_;
  std::size_t size_ = 0;
  std::string piece_;
};

}  // namespace lagwatch::http
