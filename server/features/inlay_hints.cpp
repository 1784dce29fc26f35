#include "features/inlay_hints.h"

#include "analysis/liveness.h"
#include "analysis/register_counts.h"
#include "analysis/stack.h"
#include "analysis/values.h"
#include "cycles/words.h"
#include "features/anchors.h"
#include "features/register_operands.h"
#include "syntax/statement.h"
#include "target/resources.h"
#include "text/strings.h"
#include "workgroup/cost_words.h"

namespace wavelens {
namespace {

class Hinter {
public:
  Hinter(const Subject& subject, Range range)
      : subject_(subject), analysis_(subject.current()->analysis), program_(subject.current()->program()),
        range_(range) {}

  void addRegisters() {
    const Range whole{lineAt(range_.begin).begin, lineAt(range_.end).end};
    const AssembledLines lines(subject_, whole);
    subject_.index().forEachLine(whole, [&](const syntax::Line& line) {
      if (const syntax::Token* operation = syntax::operationAt(line);
          operation && operation->has(syntax::IsDotted))
        addDecoded(lines.instructionsOn(line.range),
                   syntax::rangeOf(syntax::tokensAfter(subject_.index(), line, *operation)).end);
      for (const RegisterOperand& operand : lines.registersOn(line))
        if (operand.isSymbolic && !operand.values.empty())
          add(operand.range.end, describeValues(operand));
    });
  }

  void addKernelArguments() {
    std::map<Offset, std::vector<std::string>> loads;
    for (const Function& function : analysis_.functions)
      for (const InputLoad& load : valuesOf(function).inputLoads) {
        const Location statement = anchorOf(program_, program_.instructions[load.instruction].site);
        const Offset end = statement.range.end;
        std::string text =
            statement.file == CheckedFile && range_.touches(end) ? describeInputLoad(function, load) : "";
        if (!text.empty() && std::find(loads[end].begin(), loads[end].end(), text) == loads[end].end())
          loads[end].push_back(std::move(text));
      }
    for (const auto& [end, texts] : loads)
      add(end, join(texts, ", "));
  }

  void addNeeds() {
    for (const Function& function : analysis_.functions) {
      addStackNeeds(function);
      addRegisterNeeds(function);
    }
    // Metadata in a macro may serve kernels whose needs differ.
    for (const auto& [place, labels] : needs_)
      if (labels.size() == 1)
        add(place.first, *labels.begin());
  }

  /// At the end of each statement, before it runs; for a macro call, the most within it.
  void addLiveRegisters() {
    std::map<Offset, LiveCounts> most;
    for (const Function& function : analysis_.functions) {
      std::optional<Liveness> liveness;
      for (InstructionId id = function.first; id < function.end; ++id) {
        const auto [file, statement] = anchorOf(program_, program_.instructions[id].site);
        if (file != CheckedFile || !range_.touches(statement.end) || statement == function.site.range)
          continue;
        if (!liveness)
          liveness = livenessOf(function);
        const LiveCounts live = liveness->before[id - function.first];
        LiveCounts& counts = most[statement.end];
        counts = {std::max(counts.vgprs, live.vgprs), std::max(counts.agprs, live.agprs),
                  std::max(counts.sgprs, live.sgprs)};
      }
    }
    for (const auto& [end, live] : most)
      add(end, "live: " + describe(live));
  }

  /// For a macro call, each different cost within it.
  void addMemoryCosts() {
    std::map<Offset, std::set<std::string>> costs;
    for (const Function& function : analysis_.functions)
      for (InstructionId id = function.first; id < function.end; ++id) {
        if (!program_.instructions[id].info().memory.queue)
          continue;
        const auto [file, statement] = anchorOf(program_, program_.instructions[id].site);
        if (file != CheckedFile || !range_.touches(statement.end) || statement == function.site.range)
          continue;
        if (std::string waste = workgroup::describeWaste(function, id); !waste.empty())
          costs[statement.end].insert(std::move(waste));
      }
    for (const auto& [end, wastes] : costs)
      add(end, join({wastes.begin(), wastes.end()}, "; "));
  }

  /// For a macro call or a repetition, the sum of those within it and the cause of the longest.
  void addStalls() {
    std::map<Offset, std::pair<double, const cycles::InstructionStall*>> stalls;
    for (const Function& function : analysis_.functions) {
      const cycles::Profile* profile = nullptr;
      for (InstructionId id = function.first; id < function.end; ++id) {
        const auto [file, statement] = anchorOf(program_, program_.instructions[id].site);
        if (file != CheckedFile || !range_.touches(statement.end) || statement == function.site.range)
          continue;
        if (!profile)
          profile = &cycles::profileOf(function);
        if (const cycles::InstructionStall* stall = profile->stallAt(id)) {
          auto& [sum, longest] = stalls[statement.end];
          sum += stall->cycles;
          longest = longest && longest->cycles >= stall->cycles ? longest : stall;
        }
      }
    }
    for (const auto& [end, found] : stalls)
      if (const auto& [sum, longest] = found; cycles::rounded(sum) > 0)
        add(end, concat("stalls ~", counted(cycles::rounded(sum), "cycle"),
                        sum > longest->cycles ? ", longest" : "", " for ",
                        cycles::describe(program_, longest->cause, longest->waitsFor)));
  }

