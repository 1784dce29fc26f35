// The hazards of the matrix instructions, in the form that hazard_table.cpp explains. A distance by passes is
// for a first instruction of 2, 4, 8, 16 and 32 passes; a 0 stands where the GPU has none that long or needs
// no wait.
#include "timing/hazard_rules.h"

namespace wavelens::timing {
namespace {

using enum Kind;
using enum Part;
using namespace family;

bool sameRegisters(const Encounter& e) { return e.firstRegisters == e.secondRegisters; }
bool otherRegisters(const Encounter& e) { return !sameRegisters(e); }
bool sameOperation(const Encounter& e) {
  return e.body[e.first.id].info().mnemonic == e.body[e.second].info().mnemonic;
}
bool otherOperation(const Encounter& e) { return !sameOperation(e); }

template <Kind... Between>
bool comesRightAfter(const Encounter& e) {
  return std::ranges::any_of(e.recents, [&](const Recent& last) {
    return &last != &e.first && last.elapsed.waitStates == 0 && (has(last.kinds, Between) || ...);
  });
}

/// CDNA 1, "Dependency Resolution: Required NOPs".
std::vector<HazardRule> accumulatorRules() {
  // clang-format off
  return {
    {"VALU writes a VGPR, then MFMA or v_accvgpr_write reads it", {Gfx908},
     {Valu, Results}, Link::Vgpr, {Mfma | AccWrite, Sources}, waitStates(2)},
    {"VALU writes EXEC, then MFMA or v_accvgpr_write", {Gfx908},
     {Valu & WritesExec}, Link::None, {Mfma | AccWrite}, waitStates(4), nullptr, Remedy::Nop, Salu & WritesExec},
    {"MFMA writes AGPRs, then MFMA reads some of them as C", {Gfx908},
     {Mfma, Results}, Link::Agpr, {Mfma, Accumulator}, waitStates(2), otherRegisters},
    {"MFMA writes AGPRs, then MFMA reads them as A or B", {Gfx908},
     {Mfma, Results}, Link::Agpr, {Mfma, Factors}, waitStates(4)},
    {"MFMA writes AGPRs, then v_accvgpr_read", {Gfx908},
     {Mfma, Results}, Link::Agpr, {AccRead, Sources}, waitStatesByPasses({4, 0, 10, 18})},
    {"MFMA writes AGPRs, then v_accvgpr_write", {Gfx908},
     {Mfma, Results}, Link::Agpr, {AccWrite, Results}, waitStatesByPasses({1, 0, 7, 15})},
    {"MFMA reads AGPRs as C, then v_accvgpr_write", {Gfx908},
     {Mfma, Accumulator}, Link::Agpr, {AccWrite, Results}, waitStatesByPasses({0, 0, 5, 13})},
    {"v_accvgpr_write, then MFMA reads it as C", {Gfx908},
     {AccWrite, Results}, Link::Agpr, {Mfma, Accumulator}, waitStates(1)},
    {"v_accvgpr_write, then MFMA reads it as A or B", {Gfx908},
     {AccWrite, Results}, Link::Agpr, {Mfma, Factors}, waitStates(3)},
    {"v_accvgpr_write, then v_accvgpr_read", {Gfx908},
     {AccWrite, Results}, Link::Agpr, {AccRead, Sources}, waitStates(3)},
    {"v_accvgpr_read, then VMEM reads it", {Gfx908},
     {AccRead, Results}, Link::Vgpr, {Vmem, Sources}, waitStates(2)},
    {"VALU writes a VGPR, then an AGPR move, then VMEM reads it", {Gfx908},
     {Valu - AccRead, Results}, Link::Vgpr, {Vmem, Sources}, waitStates(2), comesRightAfter<AccRead, AccWrite>},
  };
  // clang-format on
}

/// CDNA 2 to 4, "Dependency Resolution".
std::vector<HazardRule> mfmaRules() {
  const Pattern memory = Vmem | Ds | Export, others = (Valu - Mfma) | memory;
  // clang-format off
  return {
    {"VALU writes a VGPR, then MFMA reads it", {Gfx90aOn},
     {Valu - Mfma - Dot, Results}, Link::Vector, {Mfma, Sources}, waitStates(2)},
    {"VALU writes EXEC, then MFMA", {Gfx90aOn},
     {Valu & WritesExec}, Link::None, {Mfma}, waitStates(4), nullptr, Remedy::Nop, Salu & WritesExec},
    {"a dot product writes a VGPR, then the same operation reads it as A or B", {Gfx90aOn},
     {Dot, Results}, Link::Vector, {Dot, Factors}, waitStates(3), sameOperation},
    {"a dot product writes a VGPR, then another operation uses it", {Gfx90aOn},
     {Dot, Results}, Link::Vector, {others, Uses}, waitStates(3), otherOperation},

    {"XDL writes, then XDL reads some of it as C (gfx90a)", {Gfx90a},
     {Xdl, Results}, Link::Vector, {Xdl, Accumulator}, waitStatesByPasses({2, 0, 8, 16}), otherRegisters},
    {"XDL writes, then DGEMM reads some of it as C (gfx90a)", {Gfx90a},
     {Xdl, Results}, Link::Vector, {Dgemm, Accumulator}, waitStatesByPasses({3, 0, 9, 17}), otherRegisters},
    {"XDL writes, then MFMA reads all of it as C", {Gfx942On},
     {Xdl, Results}, Link::Vector, {Mfma, Accumulator}, waitStatesByPasses({2, 0, 0, 0}), sameRegisters},
    {"XDL writes, then MFMA reads some of it as C (gfx942)", {Gfx942},
     {Xdl, Results}, Link::Vector, {Mfma, Accumulator}, waitStatesByPasses({3, 5, 9, 17}), otherRegisters},
    {"XDL writes, then XDL reads some of it as C (gfx950)", {Gfx950},
     {Xdl, Results}, Link::Vector, {Xdl, Accumulator}, waitStatesByPasses({4, 6, 10, 18}), otherRegisters},
    {"XDL writes, then SGEMM or DGEMM reads some of it as C (gfx950)", {Gfx950},
     {Xdl, Results}, Link::Vector, {Mfma - Xdl, Accumulator}, waitStatesByPasses({3, 6, 10, 18}), otherRegisters},
    {"XDL writes, then MFMA reads it as A or B", {Gfx90a | Gfx942},
     {Xdl, Results}, Link::Vector, {Mfma, Factors}, waitStatesByPasses({5, 7, 11, 19})},
    {"XDL writes, then MFMA reads it as A or B (gfx950)", {Gfx950},
     {Xdl, Results}, Link::Vector, {Mfma, Factors}, waitStatesByPasses({5, 8, 12, 20})},
    {"XDL writes, then VALU or memory uses it", {Gfx90a | Gfx942},
     {Xdl, Results}, Link::Vector, {others, Uses}, waitStatesByPasses({5, 7, 11, 19})},
    {"XDL writes, then VALU or memory uses it (gfx950)", {Gfx950},
     {Xdl, Results}, Link::Vector, {others, Uses}, waitStatesByPasses({5, 8, 12, 20})},
    {"XDL reads C, then VALU overwrites it", {Gfx90aOn},
     {Xdl, Accumulator}, Link::Vector, {Valu - Mfma, Results}, waitStatesByPasses({1, 3, 7, 15})},

    {"SGEMM writes, then SGEMM reads all of it as C", {Gfx942On},
     {Sgemm, Results}, Link::Vector, {Sgemm, Accumulator}, waitStatesByPasses({2, 0, 0, 0}), sameRegisters},
    {"SGEMM writes, then SGEMM or DGEMM reads some of it as C", {Gfx942On},
     {Sgemm, Results}, Link::Vector, {Mfma - Xdl, Accumulator}, waitStatesByPasses({2, 4, 8, 16}), otherRegisters},
    {"SGEMM writes, then MFMA reads it as A or B", {Gfx942On},
     {Sgemm, Results}, Link::Vector, {Mfma, Factors}, waitStatesByPasses({4, 6, 10, 18})},
    {"SGEMM writes, then VALU or memory uses it", {Gfx942On},
     {Sgemm, Results}, Link::Vector, {others, Uses}, waitStatesByPasses({4, 6, 10, 18})},

    {"DGEMM writes, then DGEMM reads all of it as C", {Gfx90aOn},
     {Dgemm, Results}, Link::Vector, {Dgemm, Accumulator}, waitStatesByPasses({0, 4, 0, 0}), sameRegisters},
    {"DGEMM writes, then SGEMM or DGEMM reads some of it as C", {Gfx90aOn},
     {Dgemm, Results}, Link::Vector, {Mfma - Xdl, Accumulator}, waitStatesByPasses({0, 4, 9, 17}), otherRegisters},
    {"DGEMM writes, then MFMA reads it as A or B", {Gfx90aOn},
     {Dgemm, Results}, Link::Vector, {Mfma, Factors}, waitStatesByPasses({0, 6, 11, 19})},
    {"DGEMM writes, then VALU uses it", {Gfx90aOn},
     {Dgemm, Results}, Link::Vector, {Valu - Mfma, Uses}, waitStatesByPasses({0, 6, 11, 19})},
    {"DGEMM writes, then memory reads it", {Gfx90aOn},
     {Dgemm, Results}, Link::Vector, {memory, Sources}, waitStatesByPasses({0, 9, 18, 18})},
    {"DGEMM, then v_fma_f64", {Gfx90aOn},
     {Dgemm}, Link::None, {Fma64}, waitStates(2)},
    {"VALU writes a VGPR, then DGEMM, then a memory instruction reads it", {Gfx90a},
     {Valu - Mfma, Results}, Link::Vector, {Vmem | Ds, Sources}, waitStates(2), comesRightAfter<Dgemm>},
  };
  // clang-format on
}

/// RDNA 3.5, RDNA 4 and CDNA 5, "Requirements for WMMA data hazards".
std::vector<HazardRule> wmmaRules() {
  constexpr Remedy VNops = Remedy::VectorNop;
  const Pattern xdl = Wmma & Xdl, dense = xdl - Sparse, sparse = Wmma & Sparse, beside = Valu - Wmma;
  // A WMMA starts only when the one before it has made its passes.
  const Pattern finishes = xdl | WaitsForValu;
  // clang-format off
  return {
    {"WMMA writes, then WMMA reads it as A, B or the index", {Gfx11 | Gfx1200 | Gfx125},
     {Wmma, Results}, Link::Vgpr, {Wmma, Factors}, valus(1), nullptr, VNops},

    {"dense WMMA writes, then WMMA reads it as A, B or the index (gfx1250)", {Gfx1250},
     {dense, Results}, Link::Vgpr, {xdl, Factors}, valusByPasses({0, 2, 5, 9}), nullptr, VNops, finishes},
    {"sparse WMMA writes, then WMMA reads it as A, B or the index (gfx1250)", {Gfx1250},
     {sparse, Results}, Link::Vgpr, {xdl, Factors}, valusByPasses({0, 0, 3, 5}), nullptr, VNops, finishes},
    {"dense WMMA reads A, B or C, then VALU overwrites it", {Gfx1250},
     {dense, Matrices}, Link::Vgpr, {beside, Results}, valusByPasses({0, 1, 4, 8}), nullptr, VNops, finishes},
    {"sparse WMMA reads A, B or the index, then VALU overwrites it", {Gfx1250},
     {sparse, Factors}, Link::Vgpr, {beside, Results}, valusByPasses({0, 0, 2, 4}), nullptr, VNops, finishes},
    {"dense WMMA writes, then VALU uses it", {Gfx1250},
     {dense, Results}, Link::Vgpr, {beside, Uses}, valusByPasses({0, 1, 4, 8}), nullptr, VNops, finishes},
    {"sparse WMMA writes, then VALU uses it", {Gfx1250},
     {sparse, Results}, Link::Vgpr, {beside, Uses}, valusByPasses({0, 0, 2, 4}), nullptr, VNops, finishes},

    {"WMMA writes, then WMMA reads it as A, B or the index (gfx1251)", {Gfx1251},
     {xdl, Results}, Link::Vgpr, {xdl, Factors}, valusByPasses({0, 0, 0, 9, 17}), nullptr, VNops, finishes},
    {"WMMA reads a VGPR, then VALU overwrites it (gfx1251)", {Gfx1251},
     {xdl, Matrices}, Link::Vgpr, {beside, Results}, valusByPasses({0, 0, 0, 8, 16}), nullptr, VNops, finishes},
    {"WMMA writes, then VALU uses it (gfx1251)", {Gfx1251},
     {xdl, Results}, Link::Vgpr, {beside, Uses}, valusByPasses({0, 0, 0, 8, 16}), nullptr, VNops, finishes},
  };
  // clang-format on
}

} // namespace

std::vector<HazardRule> matrixHazardRules() {
  std::vector<HazardRule> rules = accumulatorRules();
  std::ranges::move(mfmaRules(), std::back_inserter(rules));
  std::ranges::move(wmmaRules(), std::back_inserter(rules));
  return rules;
}

} // namespace wavelens::timing
