// The requests that ask what a file holds: its code objects and their listings, or its RUN lines. See
// docs/protocol.md.
#include "backend/container/container.h"
#include "backend/object/disassemble.h"
#include "engine/engine.h"
#include "lsp/session.h"
#include "target/sources_in_file.h"
#include "text/demangle.h"
#include "text/strings.h"

namespace wavelens::lsp {
namespace {

using container::Contents;
using container::Member;

/// Past the open buffers: an editor that has the file open as text has mangled its bytes.
container::Reader readerFor(Session& session, const Query& query) {
  return {pathOfUri(stringAt(query.params, "uri")), nullptr, query.settings.limits,
          session.engine().workers(), query.cancellation};
}

json::Value orNull(const std::string& text) {
  return text.empty() ? json::Value(nullptr) : json::Value(text);
}

/// Names in a binary may be any bytes.
std::string asText(const std::string& bytes) { return json::isUTF8(bytes) ? bytes : json::fixUTF8(bytes); }

json::Value members(Session& session, const Query& query) {
  json::Array list;
  for (const Member& member : readerFor(session, query).members())
    list.push_back(json::Object{{"name", asText(member.name())},
                                {"gpu", orNull(asText(member.gpu))},
                                {"error", orNull(asText(member.error))}});
  return list;
}

json::Value kernels(Session& session, const Query& query) {
  constexpr std::size_t NameWidth = 120;
  const container::Reader reader = readerFor(session, query);
  json::Array list;
  for (const Member& member : reader.members()) {
    if (member.number == 0 || asText(member.gpu) != query.params.getString("gpu").value_or(""))
      continue;
    const Contents contents = reader.read(member);
    json::Array found;
    for (const container::FunctionSymbol& function : contents.functions)
      if (function.isKernel)
        found.push_back(json::Object{{"symbol", asText(function.name)},
                                     {"name", asText(shortName(function.name, NameWidth))}});
    list.push_back(json::Object{{"member", asText(member.name())},
                                {"language", contents.language == Language::Ir ? "llvm" : "amdgpu-asm"},
                                {"error", orNull(asText(contents.error))},
                                {"kernels", std::move(found)}});
  }
  return list;
}

json::Value listing(Session& session, const Query& query) {
  const auto failure = [](const std::string& reason) {
    return RequestError{RequestError::Code::Failed, asText(reason)};
  };
  const container::Reader reader = readerFor(session, query);
  const std::vector<Member> all = reader.members();
  const std::string name = query.params.getString("member").value_or("").str();
  const auto member = std::ranges::find(all, name, [](const Member& one) { return asText(one.name()); });
  if (all.empty())
    throw failure("it is not an AMDGPU code object, and holds none");
  if (member == all.end())
    throw failure(name.empty() ? "it is a fat binary, so one of its code objects has to be chosen"
                               : "it holds no " + name);
  const Contents contents = reader.read(*member);
  const Disassembly text = !contents.error.empty() || contents.language
                               ? Disassembly{contents.bytes, contents.error}
                               : disassemble(contents.bytes, query.settings.limits,
                                             session.engine().workers(), query.cancellation);
  if (!text.error.empty())
    throw failure(text.error);
  return json::Object{{"text", asText(text.text)}};
}

json::Value runLines(const Query& query) {
  constexpr std::size_t MostLines = 500;
  const SourceFile& file = *query.document.file;
  json::Array list;
  std::vector<Options> seen;
  for (const RunLine& line : runLinesOf(file, MostLines)) {
    Options options = line.source.options;
    options.triple = options.triple.empty() ? line.source.architecture : options.triple;
    if (llvm::is_contained(seen, options))
      continue;
    std::vector<std::string> words{options.cpu, options.triple, options.features};
    llvm::append_range(words, options.llvmFlags);
    std::erase(words, "");
    list.push_back(json::Object{
        {"line", file.lineOf(line.offset)}, {"command", line.command}, {"summary", join(words, " ")}});
    seen.push_back(std::move(options));
  }
  return list;
}

} // namespace

void registerInputs(Session& session) {
  const auto onFile = [&](const char* method, json::Value (*answer)(Session&, const Query&)) {
    session.onRequest(method, Prerequisite::Nothing,
                      [&session, answer](const Query& query) { return answer(session, query); });
  };
  onFile("wavelens/members", members);
  onFile("wavelens/kernels", kernels);
  onFile("wavelens/listing", listing);
  session.onRequest("wavelens/runLines", Prerequisite::Text, runLines);
}

} // namespace wavelens::lsp
