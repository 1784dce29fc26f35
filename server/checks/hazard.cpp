// Turns hazards into diagnostics, each with the instructions that mend it.
#include "checks/checks.h"

#include "checks/asm_timing.h"
#include "fixes/insertion.h"
#include "text/strings.h"
#include "timing/hazards.h"

#include <map>

namespace wavelens {
namespace {

using namespace timing;

/// How much of each remedy one place needs.
using Padding = std::map<Remedy, unsigned>;

/// The first instruction of a pair in which inline assembly takes part.
std::optional<InstructionId> causeInInlineAssembly(const Function& function, const Hazard& hazard) {
  for (const Violation& violation : hazard.violations)
    if (involvesInlineAssembly(function, violation.first, hazard.second))
      return violation.first;
  return std::nullopt;
}

class Reporter {
public:
  Reporter(const Checker& checker, const FunctionBody& body)
      : checker_(checker), body_(body), insertions_(body) {}

  void report(const std::vector<Hazard>& hazards) {
    // One line of a macro or a repetition stands for many instructions, and its padding must serve them all.
    for (const Hazard& hazard : hazards)
      if (const std::optional<Location> place = insertions_.placeBefore(hazard.second))
        addPadding(neededAt_[*place], hazard);
    for (const Hazard& hazard : hazards)
      diagnose(hazard);
  }

private:
  static void addPadding(Padding& padding, const Hazard& hazard) {
    for (const Violation& violation : hazard.violations)
      padding[violation.rule->remedy] = std::max(padding[violation.rule->remedy], violation.padding);
  }

  void diagnose(const Hazard& hazard) const {
    Padding own;
    addPadding(own, hazard);
    std::vector<std::string> faults;
    faults.reserve(hazard.violations.size());
    for (const Violation& violation : hazard.violations)
      faults.push_back(describe(violation, hazard.second));
    const std::string message =
        concat(join(faults, "; "), "; insert ", summary(spell(own, hazard.second, false)));
    Diagnostic& diagnostic = checker_.warn(body_[hazard.second].site, message);
    if (std::ranges::all_of(hazard.violations, [&](const Violation& v) { return mayEndInJump(v); })) {
      diagnostic.severity = Severity::Information;
      diagnostic.message += ", unless the jump between the functions takes long enough";
    }
    diagnostic.rule = hazard.violations.front().rule->name;
    for (const Violation& violation : hazard.violations)
      checker_.relate(diagnostic, body_[violation.first].site,
                      concat("the first instruction of the hazard: ", violation.rule->name));
    if (const std::optional<InstructionId> first = causeInInlineAssembly(body_.function, hazard)) {
      blameStatement(checker_, diagnostic, *first, hazard.second);
      // That move names a register, which the text cannot.
      const std::vector<std::string> lines = spell(own, hazard.second, false);
      if (std::optional<Fix> fix = fixInStatement(body_.function, *first, hazard.second, lines, lines);
          fix && !own.contains(Remedy::VectorMove))
        diagnostic.fixes.push_back(std::move(*fix));
    } else if (const std::optional<Location> place = insertions_.placeBefore(hazard.second)) {
      const std::vector<std::string> lines = spell(neededAt_.at(*place), hazard.second, insertions_.isMir());
      diagnostic.fixes.push_back({concat("Insert ", summary(lines)), {insertions_.insert(*place, lines)}});
      diagnostic.fixes.back().mayBeSafe = true;
    }
  }

  /// From GFX10 no source gives the hazards in time, and LLVM does not guard them across a call, but for the
  /// SGPRs of gfx120x. A WMMA of gfx125x outlasts a jump.
  bool mayEndInJump(const Violation& violation) const {
    const Function& function = body_.function;
    const bool isLong = body_.gpu.generation == Generation::Gfx125 &&
                        body_[violation.first].info().matrix.unit == Matrix::Unit::Wmma;
    const bool isGuarded = violation.rule->scope.families == family::Gfx1200;
    return function.analysis->functionOf(violation.first) != &function &&
           body_.gpu.isAtLeast(Generation::Gfx10) && !isLong && !isGuarded;
  }

  std::string describe(const Violation& violation, InstructionId second) const {
    const auto verb = [](bool writes) { return writes ? " writes " : " reads "; };
    const std::string first = checker_.mention(violation.first);
    std::string text = body_[second].info().mnemonic;
    if (violation.registers.empty())
      text += concat(" comes too soon after ", first);
    else
      text += concat(verb(violation.secondWrites), nameOf(violation.registers), " too soon after ", first,
                     verb(violation.firstWrites), "it");
    if (!violation.rule->cause.empty())
      return concat(text, ": ", violation.rule->cause);
    if (!violation.rule->padsDistance())
      return text;
    const bool countsValus = violation.rule->distance.unit == Distance::Unit::Valus;
    return concat(text, ": ", counted(violation.needed, countsValus ? "VALU instruction" : "wait state"),
                  " needed, ", violation.found, " found");
  }

