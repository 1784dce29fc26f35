// Every way of declaring too little scratch.
#include "checks/checks.h"

#include "analysis/stack.h"
#include "analysis/values.h"
#include "fixes/setting_edits.h"
#include "target/resources.h"
#include "text/strings.h"

#include <map>

namespace wavelens {
namespace {

using Kind = Declaration::Kind;

class StackCheck {
public:
  explicit StackCheck(const Checker& checker)
      : checker_(checker), function_(checker.function), stack_(stackOf(function_)),
        declared_(function_.declared), need_(stack_.backendStackSize.value_or(0)),
        limit_(mostScratchPerWave(*function_.gpu) / function_.waveSize) {}

  void overLimit() const {
    const std::uint64_t stated = function_.compiled ? 0 : declared_.scratchSize.primary.value;
    if (std::max(need_, stated) <= limit_ || !function_.isEntryPoint())
      return;
    const auto isOnName = [&](const Diagnostic& d) {
      return d.severity == Severity::Error && d.range == function_.site.range;
    };
    // The code generator has said so already.
    if (function_.compiled && std::ranges::any_of(checker_.program.diagnostics, isOnName))
      return;
    const std::string demand =
        need_ > limit_ ? needs() : concat(function_.name, " declares ", stated, " bytes of scratch per lane");
    checker_.warn(function_.site,
                  concat(demand, ", but ", function_.gpu->name, " can give a wave of ", function_.waveSize,
                         " at most ", limit_, " per lane; shrink the frames or move data to global memory"));
  }

  void scratchSize() const {
    const Stated stated = statedScratch();
    const bool isDeclared = declared_.descriptor || declared_.metadata || stated;
    const bool isBroken = declared_.descriptor ? declared_.descriptorIsBroken : declared_.metadataIsBroken;
    if (!isAllocated() || !isDeclared || isBroken || (!stated && hasUnreadableSize()))
      return;
    if (stated.value == 0 && need_ == 0 && usesScratchSomewhere()) {
      Diagnostic& found = checker_.warn(
          stated ? stated.setting->valueSite : ownSite(),
          concat(function_.name, " uses scratch at an offset that is not fixed, and declares none; set ",
                 scratchKey(), " to cover the highest offset"));
      checker_.relate(found, checker_.siteOf(valuesOf(function_).accesses.front().instruction),
                      "scratch is used here");
    } else if (stated.value < need_ && stated.value < fixedNeed()) {
      const std::string key = stated ? keyOf(stated) : std::string(scratchKey());
      Diagnostic& found = checker_.warn(stated ? stated.setting->valueSite : ownSite(),
                                        concat(needs(), ", but ", key,
                                               stated ? concat(" gives ", stated.value) : " is not set",
                                               "; declare ", *stack_.scratchSize));
      explain(found);
      offerSizes(found, concat("Declare ", *stack_.scratchSize, " bytes of scratch"));
    } else if (isDisabled()) {
      const Stated flag = declared_.scratchEnabled;
      Diagnostic& found =
          checker_.warn(stated ? stated.setting->valueSite : ownSite(),
                        concat(need_ > 0 ? needs() : concat(function_.name, " uses scratch"),
                               " and declares ", stated.value, ", but scratch is not enabled; set ",
                               flag && flag.width == 0 ? flag.setting->key : std::string(enableKey())));
      if (flag)
        checker_.relate(found, flag.setting->valueSite, "scratch is turned off here");
      explain(found);
      offerSizes(found, "Enable scratch");
    }
  }

  void backendStackSize() const {
    const Stated stated = declared_.backendStackSize;
    if (!stated || stated.value >= need_ || declared_.metadataIsBroken ||
        (function_.isEntryPoint() && need_ > limit_))
      return;
    const bool hasOlderMeaning =
        !function_.isEntryPoint() && declared_.frameSize && declared_.frameSize.value == stated.value;
    Diagnostic& found = checker_.warn(
        stated.setting->valueSite,
        concat(needs(), ", but .backend_stack_size is ", stated.value,
               hasOlderMeaning ? ", the own frame alone, as LLVM 22 writes it" : "", "; declare ", need_));
    found.severity = hasOlderMeaning ? Severity::Information : Severity::Warning;
    explain(found);
    offerSizes(found, concat("Set .backend_stack_size to ", need_));
  }

