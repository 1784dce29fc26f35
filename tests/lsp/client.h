// An editor in miniature, which drives the built server over its standard streams. Whatever it waits for in
// vain is an exception.
#pragma once

#include "cli/process.h"

#include <nlohmann/json.hpp>

#include <deque>

namespace wavelens::testing {

using Json = nlohmann::json;

/// Documents go by names: a path inside `folder`, or a whole URI such as "untitled:1".
class Client {
public:
  struct Uninitialized {};

  /// `parameters` are merged into those of `initialize`: {{"initializationOptions", ...}}.
  explicit Client(const Json& parameters = Json::object()) : Client(Uninitialized{}) {
    initialize(parameters);
  }
  /// For a test that writes files into `folder` first.
  explicit Client(Uninitialized);
  void initialize(const Json& parameters = Json::object());

  std::string uri(const std::string& name) const;
  const std::string& text(const std::string& name) const { return documents_.at(name).text; }
  int version(const std::string& name) const { return documents_.at(name).version; }

  /// Writes nothing to disk. The language id follows from the extension unless it is given.
  void open(const std::string& name, const std::string& text, const std::string& languageId = {});
  /// Of the first occurrence, as an incremental change.
  void replace(const std::string& name, const std::string& before, const std::string& after);
  void save(const std::string& name);
  void close(const std::string& name);
  /// A WorkspaceEdit, to open documents.
  void apply(const Json& edit);
  void configure(const Json& settings);

  /// {"textDocument": {"uri"}}.
  Json document(const std::string& name) const;
  /// With "position" at the `^` of `marked`, whose other characters are searched for: "v_mo^v_b32".
  Json at(const std::string& name, const std::string& marked) const;

  /// The result; an error is thrown.
  Json request(const std::string& method, const Json& params);
  /// The whole reply, with its "result" or "error".
  Json reply(const std::string& method, const Json& params) { return replyTo(send(method, params)); }
  /// Gives the id, and does not wait.
  int send(const std::string& method, const Json& params);
  Json replyTo(const Json& id);
  void notify(const std::string& method, const Json& params);
  /// With a header before it.
  void sendBody(std::string_view body) const;

  /// Waits for the full analysis of the current version, and gives the diagnostics published last.
  Json settled(const std::string& name);
  /// Waits until the diagnostics published last are of the current version and satisfy `holds`.
  Json diagnostics(const std::string& name, const std::function<bool(const Json&)>& holds);
  /// Takes the oldest notification or request of the server's that matches, and gives its parameters.
  /// Requests have been answered with null.
  Json await(const std::string& method, const std::function<bool(const Json&)>& matches = {});
  /// All that has come and has not been taken.
  std::deque<Json>& inbox() { return inbox_; }
  /// Says `shutdown` and `exit`, and gives the exit status.
  int stop();

  Folder folder;
  Process server;
  /// The server's.
  Json capabilities;

private:
  struct Open {
    std::string text;
    int version = 1;
  };

  void change(const std::string& name, const Json& changes);
  void receive();
  Json take(const std::function<bool(const Json&)>& matches);

  std::map<std::string, Open> documents_;
  std::string unread_;
  std::deque<Json> inbox_;
  /// The latest of each, by URI.
  std::map<std::string, Json> published_;
  std::map<std::string, Json> analysed_;
  int lastId_ = 0;
};

/// In UTF-16 columns.
Json positionIn(const std::string& text, std::size_t offset);
std::size_t offsetIn(const std::string& text, const Json& position);
/// The warnings and errors, each as "LINE CODE" with lines from 1.
std::vector<std::string> findingsIn(const Json& diagnostics);

} // namespace wavelens::testing