  static std::string summary(const std::vector<std::string>& lines) {
    const bool allSame = lines.size() > 1 && std::ranges::count(lines, lines[0]) == std::ssize(lines);
    return allSame ? concat(lines[0], ' ', lines.size(), " times") : listed(lines);
  }

  std::vector<std::string> spell(const Padding& padding, InstructionId second, bool asMir) const {
    std::vector<std::string> lines;
    for (const auto& [remedy, amount] : padding) {
      if (remedy == Remedy::RewriteVcc)
        lines.emplace_back(asMir ? "S_WAITCNT 127" : "s_waitcnt lgkmcnt(0)");
      if (remedy != Remedy::Nop) {
        lines.insert(lines.end(), amount, spell(remedy, second, asMir));
        continue;
      }
      for (unsigned done = 0; done < amount; done += body_.gpu.longestNop)
        lines.push_back(
            concat(asMir ? "S_NOP " : "s_nop ", std::min(amount - done, body_.gpu.longestNop) - 1));
    }
    return lines;
  }

  std::string spell(Remedy remedy, InstructionId second, bool asMir) const {
    const auto dependency = [&](Dependency field, std::string_view name) {
      return asMir ? concat("S_WAITCNT_DEPCTR ", encodeDependency(field))
                   : concat(body_.gpu.hasSplitCounters ? "s_wait_alu" : "s_waitcnt_depctr", " depctr_", name,
                            "(0)");
    };
    switch (remedy) {
    case Remedy::VaVdst:
      return dependency(Dependency::VaVdst, "va_vdst");
    case Remedy::VaSdst:
      return dependency(Dependency::VaSdst, "va_sdst");
    case Remedy::VaVcc:
      return dependency(Dependency::VaVcc, "va_vcc");
    case Remedy::VmVsrc:
      return dependency(Dependency::VmVsrc, "vm_vsrc");
    case Remedy::SaSdst:
      return dependency(Dependency::SaSdst, "sa_sdst");
    case Remedy::AllAlus:
      return asMir ? "S_WAITCNT_DEPCTR 0" : "s_wait_alu 0";
    case Remedy::StoreWait:
      return asMir ? "S_WAITCNT_VSCNT undef $sgpr_null, 0" : "s_waitcnt_vscnt null, 0";
    case Remedy::RewriteVcc:
      return asMir ? "$vcc = S_MOV_B64 $vcc" : "s_mov_b64 vcc, vcc";
    case Remedy::ScalarMove:
      return asMir ? "$sgpr_null = S_MOV_B32 0" : "s_mov_b32 null, 0";
    case Remedy::VectorMove: {
      // The hardware drops a v_nop here, so a register that is ready is moved onto itself.
      const unsigned n = numberOf(body_.program.registers(body_[second], Role::Src0).first);
      return asMir ? concat("$vgpr", n, " = V_MOV_B32_e32 undef $vgpr", n, ", implicit $exec")
                   : concat("v_mov_b32 v", n, ", v", n);
    }
    default:
      return asMir ? "V_NOP_e32 implicit $exec" : "v_nop";
    }
  }

  const Checker& checker_;
  const FunctionBody& body_;
  const Insertions insertions_;
  std::map<Location, Padding> neededAt_;
};

} // namespace

void checkHazards(const Checker& checker) {
  const Function& function = checker.function;
  const bool areGenerated = checker.program.compilation && !checker.program.compilation->hazardsAreWritten;
  if (areGenerated && !runsInlineAssembly(function))
    return;
  if (familyOf(*function.gpu) == 0)
    checker
        .warn(function.site,
              concat("the hazards of ", function.gpu->name, " are not known, so none are checked"))
        .severity = Severity::Information;
  const FunctionBody body(function);
  HazardFindings found = findHazards(body);
  std::erase_if(found.hazards, [&](const Hazard& hazard) {
    return areGenerated && !causeInInlineAssembly(function, hazard);
  });
  for (const auto& [holder, hazards] : byFunction(*function.analysis, found.hazards, &Hazard::second))
    Reporter(checker, FunctionBody(*holder)).report(hazards);
  if (found.crowdedAt != NoInstruction)
    checker.giveUp(found.crowdedAt, "more earlier instructions could start a hazard than can be followed");
  else if (found.undecidedAt != NoInstruction)
    checker.giveUp(
        found.undecidedAt,
        "there may be a hazard, but there are too many paths to tell whether the branches allow it");
  for (const InstructionId shift : findMisreadShifts(body)) {
    if (areGenerated && !involvesInlineAssembly(function, shift, shift))
      continue;
    const std::string amount = nameOf(checker.program.registers(body[shift], Role::Src0));
    checker.warn(
        body[shift].site,
        concat(body[shift].info().mnemonic, " takes its amount from ", amount, ", which ", function.gpu->name,
               " misreads when it is the last VGPR that the wave is given; keep the amount in a lower one"));
  }
}

} // namespace wavelens
