// What the requests behind the editor's views share.
#pragma once

#include "features/anchors.h"
#include "features/views/function_lines.h"
#include "lsp/session.h"

namespace wavelens::lsp {

template <typename Items, typename Convert>
json::Value arrayOf(const Items& items, Convert convert) {
  json::Array array;
  for (const auto& item : items)
    array.push_back(convert(item));
  return array;
}

inline json::Value toSpan(LineSpan span) { return json::Object{{"first", span.first}, {"last", span.last}}; }

/// The base of the answers about one analysed document.
class DocumentViews {
public:
  DocumentViews(const Session& session, const Query& query)
      : session_(session), query_(query), snapshot_(*query.document.snapshot), program_(snapshot_.program()) {
  }

protected:
  const Function* namedFunction() const {
    const std::vector<Function>& functions = snapshot_.analysis.functions;
    const std::string name = stringAt(query_.params, "name");
    // Names reach the editor as valid UTF-8, whatever the file holds.
    const auto function = std::ranges::find_if(functions, [&](const Function& f) {
      return f.name == name || (!json::isUTF8(f.name) && json::fixUTF8(f.name) == name);
    });
    return function == functions.end() ? nullptr : &*function;
  }

  /// The line of this document that led to the site, so that a click leaves the file only for its includer.
  json::Value locate(Site site) const {
    const auto [file, range] = anchorOf(program_, site);
    return session_.toLocation(file == CheckedFile ? *snapshot_.file : *program_.files[file], range);
  }

  const Session& session_;
  const Query& query_;
  const Snapshot& snapshot_;
  const Program& program_;
};

template <typename Views>
void onDocument(Session& session, const char* method, json::Value (Views::*answer)() const) {
  session.onRequest(method, Prerequisite::Analysis,
                    [&session, answer](const Query& query) { return (Views(session, query).*answer)(); });
}

void registerFlowViews(Session& session);

} // namespace wavelens::lsp
