#include "features/call_hierarchy.h"

#include "analysis/call_graph.h"
#include "features/anchors.h"
#include "features/names.h"
#include "text/strings.h"

#include <unordered_map>

namespace wavelens {
namespace {

using syntax::IndexRef;
using syntax::Region;
using syntax::Token;
using syntax::TokenKind;

Callable callableOf(const syntax::Index& index, const Region& region) {
  return {std::string(index.slice(region.name)), region.kind == Region::Kind::Macro, index.source(),
          region.range, region.name};
}

/// The functions and macros of some files, and the calls among them that the text or the analysis shows.
class CallGraph {
public:
  CallGraph(const Subject& subject, std::vector<IndexRef> files)
      : subject_(subject), files_(std::move(files)) {
    for (const IndexRef& index : files_) {
      // Of the two parts of a function in MIR, the machine code comes later and wins.
      for (const Region& function : index->structure().functions)
        if (function.kind == Region::Kind::MachineFunction ||
            !functions_.contains(index->slice(function.name)))
          functions_[index->slice(function.name)] = callableOf(*index, function);
      for (const Region& macro : index->structure().macros)
        macros_.emplace(index->slice(macro.name), callableOf(*index, macro));
    }
    for (const Token& token : subject.index().names())
      if (token.kind == TokenKind::Global && token.use == syntax::Use::Declaration)
        functions_.emplace(subject.index().text(token),
                           Callable{std::string(subject.index().text(token)), false, subject.index().source(),
                                    token.whole(), token.range});
  }

  const Callable* find(std::string_view name, bool isMacro) const {
    const auto& all = isMacro ? macros_ : functions_;
    const auto found = all.find(name);
    return found == all.end() ? nullptr : &found->second;
  }

  /// Calls `visit(caller, callee, range)` for each.
  template <typename Visitor>
  void forEachCall(Visitor visit) const {
    for (const IndexRef& index : files_) {
      std::string_view operation;
      for (const Token& token : index->names()) {
        const bool isOperation = token.kind == TokenKind::Operation;
        operation = isOperation ? index->text(token) : operation;
        const Callable* callee =
            isOperation || token.has(syntax::IsCalled) ? find(index->text(token), isOperation) : nullptr;
        const Callable* caller = callee ? callerAt(*index, token.range.begin) : nullptr;
        // A branch to a function's own start is a loop.
        if (caller && (caller != callee || !contains(lowerCase(operation), "branch")))
          visit(*caller, *callee, token.range);
      }
    }
    if (!subject_.latest())
      return;
    for (const Function& function : subject_.latest()->analysis.functions)
      for (const Call& call : callsOf(function)) {
        const Location site = anchorOf(subject_.latest()->program(), call.site);
        const std::optional<Range> range =
            site.file == CheckedFile ? subject_.fromLatest(site.range) : std::nullopt;
        const Callable* caller = find(function.name, false);
        if (const Callable* callee = find(call.name, false);
            range && caller && callee && caller->file == subject_.index().source())
          visit(*caller, *callee, *range);
      }
  }

private:
  const Callable* callerAt(const syntax::Index& index, Offset offset) const {
    const Region* macro = index.structure().macroAt(offset);
    const Region* region = macro ? macro : index.structure().functionAt(offset);
    const Callable* caller = region ? find(index.slice(region->name), macro != nullptr) : nullptr;
    if (!caller || caller->file == index.source())
      return caller;
    // Files that share an include may each have a function of one name.
    return &namesakes_.try_emplace(region, callableOf(index, *region)).first->second;
  }

  const Subject& subject_;
  std::vector<IndexRef> files_;
  std::unordered_map<std::string_view, Callable> functions_;
  std::unordered_map<std::string_view, Callable> macros_;
  mutable std::map<const Region*, Callable> namesakes_;
};

std::optional<Name> callableNameAt(const Subject& subject, Offset offset) {
  const std::optional<Name> name = nameAt(subject, offset);
  const bool isCallable = name && (name->space == TokenKind::Symbol || name->space == TokenKind::Global ||
                                   name->space == TokenKind::Macro);
  return isCallable ? name : std::nullopt;
}

std::vector<CallSites> callsAt(const Subject& subject, Offset offset, bool isIncoming) {
  const std::optional<Name> name = callableNameAt(subject, offset);
  if (!name)
    return {};
  const CallGraph graph(subject, isIncoming ? filesSharing(subject, *name) : subject.unit());
  const Callable* own = graph.find(name->text, name->space == TokenKind::Macro);
  std::vector<CallSites> calls;
  std::map<const Callable*, std::size_t> positions;
  std::set<std::pair<const Callable*, std::uint32_t>> lines;
  graph.forEachCall([&](const Callable& caller, const Callable& callee, Range range) {
    const Callable& other = isIncoming ? caller : callee;
    // The text and the analysis may both show one call.
    if ((isIncoming ? &callee : &caller) != own ||
        !lines.emplace(&other, caller.file->lineOf(range.begin)).second)
      return;
    const auto [position, isNew] = positions.try_emplace(&other, calls.size());
    if (isNew)
      calls.push_back({other});
    calls[position->second].ranges.push_back(range);
  });
  return calls;
}

} // namespace

std::optional<Callable> callableAt(const Subject& subject, Offset offset) {
  const std::optional<Name> name = callableNameAt(subject, offset);
  if (!name)
    return std::nullopt;
  const CallGraph graph(subject, subject.unit());
  const Callable* found = graph.find(name->text, name->space == TokenKind::Macro);
  return found ? std::optional(*found) : std::nullopt;
}

std::vector<CallSites> incomingCalls(const Subject& subject, Offset offset) {
  return callsAt(subject, offset, true);
}

std::vector<CallSites> outgoingCalls(const Subject& subject, Offset offset) {
  return callsAt(subject, offset, false);
}

} // namespace wavelens