  std::vector<InlayHint> finish() {
    std::vector<InlayHint> hints;
    hints.reserve(hints_.size());
    for (auto& [offset, label] : hints_)
      hints.push_back({offset, std::move(label)});
    return hints;
  }

private:
  Range lineAt(Offset offset) const { return subject_.file().lineRange(subject_.file().lineOf(offset)); }

  void add(Offset offset, std::string label) {
    if (range_.touches(offset))
      hints_.emplace(offset, std::move(label));
  }

  /// Code that is written as numbers hides its registers even better than symbols do.
  void addDecoded(const std::vector<InstructionId>& ids, Offset end) {
    if (!ids.empty() && end > 0)
      add(end, concat(spellDecoded(program_, program_.instructions[ids.front()], *analysis_.gpu),
                      ids.size() > 1 ? concat(", and ", ids.size() - 1, " more") : ""));
  }

  void addNeed(const Stated& stated, std::optional<std::uint64_t> need, bool isLowerBound,
               std::string_view unit) {
    if (!stated || !need || program_.spelling(stated.setting->valueSite).file != CheckedFile ||
        stated.setting->valueSite.range.size() == 0)
      return;
    needs_[{stated.setting->valueSite.range.end, unit}].insert(
        concat("needs ", isLowerBound ? "at least " : "", counted(*need, unit)));
  }

  void addStackNeeds(const Function& function) {
    const Declared& declared = function.declared;
    const StackFigures& stack = stackOf(function);
    for (const Stated& stated : {declared.scratchSize.primary, declared.scratchSize.metadata})
      addNeed(stated, stack.scratchSize, !stack.unbounded.empty(), "byte");
    addNeed(declared.backendStackSize, stack.backendStackSize, !stack.unbounded.empty(), "byte");
    addNeed(declared.frameSize, stack.frameSize, false, "byte");
    std::optional<std::uint64_t> reach;
    for (const InputLoad& load : valuesOf(function).inputLoads)
      if (load.pointer == Input::KernargPointer && load.offset >= 0)
        reach = std::max<std::uint64_t>(reach.value_or(0), load.offset + load.size);
    // Loads at offsets that we cannot follow may reach further.
    for (const Stated& stated : {declared.kernargSize.primary, declared.kernargSize.metadata})
      if (stated.value >= reach.value_or(0))
        addNeed(stated, reach, true, "byte");
  }

  void addRegisterNeeds(const Function& function) {
    const Declared& declared = function.declared;
    const RegisterCounts& counts = countsOf(function);
    if (!counts.vgprs || !counts.sgprs)
      return;
    const unsigned agprs = counts.agprs.value_or(0);
    // AGPRs start at the declared split, however few VGPRs lie below it.
    const unsigned below = std::max<unsigned>(*counts.vgprs, agprs > 0 ? declared.accumOffset.value : 0);
    const unsigned vectors = totalVgprs(*analysis_.gpu, below, agprs);
    for (const Stated& stated : {declared.vgprs.primary, declared.vgprs.metadata})
      addNeed(stated, vectors, counts.isLowerBound, "VGPR");
    addNeed(declared.accumOffset, counts.vgprs, counts.isLowerBound, "VGPR");
    // The assembler adds VCC and its kin to the descriptor's count by itself.
    for (const Stated& stated : {declared.sgprs.primary, declared.sgprs.metadata})
      addNeed(stated,
              *counts.sgprs -
                  (stated && stated.setting->key == ".amdhsa_next_free_sgpr" ? counts.extraSgprs : 0),
              counts.isLowerBound, "SGPR");
  }

  const Subject& subject_;
  const Analysis& analysis_;
  const Program& program_;
  Range range_;
  std::multimap<Offset, std::string> hints_;
  std::map<std::pair<Offset, std::string_view>, std::set<std::string>> needs_;
};

} // namespace

std::vector<InlayHint> getInlayHints(const Subject& subject, Range range, HintKinds kinds) {
  if (!subject.current() || subject.language() == Language::Ir)
    return {};
  Hinter hinter(subject, range);
  const bool isAssembly = subject.language() == Language::Assembly;
  if (kinds.registers && isAssembly)
    hinter.addRegisters();
  if (kinds.kernelArguments)
    hinter.addKernelArguments();
  if (kinds.declaredSizes && isAssembly)
    hinter.addNeeds();
  if (kinds.liveRegisters)
    hinter.addLiveRegisters();
  if (kinds.memoryCosts)
    hinter.addMemoryCosts();
  if (kinds.stalls)
    hinter.addStalls();
  return hinter.finish();
}

} // namespace wavelens
