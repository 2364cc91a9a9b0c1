// Builds a Value from the parser's events. It throws ConfigError as soon as a limit is passed, so
// a document that is refused never costs more than one that is taken.
#pragma once

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/mark.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "daemon/yaml/value.h"

namespace lagwatch {

class ValueBuilder : public YAML::EventHandler {
 public:
  explicit ValueBuilder(std::string_view file) : file_(file) {}

  // The document, or those of its top-level keys that are whole. Call it once.
  Value Take();

  // Names the key that is being read.
  [[noreturn]] void Fail(const YAML::Mark& mark, std::string_view problem) const;

  std::size_t events() const { return events_; }
  const YAML::Mark& last_mark() const { return last_mark_; }

  void OnDocumentStart(const YAML::Mark& mark) override;
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override;
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override;
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override;
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override;
  void OnSequenceEnd() override { Close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override;
  void OnMapEnd() override { Close(); }

 private:
  // A list or map whose end has not come.
  struct Collection {
    Value value;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<Value> key;  // That awaits its value.
    std::set<std::string> keys;
    std::vector<Value> inherited;  // Through `<<`.
  };

  bool AwaitsKey() const;
  Origin OriginOf(const YAML::Mark& mark) const;
  std::string NextPath() const;
  Value Begin(Value::Kind kind, const YAML::Mark& mark, const std::string& tag);
  void Finish(Value value, YAML::anchor_t anchor);
  void Close();
  void CopyContent(const Value& from, Value& to, std::size_t depth);
  void Spend(const Value& value, std::size_t bytes);

  Origin file_;
  std::optional<Value> document_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Value> anchors_;
  std::optional<int> document_start_;
  YAML::Mark last_mark_;
  std::size_t events_ = 0;
  std::size_t spent_ = 0;
};

}  // namespace lagwatch
