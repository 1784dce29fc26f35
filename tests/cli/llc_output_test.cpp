// Random IR and what llc makes of it: the figures are llc's, nothing draws a warning, and a fault is caught.
#include "cli/process.h"
#include "cli/random_module.h"
#include "text/strings.h"
#include "unit/support/paths.h"

#include <gmock/gmock.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>
#include <nlohmann/json.hpp>

#include <map>
#include <sstream>

namespace wavelens::testing {
namespace {

using Json = nlohmann::json;
using Lines = std::vector<std::string>;
using ::testing::Contains;

struct Case {
  std::string gpu;
  unsigned waveSize = 64;
  unsigned seed = 0;
};

std::ostream& operator<<(std::ostream& stream, const Case& test) { return stream << "seed " << test.seed; }

/// For each function, the figures in llc's comments after it, under the names that our JSON gives them.
std::map<std::string, Json> statedFigures(const Lines& assembly) {
  const std::map<std::string, std::string> fields{
      {"NumVgprs", "vgprs"},      {"NumAgprs", "agprs"},      {"TotalNumSgprs", "sgprs"},
      {"LDSByteSize", "ldsSize"}, {"Occupancy", "occupancy"}, {"ScratchSize", "backendStackSize"}};
  const llvm::Regex start("-- Begin function (.+)");
  const llvm::Regex figure("^; ([A-Za-z]+): ([0-9]+)");
  std::map<std::string, Json> figures;
  std::string function;
  for (const std::string& line : assembly) {
    llvm::SmallVector<llvm::StringRef> match;
    if (start.match(line, &match))
      function = match[1];
    else if (figure.match(line, &match) && fields.contains(match[1].str()))
      figures[function][fields.at(match[1].str())] = Json::parse(match[2].str());
  }
  return figures;
}

/// The figures must come from the code, so wavelens never sees the comments that state them.
std::string withoutComments(const Lines& assembly) {
  std::string text;
  for (const std::string& line : assembly)
    text += concat(line.substr(0, line.find(';')), '\n');
  return text;
}

/// Each as `code at line`.
Lines findingsOf(const Json& file) {
  Lines findings;
  for (const Json& diagnostic : file.at("diagnostics"))
    findings.push_back(
        concat(diagnostic.at("code").get<std::string>(), " at ", diagnostic.at("line").get<int>()));
  return findings;
}

class LlcOutput : public ::testing::TestWithParam<Case> {
protected:
  void SetUp() override {
    folder.write("module.ll", randomModule(GetParam().seed));
    const Outcome llc = runProgram(withTarget({llvmTool("llc"), "module.ll", "-o", "-"}), folder.path());
    ASSERT_EQ(llc.errors, "");
    ASSERT_EQ(llc.status, 0);
    std::istringstream output(llc.output);
    for (std::string line; std::getline(output, line);)
      assembly.push_back(line);
  }

  Lines withTarget(Lines command) const {
    command.insert(command.end(), {"-mtriple=amdgcn-amd-amdhsa", "-mcpu=" + GetParam().gpu,
                                   concat("-mattr=+wavefrontsize", GetParam().waveSize)});
    return command;
  }

  Json report(const std::string& path) const {
    const Outcome outcome = runWavelens(withTarget({"report", "--format=json", path}), folder.path());
    return Json::parse(outcome.output).at("files");
  }

  Folder folder;
  Lines assembly;
};

TEST_P(LlcOutput, HasTheFiguresThatLlcStatesAndNoDiagnostic) {
  folder.write("module.s", withoutComments(assembly));
  const std::map<std::string, Json> stated = statedFigures(assembly);
  ASSERT_FALSE(stated.empty());
  const Json files = report(".");
  ASSERT_EQ(files.size(), 2U);
  for (const Json& file : files) {
    SCOPED_TRACE(file.at("path"));
    EXPECT_EQ(file.at("diagnostics").dump(), "[]");
    EXPECT_EQ(file.at("functions").size(), stated.size());
    for (const Json& function : file.at("functions")) {
      const Json& figures = stated.at(function.at("name"));
      EXPECT_GE(figures.size(), function.at("kind") == "kernel" ? 5U : 3U) << figures;
      for (const auto& [field, value] : figures.items())
        EXPECT_EQ(function.at(field).dump(), value.dump()) << field << " of " << function.at("name");
    }
  }
}

TEST_P(LlcOutput, DrawsAWarningWithoutAnyOneWaitForALoad) {
  const llvm::Regex waitForLoad("s_wait(cnt |_loadcnt|_dscnt|_kmcnt)");
  std::size_t lastWait = 0;
  std::map<std::string, std::size_t> lineOfUse;
  for (std::size_t index = 0; index < assembly.size(); ++index) {
    if (waitForLoad.match(assembly[index]))
      lastWait = index;
    if (!contains(assembly[index], FirstUseMark))
      continue;
    Lines faulty = assembly;
    faulty[lastWait].clear();
    const std::string name = concat("faulty/without-line-", lastWait + 1, ".s");
    folder.write(name, withoutComments(faulty));
    lineOfUse[name] = index + 1;
  }
  ASSERT_FALSE(lineOfUse.empty());
  const Json files = report("faulty");
  ASSERT_EQ(files.size(), lineOfUse.size());
  for (const Json& file : files)
    EXPECT_THAT(findingsOf(file), Contains(concat("missing-wait at ", lineOfUse.at(file.at("path")))))
        << file.at("path");
}

INSTANTIATE_TEST_SUITE_P(Gpus, LlcOutput,
                         ::testing::Values(Case{"gfx700", 64, 1}, Case{"gfx803", 64, 2},
                                           Case{"gfx900", 64, 3}, Case{"gfx90a", 64, 4},
                                           Case{"gfx942", 64, 5}, Case{"gfx1010", 32, 6},
                                           Case{"gfx1030", 64, 7}, Case{"gfx1100", 32, 8},
                                           Case{"gfx1200", 32, 9}, Case{"gfx1250", 32, 10}),
                         [](const auto& info) { return info.param.gpu; });

} // namespace
} // namespace wavelens::testing
