#include "daemon/metrics/text_writer.h"

#include <algorithm>

#include "model/phrase.h"

namespace lagwatch::metrics {

TextWriter::TextWriter(std::function<void(std::string_view)> sink, const Labels& constant_labels)
    : sink_(std::move(sink)), constant_labels_(constant_labels), buffer_(std::size_t{64} << 10U) {}

void TextWriter::Family(Metric metric) {
  spec_ = &SpecOf(metric);
  header_ = Say("# HELP {} {}\n# TYPE {} {}\n", spec_->name, spec_->help, spec_->name,
                ToString(spec_->type));
  Select(Labels{});
}

void TextWriter::AddLabel(std::string_view name, std::string_view value) {
  prefix_.append(std::exchange(labelled_, true) ? "," : "{").append(name).append("=\"");
  for (const char c : value) {
    if (c == '\\' || c == '"' || c == '\n') prefix_ += '\\';
    prefix_ += c == '\n' ? 'n' : c;
  }
  prefix_ += '"';
}

void TextWriter::Select(const Labels& labels) {
  prefix_ = spec_->name;
  labelled_ = false;
  if (IsKafkaExporters(spec_->metric)) {
    for (const auto& [name, value] : constant_labels_) AddLabel(name, value);
  }
  for (const auto& [name, value] : labels) AddLabel(name, value);
}

void TextWriter::Select(std::initializer_list<std::string_view> values) {
  Select(Labels{});
  auto name = spec_->labels.begin();
  for (const std::string_view value : values) {
    if (std::ranges::all_of(value, [](unsigned char c) { return c < 0x80; })) {
      AddLabel(*name++, value);
    } else {
      AddLabel(*name++, RepairUtf8(value));
    }
  }
}

void TextWriter::Prepare() {
  Flush();
  if (!header_.empty()) sink_(std::exchange(header_, {}));
  buffer_.resize(std::max(buffer_.size(), 2 * prefix_.size()));
}

void TextWriter::Flush() {
  if (used_ > 0) sink_({buffer_.data(), std::exchange(used_, 0)});
}

}  // namespace lagwatch::metrics
