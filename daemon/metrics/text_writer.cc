#include "daemon/metrics/text_writer.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "model/phrase.h"

namespace lagwatch::metrics {
namespace {

// A family starts a block, since some change in every poll and some hardly ever. Smaller blocks
// than this would compress badly, so small families share one.
constexpr std::size_t kFewestInFamilyBlock = 256;
// Within a family, a block of this size ends at the next prefix that its hash picks.
constexpr std::size_t kFewestInBlock = 2048;
constexpr std::size_t kPrefixesPerCut = 16;

bool IsPlain(unsigned char c) { return c < 0x80 && c != '\\' && c != '"' && c != '\n'; }

}  // namespace

std::string EscapeLabelValue(std::string_view text) {
  return absl::StrReplaceAll(text, {{R"(")", R"(\")"}, {R"(\)", R"(\\)"}, {"\n", R"(\n)"}});
}

void TextWriter::Family(Metric metric) {
  spec_ = &SpecOf(metric);
  has_header_ = false;
  Select(Labels{});
}

void TextWriter::AddLabel(std::string_view name, std::string_view value) {
  prefix_ += prefix_.ends_with('"') ? ',' : '{';
  prefix_.append(name).append("=\"").append(value) += '"';
}

void TextWriter::Select(const Labels& labels) {
  prefix_ = spec_->name;
  has_prefix_ = false;
  if (IsKafkaExporters(spec_->metric)) {
    for (const auto& [name, value] : constant_labels_) AddLabel(name, EscapeLabelValue(value));
  }
  for (const auto& [name, value] : labels) AddLabel(name, EscapeLabelValue(value));
}

void TextWriter::Select(std::initializer_list<std::string_view> values) {
  Select(Labels{});
  auto name = spec_->labels.begin();
  for (const std::string_view value : values) {
    if (std::ranges::all_of(value, IsPlain)) {
      AddLabel(*name++, value);
    } else {
      AddLabel(*name++, EscapeLabelValue(RepairUtf8(value)));
    }
  }
}

void TextWriter::AddPrefix() {
  if (!std::exchange(has_header_, true)) {
    if (block_.size() >= kFewestInFamilyBlock) Flush();
    block_.AddText(Say("# HELP {} {}\n# TYPE {} {}\n", spec_->name, spec_->help, spec_->name,
                       ToString(spec_->type)));
  } else if (block_.size() >= kFewestInBlock &&
             std::hash<std::string>()(prefix_) % kPrefixesPerCut == 0) {
    Flush();
  }
  block_.AddPrefix(prefix_);
  has_prefix_ = true;
}

void TextWriter::Flush() {
  sink_(block_);
  block_.Clear();
  has_prefix_ = false;
}

}  // namespace lagwatch::metrics
