// Reading a dump line by line.
#pragma once

#include "backend/dumps/dump.h"

#include <llvm/ADT/StringRef.h>

namespace wavelens::dumps {

class Lines {
public:
  explicit Lines(std::string_view text) : text_(text), rest_(text) {}

  bool atEnd() const { return rest_.empty(); }
  /// The next line, without the space around it.
  llvm::StringRef peek() const { return Lines(*this).take(); }
  llvm::StringRef take() {
    std::size_t size = 0;
    while (size < rest_.size() && rest_[size] != '\n' && rest_[size] != '\r')
      ++size;
    const llvm::StringRef line = rest_.take_front(size);
    rest_ = rest_.substr(size + (rest_.substr(size).starts_with("\r\n") ? 2 : 1));
    return line.trim();
  }
  /// Where a part of a line lies in the text.
  Range rangeOf(llvm::StringRef part) const {
    // What StringRef::split does not find lies nowhere.
    if (!part.data())
      return {};
    const auto begin = static_cast<Offset>(part.data() - text_.data());
    return {begin, begin + static_cast<Offset>(part.size())};
  }
  llvm::StringRef slice(Range range) const { return text_.slice(range.begin, range.end); }

private:
  llvm::StringRef text_;
  llvm::StringRef rest_;
};

/// Adds a line to a shader if it is a label or an instruction, and says whether it was.
bool addCodeLine(const Lines& lines, llvm::StringRef line, DumpedShader& shader);
bool hasEncodings(const DumpedShader& shader);
/// By the lane masks that its code uses; nothing if it has none, or both kinds.
std::optional<unsigned> waveSizeOfCode(const Lines& lines, const DumpedShader& shader);

/// A number that the dump states with the words `key` and `value`, as a setting with another key.
Setting statedNumber(const Lines& lines, std::string name, llvm::StringRef key, llvm::StringRef value);
/// The integers of "8, 8, 1" or "[ 0x8 0x8 0x1 ]".
Setting statedList(const Lines& lines, std::string name, llvm::StringRef key, llvm::StringRef values);

/// Each gives no shaders for a text that is not of its kind.
Dump readMesaDump(std::string_view text);
Dump readLlpcDump(std::string_view text);
Dump readRgaListing(std::string_view text);

} // namespace wavelens::dumps
