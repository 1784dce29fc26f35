// The form of one row of the hazard table. The rows are in hazard_table.cpp and matrix_table.cpp.
#pragma once

#include "timing/hazard_kinds.h"

namespace wavelens::timing {

/// The GPUs that share their hazards, as bits of a set.
using Families = unsigned;
namespace family {
constexpr Families Gfx6 = 1 << 0, Gfx7 = 1 << 1, Gfx8 = 1 << 2, Gfx900 = 1 << 3, Gfx908 = 1 << 4,
                   Gfx90a = 1 << 5, Gfx942 = 1 << 6, Gfx950 = 1 << 7, Gfx10 = 1 << 8, Gfx11 = 1 << 9,
                   Gfx1200 = 1 << 10, Gfx1250 = 1 << 11, Gfx1251 = 1 << 12;
constexpr Families Gfx125 = Gfx1250 | Gfx1251;
constexpr Families Gfx942On = Gfx942 | Gfx950;
constexpr Families Gfx90aOn = Gfx90a | Gfx942On;
constexpr Families Gfx9 = Gfx900 | Gfx908 | Gfx90aOn;
constexpr Families Gfx6To9 = Gfx6 | Gfx7 | Gfx8 | Gfx9;
} // namespace family

/// 0 for a GPU whose hazards we do not know.
Families familyOf(const Gpu& gpu);

struct Scope {
  Families families = 0;
  /// Only where the GPU has this feature of LLVM's.
  std::string_view feature;
  /// 0 for both sizes.
  unsigned waveSize = 0;
};

/// A choice of instructions: `Valu & WritesExec`, `Vmem | Ds`, `Valu - Mfma`.
class Pattern {
public:
  /// Matches nothing.
  Pattern() = default;
  Pattern(Kind kind) : terms_{{bitOf(kind), 0}} {}
  static Pattern anything();

  bool matches(KindSet kinds) const;
  bool needsOneOf(KindSet kinds) const;
  Pattern either(const Pattern& other) const;
  Pattern with(Kind kind) const;
  Pattern without(Kind kind) const;

private:
  struct Term {
    KindSet all = 0;
    KindSet none = 0;
  };

  std::vector<Term> terms_;
};

inline Pattern operator|(const Pattern& a, const Pattern& b) { return a.either(b); }
inline Pattern operator|(Kind a, Kind b) { return Pattern(a).either(b); }
inline Pattern operator&(const Pattern& a, Kind b) { return a.with(b); }
inline Pattern operator&(Kind a, Kind b) { return Pattern(a).with(b); }
inline Pattern operator-(const Pattern& a, Kind b) { return a.without(b); }
inline Pattern operator-(Kind a, Kind b) { return Pattern(a).without(b); }

struct Side {
  Pattern pattern;
  Part part = Part::None;
};

/// How far apart the two instructions must be.
struct Distance {
  enum class Unit : std::uint8_t {
    WaitStates,
    Valus,
    /// No distance is enough; only something that resolves the hazard is.
    Unlimited,
  };

  Unit unit = Unit::Unlimited;
  /// After a first instruction of 2, 4, 8, 16 and 32 passes.
  using ByPasses = std::array<std::uint8_t, 5>;
  ByPasses byPasses{};

  unsigned after(KindSet first) const;
};

constexpr Distance waitStates(std::uint8_t n) { return {Distance::Unit::WaitStates, {n, n, n, n, n}}; }
constexpr Distance waitStatesByPasses(Distance::ByPasses n) { return {Distance::Unit::WaitStates, n}; }
constexpr Distance valus(std::uint8_t n) { return {Distance::Unit::Valus, {n, n, n, n, n}}; }
constexpr Distance valusByPasses(Distance::ByPasses n) { return {Distance::Unit::Valus, n}; }
constexpr Distance Unlimited;

/// What the fix inserts.
enum class Remedy : std::uint8_t {
  Nop,
  VectorNop,
  VectorMove,
  ScalarMove,
  VaVdst,
  VaSdst,
  VaVcc,
  VmVsrc,
  SaSdst,
  /// s_wait_alu 0.
  AllAlus,
  StoreWait,
  /// A wait for scalar loads, and VCC moved onto itself.
  RewriteVcc,
};

/// What has run since an instruction, each up to a small limit.
struct Elapsed {
  std::uint8_t waitStates = 0;
  std::uint8_t valus = 0;
  std::uint8_t transcendentals = 0;
  std::uint8_t scalarExecWrites = 0;
  /// Counted only after a write of the kind WritesScratchBase.
  std::uint8_t sgprWrites = 0;
  bool hasBranched = false;

