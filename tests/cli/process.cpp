// Runs programs as a user's shell would.
#include "cli/process.h"

#include "text/strings.h"
#include "unit/support/paths.h"

#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <map>
#include <poll.h>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <utility>

namespace wavelens::testing {
namespace {

namespace fs = std::filesystem;

std::string contentsOf(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void closeOnce(int& descriptor) {
  if (descriptor >= 0)
    close(std::exchange(descriptor, -1));
}

} // namespace

Folder::Folder() : path_((fs::canonical(fs::temp_directory_path()) / "wavelens-test-XXXXXX").string()) {
  if (!mkdtemp(path_.data()))
    throw std::runtime_error("cannot make " + path_);
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string Folder::path(std::string_view name) const { return concat(path_, '/', name); }

std::string Folder::write(std::string_view name, std::string_view text) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  std::ofstream(path(name), std::ios::binary) << text;
  return path(name);
}

std::string Folder::read(std::string_view name) const { return contentsOf(path(name)); }

Process::Process(const std::vector<std::string>& command, const std::string& folder,
                 const std::string& errorFile) {
  std::signal(SIGPIPE, SIG_IGN);
  int input[2];
  int output[2];
  if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0)
    throw std::runtime_error("cannot make pipes");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  if (!errorFile.empty())
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errorFile.c_str(), O_WRONLY | O_CREAT,
                                     S_IRUSR | S_IWUSR);
  std::vector<char*> arguments(command.size() + 1);
  std::transform(command.begin(), command.end(), arguments.begin(),
                 [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  const int error = posix_spawnp(&id_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(input[0]);
  close(output[1]);
  input_ = input[1];
  output_ = output[0];
  if (error != 0)
    throw std::runtime_error("cannot start " + command.front());
}

Process::~Process() {
  closeInput();
  closeOutput();
  if (!status_) {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
}

void Process::write(std::string_view bytes) const {
  for (ssize_t count = 0; !bytes.empty() && (count = ::write(input_, bytes.data(), bytes.size())) > 0;)
    bytes.remove_prefix(count);
}

std::string Process::read() const {
  pollfd readable{output_, POLLIN, 0};
  if (poll(&readable, 1, static_cast<int>(std::chrono::milliseconds(Patience).count())) == 0)
    throw std::runtime_error("the process says nothing");
  std::string bytes(1 << 16, '\0');
  bytes.resize(std::max<ssize_t>(::read(output_, bytes.data(), bytes.size()), 0));
  return bytes;
}

void Process::closeInput() { closeOnce(input_); }

void Process::closeOutput() { closeOnce(output_); }

int Process::wait() {
  constexpr int Signalled = 128;
  int status = 0;
  if (!status_ && eventually([&] { return waitpid(id_, &status, WNOHANG) == id_; }))
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : Signalled + WTERMSIG(status);
  if (!status_)
    throw std::runtime_error("the process does not end");
  return *status_;
}

Outcome runProgram(const std::vector<std::string>& command, const std::string& folder,
                   std::string_view input) {
  const Folder scratch;
  Process process(command, folder, scratch.path("errors"));
  process.write(input);
  process.closeInput();
  Outcome outcome;
  for (std::string bytes; !(bytes = process.read()).empty();)
    outcome.output += bytes;
  outcome.status = process.wait();
  outcome.errors = scratch.read("errors");
  return outcome;
}

Outcome runWavelens(std::vector<std::string> arguments, const std::string& folder, std::string_view input) {
  arguments.insert(arguments.begin(), productBinary());
  return runProgram(arguments, folder, input);
}

std::vector<int> descendantsOf(int process) {
  std::multimap<int, int> children;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    const std::optional<std::int64_t> id = parseInteger(entry.path().filename().string());
    const std::string status = id ? contentsOf(entry.path() / "stat") : "";
    std::istringstream fields(status.substr(status.rfind(')') + 1));
    char state = 0;
    if (int parent = 0; fields >> state >> parent && state != 'Z')
      children.emplace(parent, *id);
  }
  std::vector<int> found{process};
  for (std::size_t next = 0; next < found.size(); ++next)
    for (auto [child, end] = children.equal_range(found[next]); child != end; ++child)
      found.push_back(child->second);
  found.erase(found.begin());
  return found;
}

bool isAlive(int process) {
  const std::string status = contentsOf(concat("/proc/", process, "/stat"));
  return !status.empty() && !contains(status, ") Z ");
}

bool eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + Patience;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline)
      return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

} // namespace wavelens::testing
