// The words of all three languages, classified from their own line alone.
#pragma once

#include "text/source_file.h"

namespace wavelens::syntax {

enum class TokenKind : std::uint8_t {
  // Assembly.
  Symbol,
  NumericLabel,
  /// The first word of a statement: a mnemonic, a directive or a macro call. Only other lines tell which.
  Operation,
  /// The name after `.macro` or `.purgem`.
  Macro,
  Parameter,
  /// The `dst` of `copy dst=1`.
  NamedArgument,
  IncludePath,
  // IR, and where MIR points into it.
  Global,
  Value,
  Block,
  Type,
  AttributeGroup,
  Metadata,
  Comdat,
  // MIR.
  VirtualRegister,
  MachineBlock,
  StackObject,
  FixedStackObject,
  /// `define` or `---`, and `}` or `...`.
  FunctionStart,
  FunctionEnd,

  // The kinds from here on are not kept in the index.
  Comment,
  String,
  Number,
  Keyword,
  Punctuation,
  /// A whole register, or the `v` of `v[...]`.
  Register,
  Modifier,
  /// The fixed part of a name that a macro builds.
  Fragment,
  /// A key of YAML or of `.amd_kernel_code_t`.
  Key,
  /// An instruction of MIR or IR.
  Opcode,
  RegisterClass,
  SubRegister,
  /// A quoted attribute's name.
  Attribute,
  BuiltinType,
};

constexpr bool isIndexed(TokenKind kind) { return kind < TokenKind::Comment; }

enum class Use : std::uint8_t { Reference, Declaration, Definition };

enum Mark : std::uint16_t {
  IsLabel = 1 << 0,
  /// This place says that the name is a function's.
  IsFunction = 1 << 1,
  IsExported = 1 << 2,
  /// In IR and MIR, the callee of a call. In assembly, any operand of an instruction or a macro call.
  IsCalled = 1 << 3,
  /// A parameter that is part of a longer name.
  IsPasted = 1 << 4,
  /// A symbol that is named after a function, such as `f.num_vgpr`.
  IsDerived = 1 << 5,
  IsQuoted = 1 << 6,
  /// A place that takes only a number, such as the `id` of MIR's `registers`.
  NeedsNumber = 1 << 7,
  /// An operation that starts with a dot.
  IsDotted = 1 << 8,
  /// It stands in YAML, where a name has no sigil.
  IsInYaml = 1 << 9,
  IsArgument = 1 << 10,
};

struct Token {
  /// For a name, only the name: what a rename replaces.
  Range range;
  TokenKind kind = TokenKind::Punctuation;
  Use use = Use::Reference;
  /// The bytes of sigil, quotes or suffix around `range`.
  std::uint8_t lead = 0;
  std::uint8_t trail = 0;
  std::uint16_t marks = 0;
  /// Of the name, so that a search need not touch the text.
  std::uint16_t hash = 0;

  Range whole() const { return {range.begin - lead, range.end + trail}; }
  bool has(Mark mark) const { return (marks & mark) != 0; }
  bool defines() const { return use == Use::Definition; }
  bool operator==(const Token&) const = default;
};

/// All that one line passes on to the next.
struct LexState {
  enum class Mode : std::uint8_t {
    Code,
    HsaMetadata,
    PalMetadata,
    Descriptor,
    KernelCode,
    EmbeddedIr,
    MachineBody,
  };
  /// Where in a function the IR is.
  enum class Part : std::uint8_t { Outside, Result, Parameters, Attributes, Body };
  /// The YAML key whose entries are being read, where it changes what they mean.
  enum class List : std::uint8_t { Other, Arguments, Functions, Registers, Stack, FixedStack };

  Mode mode = Mode::Code;
  Part part = Part::Outside;
  List list = List::Other;
  bool inComment = false;
  /// The column of the key of `list`.
  std::uint32_t listColumn = 0;
  /// Open brackets: of the IR function, or of `list`.
  std::uint32_t depth = 0;

  bool operator==(const LexState&) const = default;
};

} // namespace wavelens::syntax