  unsigned in(Distance::Unit unit) const { return unit == Distance::Unit::Valus ? valus : waitStates; }
};

/// A bit for each of one GPU's rules.
using RuleSet = std::uint64_t;

/// An instruction that may still be the first of a hazard.
struct Recent {
  InstructionId id = NoInstruction;
  /// A finding whose padding would count for this instruction too.
  InstructionId reportedAt = NoInstruction;
  KindSet kinds = 0;
  RuleSet rules = 0;
  Footprint reads;
  Footprint writes;
  Elapsed elapsed;
  /// The longest distances that its rules ask for.
  std::uint8_t mostWaitStates = 0;
  std::uint8_t mostValus = 0;
  IssueClass issue = IssueClass::Other;
  /// Padding at `reportedAt` would only take the place of this many wait states.
  std::uint8_t stalledSinceReport = 0;
  /// For an MFMA just after a conditional branch: where that goes on if it is not taken.
  InstructionId fallsTo = NoInstruction;
};

/// Two instructions that a row's patterns match, for the rows that ask more of them.
struct Encounter {
  const FunctionBody& body;
  const Recent& first;
  InstructionId second;
  /// The two operands that overlap.
  RegRange firstRegisters;
  RegRange secondRegisters;
  std::span<const Recent> recents;
};

struct HazardRule {
  /// The first instruction, then the second, as the manuals' tables put it.
  std::string_view name;
  Scope scope;
  Side first;
  Link link = Link::None;
  Side second;
  Distance distance;
  bool (*condition)(const Encounter&) = nullptr;
  Remedy remedy = Remedy::Nop;
  /// An instruction between the two that ends the hazard, whatever the distance.
  Pattern resolvedBy;
  /// For the message, where the two instructions alone do not show what goes wrong.
  std::string_view cause;

  /// Whether more of the remedy gives more distance, rather than one of it ending the hazard.
  bool padsDistance() const {
    return distance.unit != Distance::Unit::Unlimited &&
           (remedy == Remedy::Nop || remedy == Remedy::VectorNop);
  }
};

std::vector<HazardRule> generalHazardRules();
std::vector<HazardRule> matrixHazardRules();
const std::vector<HazardRule>& allHazardRules();

/// The rules of one GPU and wave size.
class HazardRules {
public:
  /// The rules in which an instruction of some kinds has each role.
  struct Roles {
    KindSet kinds = ~KindSet{0};
    RuleSet asFirst = 0;
    RuleSet asSecond = 0;
    RuleSet resolves = 0;
    std::uint8_t mostWaitStates = 0;
    std::uint8_t mostValus = 0;
  };

  /// Each thread has its own, because rolesOf() remembers its answers.
  static HazardRules& of(const Gpu& gpu, unsigned waveSize);
  HazardRules(const Gpu& gpu, unsigned waveSize);

  const HazardRule& operator[](unsigned index) const { return *rules_[index]; }
  Roles rolesOf(KindSet kinds);
  RuleSet countedIn(Distance::Unit unit) const { return byUnit_[static_cast<std::size_t>(unit)]; }
  /// The rules that two instructions may break, as far as their footprints tell.
  RuleSet linking(const Recent& first, const Classified& second) const {
    return unlinked_ | (first.writes.meets(second.reads) ? readAfterWrite_ : 0) |
           (first.writes.meets(second.writes) ? writeAfterWrite_ : 0) |
           (first.reads.meets(second.writes) ? writeAfterRead_ : 0);
  }
  RuleSet remediedBy(Remedy remedy) const;
  /// The rules whose second instruction must be of one of these kinds.
  RuleSet endingIn(KindSet kinds) const;

private:
  std::vector<const HazardRule*> rules_;
  std::array<RuleSet, 3> byUnit_{};
  RuleSet unlinked_ = 0;
  RuleSet readAfterWrite_ = 0;
  RuleSet writeAfterWrite_ = 0;
  RuleSet writeAfterRead_ = 0;
  std::array<Roles, 256> remembered_;
};

} // namespace wavelens::timing
