// Big modules are compiled in parts, and an edit redoes only some. Neither may show in the result.

#include "text/strings.h"
#include "unit/backend/compiling.h"
#include "unit/support/check.h"

#include <gmock/gmock.h>

#include <array>
#include <random>

namespace wavelens::testing {
namespace {

/// A module of kernels and helpers that can be edited at random.
class Module {
public:
  explicit Module(unsigned seed) : random_(seed) {
    for (unsigned i = 0; i < 4; ++i)
      functions_.push_back({concat("helper", i), std::array{"internal", "", "private", ""}[i], 2});
    for (unsigned i = 0; i < 24; ++i)
      addKernel();
    for (unsigned i = 0; i < 8; ++i)
      addCall();
  }

  /// `maySpoil` allows edits that leave errors.
  void edit(bool maySpoil) {
    Function& function = functions_[below(functions_.size())];
    switch (below(maySpoil ? 10 : 8)) {
    case 0:
      function.words = 1 + below(200);
      break;
    case 1:
      function.comment += "; a remark\n";
      break;
    case 2:
      addCall();
      break;
    case 3:
      addKernel();
      break;
    case 4:
      functions_.erase(functions_.begin() + HelperCount + below(functions_.size() - HelperCount));
      break;
    case 5:
      function.extra = concat("call void asm sideeffect \"\", \"~{v", below(60), "}\"()");
      break;
    case 6:
      function.extra =
          below(2) == 0 ? "store volatile i32 1, ptr addrspace(3) @shared" : "call void @elsewhere()";
      break;
    case 7:
      functions_[below(HelperCount)].linkage = std::array{"internal", "private", ""}[below(3)];
      break;
    case 8:
      function.extra = below(2) == 0 ? "%self = add i32 %self, 1" : "%w = call i32 @llvm.amdgcn.wave.id()";
      break;
    default:
      isHalfTyped_ = true;
      return;
    }
    isHalfTyped_ = false;
  }

  void resize(std::size_t index, unsigned words) { functions_[index].words = words; }

  std::string text() const {
    std::string text = "@shared = addrspace(3) global i32 poison\ndeclare void @elsewhere()\n";
    for (const Function& function : functions_) {
      text += concat(function.comment, "define ", function.linkage, " void @", function.name,
                     "() norecurse {\n  %a = alloca [", function.words, " x i32], addrspace(5)\n",
                     "  %x0 = load volatile i32, ptr addrspace(5) %a\n  ", function.extra, "\n");
      for (unsigned i = 0; i < function.length; ++i)
        text += concat("  %x", i + 1, " = mul i32 %x", i, ", %x", i / 2, "\n");
      for (const std::string& call : function.calls)
        text += concat("  ", call, "\n");
      text += concat("  store volatile i32 %x", function.length, ", ptr addrspace(5) %a\n  ret void\n}\n");
    }
    return isHalfTyped_ ? text + "define voi" : text;
  }

private:
  static constexpr std::size_t HelperCount = 4;

  struct Function {
    std::string name;
    std::string linkage;
    unsigned length = 0;
    unsigned words = 4;
    std::vector<std::string> calls;
    std::string extra;
    std::string comment;
  };

  unsigned below(std::size_t limit) { return random_() % limit; }

  void addKernel() {
    const std::size_t at = HelperCount + below(functions_.size() - HelperCount + 1);
    functions_.insert(functions_.begin() + at, {concat("kernel", kernels_++), "amdgpu_kernel", 40});
  }

  void addCall() {
    const std::size_t caller = 1 + below(functions_.size() - 1);
    functions_[caller].calls.push_back(concat(below(4) == 0 ? "tail " : "", "call void @helper",
                                              below(std::min(caller, HelperCount)), "()"));
  }