  void missingBackendStackSize() const {
    if (!isAllocated() || !declared_.pipeline || declared_.metadata->find(".backend_stack_size") ||
        declared_.metadataIsBroken)
      return;
    const Function* largest = largestOfPipeline();
    const std::uint64_t allocated = largest ? largest->declared.backendStackSize.value : 0;
    const std::string source =
        largest ? concat("the largest in the pipeline is ", allocated, " (", largest->name, ')')
                : "nothing in the pipeline has one";
    Diagnostic& found = checker_.warn(
        declared_.metadata->keySite,
        need_ > allocated
            ? concat(needs(), " and has no .backend_stack_size; drivers size scratch from that key, and ",
                     source, "; declare ", need_)
            : concat(function_.name, " has no .backend_stack_size, which does no harm yet: it needs ", need_,
                     ", and ", source));
    found.severity = need_ > allocated ? Severity::Warning : Severity::Hint;
    explain(found);
    SettingEdits edits(checker_.program);
    edits.add(*declared_.metadata, ".backend_stack_size", inMetadataStyle(need_));
    raiseScratch(edits);
    edits.offer(found, concat("Add .backend_stack_size: ", need_));
  }

  void dynamicStack() const {
    const Declaration* descriptor = declared_.descriptor;
    const unsigned version = checker_.program.codeObjectVersion;
    if (!isAllocated() || !descriptor || descriptor->kind == Kind::Config || declared_.descriptorIsBroken ||
        (descriptor->kind == Kind::Descriptor && version != 0 && version < 5))
      return;
    const std::string_view key =
        descriptor->kind == Kind::Descriptor ? ".amdhsa_uses_dynamic_stack" : "is_dynamic_callstack";
    const Stated flag = declared_.dynamicStack.primary;
    // After code that we could not read, a call may only seem to be indirect.
    const auto cause = std::ranges::find_if(stack_.unbounded, [&](const Unbounded& u) {
      return u.isDynamic() && graphOf(function_.analysis->functions[u.function]).isComplete;
    });
    if (cause == stack_.unbounded.end() || flag.value != 0 || (!flag && descriptor->root.find(key)))
      return;
    Diagnostic& found =
        checker_.warn(flag ? flag.setting->valueSite : descriptor->site,
                      concat("the stack of ", function_.name, " has no fixed bound because of ",
                             describeCause(*function_.analysis, *cause), ": it needs at least ", need_,
                             " bytes (", describeDeepestPath(function_), ") and declares ",
                             statedScratch().value, "; set ", key, " to 1 so that the runtime adds to that"));
    found.dependsOnGpu = false;
    checker_.relate(found, cause->site, "this makes the stack unbounded");
    SettingEdits edits(checker_.program);
    edits.setOrAdd(flag, *descriptor, key, 1);
    if (declared_.dynamicStack.metadata)
      edits.set(declared_.dynamicStack.metadata, 1);
    else if (declared_.metadata)
      edits.add(*declared_.metadata, ".uses_dynamic_stack", "true");
    edits.offer(found, "Declare a dynamic stack");
  }

private:
  /// No declaration can put right a stack that is over the limit.
  bool isAllocated() const { return function_.isEntryPoint() && need_ <= limit_; }

  /// The function with the largest `.backend_stack_size`, or null.
  const Function* largestOfPipeline() const {
    const auto& byPipeline = function_.analysis->results.get("declared stacks", [&] {
      std::map<const Setting*, const Function*> all;
      for (const Function& other : function_.analysis->functions) {
        const Function*& largest = all[other.declared.pipeline];
        const Stated stated = other.declared.backendStackSize;
        if (stated && (!largest || largest->declared.backendStackSize.value < stated.value))
          largest = &other;
      }
      return all;
    });
    return byPipeline.at(declared_.pipeline);
  }

  std::string needs() const {
    return concat(function_.name, " needs ", stack_.unbounded.empty() ? "" : "at least ", need_,
                  " bytes of scratch per lane",
                  stack_.deepestCall ? concat(" (", describeDeepestPath(function_), ')') : "");
  }

  /// A compiler that states no frame has been given a pointer, and knows best what it points to.
  bool usesScratchSomewhere() const {
    return !valuesOf(function_).accesses.empty() && stack_.source == StackFigures::Source::Instructions &&
           declared_.dynamicStack.primary.value == 0 && (declared_.descriptor || declared_.metadata);
  }

  /// With a dynamic stack, the runtime adds room for allocas, for recursion and for unknown callees, their
  /// arguments included.
  std::uint64_t fixedNeed() const {
    if (declared_.dynamicStack.primary.value == 0)
      return need_;
    std::uint64_t need = 0;
    for (const Function* step : deepestPath(function_, function_.analysis->functions.size())) {
      need += stackOf(*step).fixedFrameSize;
      if (!stackOf(*step).pathInCycle.empty())
        break;
    }
    return need;
  }

  void explain(Diagnostic& found) const {
    if (stack_.provedBy != NoInstruction)
      checker_.relate(found, checker_.siteOf(stack_.provedBy),
                      concat("this takes the frame to ", *stack_.frameSize, " bytes"));
    if (stack_.deepestCall)
      checker_.relate(found, callsOf(function_)[*stack_.deepestCall].site, "the deepest call");
  }

