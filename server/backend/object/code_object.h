// What an AMDGPU ELF file holds, in plain terms. Views point into the file's bytes.
#pragma once

#include "target/target.h"

#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <vector>

namespace wavelens::object {

/// Thrown for a file that cannot be read.
struct Unreadable {
  std::string reason;
};

struct Label {
  /// Unique in the file, and quoted where the assembler needs that.
  std::string name;
  bool isFunction = false;
  bool isGlobal = false;
  /// 0 where the symbol states none.
  std::uint64_t size = 0;
};

struct Relocation {
  /// Such as "@rel32@lo"; empty for a branch.
  std::string_view specifier;
  std::string symbol;
  std::int64_t addend = 0;
  /// Where `symbol` only stands for the start of a section of code: its index in CodeObject::sections.
  int section = -1;
};

struct CodeSection {
  std::string name;
  std::uint64_t address = 0;
  std::string_view bytes;
  /// Both by offsets in the section.
  std::multimap<std::uint64_t, Label> labels;
  std::map<std::uint64_t, Relocation> relocations;
};

struct KernelDescriptor {
  std::string kernel;
  std::string_view bytes;
};

struct CodeObject {
  /// With the target id's features, `real-true16` where the code needs it, and no wave size.
  Target target;
  /// For HSA; else 0.
  unsigned version = 0;
  std::vector<CodeSection> sections;
  std::vector<KernelDescriptor> descriptors;
  /// Each note, and `.amdgpu.info`, as the directives that would make it.
  std::vector<std::string> metadata;
  /// The pairs of `.AMDGPU.config`.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> config;
  /// By function, where a descriptor or the metadata states it.
  std::map<std::string, unsigned> waveSizes;
  /// The names of all labels of functions, and the absolute symbols.
  std::set<std::string> functions;
  std::map<std::string, std::uint64_t> constants;
  /// It is from an LLVM after 22, which keeps its resource symbols out of objects.
  bool isNewer = false;
  /// In a linked file, by address: the symbols, and what each slot of the global offset table points to.
  std::map<std::uint64_t, std::string> symbols;
  std::map<std::uint64_t, std::string> slots;
};

CodeObject readCodeObject(std::string_view bytes);

/// A name as the assembler takes it.
std::string assemblyName(std::string_view name);

/// Adds a note to `metadata` and `waveSizes`, if it is one of metadata.
void addNote(std::string_view owner, std::uint32_t type, std::string_view contents, CodeObject& object);

} // namespace wavelens::object
