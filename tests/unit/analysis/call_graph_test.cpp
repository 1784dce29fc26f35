// The sums over call graphs, against a plain reference and at sizes that would overflow a recursive walk.
#include "analysis/stack.h"
#include "unit/support/check.h"
#include "unit/support/kernels.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace wavelens::testing {
namespace {

struct Model {
  std::vector<int> frames;
  std::vector<std::vector<int>> calls;
  std::vector<bool> callsOut;

  /// The deepest path that repeats no function.
  int stack(int function, std::set<int> path = {}) const {
    path.insert(function);
    int deepest = 0;
    for (const int callee : calls[function])
      deepest = std::max(deepest, path.contains(callee) ? 0 : stack(callee, path));
    return frames[function] + deepest;
  }

  std::set<std::string> reasons(int function, std::set<int> path = {}) const {
    if (!path.insert(function).second)
      return {"recursion"};
    std::set<std::string> found;
    if (callsOut[function])
      found.insert("external-call");
    for (const int callee : calls[function])
      found.merge(reasons(callee, path));
    return found;
  }

  std::string assembly() const {
    std::string text;
    for (std::size_t i = 0; i < frames.size(); ++i) {
      std::string code = concat("s_addk_i32 s32, ", frames[i], '\n', callsOut[i] ? call("elsewhere") : "");
      for (const int callee : calls[i])
        code += call(concat('f', callee));
      text +=
          function(concat('f', i), concat(code, "s_addk_i32 s32, -", frames[i], "\ns_setpc_b64 s[30:31]"));
    }
    return text;
  }
};

Model randomModel() {
  const auto below = [](int bound) { return *rc::gen::resize(100, rc::gen::inRange(0, bound)); };
  const int count = below(8) + 1;
  const bool mayRecurse = below(2) == 0;
  Model model;
  for (int i = 0; i < count; ++i) {
    model.frames.push_back(below(100) * 4);
    model.callsOut.push_back(below(8) == 0);
    model.calls.emplace_back();
    for (int callee = mayRecurse ? 0 : i + 1; callee < count; ++callee)
      if (below(3) == 0)
        model.calls.back().push_back(callee);
  }
  return model;
}

TEST(CallGraph, SumsAsAPlainReferenceDoes) {
  EXPECT_TRUE(rc::check([] {
    const Model model = randomModel();
    const SnapshotRef snapshot = snapshotOf(model.assembly(), on("gfx1100"));
    for (int i = 0; i < static_cast<int>(model.frames.size()); ++i) {
      const Function& function = functionNamed(*snapshot, concat('f', i));
      RC_ASSERT(static_cast<int>(*stackOf(function).backendStackSize) == model.stack(i));
      std::set<std::string> reasons;
      for (const Unbounded& unbounded : stackOf(function).unbounded)
        reasons.emplace(nameOf(unbounded.reason));
      RC_ASSERT(reasons == model.reasons(i));
      int alongPath = 0;
      for (const Function* step : deepestPath(function, 100))
        alongPath += static_cast<int>(*stackOf(*step).frameSize);
      RC_ASSERT(alongPath == model.stack(i));
    }
  }));
}

TEST(CallGraph, TakesADeepChainAndALargeCycle) {
  constexpr FunctionId Count = 100'000;
  for (const bool isCycle : {false, true}) {
    Compilation compilation;
    for (FunctionId id = 0; id < Count; ++id) {
      CompiledFunction& function =
          compilation.functions.emplace_back(CompiledFunction{.name = concat('f', id), .frameSize = 8});
      if (isCycle || id + 1 < Count)
        function.calls.push_back({.callee = concat('f', (id + 1) % Count)});
    }
    const Analysis analysis(std::make_shared<Program>(Program{
                                .compilation = std::make_shared<Compilation>(std::move(compilation))}),
                            {"amdgcn-amd-amdhsa", "gfx900"}, {});
    EXPECT_EQ(stackOf(analysis.functions[0]).backendStackSize, 8 * Count);
    EXPECT_EQ(stackOf(analysis.functions[0]).unbounded.size(), isCycle ? 1U : 0U);
  }
}

} // namespace
} // namespace wavelens::testing