  bool isKind(Kind kind) const { return declared_.descriptor && declared_.descriptor->kind == kind; }
  Site ownSite() const {
    return declared_.descriptor ? declared_.descriptor->site : declared_.metadata->keySite;
  }

  Stated statedScratch() const {
    return declared_.scratchSize.primary || declared_.descriptor ? declared_.scratchSize.primary
                                                                 : declared_.scratchSize.metadata;
  }

  std::string_view scratchKey() const {
    if (!declared_.descriptor)
      return declared_.pipeline ? ".scratch_memory_size" : ".private_segment_fixed_size";
    if (isKind(Kind::Config))
      return function_.stage == Stage::Cs ? "COMPUTE_TMPRING_SIZE" : "SPI_TMPRING_SIZE";
    return isKind(Kind::Descriptor) ? ".amdhsa_private_segment_fixed_size"
                                    : "workitem_private_segment_byte_size";
  }

  std::string keyOf(const Stated& stated) const {
    if (parseInteger(stated.setting->key))
      return isKind(Kind::Config) ? std::string(scratchKey()) : "the stage's scratch size";
    return stated.setting->key;
  }

  std::string_view enableKey() const {
    if (isKind(Kind::KernelCode))
      return "enable_sgpr_private_segment_wave_byte_offset";
    if (!isKind(Kind::Descriptor))
      return "SCRATCH_EN, bit 0 of the second resource register";
    return function_.gpu->architectedScratch ? ".amdhsa_enable_private_segment"
                                             : ".amdhsa_system_sgpr_private_segment_wavefront_offset";
  }

  /// The key is there, with an expression that has no value.
  bool hasUnreadableSize() const {
    if (isKind(Kind::Config))
      return std::ranges::any_of(declared_.descriptor->root.children,
                                 [](const Setting& pair) { return !pair.number; });
    return (declared_.descriptor ? declared_.descriptor->root : *declared_.metadata).find(scratchKey()) !=
           nullptr;
  }

  bool isDisabled() const {
    if ((need_ == 0 && !usesScratchSomewhere()) || declared_.scratchEnabled.value != 0)
      return false;
    const bool isOffByDefault =
        (isKind(Kind::Descriptor) || isKind(Kind::KernelCode)) && entryStateOf(function_).isComplete;
    return declared_.scratchEnabled || (isOffByDefault && !declared_.descriptor->root.find(enableKey()));
  }

  std::string inMetadataStyle(std::uint64_t value) const {
    const auto model =
        std::ranges::find_if(declared_.metadata->children, [](const Setting& s) { return s.number > 1; });
    return model == declared_.metadata->children.end() ? std::to_string(value)
                                                       : spelledLike(model->text, value);
  }

  void raiseScratch(SettingEdits& edits) const {
    if (!function_.isEntryPoint())
      return;
    const Stated stated = statedScratch();
    const std::uint64_t size = stated.value < need_ ? *stack_.scratchSize : stated.value;
    if (stated)
      edits.set(stated, size);
    else if (declared_.descriptor)
      edits.add(*declared_.descriptor, scratchKey(), size);
    else if (size > 0)
      edits.add(*declared_.metadata, scratchKey(), inMetadataStyle(size));
    edits.set(declared_.scratchSize.metadata, size);
    if (!isDisabled())
      return;
    if (declared_.scratchEnabled)
      edits.set(declared_.scratchEnabled, 1);
    else
      edits.add(*declared_.descriptor, enableKey(), 1);
    // That preloads a wave offset, which the code may not be using.
    if (!function_.gpu->architectedScratch)
      edits.distrust();
  }

  /// PAL states the need twice, and a fix of one leaves no warning on the other.
  void offerSizes(Diagnostic& found, std::string title) const {
    SettingEdits edits(checker_.program);
    raiseScratch(edits);
    edits.raise(declared_.backendStackSize, need_);
    edits.offer(found, std::move(title));
  }

  const Checker& checker_;
  const Function& function_;
  const StackFigures& stack_;
  const Declared& declared_;
  std::uint64_t need_;
  std::uint64_t limit_;
};

} // namespace

void checkScratchLimit(const Checker& checker) { StackCheck(checker).overLimit(); }
void checkBackendStackSize(const Checker& checker) { StackCheck(checker).backendStackSize(); }
void checkScratchSize(const Checker& checker) { StackCheck(checker).scratchSize(); }
void checkBackendStackMissing(const Checker& checker) { StackCheck(checker).missingBackendStackSize(); }
void checkDynamicStack(const Checker& checker) { StackCheck(checker).dynamicStack(); }

} // namespace wavelens
