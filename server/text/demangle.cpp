// LLVM's demangler recurses as deeply as a name asks it to, and a name of 200 bytes can stand for terabytes.
// So its parser and its printer are used through subclasses that give up.
#include "text/demangle.h"

#include <llvm/Demangle/ItaniumDemangle.h>
#include <llvm/Support/Allocator.h>

#include <cstdlib>
#include <optional>

namespace wavelens {
namespace {

namespace itanium = llvm::itanium_demangle;
using itanium::Node;

constexpr std::size_t LongestSymbol = 16 << 10;
constexpr std::size_t LongestResult = 64 << 10;
constexpr unsigned DeepestNesting = 200;
constexpr unsigned MostNodesPrinted = 50'000;
constexpr std::string_view Ellipsis = "...";

class NodeArena {
public:
  void reset() { memory_.Reset(); }
  template <typename Kind, typename... Arguments>
  Kind* makeNode(Arguments&&... arguments) {
    return new (memory_.Allocate<Kind>()) Kind(std::forward<Arguments>(arguments)...);
  }
  void* allocateNodeArray(std::size_t count) { return static_cast<void*>(memory_.Allocate<Node*>(count)); }

private:
  llvm::BumpPtrAllocator memory_;
};

/// Every cycle in the grammar passes through one of these rules.
class Parser : public itanium::AbstractManglingParser<Parser, NodeArena> {
  using Base = AbstractManglingParser;

  Node* nested(auto rule) {
    const itanium::ScopedOverride<unsigned> deeper(depth_, depth_ + 1);
    return depth_ > DeepestNesting ? nullptr : rule();
  }

  unsigned depth_ = 0;

public:
  explicit Parser(std::string_view symbol) : Base(symbol.data(), symbol.data() + symbol.size()) {}

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): LLVM's parser calls these by name.
  Node* parseEncoding(bool withParameters = true) {
    return nested([&] { return Base::parseEncoding(withParameters); });
  }
  Node* parseName(NameState* state = nullptr) {
    return nested([&] { return Base::parseName(state); });
  }
  Node* parseType() {
    return nested([&] { return Base::parseType(); });
  }
  Node* parseQualifiedType() {
    return nested([&] { return Base::parseQualifiedType(); });
  }
  Node* parseExpr() {
    return nested([&] { return Base::parseExpr(); });
  }
  Node* parseBracedExpr() {
    return nested([&] { return Base::parseBracedExpr(); });
  }
  Node* parseTemplateArg() {
    return nested([&] { return Base::parseTemplateArg(); });
  }
  Node* parseTemplateParamDecl(TemplateParamList* parameters) {
    return nested([&] { return Base::parseTemplateParamDecl(parameters); });
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
};

/// How much of a name is printed.
struct Detail {
  /// Namespaces, and the classes around a member.
  bool hasScopes = true;
  /// Template arguments inside more pairs of brackets than this are left out.
  unsigned argumentLevels = DeepestNesting;
};

class Printer : public itanium::OutputBuffer {
public:
  explicit Printer(Detail detail) : hasScopes_(detail.hasScopes), argumentLevels_(detail.argumentLevels) {}
  ~Printer() override { std::free(getBuffer()); }

  std::optional<std::string> textOf(const Node& node) {
    node.print(*this);
    return gaveUp_ ? std::nullopt : std::optional(std::string(std::string_view(*this)));
  }

  void printLeft(const Node& node) override {
    const bool isArguments = node.getKind() == Node::KTemplateArgs;
    if (isArguments && argumentLevels_ == 0) {
      *this << '<' << Ellipsis << '>';
      return;
    }
    const itanium::ScopedOverride<unsigned> levels(argumentLevels_, argumentLevels_ - (isArguments ? 1 : 0));
    const itanium::ScopedOverride<unsigned> deeper(depth_, depth_ + 1);
    if (!mayGoOn())
      return;
    if (node.getKind() == Node::KNestedName && !hasScopes_)
      static_cast<const itanium::NestedName&>(node).Name->print(*this);
    else
      OutputBuffer::printLeft(node);
  }
  void printRight(const Node& node) override {
    const itanium::ScopedOverride<unsigned> deeper(depth_, depth_ + 1);
    if (mayGoOn())
      OutputBuffer::printRight(node);
  }

private:
  bool mayGoOn() {
    ++nodes_;
    gaveUp_ |= depth_ > DeepestNesting || nodes_ > MostNodesPrinted || getCurrentPosition() > LongestResult;
    return !gaveUp_;
  }

  bool hasScopes_;
  unsigned argumentLevels_;
  unsigned depth_ = 0;
  unsigned nodes_ = 0;
  bool gaveUp_ = false;
};

class Symbol {
public:
  explicit Symbol(std::string_view symbol)
      : parser_(symbol),
        root_(symbol.starts_with("_Z") && symbol.size() <= LongestSymbol ? parser_.parse() : nullptr) {}

  std::optional<std::string> signature() const {
    return root_ ? Printer(Detail{}).textOf(*root_) : std::nullopt;
  }

  /// A suffix such as ".kd" or ".1" stays, since it makes another symbol.
  std::optional<std::string> name(Detail detail) const {
    const Node* node = root_;
    std::string_view suffix;
    if (node && node->getKind() == Node::KDotSuffix)
      static_cast<const itanium::DotSuffix*>(node)->match([&](const Node* prefix, std::string_view rest) {
        node = prefix;
        suffix = rest;
      });
    if (node && node->getKind() == Node::KFunctionEncoding)
      node = static_cast<const itanium::FunctionEncoding*>(node)->getName();
    std::optional<std::string> text = node ? Printer(detail).textOf(*node) : std::nullopt;
    if (text)
      *text += suffix;
    return text;
  }

private:
  Parser parser_;
  const Node* root_;
};

/// The start of a name says most, but instances of one template often differ only at the end.
std::string withoutMiddle(const std::string& name, std::size_t width) {
  const auto startOfCharacter = [&](std::size_t at, int step) {
    while (at > 0 && at < name.size() && (name[at] & 0xC0) == 0x80)
      at += step;
    return at;
  };
  const std::size_t room = width - std::min(width, Ellipsis.size());
  return name.substr(0, startOfCharacter(room - room / 4, -1)) + std::string(Ellipsis) +
         name.substr(startOfCharacter(name.size() - room / 4, 1));
}

} // namespace

std::string demangled(std::string_view symbol) {
  return Symbol(symbol).signature().value_or(std::string(symbol));
}

std::string qualifiedName(std::string_view symbol) {
  return Symbol(symbol).name({}).value_or(std::string(symbol));
}

std::string shortName(std::string_view symbol, std::size_t width) {
  const Symbol parsed(symbol);
  std::optional<std::string> name;
  for (const Detail detail : {Detail{}, Detail{false}, Detail{false, 2}, Detail{false, 1}}) {
    name = parsed.name(detail);
    if (name && name->size() <= width)
      return *name;
  }
  return name ? withoutMiddle(*name, width) : std::string(symbol);
}

} // namespace wavelens
