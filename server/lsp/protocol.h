// The protocol's spellings of places and errors. Columns are UTF-16 units here and nowhere else.
#pragma once

#include "text/source_file.h"

#include "llvm/Support/JSON.h"

namespace wavelens::lsp {

/// A json::Value made from a `const char*` or a StringRef does not own it, so pass a std::string for all but
/// literals.
namespace json = llvm::json;

/// A handler throws this to answer with an error.
struct RequestError {
  enum class Code {
    ParseError = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    InternalError = -32603,
    NotInitialized = -32002,
    Cancelled = -32800,
    ContentModified = -32801,
    /// The request was sound and is refused, as a rename that would collide.
    Failed = -32803,
  };

  Code code = Code::Failed;
  std::string message;
};

/// The normal path of a `file:` URI. Any other URI stands for itself.
std::string pathOfUri(std::string_view uri);
/// Session::uriOf also knows how the editor spelt an open document's.
std::string uriOfPath(std::string_view path);

json::Value toPosition(const SourceFile& file, Offset offset);
json::Value toRange(const SourceFile& file, Range range);
json::Value toTextEdit(const SourceFile& file, Range range, std::string text);

/// What stands at a dotted path such as "textDocument.uri", or null.
const json::Value* lookUp(const json::Object& object, std::string_view path);

/// Each throws InvalidParams if nothing of its kind stands at `path`. Places are clamped to the text.
std::string stringAt(const json::Object& object, std::string_view path);
Offset offsetAt(const json::Object& object, std::string_view path, const SourceFile& file);
Range rangeAt(const json::Object& object, std::string_view path, const SourceFile& file);

} // namespace wavelens::lsp
