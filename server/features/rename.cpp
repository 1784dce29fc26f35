#include "features/rename.h"

#include "features/defines.h"
#include "features/macros.h"
#include "features/names.h"
#include "reference/glossary.h"
#include "reference/mnemonics.h"
#include "syntax/scanner.h"
#include "syntax/statement.h"
#include "text/strings.h"

namespace wavelens {
namespace {

using syntax::isNumber;
using syntax::Token;
using syntax::TokenKind;

/// Why a rename is refused; empty if it is not.
using Refusal = std::string;

std::string inQuotes(std::string_view name) { return concat('\'', name, '\''); }

std::string whereIs(const Occurrence& occurrence) {
  const SourceFile& file = occurrence.index->file();
  return concat(fileNameOf(file.path()), ':', file.lineOf(occurrence.token.range.begin) + 1);
}

template <typename Predicate>
bool isSpeltWith(std::string_view name, Predicate isAllowed) {
  return !name.empty() && !syntax::isDigit(name.front()) && std::all_of(name.begin(), name.end(), isAllowed);
}

/// The assembler would take the word for something other than a symbol.
bool isReserved(std::string_view word) {
  return registersSpelt(word) || isOneOf(word, {".", "abs", "neg", "sext", "lit", "lit64"});
}

/// Whether a word such as `done` stands where the index takes it for a modifier, though a macro may be meant.
bool mayBeMistakenForFlag(const syntax::Index& index, std::string_view word) {
  bool found = false;
  index.forEachLine({0, ~0U}, [&](const syntax::Line& line) {
    const auto isWord = [&](const Token& token) {
      return token.kind == TokenKind::Modifier && index.text(token) == word;
    };
    const Token* operation = syntax::operationAt(line);
    found |= operation && std::ranges::any_of(line.tokens, isWord) &&
             gpusWithMnemonic(index.text(*operation)).empty();
  });
  return found;
}

class Renamer {
public:
  Renamer(const Subject& subject, Name name)
      : subject_(subject), name_(std::move(name)), files_(filesSharing(subject, name_)),
        all_(occurrencesIn(files_, name_)) {}

  Refusal checkOldName() const {
    const auto isInFragment = [&](const Occurrence& o) {
      return o.index != files_.front() || lowerCase(o.index->file().path()).ends_with(".inc");
    };
    if (const std::string reason = subject_.workspace().whyIncomplete();
        !reason.empty() && canReachOtherFiles(subject_, name_) && std::ranges::any_of(all_, isInFragment))
      return concat("Files that include this name might be missed: ", reason, '.');
    switch (name_.space) {
    case TokenKind::Symbol:
      return checkOldSymbol();
    case TokenKind::Macro:
      return checkOldMacro();
    case TokenKind::Parameter:
      return checkAltMacro(name_.text);
    case TokenKind::NumericLabel:
      return checkOldNumericLabel();
    default:
      return checkOldInIr();
    }
  }

  Refusal checkNewName(std::string_view wanted) const {
    if (Refusal refusal = checkSpelling(wanted); !refusal.empty())
      return refusal;
    for (const Name& rival : rivals(wanted))
      if (const std::vector<Occurrence> taken = occurrencesIn(files_, rival); !taken.empty())
        return concat(inQuotes(wanted), " is already in use at ", whereIs(taken.front()), '.');
    if (subject_.language() != Language::Assembly)
      return {};
    if (name_.space == TokenKind::Parameter)
      return checkAltMacro(wanted);
    if (name_.space != TokenKind::Macro && isKnownToAssembler(wanted))
      return concat(inQuotes(wanted), " is already a symbol.");
    return checkBuilt(wanted);
  }

  std::vector<Replacement> replacements(const std::string& wanted) const {
    std::vector<Occurrence> all = all_;
    const std::vector<Occurrence> derived = derivedOccurrences(files_, name_);
    all.insert(all.end(), derived.begin(), derived.end());
    if (name_.space == TokenKind::Global) {
      // A bare `comdat` means the one that has the global's name.
      const std::vector<Occurrence> comdats = occurrencesIn(files_, withName(TokenKind::Comdat, name_.text));
      all.insert(all.end(), comdats.begin(), comdats.end());
    }
    // A named label has no `b` or `f` after it.
    const bool dropsDirection = name_.space == TokenKind::NumericLabel && !isNumber(wanted);
    std::vector<Replacement> result;
    result.reserve(all.size());
    for (const Occurrence& occurrence : all)
      result.push_back(
          {{occurrence.index->source(), dropsDirection ? occurrence.token.whole() : occurrence.token.range},
           wanted});
    return result;
  }

private:
  bool any(bool (*holds)(const Token&)) const {
    return std::any_of(all_.begin(), all_.end(), [&](const Occurrence& o) { return holds(o.token); });
  }
  Name withName(TokenKind space, std::string_view text) const {
    return {space, std::string(text), name_.token, name_.home};
  }

