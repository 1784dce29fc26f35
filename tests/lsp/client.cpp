// An editor in miniature. It shares no code with the server's side of the protocol, so that each checks the
// other.
#include "lsp/client.h"

#include "text/strings.h"
#include "text/uri.h"
#include "unit/support/paths.h"

namespace wavelens::testing {
namespace {

/// The UTF-16 units that a byte of UTF-8 accounts for.
int unitsOf(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return (byte & 0xC0) == 0x80 ? 0 : byte >= 0xF0 ? 2 : 1;
}

std::size_t find(const std::string& text, const std::string& part) {
  const std::size_t at = text.find(part);
  if (at == std::string::npos)
    throw std::runtime_error("the document lacks " + part);
  return at;
}

std::string edited(std::string text, Json edits) {
  std::stable_sort(edits.begin(), edits.end(), [&](const Json& a, const Json& b) {
    return offsetIn(text, a["range"]["start"]) < offsetIn(text, b["range"]["start"]);
  });
  for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) {
    const std::size_t begin = offsetIn(text, (*edit)["range"]["start"]);
    text.replace(begin, offsetIn(text, (*edit)["range"]["end"]) - begin,
                 (*edit)["newText"].get<std::string>());
  }
  return text;
}

} // namespace

Client::Client(Uninitialized) : server({productBinary(), "lsp", "--stdio"}, folder.path()) {}

void Client::initialize(const Json& parameters) {
  Json params = Json::parse(R"({"processId": null, "capabilities": {"textDocument": {
      "hover": {"contentFormat": ["markdown"]}, "publishDiagnostics": {"versionSupport": true},
      "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}}}})");
  params["rootUri"] = "file://" + percentEncoded(folder.path());
  params.merge_patch(parameters);
  capabilities = request("initialize", params)["capabilities"];
  notify("initialized", Json::object());
}

std::string Client::uri(const std::string& name) const {
  return contains(name, ":") ? name : "file://" + percentEncoded(folder.path(name));
}

void Client::open(const std::string& name, const std::string& text, const std::string& languageId) {
  const std::string byName = name.ends_with(".ll")    ? "llvm"
                             : name.ends_with(".mir") ? "llvm-mir"
                                                      : "amdgpu-asm";
  documents_[name] = {text};
  published_.erase(uri(name));
  analysed_.erase(uri(name));
  Json params = document(name);
  params["textDocument"].update(
      {{"languageId", languageId.empty() ? byName : languageId}, {"version", 1}, {"text", text}});
  notify("textDocument/didOpen", params);
}

void Client::change(const std::string& name, const Json& changes) {
  Json params = document(name);
  params["textDocument"]["version"] = ++documents_.at(name).version;
  params["contentChanges"] = changes;
  notify("textDocument/didChange", params);
}

void Client::replace(const std::string& name, const std::string& before, const std::string& after) {
  std::string& text = documents_.at(name).text;
  const std::size_t at = find(text, before);
  const Json range{{"start", positionIn(text, at)}, {"end", positionIn(text, at + before.size())}};
  text.replace(at, before.size(), after);
  change(name, Json::array({{{"range", range}, {"text", after}}}));
}

void Client::save(const std::string& name) {
  folder.write(name, text(name));
  notify("textDocument/didSave", document(name));
}

void Client::close(const std::string& name) {
  documents_.erase(name);
  notify("textDocument/didClose", document(name));
}

void Client::apply(const Json& edit) {
  Json changes = edit.value("changes", Json::object());
  for (const Json& item : edit.value("documentChanges", Json::array()))
    changes[item["textDocument"]["uri"].get<std::string>()] = item["edits"];
  for (auto& [name, open] : documents_) {
    if (!changes.contains(uri(name)))
      continue;
    open.text = edited(open.text, changes[uri(name)]);
    changes.erase(uri(name));
    change(name, Json::array({{{"text", open.text}}}));
  }
  if (!changes.empty())
    throw std::runtime_error("edits of documents that are not open: " + changes.dump());
}

void Client::configure(const Json& settings) {
  notify("workspace/didChangeConfiguration", {{"settings", {{"wavelens", settings}}}});
}

Json Client::document(const std::string& name) const { return {{"textDocument", {{"uri", uri(name)}}}}; }

Json Client::at(const std::string& name, const std::string& marked) const {
  const std::size_t caret = find(marked, "^");
  Json params = document(name);
  params["position"] = positionIn(text(name), find(text(name), std::string(marked).erase(caret, 1)) + caret);
  return params;
}

