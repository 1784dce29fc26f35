// Binary files that hold GPU code: code objects and bitcode, bare or inside bundles, offload binaries, host
// files and archives. A library may have gigabytes, so it is never read whole. The server opens it and a
// worker maps it, touching only the tables that lead to each member, and later one member at a time.
#pragma once

#include "backend/container/member.h"
#include "support/cancellation.h"
#include "target/options.h"

namespace wavelens {
class WorkerHost;
}

namespace wavelens::container {

/// The first bytes of a regular file, enough to tell its kind. Empty for anything else.
std::string headOf(const std::string& path);
/// Whether a file that starts so may hold members.
bool isContainer(std::string_view head);

struct FunctionSymbol {
  std::string name;
  bool isKernel = false;
};

struct Contents {
  /// A code object, or a text. Bitcode is turned into the text of IR.
  std::string bytes;
  /// Nothing for a code object.
  std::optional<Language> language;
  /// Of a code object, every label in its code.
  std::vector<FunctionSymbol> functions;
  /// The size of a code object's machine code.
  std::uint64_t codeBytes = 0;
  /// Why there are no bytes.
  std::string error;
};

/// Its methods throw Cancelled, and nothing else.
class Reader {
public:
  /// `bytes` stands for the file if it is not null, as for standard input.
  Reader(std::string path, SourceRef bytes, const Limits& limits, WorkerHost& workers,
         Cancellation cancellation = {})
      : path_(std::move(path)), bytes_(std::move(bytes)), limits_(limits), workers_(workers),
        cancellation_(std::move(cancellation)) {}

  /// In the file's order. A part that cannot be read is a member with an error.
  std::vector<Member> members() const;
  Contents read(const Member& member) const;

private:
  std::string path_;
  SourceRef bytes_;
  Limits limits_;
  WorkerHost& workers_;
  Cancellation cancellation_;
};

} // namespace wavelens::container