  bool isKnownToAssembler(std::string_view symbol) const {
    return subject_.options().defsyms.contains(std::string(symbol)) ||
           (subject_.current() && subject_.current()->program().findSymbol(symbol));
  }

  Refusal checkBuilt(std::string_view name) const {
    const std::string word = wordThatBuilds(files_, name);
    return word.empty() ? ""
                        : concat("A macro may build the name ", inQuotes(name), " from ", inQuotes(word),
                                 ", which a rename cannot follow.");
  }

  Refusal checkOldSymbol() const {
    if (name_.token.has(syntax::IsDerived))
      return concat(inQuotes(name_.text), " is named after the function ",
                    inQuotes(syntax::stemOfDerived(name_.text)), "; rename that.");
    if (subject_.options().defsyms.contains(name_.text))
      return concat(inQuotes(name_.text),
                    " is given by the defsyms setting or --defsym, which a rename cannot change.");
    if (Refusal refusal = objectionOfDefines(subject_, name_.text); !refusal.empty())
      return refusal;
    const auto isAmbiguous = [&](const syntax::IndexRef& index) {
      return mayBeMistakenForFlag(*index, name_.text);
    };
    if (isReserved(name_.text) || (syntax::isFlag(name_.text) && std::ranges::any_of(files_, isAmbiguous)))
      return concat(inQuotes(name_.text),
                    " is also a word of the assembler, so its uses cannot be told apart.");
    if (Refusal refusal = checkBuilt(name_.text); !refusal.empty())
      return refusal;
    ArgumentTracer tracer(files_);
    bool isDefined = any([](const Token& token) { return token.defines(); });
    for (const Occurrence& occurrence : all_) {
      const ArgumentFate fate = tracer.fateOf(occurrence.index, occurrence.token);
      if (fate.isPasted)
        return concat("The macro called at ", whereIs(occurrence), " builds other names from ",
                      inQuotes(name_.text), '.');
      isDefined |= fate.isDefined;
    }
    return isDefined ? "" : concat(inQuotes(name_.text), " is not defined here or in an included file.");
  }

  Refusal checkOldMacro() const {
    if (Refusal refusal = objectionOfDefines(subject_, name_.text); !refusal.empty())
      return refusal;
    if (!gpusWithMnemonic(name_.text).empty())
      return concat(inQuotes(name_.text), " is also an instruction, so its uses cannot be told apart.");
    if (const std::vector<Occurrence> passed = occurrencesIn(files_, withName(TokenKind::Symbol, name_.text));
        !passed.empty() &&
        std::none_of(passed.begin(), passed.end(), [](const Occurrence& o) { return o.token.defines(); }))
      return concat(inQuotes(name_.text), " is passed as an argument at ", whereIs(passed.front()),
                    ", which a rename cannot follow.");
    return checkBuilt(name_.text);
  }

  Refusal checkAltMacro(std::string_view word) const {
    Name bare = name_;
    bare.space = TokenKind::Symbol;
    bare.text = word;
    bare.macro.clear();
    const bool isOn = std::any_of(files_.begin(), files_.end(), [](const syntax::IndexRef& index) {
      return index->structure().hasAltMacro;
    });
    const std::vector<Occurrence> found = isOn ? occurrencesIn(files_, bare) : std::vector<Occurrence>();
    return found.empty() ? ""
                         : concat("Under .altmacro, the word ", inQuotes(word), " at ",
                                  whereIs(found.front()), " may be the parameter too.");
  }

  /// `1f` finds a `1:` that a macro call in between defines, and the other way round.
  Refusal checkOldNumericLabel() const {
    if (!any([](const Token& token) { return token.defines(); }))
      return concat("No label ", inQuotes(name_.text), " goes with this reference.");
    const syntax::Region* own = name_.home->structure().macroAt(name_.token.range.begin);
    for (const Occurrence& other : occurrencesIn(files_, withName(TokenKind::NumericLabel, name_.text))) {
      const syntax::Region* macro = other.index->structure().macroAt(other.token.range.begin);
      const bool mayIntervene = other.token.defines() && macro != own && (macro || other.index != name_.home);
      if (mayIntervene && callsBetweenMentions(*other.index, macro))
        return concat("A macro or an included file also defines ", inQuotes(name_.text), " at ",
                      whereIs(other), ", which a rename cannot follow.");
    }
    return {};
  }

