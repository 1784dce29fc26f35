// A fixture for tests that run the command line in a folder of their own.
#pragma once

#include "cli/process.h"
#include "unit/support/paths.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace wavelens::testing {

class Scripted : public ::testing::Test {
protected:
  using Json = nlohmann::json;
  using Words = std::vector<std::string>;

  Outcome run(Words arguments, std::string_view input = {}) {
    return runWavelens(std::move(arguments), folder.path(), input);
  }
  Json json(Words arguments, std::string_view input = {}) {
    arguments.insert(arguments.begin(), {"check", "--format=json"});
    return Json::parse(run(arguments, input).output);
  }
  /// The value of one key in each item of a list.
  static Words each(const Json& list, const char* key) {
    Words values;
    for (const Json& item : list)
      values.push_back(item.at(key));
    return values;
  }
  /// Runs one of LLVM's tools, and gives the file that it wrote.
  std::string made(const std::string& file, Words command, std::string_view input = {}) {
    command[0] = llvmTool(command[0]);
    const Outcome outcome = runProgram(command, folder.path(), input);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return folder.read(file);
  }
  std::string assembled(std::string_view text, const std::string& gpu = "gfx942") {
    return made(".made.o",
                {"llvm-mc", "-triple=amdgcn-amd-amdhsa", "-mcpu=" + gpu, "-filetype=obj", "-o", ".made.o"},
                text);
  }

  Folder folder;
};

} // namespace wavelens::testing
