# For https://pre-commit.com. wavelens must be on PATH; docs/ci.md has the rest.
- id: wavelens
  name: wavelens
  description: Checks AMDGPU assembly, MIR and LLVM IR
  entry: wavelens check --disable=target-unknown
  language: system
  files: (?i)\.(s|asm|amdgcn|mir|ll|llir)$
  require_serial: true