  bool callsBetweenMentions(const syntax::Index& definer, const syntax::Region* macro) const {
    const syntax::Index& home = *name_.home;
    const std::span<const Token> between =
        home.namesIn({all_.front().token.range.begin, all_.back().token.range.end});
    return std::any_of(between.begin(), between.end(), [&](const Token& token) {
      const std::string_view text = home.text(token);
      return token.kind == TokenKind::Operation &&
             (macro ? text == definer.slice(macro->name) ||
                          (gpusWithMnemonic(text).empty() && reference::Directives.meaningOf(text).empty())
                    : text == ".include");
    });
  }

  Refusal checkOldInIr() const {
    if (name_.text.starts_with("llvm.") &&
        (name_.space == TokenKind::Global || name_.space == TokenKind::Metadata))
      return concat(inQuotes(name_.text), " is a name that LLVM gives a meaning.");
    if (name_.space == TokenKind::Comdat &&
        !occurrencesIn(files_, withName(TokenKind::Global, name_.text)).empty())
      return concat("This comdat goes with the global ", inQuotes(name_.text), "; rename that.");
    if (!any([](const Token& token) { return token.use != syntax::Use::Reference; }) &&
        name_.space != TokenKind::VirtualRegister)
      return concat(inQuotes(name_.text), " is not defined in this file.");
    if (!isNumber(name_.text) || (name_.space != TokenKind::Value && name_.space != TokenKind::Global))
      return {};
    if (subject_.language() == Language::Mir)
      return "MIR refers to unnamed IR values by their order, which a name would change.";
    return checkImplicitNumbers();
  }

  /// An unlabelled block takes the next free number, so naming an earlier value would renumber it.
  Refusal checkImplicitNumbers() const {
    const syntax::Index& index = *name_.home;
    std::map<std::string_view, bool> isDefined;
    for (const Token& token :
         name_.scope.empty() ? std::span<const Token>() : index.namesIn(name_.scope.front()))
      if (spaceOf(token.kind) == TokenKind::Value && isNumber(index.text(token)))
        isDefined[index.text(token)] |= token.defines();
    for (const auto& [number, defined] : isDefined)
      if (!defined && parseInteger(number) > parseInteger(name_.text))
        return concat("%", number, " gets its number from its place, which naming %", name_.text,
                      " would change. Label it first.");
    return {};
  }

  Refusal checkSpelling(std::string_view wanted) const {
    const bool isInYaml = any([](const Token& token) { return token.has(syntax::IsInYaml); });
    if (isInYaml && isOneOf(lowerCase(wanted), {"y", "n", "yes", "no", "on", "off", "true", "false", "null",
                                                "nan", "inf", "infinity", ".inf", ".nan"}))
      return concat("YAML would not read ", inQuotes(wanted), " as a name.");
    const bool takesOnlyNumbers = any([](const Token& token) { return token.has(syntax::NeedsNumber); }) ||
                                  name_.space == TokenKind::AttributeGroup ||
                                  (name_.space == TokenKind::Metadata && isNumber(name_.text));
    constexpr std::size_t MostDigits = 9;
    const bool isPlainNumber =
        isNumber(wanted) && wanted.size() <= MostDigits && (wanted.size() == 1 || wanted.front() != '0');
    if (takesOnlyNumbers)
      return isPlainNumber ? ""
                           : concat(inQuotes(subject_.index().slice(name_.token.whole())),
                                    " can only be given another number.");
    if (isPlainNumber &&
        (name_.space == TokenKind::NumericLabel || name_.space == TokenKind::VirtualRegister))
      return {};
    if (subject_.language() == Language::Assembly)
      return checkSpellingInAssembly(wanted);
    const bool isValid = isSpeltWith(wanted, syntax::isIrNameChar) && !wanted.starts_with("llvm.") &&
                         !(isInYaml && wanted.front() == '-') &&
                         !(name_.space == TokenKind::VirtualRegister && contains(wanted, "."));
    return isValid ? "" : concat(inQuotes(wanted), " is not a name that can stand here.");
  }