  std::mt19937 random_;
  std::vector<Function> functions_;
  unsigned kernels_ = 0;
  bool isHalfTyped_ = false;
};

std::string describe(Range range) { return concat(range.begin, "-", range.end, " "); }

void describe(const Setting& setting, std::string& text) {
  text += concat(setting.key, "=", setting.text, " ", describe(setting.keySite.range));
  for (const Setting& child : setting.children)
    describe(child, text);
}

/// All that the analyses take from a program, a line for each thing.
std::vector<std::string> describe(const Program& program) {
  std::vector<std::string> lines = diagnosticsOf(program);
  for (const CompiledFunction& function : program.compilation->functions) {
    lines.push_back(concat(function.name, " ", describe(function.range), function.frameSize.value_or(0), " ",
                           function.occupancy.value_or(0), " ", function.ldsSize.value_or(0)));
    for (const FramePart& part : function.frameParts)
      lines.push_back(concat(part.name, part.size, " ", describe(part.range)));
    for (const CompiledCall& call : function.calls)
      lines.push_back(call.callee + describe(call.range));
  }
  for (std::size_t i = 0; i < program.instructions.size(); ++i)
    lines.push_back(concat(describe(program.instructions[i].site.range),
                           program.compilation->assembly->slice(program.compilation->assemblyRanges[i])));
  for (const Symbol& symbol : program.symbols)
    lines.push_back(concat(symbol.name, " ", describe(symbol.site.range), symbol.instruction, " ",
                           symbol.assignments.empty() ? 0 : symbol.assignments.back().value.value_or(0)));
  for (const Declaration& declaration : program.declarations)
    describe(declaration.root, lines.emplace_back());
  return lines;
}

/// For each kernel: the figures that depend on its callees.
std::map<std::string, std::string> kernelFigures(const Program& program) {
  std::map<std::string, std::string> figures;
  for (const Declaration& declaration : program.declarations)
    if (const Setting* kernels = declaration.root.find("amdhsa.kernels"))
      for (const Setting& kernel : kernels->children)
        for (const Setting& figure : kernel.children)
          figures[kernel.find(".name")->text] += concat(figure.key, "=", figure.text, " ");
  return figures;
}

TEST(Parts, GiveTheCodeAndFiguresOfLlc) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(seed);
    Module module(seed);
    for (unsigned i = 0; i < seed * 3; ++i)
      module.edit(/*maySpoil=*/false);
    const Program program = compileText(module.text(), Language::Ir, {.expectsEdits = seed != 1});
    const std::string whole = llcOutput(module.text(), {});
    EXPECT_EQ(codeByFunction(program.compilation->assembly->text()), codeByFunction(whole));
    const FileSystem files;
    const Program assembled = assemble({std::make_shared<const SourceFile>("whole.s", whole),
                                        Language::Assembly,
                                        testing::Compiling().target,
                                        {},
                                        {},
                                        files,
                                        engine().workers()});
    EXPECT_EQ(kernelFigures(program), kernelFigures(assembled));
    EXPECT_TRUE(seed > 1 || program.compilation->parts.size() > 1);
  }
}

TEST(Parts, CallsCrossThem) {
  const Program program = compileText(Module(0).text(), Language::Ir);
  std::size_t references = 0;
  for (const Reference& reference : program.references)
    if (const Symbol& symbol = program.symbols.at(reference.symbol); contains(symbol.name, "helper")) {
      EXPECT_EQ(textAt(program, symbol.site.range), "@" + symbol.name.substr(symbol.name.find("helper")));
      ++references;
    }
  EXPECT_GT(references, 0);
}

TEST(Parts, AnEditToOneKernelRedoesOnePart) {
  Module module(0);
  const Program before = compileText(module.text(), Language::Ir);
  module.resize(27, 5);
  const Program after = compileText(module.text(), Language::Ir, {}, &before);
  const auto isNew = [&](const auto& part) {
    return std::ranges::count(before.compilation->parts, part) == 0;
  };
  EXPECT_EQ(std::ranges::count_if(after.compilation->parts, isNew), 1);
}

TEST(Parts, AKernelThatIsCompiledAheadGivesTheResultOfAFreshRun) {
  std::string text = "@lds = addrspace(3) global [4 x i32] poison\n@data = addrspace(1) global i32 7\n";
  for (int n = 0; n < 14; ++n) {
    text += concat("define amdgpu_kernel void @k", n, "() {\n%a", n, " = alloca [2 x i32], addrspace(5)\n");
    for (int i = 0; i < 80; ++i)
      text += concat("store volatile i32 ", i, ", ptr addrspace(5) %a", n, '\n');
    text += "ret void\n}\n";
  }
  Program latest = compileText(text, Language::Ir);
  for (const auto& [from, to] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"%a5 = alloca [2", "%a5 = alloca [200"},
           {"ptr addrspace(5) %a0", "ptr addrspace(1) @data"},
           {"ptr addrspace(5) %a13", "ptr addrspace(3) @lds"},
           {"%a7 = alloca", "%a7 = allocate and more"},
           {"allocate and more", "alloca"},
           {"%a9 = alloca [2 x i32]", "%a9 = alloca [2000000 x i32]"}}) {
    text.replace(text.find(from), from.size(), to);
    latest = compileText(text, Language::Ir, {}, &latest);
    ASSERT_EQ(describe(latest), describe(compileText(text, Language::Ir))) << to;
  }
  EXPECT_EQ(latest.compilation->parts.size(), 14U);
}

TEST(Parts, AnyEditsGiveTheResultOfAFreshRun) {
  for (unsigned seed = 0; seed < 2; ++seed) {
    Module module(seed);
    Program latest = compileText(module.text(), Language::Ir);
    for (unsigned step = 0; step < 8; ++step) {
      module.edit(/*maySpoil=*/true);
      latest = compileText(module.text(), Language::Ir, {}, &latest);
      ASSERT_EQ(describe(latest), describe(compileText(module.text(), Language::Ir)))
          << "seed " << seed << ", edit " << step;
    }
  }
}

} // namespace
} // namespace wavelens::testing
