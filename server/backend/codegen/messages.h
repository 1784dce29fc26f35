// What the server and a compiling worker say to each other. The worker gets a Source and answers with its
// Outline; after that it answers each Task with a Generated, and the processor time that it took.
#pragma once

#include "program/compiled.h"
#include "program/inline_assembly.h"
#include "program/program.h"
#include "target/target.h"

namespace wavelens::codegen {

/// An index into Outline::functions.
using FunctionIndex = std::uint32_t;

struct Source {
  std::string text;
  Language language = Language::Ir;
  Target target;
  std::vector<std::string> flags;
  /// The starts of the MIR documents that an earlier worker died reading.
  std::vector<Offset> skipped;
};

struct OutlinedFunction {
  /// What the file itself says, for when there is no code.
  CompiledFunction facts;
  /// As the IR spells it, without `@` and quotes.
  std::string irName;
  /// From `define` to the closing brace, or its MIR document.
  Range extent;
  /// The verifier accepts it.
  bool isSound = true;
  /// Roughly what it costs to compile, in IR instructions.
  std::uint32_t weight = 0;
  /// Where it enters the pipeline. Only functions that enter at one place can be compiled together.
  std::uint32_t entrance = 0;
  /// The functions without which its code would come out differently.
  std::vector<FunctionIndex> needs;
  /// It calls something unknown, so LLVM assumes the registers of every callable function.
  bool needsAllCallable = false;
  /// LLVM compiles an internal function only if it is called; this is a caller that it does compile.
  std::optional<FunctionIndex> caller;
};

struct Outline {
  std::vector<Diagnostic> diagnostics;
  std::vector<OutlinedFunction> functions;
  /// What is outside the functions is sound, so the sound ones can be compiled.
  bool canCompile = false;
  /// A pass decides something for the module as a whole, so each function needs all others.
  bool isIndivisible = false;
  bool waitsAreWritten = false;
  bool hazardsAreWritten = false;
  SourceLines sourceLines;
};

/// One run of the code generator. Both lists are sorted.
struct Task {
  /// The functions whose code is wanted.
  std::vector<FunctionIndex> owned;
  /// Those, and all that they need.
  std::vector<FunctionIndex> compiled;
  /// Global variables that none of them uses are wanted too.
  bool withAllData = false;
  /// No task follows, so the worker may use its module up, which is quicker than a copy.
  bool isLast = false;
};

/// The assembly from `at` up to the next mark came from `place`.
struct Mark {
  Offset at = 0;
  Range place;
  bool isInlineAssembly = false;
};

/// Text of an `asm` statement, and the number of the register operand that follows it.
struct AsmPiece {
  static constexpr unsigned NoOperand = std::numeric_limits<unsigned>::max();

  std::string text;
  unsigned operand = NoOperand;
};

struct PrintedStatement {
  AsmStatement statement;
  std::vector<AsmPiece> pieces;
};

struct GeneratedFunction {
  CompiledFunction facts;
  /// A number, or an expression of resource symbols. Empty for all but entry points.
  std::string occupancy;
  std::vector<PrintedStatement> statements;
};

struct Generated {
  std::vector<Diagnostic> diagnostics;
  std::string assembly;
  std::vector<Mark> marks;
  /// The text of `module asm`.
  std::string moduleAssembly;
  std::vector<GeneratedFunction> functions;
  /// LLVM gave up with the one error in `diagnostics`, on the function of this IR name, or on none.
  std::optional<std::string> gaveUpOn;
};

inline Diagnostic llvmDiagnostic(Range range, std::string message, Severity severity = Severity::Error) {
  return {.code = "llvm", .severity = severity, .range = range, .message = std::move(message)};
}

} // namespace wavelens::codegen