  Refusal checkSpellingInAssembly(std::string_view wanted) const {
    if (!isSpeltWith(wanted, syntax::isSymbolChar) || wanted.front() == '$' ||
        (wanted.size() > 1 && wanted.front() == '.' && syntax::isDigit(wanted[1])))
      return concat(
          inQuotes(wanted),
          " is not a name: use letters, digits, '_', '.' and '$', and start with a letter, '_' or '.'.");
    if (name_.space == TokenKind::Parameter)
      return {};
    if (name_.space == TokenKind::Macro)
      return gpusWithMnemonic(wanted).empty() && reference::Directives.meaningOf(lowerCase(wanted)).empty() &&
                     !wanted.starts_with(".amd")
                 ? ""
                 : concat(inQuotes(wanted), " is an instruction or a directive.");
    const bool isLabel = any([](const Token& token) { return token.has(syntax::IsLabel); });
    if (isReserved(wanted) || (syntax::isFlag(wanted) && !isLabel) || wanted.ends_with(".kd") ||
        !syntax::stemOfDerived(wanted).empty() || !reference::PredefinedSymbols.meaningOf(wanted).empty())
      return concat(inQuotes(wanted), " has a meaning of its own to the assembler.");
    if (wanted.starts_with(".L") && !name_.text.starts_with(".L") &&
        any([](const Token& t) { return t.has(syntax::IsExported) || t.has(syntax::IsFunction); }))
      return "A name that starts with .L does not reach the object file, where a function's or a global's "
             "must be.";
    if (name_.space == TokenKind::NumericLabel && isRepeated())
      return "This label is assembled more than once, so only a number can name it.";
    return {};
  }

  bool isRepeated() const {
    const syntax::Structure& structure = name_.home->structure();
    const auto definition =
        std::find_if(all_.begin(), all_.end(), [](const Occurrence& o) { return o.token.defines(); });
    const syntax::Region* nest = structure.nestAt(definition->token.range.begin);
    while (nest && nest->kind == syntax::Region::Kind::Conditional)
      nest = structure.parentOf(*nest);
    return nest != nullptr;
  }

  /// The names that the new one would be mistaken for.
  std::vector<Name> rivals(std::string_view wanted) const {
    if (name_.space == TokenKind::NumericLabel)
      return {withName(isNumber(wanted) ? TokenKind::NumericLabel : TokenKind::Symbol, wanted)};
    Name same = name_;
    same.text = wanted;
    if (name_.space == TokenKind::Global)
      return {same, withName(TokenKind::Comdat, wanted)};
    // A parameter of an outer macro would be put in first.
    if (const syntax::Region* outer = name_.space == TokenKind::Parameter
                                          ? name_.home->structure().macroAt(name_.scope.front().begin)
                                          : nullptr)
      same.scope = {outer->range};
    return {same};
  }

  const Subject& subject_;
  Name name_;
  std::vector<syntax::IndexRef> files_;
  std::vector<Occurrence> all_;
};

std::string_view withoutSigil(std::string_view name, TokenKind space) {
  name = trimmed(name);
  for (const std::string_view sigil :
       {"%bb.", "%stack.", "%fixed-stack.", "%ir.", "%ir-block.", "%", "@", "#", "!", "\\"})
    if (name.starts_with(sigil))
      return name.substr(sigil.size());
  const std::string_view own = space == TokenKind::MachineBlock ? "bb."
                               : space == TokenKind::Comdat     ? "$"
                                                                : "";
  return name.starts_with(own) ? name.substr(own.size()) : name;
}

Renaming plan(const Subject& subject, Offset offset, std::optional<std::string_view> newName) {
  const std::optional<Name> name = nameAt(subject, offset);
  if (!name)
    return {"There is no name here that can be renamed."};
  const Renamer renamer(subject, *name);
  Renaming renaming{renamer.checkOldName(), name->token.range};
  const std::string wanted(withoutSigil(newName.value_or(name->text), name->space));
  if (!renaming.refusal.empty() || !newName || wanted == name->text)
    return renaming;
  renaming.refusal = renamer.checkNewName(wanted);
  if (renaming.refusal.empty())
    renaming.replacements = renamer.replacements(wanted);
  return renaming;
}

} // namespace

Renaming prepareRename(const Subject& subject, Offset offset) { return plan(subject, offset, std::nullopt); }

Renaming renameAt(const Subject& subject, Offset offset, std::string_view newName) {
  return plan(subject, offset, newName);
}

} // namespace wavelens
