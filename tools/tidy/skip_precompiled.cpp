// A plugin for clang-tidy that keeps its walks over the whole syntax tree out of the precompiled header.
//
// That header holds only system headers, in which clang-tidy reports nothing. Some checks walk them all the
// same, and loading them for that takes as long as parsing them. A check still sees every declaration that
// our code refers to. clangd runs clang-tidy's checks in the same way.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace {

class ScopeSetter : public clang::ASTConsumer {
public:
  /// Functions made from the header's templates are kept, since checks follow arguments into their bodies.
  void HandleCXXImplicitFunctionInstantiation(clang::FunctionDecl* function) override {
    if (const clang::FunctionDecl* pattern = function->getTemplateInstantiationPattern();
        pattern && pattern->isFromASTFile())
      scope_.push_back(function);
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    for (clang::Decl* declaration : context.getTranslationUnitDecl()->noload_decls())
      if (!declaration->isFromASTFile())
        scope_.push_back(declaration);
    context.setTraversalScope(scope_);
  }

private:
  std::vector<clang::Decl*> scope_;
};

class Action : public clang::PluginASTAction {
public:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&, llvm::StringRef) override {
    return std::make_unique<ScopeSetter>();
  }
  bool ParseArgs(const clang::CompilerInstance&, const std::vector<std::string>&) override { return true; }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<Action> Registration("skip-precompiled", "");

} // namespace
