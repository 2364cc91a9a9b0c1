#include "daemon/yaml/builder.h"

#include <algorithm>

#include "model/phrase.h"

namespace lagwatch {
namespace {

constexpr std::size_t kMostDepth = 16;
// Room for 100,000 values, or 20,000 overrides. A sidecar with 96 MiB must be able to hold this
// much beside the parser's tokens and its running config.
constexpr std::size_t kMostMebibytes = 20;

std::size_t SizeOf(const Value& value) {
  return sizeof(Value) + value.path.size() + value.key.size();
}

std::string PathIn(const Value& parent, const std::string& key) {
  if (parent.kind == Value::Kind::kList)
    return Say("{}[{}]", parent.path, std::to_string(parent.items.size()));
  return parent.path.empty() ? key : parent.path + "." + key;
}

void CheckDepth(const Value& value, std::size_t depth) {
  if (depth > kMostDepth) value.Fail(Say("nested more than {} levels deep", kMostDepth));
}

}  // namespace

Value ValueBuilder::Take() {
  if (!open_.empty()) return std::move(open_.front().value);
  return std::move(document_).value_or(Value{.origin = file_});
}

void ValueBuilder::Fail(const YAML::Mark& mark, std::string_view problem) const {
  Value{.origin = OriginOf(mark), .path = NextPath()}.Fail(problem);
}

void ValueBuilder::OnDocumentStart(const YAML::Mark& mark) {
  // yaml-cpp does not consume a token that can start no value. It reports an empty document before
  // it, again and again.
  if (std::exchange(document_start_, mark.pos) == mark.pos)
    Fail(mark, "not valid YAML: a comma or other mark stands outside any list or map");
  ++events_;
  anchors_.clear();
}

void ValueBuilder::OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) {
  if (!open_.empty()) Finish(Begin(Value::Kind::kNull, mark, ""), anchor);
}

void ValueBuilder::OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) {
  const auto found = anchors_.find(anchor);
  if (found == anchors_.end()) Fail(mark, "an alias is nested in its own anchor");
  Value value = Begin(found->second.kind, mark, "");
  CopyContent(found->second, value, open_.size());
  Finish(std::move(value), YAML::NullAnchor);
}

void ValueBuilder::OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                            const std::string& text) {
  Value value = Begin(Value::Kind::kText, mark, tag);
  Spend(value, text.size());
  value.text = text;
  Finish(std::move(value), anchor);
}

void ValueBuilder::OnSequenceStart(const YAML::Mark& mark, const std::string& tag,
                                   YAML::anchor_t anchor, YAML::EmitterStyle::value /*style*/) {
  open_.push_back({.value = Begin(Value::Kind::kList, mark, tag), .anchor = anchor});
}

void ValueBuilder::OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                              YAML::EmitterStyle::value /*style*/) {
  open_.push_back({.value = Begin(Value::Kind::kMap, mark, tag), .anchor = anchor});
}

bool ValueBuilder::AwaitsKey() const {
  return !open_.empty() && open_.back().value.kind == Value::Kind::kMap && !open_.back().key;
}

Origin ValueBuilder::OriginOf(const YAML::Mark& mark) const {
  return file_.AtLine(std::max(mark.line, 0) + 1);
}

std::string ValueBuilder::NextPath() const {
  if (open_.empty()) return "";
  const Collection& parent = open_.back();
  return AwaitsKey() ? parent.value.path : PathIn(parent.value, parent.key ? parent.key->text : "");
}

Value ValueBuilder::Begin(Value::Kind kind, const YAML::Mark& mark, const std::string& tag) {
  ++events_;
  last_mark_ = mark;
  if (document_) Fail(mark, "a second YAML document would be ignored");
  Value value = {.kind = kind, .origin = OriginOf(mark), .path = NextPath()};
  if (!open_.empty() && open_.back().key) {
    value.origin = open_.back().key->origin;
    value.key = open_.back().key->text;
  }
  CheckDepth(value, open_.size());
  // A plain key is dropped once its value has come. A tag is not kept either, but a %TAG directive
  // can make each one long, and that takes time.
  Spend(value, tag.size() + (AwaitsKey() && kind == Value::Kind::kText ? 0 : SizeOf(value)));
  return value;
}

void ValueBuilder::Finish(Value value, YAML::anchor_t anchor) {
  if (open_.empty()) {
    document_ = std::move(value);
    return;
  }
  if (anchor != YAML::NullAnchor) {
    Value& kept =
        anchors_[anchor] = {.kind = value.kind, .origin = value.origin, .path = value.path};
    Spend(kept, SizeOf(kept));
    CopyContent(value, kept, 0);
  }
  Collection& parent = open_.back();
  if (AwaitsKey()) {
    parent.key = std::move(value);
    return;
  }
  if (std::exchange(parent.key, std::nullopt) && !parent.keys.insert(value.key).second)
    value.Fail("the key is given twice");
  if (value.key != "<<") {
    parent.value.items.push_back(std::move(value));
    return;
  }
  for (Value& base :
       value.kind == Value::Kind::kList ? std::span(value.items) : std::span(&value, 1)) {
    base.Map();
    std::ranges::move(base.items, std::back_inserter(parent.inherited));
  }
}

void ValueBuilder::Close() {
  Collection done = std::move(open_.back());
  open_.pop_back();
  for (Value& item : done.inherited) {
    if (done.keys.insert(item.key).second) done.value.items.push_back(std::move(item));
  }
  done.value.items.shrink_to_fit();
  Finish(std::move(done.value), done.anchor);
}

void ValueBuilder::CopyContent(const Value& from, Value& to, std::size_t depth) {
  Spend(to, from.text.size());
  to.text = from.text;
  to.items.reserve(from.items.size());
  for (const Value& item : from.items) {
    Value copy = {
        .kind = item.kind, .origin = item.origin, .path = PathIn(to, item.key), .key = item.key};
    CheckDepth(copy, depth + 1);
    Spend(copy, SizeOf(copy));
    CopyContent(item, copy, depth + 1);
    to.items.push_back(std::move(copy));
  }
}

void ValueBuilder::Spend(const Value& value, std::size_t bytes) {
  spent_ += bytes;
  if (spent_ <= kMostMebibytes << 20U) return;
  value.Fail(Say("{}: the limit is {} MiB in memory, or about 100,000 values",
                 anchors_.empty() ? "too many values" : "aliases expand to too much",
                 kMostMebibytes));
}

}  // namespace lagwatch