Json Client::request(const std::string& method, const Json& params) {
  Json answer = reply(method, params);
  if (!answer.contains("result"))
    throw std::runtime_error(method + ": " + answer.dump());
  return answer["result"];
}

int Client::send(const std::string& method, const Json& params) {
  sendBody(Json{{"jsonrpc", "2.0"}, {"id", ++lastId_}, {"method", method}, {"params", params}}.dump());
  return lastId_;
}

Json Client::replyTo(const Json& id) {
  return take([&](const Json& message) { return !message.contains("method") && message.at("id") == id; });
}

void Client::notify(const std::string& method, const Json& params) {
  sendBody(Json{{"jsonrpc", "2.0"}, {"method", method}, {"params", params}}.dump());
}

void Client::sendBody(std::string_view body) const {
  server.write(concat("Content-Length: ", body.size(), "\r\n\r\n", body));
}

Json Client::settled(const std::string& name) {
  while (analysed_[uri(name)]["version"] != version(name))
    receive();
  return published_[uri(name)]["diagnostics"];
}

Json Client::diagnostics(const std::string& name, const std::function<bool(const Json&)>& holds) {
  Json& latest = published_[uri(name)];
  while (latest["version"] != version(name) || !holds(latest["diagnostics"]))
    receive();
  return latest["diagnostics"];
}

Json Client::await(const std::string& method, const std::function<bool(const Json&)>& matches) {
  return take([&](const Json& message) {
    return message.value("method", "") == method && (!matches || matches(message.at("params")));
  })["params"];
}

int Client::stop() {
  request("shutdown", nullptr);
  notify("exit", nullptr);
  return server.wait();
}

Json Client::take(const std::function<bool(const Json&)>& matches) {
  for (std::size_t index = 0;; ++index) {
    if (index == inbox_.size())
      receive();
    if (matches(inbox_[index])) {
      Json message = std::move(inbox_[index]);
      inbox_.erase(inbox_.begin() + static_cast<std::ptrdiff_t>(index));
      return message;
    }
  }
}

void Client::receive() {
  constexpr std::string_view Header = "Content-Length: ";
  constexpr std::string_view EndOfHeader = "\r\n\r\n";
  const auto readMore = [&] {
    const std::string bytes = server.read();
    if (bytes.empty())
      throw std::runtime_error("the server has gone");
    unread_ += bytes;
  };
  while (!contains(unread_, EndOfHeader))
    readMore();
  const std::size_t begin = unread_.find(EndOfHeader) + EndOfHeader.size();
  const std::size_t length = std::stoul(unread_.substr(Header.size(), begin));
  while (unread_.size() < begin + length)
    readMore();
  Json& message = inbox_.emplace_back(Json::parse(unread_.substr(begin, length)));
  unread_.erase(0, begin + length);

  const std::string method = message.value("method", "");
  if (method == "textDocument/publishDiagnostics")
    published_[message["params"]["uri"]] = message["params"];
  else if (method == "wavelens/analysed")
    analysed_[message["params"]["uri"]] = message["params"];
  else if (!method.empty() && message.contains("id"))
    sendBody(Json{{"jsonrpc", "2.0"}, {"id", message["id"]}, {"result", nullptr}}.dump());
}

Json positionIn(const std::string& text, std::size_t offset) {
  int line = 0;
  int column = 0;
  for (const char c : std::string_view(text).substr(0, offset)) {
    line += c == '\n' ? 1 : 0;
    column = c == '\n' ? 0 : column + unitsOf(c);
  }
  return {{"line", line}, {"character", column}};
}

std::size_t offsetIn(const std::string& text, const Json& position) {
  std::size_t offset = 0;
  for (int line = position["line"]; line > 0 && offset < text.size(); ++offset)
    line -= text[offset] == '\n' ? 1 : 0;
  for (int column = position["character"];
       offset < text.size() && (column > 0 || unitsOf(text[offset]) == 0);)
    column -= unitsOf(text[offset++]);
  return offset;
}

std::vector<std::string> findingsIn(const Json& diagnostics) {
  constexpr int Warning = 2;
  std::vector<std::string> found;
  for (const Json& diagnostic : diagnostics)
    if (diagnostic["severity"] <= Warning)
      found.push_back(concat(diagnostic["range"]["start"]["line"].get<int>() + 1, ' ',
                             diagnostic["code"].get<std::string>()));
  return found;
}

} // namespace wavelens::testing
