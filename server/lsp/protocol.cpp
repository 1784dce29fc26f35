// The protocol's spellings of places and errors.
#include "lsp/protocol.h"

#include "text/file_system.h"
#include "text/strings.h"
#include "text/uri.h"

#include "llvm/ADT/StringExtras.h"

namespace wavelens::lsp {
namespace {

RequestError missing(std::string_view path, std::string_view kind) {
  return {RequestError::Code::InvalidParams, concat("'", path, "' must be ", kind)};
}

std::uint32_t indexAt(const json::Object& object, const std::string& path) {
  const json::Value* value = lookUp(object, path);
  const std::optional<double> number = value ? value->getAsNumber() : std::nullopt;
  if (!number)
    throw missing(path, "a number");
  return static_cast<std::uint32_t>(std::clamp<double>(*number, 0, UINT32_MAX));
}

} // namespace

// LLVM's URIForFile resolves symbolic links and refuses the schemes of unsaved documents.
std::string pathOfUri(std::string_view uri) {
  llvm::StringRef rest = uri;
  if (!rest.consume_front_insensitive("file:"))
    return std::string(uri);
  if (rest.consume_front("//") && !rest.starts_with("/") && !rest.consume_front("localhost"))
    return std::string(uri);
  std::string path;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    std::uint8_t byte = 0;
    const bool escaped =
        rest[i] == '%' && i + 2 < rest.size() && llvm::tryGetHexFromNibbles(rest[i + 1], rest[i + 2], byte);
    path += escaped ? static_cast<char>(byte) : rest[i];
    i += escaped ? 2 : 0;
  }
  return path.starts_with('/') ? normalPath(path) : std::string(uri);
}

std::string uriOfPath(std::string_view path) {
  return path.starts_with('/') ? "file://" + percentEncoded(path) : std::string(path);
}

json::Value toPosition(const SourceFile& file, Offset offset) {
  const Position position = file.position(offset, ColumnUnit::Utf16);
  return json::Object{{"line", position.line}, {"character", position.column}};
}

json::Value toRange(const SourceFile& file, Range range) {
  json::Object result;
  result["start"] = toPosition(file, range.begin);
  result["end"] = toPosition(file, range.end);
  return result;
}

json::Value toTextEdit(const SourceFile& file, Range range, std::string text) {
  json::Object result;
  result["range"] = toRange(file, range);
  result["newText"] = std::move(text);
  return result;
}

const json::Value* lookUp(const json::Object& object, std::string_view path) {
  const auto [key, rest] = llvm::StringRef(path).split('.');
  const json::Value* value = object.get(key);
  if (!value || rest.empty())
    return value;
  return value->getAsObject() ? lookUp(*value->getAsObject(), rest) : nullptr;
}

std::string stringAt(const json::Object& object, std::string_view path) {
  const json::Value* value = lookUp(object, path);
  if (!value || !value->getAsString())
    throw missing(path, "a string");
  return value->getAsString()->str();
}

Offset offsetAt(const json::Object& object, std::string_view path, const SourceFile& file) {
  return file.offset({indexAt(object, concat(path, ".line")), indexAt(object, concat(path, ".character"))},
                     ColumnUnit::Utf16);
}

Range rangeAt(const json::Object& object, std::string_view path, const SourceFile& file) {
  const Offset start = offsetAt(object, concat(path, ".start"), file);
  const Offset end = offsetAt(object, concat(path, ".end"), file);
  return {std::min(start, end), std::max(start, end)};
}

} // namespace wavelens::lsp
