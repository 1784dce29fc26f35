// The cycles of each block and the stall of each instruction: a listener that books each span where it falls.
#include "cycles/runner.h"

namespace wavelens::cycles {
namespace {

class Books : public Listener {
public:
  explicit Books(Profile& profile) : profile_(profile) {}

  /// Each block of this loop will run so many times.
  void open(LoopIndex loop, unsigned runs) {
    loop_ = loop;
    share_ = 1.0 / runs;
  }

  void onBlock(BlockIndex block, bool isInner) override { block_ = isInner ? NoBlock : block; }
  void onIssue(const Span& span, const Cost& /*cost*/) override { onBusy(span); }

  void onBusy(const Span& span) override {
    if (block_ != NoBlock)
      profile_.blocks[block_].cycles += share_ * (span.end - span.start);
  }

  void onStall(const Span& span, Cause cause, InstructionId waitsFor) override {
    onBusy(span);
    if (block_ == NoBlock || span.exposed() == 0)
      return;
    profile_.blocks[block_].stallCycles += share_ * span.exposed();
    Entry& entry = stalls_[{span.instruction, block_}];
    const double cycles = entry.stall.cycles + share_ * span.exposed();
    if (span.exposed() > entry.longest)
      entry = {{span.instruction, 0, cause, waitsFor, loop_}, span.exposed()};
    entry.stall.cycles = cycles;
  }

  /// Of the copies of a subroutine's instruction, the one that stalls longest counts.
  void close() {
    std::vector<InstructionStall>& stalls = profile_.stalls;
    for (const auto& [place, entry] : stalls_)
      if (stalls.empty() || stalls.back().instruction != entry.stall.instruction)
        stalls.push_back(entry.stall);
      else if (entry.stall.cycles > stalls.back().cycles)
        stalls.back() = entry.stall;
  }

private:
  struct Entry {
    InstructionStall stall;
    Cycles longest = 0;
  };

  Profile& profile_;
  std::map<std::pair<InstructionId, BlockIndex>, Entry> stalls_;
  LoopIndex loop_ = NoLoop;
  BlockIndex block_ = NoBlock;
  double share_ = 1;
};

Profile makeProfile(const Function& function) {
  Profile profile;
  if (function.first == function.end || !isModelled(function))
    return profile;
  profile.blocks.resize(graphOf(function).blocks.size());
  const std::vector<Loop>& loops = loopsOf(function);
  Books books(profile);
  const auto book = [&](LoopIndex loop) {
    for (const Node& node : regionsOf(function)[loop].nodes)
      if (node.inner == NoLoop)
        profile.blocks[node.block] = {.loop = loop, .isOnWay = node.isOnWay};
    Runner runner(function, loop, loops);
    const unsigned period = runner.settle();
    books.open(loop, 1);
    runner.runOtherBlocks(books);
    books.open(loop, period);
    for (unsigned trip = 0; trip < period; ++trip)
      runner.runWay(books);
    return runner;
  };
  for (LoopIndex loop = 0; loop < loops.size(); ++loop)
    book(loop);
  const Runner outside = book(NoLoop);
  profile.cycles = outside.pipeline().now();
  profile.caveats = outside.caveats();
  books.close();
  return profile;
}

} // namespace

const InstructionStall* Profile::stallAt(InstructionId id) const {
  const auto found = std::ranges::lower_bound(stalls, id, {}, &InstructionStall::instruction);
  return found != stalls.end() && found->instruction == id ? &*found : nullptr;
}

const Profile& profileOf(const Function& function) {
  return function.results.get("stalls", [&] { return makeProfile(function); });
}

} // namespace wavelens::cycles
