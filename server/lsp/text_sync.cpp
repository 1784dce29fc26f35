// From the protocol's notices of opened and edited documents to texts. LLVM's own code for this counts
// columns in bytes.
#include "lsp/text_sync.h"

#include "target/triton.h"
#include "text/strings.h"

namespace wavelens::lsp {
namespace {

Language languageOf(std::string_view id, std::string_view path) {
  if (id == "amdgpu-asm")
    return Language::Assembly;
  if (isOneOf(id, {"llvm-mir", "mir"}))
    return Language::Mir;
  // Some editors call MIR "llvm" too.
  const std::optional<Language> byName =
      languageOfPath(path.substr(0, path.starts_with('/') ? path.size() : path.find('?')));
  if (id == "llvm")
    return byName == Language::Mir ? Language::Mir : Language::Ir;
  return byName.value_or(Language::Assembly);
}

/// A byte-order mark that an editor left in becomes a space, which keeps every column. YAML allows the mark
/// and not the space.
std::string wholeText(std::string text, Language language) {
  constexpr std::string_view ByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(ByteOrderMark) && language != Language::Mir)
    text.replace(0, ByteOrderMark.size(), " ");
  return text;
}

bool hasRange(const json::Object& change) { return change.get("range") && !change.get("range")->getAsNull(); }

SourceRef editedBackwards(const SourceFile& file, const std::vector<Edit>& edits) {
  const Range whole{edits.back().location.range.begin, edits.front().location.range.end};
  std::string text;
  Offset copied = whole.begin;
  for (const Edit& edit : llvm::reverse(edits)) {
    text.append(file.slice({copied, edit.location.range.begin})).append(edit.text);
    copied = edit.location.range.end;
  }
  return file.edited(whole, text);
}

Revision revise(const SourceRef& before, Language language, const json::Object& change) {
  std::string text = stringAt(change, "text");
  if (!hasRange(change)) {
    text = wholeText(std::move(text), language);
    const TextChange difference = TextChange::between(before->text(), text);
    const std::string_view inserted =
        std::string_view(text).substr(difference.inserted.begin, difference.inserted.size());
    return {before, before->edited(difference.removed, inserted), difference};
  }
  const Range range = rangeAt(change, "range", *before);
  return {before,
          before->edited(range, text),
          {range, {range.begin, range.begin + static_cast<Offset>(text.size())}}};
}

} // namespace

Document openedDocument(const json::Object& params) {
  std::string uri = stringAt(params, "textDocument.uri");
  std::string path = pathOfUri(uri);
  const json::Value* id = lookUp(params, "textDocument.languageId");
  const Language language = languageOf(id ? id->getAsString().value_or("") : "", path);
  return {std::move(uri), versionIn(params), language,
          std::make_shared<SourceFile>(std::move(path),
                                       wholeText(stringAt(params, "textDocument.text"), language))};
}

Revision revisionOf(const Document& document, const json::Object& params) {
  const json::Array* changes = params.getArray("contentChanges");
  if (!changes || !llvm::all_of(*changes, [](const json::Value& change) { return change.getAsObject(); }))
    throw RequestError{RequestError::Code::InvalidParams, "'contentChanges' must be a list of objects"};
  if (changes->size() == 1)
    return revise(document.file, document.language, *changes->front().getAsObject());
  SourceRef file = document.file;
  for (std::size_t next = 0; next < changes->size();) {
    // Editors list the changes of a replace-all from the end backwards. None of those moves the next one's
    // place, so the text is copied once for them all.
    std::vector<Edit> edits;
    for (; next < changes->size() && hasRange(*(*changes)[next].getAsObject()); ++next) {
      const json::Object& change = *(*changes)[next].getAsObject();
      const Range range = rangeAt(change, "range", *file);
      if (!edits.empty() && range.end + 1 >= edits.back().location.range.begin)
        break;
      edits.push_back({{CheckedFile, range}, stringAt(change, "text")});
    }
    file = edits.empty() ? revise(file, document.language, *(*changes)[next++].getAsObject()).after
                         : editedBackwards(*file, edits);
  }
  return {document.file, file, TextChange::between(document.file->text(), file->text())};
}

std::int64_t versionIn(const json::Object& params) {
  const json::Value* version = lookUp(params, "textDocument.version");
  return version ? version->getAsInteger().value_or(0) : 0;
}

void applyScheme(Request& request) {
  const std::string& uri = request.file->path();
  constexpr std::string_view Listing = "wavelens-listing:";
  request.isDisassembly = uri.starts_with(Listing) && request.language == Language::Assembly;
  if (std::vector<std::string> consulted; request.isDisassembly)
    if (const auto triton =
            tritonOptions(pathOfUri("file:" + uri.substr(Listing.size())), request.files, consulted))
      request.fallback.launches = triton->options.launches;
  // An old revision of a file includes what lies beside the file now.
  if (constexpr std::string_view Git = "git:"; uri.starts_with(Git))
    request.fallback.includeDirs.push_back(
        folderOf(pathOfUri("file:" + uri.substr(Git.size(), uri.find('?') - Git.size()))));
}

} // namespace wavelens::lsp
