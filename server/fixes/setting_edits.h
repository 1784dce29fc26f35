// Fixes are edits of the author's text, so unlike the checks this layer reads that text, and keeps its layout
// and notation. This file has the edits of what a descriptor or the metadata declares.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

/// Collects the edits of one fix. If any of them cannot be made, there is no fix.
class SettingEdits {
public:
  explicit SettingEdits(const Program& program) : program_(program) {}

  /// Keeps the number's base. A symbol is changed where it is defined. Does nothing if nothing is stated.
  void set(const Stated& stated, std::uint64_t value);
  void raise(const Stated& stated, std::uint64_t value) {
    if (stated.value < value)
      set(stated, value);
  }
  /// Adds a key to a descriptor, or to a map of the metadata, in the manner of its neighbours.
  void add(const Declaration& descriptor, std::string_view key, std::uint64_t value);
  void add(const Setting& map, std::string_view key, std::string_view value);
  /// Sets a descriptor's value, adding the key if it is missing.
  void setOrAdd(const Stated& stated, const Declaration& descriptor, std::string_view key,
                std::uint64_t value);

  void giveUp() { isPossible_ = false; }
  /// The result might draw another warning, so the engine has to try it first.
  void distrust() { fix_.needsTrial = true; }
  void markUnsafe() { fix_.mayBeSafe = false; }
  /// An edit of the code, which makes the fix unsafe.
  void append(Edit edit);
  void offer(Diagnostic& diagnostic, std::string title);

private:
  void addEdit(Edit edit);
  void replaceNumber(Site site, std::uint64_t bits);
  /// The text of a macro's body stands for all its calls.
  bool isEditable(Site site) const;
  void insertBefore(const Setting& neighbour, std::string_view text, bool mayBeInline);

  const Program& program_;
  Fix fix_{.mayBeSafe = true};
  bool isPossible_ = true;
};

/// Makes room for `count` numbered SGPRs, in the descriptor and in the metadata.
void raiseSgprCount(const Function& function, unsigned count, SettingEdits& edits);

/// `value` in the notation of `model`, which is a number or a truth value.
std::string spelledLike(std::string_view model, std::uint64_t value);

} // namespace wavelens
