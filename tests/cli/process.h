// Runs programs as a user's shell would, in folders that the test owns.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wavelens::testing {

/// So long that only a hang reaches it, even under a sanitizer on a busy machine.
constexpr std::chrono::seconds Patience{120};

/// A new empty folder, removed with all in it at the end.
class Folder {
public:
  Folder();
  ~Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  const std::string& path() const { return path_; }
  std::string path(std::string_view name) const;
  /// Makes the folders on the way, and gives the absolute path.
  std::string write(std::string_view name, std::string_view text) const;
  std::string read(std::string_view name) const;

private:
  std::string path_;
};

/// A child with pipes for its standard input and output. Destroying it kills it.
class Process {
public:
  /// Standard error is ours unless `errorFile` names a file for it.
  explicit Process(const std::vector<std::string>& command, const std::string& folder = ".",
                   const std::string& errorFile = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  int id() const { return id_; }
  void write(std::string_view bytes) const;
  /// Waits for some bytes; empty at the end. Throws after `Patience`.
  std::string read() const;
  void closeInput();
  void closeOutput();
  /// The exit status, or 128 plus a signal. Throws after `Patience`.
  int wait();

private:
  int id_ = -1;
  int input_ = -1;
  int output_ = -1;
  std::optional<int> status_;
};

struct Outcome {
  int status = 0;
  std::string output;
  std::string errors;
};

Outcome runProgram(const std::vector<std::string>& command, const std::string& folder,
                   std::string_view input = {});
Outcome runWavelens(std::vector<std::string> arguments, const std::string& folder,
                    std::string_view input = {});

/// Living children, their children, and so on.
std::vector<int> descendantsOf(int process);
bool isAlive(int process);
/// Whether `holds` comes true within `Patience`.
bool eventually(const std::function<bool()>& holds);

} // namespace wavelens::testing
