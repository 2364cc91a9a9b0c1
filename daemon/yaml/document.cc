// From a file's bytes to a Value, within limits.
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "daemon/yaml/value.h"
#include "model/phrase.h"
#include "model/utf8.h"

namespace lagwatch {
namespace {

constexpr std::size_t kMostBytes = std::size_t{1} << 20U;
constexpr int kMostDepth = 16;
constexpr std::size_t kMostExpandedBytes = std::size_t{32} << 20U;

std::string FromUtf16(std::string_view bytes, bool little) {
  std::string text;
  const auto unit = [&](std::size_t i) -> char32_t {
    return static_cast<unsigned char>(bytes[i + (little ? 1 : 0)]) * 256U +
           static_cast<unsigned char>(bytes[i + (little ? 0 : 1)]);
  };
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    char32_t point = unit(i);
    if (point >= 0xD800 && point < 0xDC00 && i + 3 < bytes.size()) {
      point = 0x10000 + ((point - 0xD800) << 10U) + (unit(i += 2) & 0x3FFU);
    }
    AppendUtf8(text, point);
  }
  return text;
}

class Converter {
 public:
  explicit Converter(std::string file) : file_(std::move(file)) {}

  Value Convert(const YAML::Node& node, const YAML::Mark& mark, std::string path, int depth) {
    Value value = {.origin = file_ + ":" + std::to_string(std::max(mark.line, 0) + 1),
                   .path = std::move(path)};
    if (depth > kMostDepth) value.Fail(Say("nested more than {} levels deep", kMostDepth));
    spent_ += sizeof(Value) + value.origin.size() + value.path.size() + node.Scalar().size();
    if (spent_ > kMostExpandedBytes) value.Fail("aliases expand to too much");
    if (node.IsScalar()) {
      value.kind = Value::Kind::kText;
      value.text = node.Scalar();
    } else if (node.IsSequence()) {
      value.kind = Value::Kind::kList;
      for (const YAML::Node& item : node) {
        value.items.push_back(
            Convert(item, item.Mark(), Say("{}[{}]", value.path, value.items.size()), depth + 1));
      }
    } else if (node.IsMap()) {
      ConvertMap(node, depth, value);
    }
    return value;
  }

 private:
  void ConvertMap(const YAML::Node& node, int depth, Value& map) {
    map.kind = Value::Kind::kMap;
    std::set<std::string> keys;
    std::vector<Value> inherited;
    for (const auto& entry : node) {
      const std::string& key = entry.first.Scalar();
      Value item = Convert(entry.second, entry.first.Mark(),
                           map.path + (map.path.empty() ? "" : ".") + key, depth + 1);
      item.key = key;
      if (!keys.insert(key).second) item.Fail("the key is given twice");
      if (key != "<<") {
        map.items.push_back(std::move(item));
        continue;
      }
      for (const Value& base : item.List())
        std::ranges::copy(base.Map(), std::back_inserter(inherited));
    }
    for (Value& item : inherited) {
      if (keys.insert(item.key).second) map.items.push_back(std::move(item));
    }
  }

  std::string file_;
  std::size_t spent_ = 0;
};

}  // namespace

std::string ReadTextFile(const std::string& path) {
  const Value file = {.origin = path};
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) file.Fail("is a folder, not a file");
  std::ifstream in(path, std::ios::binary);
  if (!in) file.Fail("cannot be read: " + std::generic_category().message(errno));
  std::string text;
  for (char piece[4096]; in.read(piece, sizeof piece).gcount() > 0;) {
    text.append(piece, static_cast<std::size_t>(in.gcount()));
    if (text.size() > kMostBytes) file.Fail("is larger than the limit of 1 MiB");
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    text = FromUtf16(text, text[0] == '\xFF');
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

Value ParseYaml(const std::string& text, const std::string& origin) {
  const auto fail = [&](std::size_t line, std::string_view problem) {
    Value{.origin = origin + ":" + std::to_string(line + 1)}.Fail(problem);
  };
  const auto line_of = [&](std::size_t at) {
    return static_cast<std::size_t>(std::ranges::count(std::string_view(text).substr(0, at), '\n'));
  };
  if (const std::size_t at = text.find('\0'); at != std::string::npos) {
    fail(line_of(at), "has a NUL byte. Save it as UTF-8");
  }
  try {
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.size() > 1)
      fail(documents[1].Mark().line, "a second YAML document would be ignored");
    if (documents.empty()) return {.origin = origin};
    return Converter(origin).Convert(documents[0], documents[0].Mark(), "", 0);
  } catch (const YAML::Exception& error) {
    // yaml-cpp's own text for an escape quotes the input, which may be a secret.
    const std::string problem = error.msg.substr(0, error.msg.find(':'));
    std::string_view hint;
    if (text.find("\n\t") != std::string::npos) hint = ". Indent with spaces, not tabs";
    if (text.find("\u00A0") != std::string::npos) hint = ". The file has a no-break space";
    fail(static_cast<std::size_t>(std::max(error.mark.line, 0)),
         Say("not valid YAML: {}{}", problem == "bad file" ? "nested too deeply" : problem, hint));
  }
  return {};
}

}  // namespace lagwatch
