#include "backend/assembly/expansions.h"

#include "backend/assembly/statement_edges.h"

#include <llvm/ADT/Twine.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>

namespace wavelens {
namespace {

std::function<void(std::string_view)>& expansionObserver() {
  static std::function<void(std::string_view)> observer;
  return observer;
}

std::string_view firstLine(std::string_view text) { return text.substr(0, text.find('\n')); }

std::string_view withoutIndent(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t")));
}

/// Where the part `inner` of an expanded line is in the line as written, as offsets into `written`. The two
/// agree up to the first argument and from the last one on.
Range alignLines(std::string_view expanded, std::string_view inner, std::string_view written) {
  const auto indent = static_cast<Offset>(written.size() - withoutIndent(written).size());
  written.remove_prefix(indent);
  expanded = withoutIndent(expanded);
  const std::size_t begin = std::max<std::ptrdiff_t>(inner.data() - expanded.data(), 0);
  const std::size_t end = std::min(begin + inner.size(), expanded.size());
  const std::size_t head =
      std::mismatch(expanded.begin(), expanded.end(), written.begin(), written.end()).first -
      expanded.begin();
  const std::size_t tail =
      std::mismatch(expanded.rbegin(), expanded.rend(), written.rbegin(), written.rend()).first -
      expanded.rbegin();
  const auto map = [&](std::size_t at, std::size_t otherwise) {
    if (at <= head)
      return at;
    return expanded.size() - at <= tail ? written.size() - (expanded.size() - at) : otherwise;
  };
  const std::size_t first = map(begin, head);
  std::size_t last = map(end, written.size() - tail);
  if (last <= first)
    last = first + statementAt(written.substr(first)).size();
  return {static_cast<Offset>(indent + first), static_cast<Offset>(indent + last)};
}

} // namespace

void observeExpansions(std::function<void(std::string_view)> observer) {
  expansionObserver() = std::move(observer);
}

SourceMap::SourceMap(Program& program, std::string_view checkedText) : program_(program) {
  recent_ = &(buffers_[checkedText.data()] = Buffer{checkedText});
}

SourceMap::Buffer* SourceMap::find(const char* pointer) {
  const auto holds = [&](const Buffer& b) {
    return pointer >= b.text.data() && pointer <= b.text.data() + b.text.size();
  };
  if (holds(*recent_))
    return recent_;
  const auto after = buffers_.upper_bound(pointer);
  if (after == buffers_.begin() || !holds(std::prev(after)->second))
    return nullptr;
  return recent_ = &std::prev(after)->second;
}

void SourceMap::enter(Buffer& parent, Context context, std::string_view text, const Body* body) {
  Buffer buffer{text, static_cast<ContextId>(program_.contexts.size()), body};
  buffer.outermost = parent.context == TopLevel ? context.entry.range : parent.outermost;
  buffer.includeDepth = parent.includeDepth + (context.kind == Context::Kind::Include);
  buffer.lineStart = text.data();
  program_.contexts.push_back(context);
  recent_ = &(buffers_[text.data()] = buffer);
}

void SourceMap::enterInclude(const char* statement, FileId file, std::string_view text) {
  if (Buffer* parent = find(statement))
    enter(*parent, {Context::Kind::Include, file, statementSite(statement)}, text, nullptr);
}

void SourceMap::enterMacro(const char* statement, std::string_view body, std::string_view text) {
  const Body& lines = bodyOf(body);
  if (Buffer* parent = find(statement))
    enter(*parent, {Context::Kind::Macro, lines.file, statementSite(statement)}, text, &lines);
}

void SourceMap::enterRepetition(const char* statement, const char* closing, std::string_view text) {
  const std::string_view rest = skipBlanks(afterStatement(textFrom(statement)));
  const std::string_view body = rest.substr(0, std::max<std::ptrdiff_t>(closing - rest.data(), 0));
  Site entry = statementSite(statement);
  // The line of `.endr` is not repeated.
  const std::size_t lastBreak = body.rfind('\n');
  const Body& lines = bodyOf(body.substr(0, lastBreak == std::string_view::npos ? 0 : lastBreak));
  entry.range.end = std::max(entry.range.end, siteOf(body.substr(lastBreak + 1)).range.end);
  if (Buffer* parent = find(statement))
    enter(*parent, {Context::Kind::Repetition, lines.file, entry}, text, &lines);
}

const SourceMap::Body& SourceMap::bodyOf(std::string_view text) {
  const auto [entry, isNew] = bodies_.try_emplace(text.data());
  Body& body = entry->second;
  if (!isNew)
    return body;
  Buffer* owner = find(text.data());
  if (!owner) {
    body.lines.emplace_back();
    return body;
  }
  body.file = program_.contexts[owner->context].file;
  for (std::size_t at = 0; at <= text.size();) {
    const std::string_view line = firstLine(text.substr(at));
    const auto begin = static_cast<Offset>(line.data() - owner->text.data());
    body.lines.push_back(owner->body ? seek(*owner, line.data()) : BodyLine{begin, line});
    at += line.size() + 1;
  }
  return body;
}

const SourceMap::BodyLine& SourceMap::seek(Buffer& buffer, const char* pointer) {
  if (pointer < buffer.lineStart) {
    buffer.line -= std::count(pointer, buffer.lineStart, '\n');
    buffer.lineStart = pointer;
    while (buffer.lineStart > buffer.text.data() && buffer.lineStart[-1] != '\n')
      --buffer.lineStart;
  }
  for (std::string_view passed(buffer.lineStart, pointer); firstLine(passed).size() < passed.size();
       ++buffer.line) {
    passed.remove_prefix(firstLine(passed).size() + 1);
    buffer.lineStart = passed.data();
  }
  return buffer.body->lines[buffer.line % buffer.body->lines.size()];
}

std::string_view SourceMap::bufferOf(const char* pointer) {
  const Buffer* buffer = find(pointer);
  return buffer ? buffer->text : std::string_view{};
}

std::string_view SourceMap::textFrom(const char* pointer) {
  const Buffer* buffer = find(pointer);
  return buffer ? buffer->text.substr(pointer - buffer->text.data()) : std::string_view{};
}

Site SourceMap::siteOf(std::string_view text) {
  Buffer* buffer = find(text.data());
  if (!buffer)
    return {};
  if (!buffer->body) {
    const auto begin = static_cast<Offset>(text.data() - buffer->text.data());
    return {{begin, begin + static_cast<Offset>(text.size())}, buffer->context};
  }
  const BodyLine& line = seek(*buffer, text.data());
  const std::string_view expanded = firstLine(buffer->text.substr(buffer->lineStart - buffer->text.data()));
  const Range inLine = alignLines(expanded, text, line.text);
  return {{line.begin + inLine.begin, line.begin + inLine.end}, buffer->context};
}

Site SourceMap::statementSite(const char* statement) { return siteOf(statementAt(textFrom(statement))); }

Range SourceMap::outermost(const char* statement) {
  const Buffer* buffer = find(statement);
  if (!buffer || buffer->context != TopLevel)
    return buffer ? buffer->outermost : Range{};
  const auto begin = static_cast<Offset>(statement - buffer->text.data());
  return {begin, begin};
}

unsigned SourceMap::includeDepth(const char* statement) {
  const Buffer* buffer = find(statement);
  return buffer ? buffer->includeDepth : 0;
}

} // namespace wavelens

// The assembler has no hook for expansions, and its one way to list the open ones takes time in proportion to
// all that came before. So the linker sends its calls of MemoryBuffer::getMemBufferCopy through here.
extern std::unique_ptr<llvm::MemoryBuffer>
realBufferCopy(llvm::StringRef text, const llvm::Twine& name) __asm__(
    "__real__ZN4llvm12MemoryBuffer16getMemBufferCopyENS_9StringRefERKNS_5TwineE");
std::unique_ptr<llvm::MemoryBuffer> observedBufferCopy(llvm::StringRef text, const llvm::Twine& name) __asm__(
    "__wrap__ZN4llvm12MemoryBuffer16getMemBufferCopyENS_9StringRefERKNS_5TwineE");

std::unique_ptr<llvm::MemoryBuffer> observedBufferCopy(llvm::StringRef text, const llvm::Twine& name) {
  std::unique_ptr<llvm::MemoryBuffer> buffer = realBufferCopy(text, name);
  const auto& observer = wavelens::expansionObserver();
  if (observer && buffer && buffer->getBufferIdentifier() == "<instantiation>")
    observer(buffer->getBuffer());
  return buffer;
}
