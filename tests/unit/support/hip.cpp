#include "unit/support/hip.h"

#include "backend/object/disassemble.h"
#include "text/strings.h"
#include "unit/support/check.h"
#include "unit/support/paths.h"

namespace wavelens::testing {

Hip::Hip(std::string_view source, std::string_view cpu, const std::string& debugFlag) {
  folder_.write("k.hip", source);
  run("clang", {"-xhip", "--cuda-device-only", "-nogpuinc", "-nogpulib", "-O2", "-S", "-emit-llvm",
                concat("--offload-arch=", cpu), debugFlag, "k.hip", "-o", "k.ll"});
  cpu_ = concat("-mcpu=", cpu);
}

void Hip::run(std::string_view tool, std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), llvmTool(tool));
  if (const Outcome outcome = runProgram(arguments, folder_.path()); outcome.status != 0)
    throw std::runtime_error(outcome.errors);
}

std::string Hip::compile(Form form) const {
  switch (form) {
  case Form::Assembly:
    run("llc", {cpu_, "k.ll", "-o", "k.s"});
    return "k.s";
  case Form::Mir:
    run("llc", {cpu_, "-stop-after=finalize-isel", "k.ll", "-o", "k.mir"});
    return "k.mir";
  case Form::Object:
    run("llc", {cpu_, "-filetype=obj", "-function-sections", "k.ll", "-o", "k.o"});
    return "k.o";
  case Form::LinkedObject:
    run("ld.lld", {"-shared", compile(Form::Object), "-o", "k.hsaco"});
    return "k.hsaco";
  case Form::Ir:
    break;
  }
  return "k.ll";
}

SnapshotRef Hip::analysed(Form form) const {
  const std::string name = compile(form);
  const bool isObject = form >= Form::Object;
  const std::string text =
      isObject ? disassemble(folder_.read(name), {}, engine().workers()).text : folder_.read(name);
  return engine().analyse({.file = std::make_shared<const SourceFile>(folder_.path(name), text),
                           .language = languageOfPath(name).value_or(Language::Assembly),
                           .isDisassembly = isObject});
}

} // namespace wavelens::testing
