// A program with its functions found. Everything else about a function is a result that is asked for by a
// function such as stackOf() or livenessOf(), worked out at that moment from other results, and then kept. So
// nothing runs in phases, and what nobody asks for costs nothing.
//
// Each analysis is written once, over the program model. What it claims is true on every path, and the rest
// is unknown.
#pragma once

#include "analysis/declared.h"
#include "program/compiled.h"
#include "program/program.h"
#include "support/results.h"
#include "target/gpu.h"
#include "target/launch.h"

namespace wavelens {

struct Analysis;

/// An index into Analysis::functions.
using FunctionId = std::uint32_t;
constexpr FunctionId NoFunction = std::numeric_limits<FunctionId>::max();

struct Function {
  std::string name;
  /// Its label, or its name in IR or MIR.
  Site site;
  /// From its label up to the next function's; none if it did not compile.
  InstructionId first = 0;
  InstructionId end = 0;
  FunctionKind kind = FunctionKind::Function;
  Stage stage = Stage::Cs;
  /// The file's, unless a function of IR or MIR states its own.
  const Gpu* gpu = nullptr;
  unsigned waveSize = 64;
  const CompiledFunction* compiled = nullptr;
  Declared declared;
  const Analysis* analysis = nullptr;
  FunctionId id = NoFunction;
  Results results;

  bool isEntryPoint() const { return kind == FunctionKind::Kernel || kind == FunctionKind::Shader; }
  const Program& program() const;
  /// As Program::forEachAccess.
  template <typename Visitor>
  void forEachAccess(InstructionId at, Visitor visit) const {
    program().forEachAccess(program().instructions[at], waveSize, visit);
  }
};

/// Its functions point to it, so it stays where it is made.
struct Analysis {
  Analysis() = default;
  Analysis(std::shared_ptr<const Program> read, Target readFor, Launches given);
  Analysis(const Analysis&) = delete;

  std::shared_ptr<const Program> program;
  Target target;
  Launches launches;
  const Gpu* gpu = nullptr;
  /// In the order of their code; those without code come last.
  std::vector<Function> functions;
  /// Those that take all functions to work out.
  Results results;

  /// Null for code before the first function.
  const Function* functionOf(InstructionId id) const;
  FunctionId functionStartingAt(InstructionId id) const {
    const Function* function = functionOf(id);
    return function && function->first == id ? function->id : NoFunction;
  }
};

inline const Program& Function::program() const { return *analysis->program; }

/// "kernel", "shader", "function" or "chain".
std::string_view nameOf(FunctionKind kind);

} // namespace wavelens
