// Gives a file new contents and leaves all else about it as it is: its links, owner, permissions and extended
// attributes.
#pragma once

#include <array>
#include <csignal>
#include <string>
#include <system_error>

namespace wavelens::cli {

/// If it fails, the file has its old contents.
std::error_code replaceFile(const std::string& path, std::string_view before, std::string_view after);

/// While one lives, Ctrl-C and its kin wait. Only one may live at a time.
class DeferredSignals {
public:
  DeferredSignals();
  ~DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;

private:
  static constexpr std::array Numbers{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};
  std::array<struct sigaction, Numbers.size()> earlier_{};
};

} // namespace wavelens::cli
