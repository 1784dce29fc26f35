#include "engine/unstated_features.h"

#include "backend/assembly/assemble.h"
#include "target/newer_llvm.h"
#include "text/strings.h"

namespace wavelens {
namespace {

/// A file with up to this many errors is read to its end at the first try, as one that is being typed in is.
constexpr std::uint64_t FewMisfits = 32;

bool statesWave32(const Setting& setting) {
  return (setting.key == ".amdhsa_wavefront_size32" && setting.number == 1) ||
         (setting.key == ".wavefront_size" && setting.number == 32) ||
         std::ranges::any_of(setting.children, statesWave32);
}

bool declaresWave32(const Program& program) {
  return std::ranges::any_of(program.declarations, [](const Declaration& d) { return statesWave32(d.root); });
}

} // namespace

bool hasBothWaveSizes(const Gpu& gpu) { return gpu.hasWave32 && gpu.hasWave64; }

Reading readWithUnstatedFeatures(Job job) {
  const Gpu& gpu = Gpu::of(job.target);
  Attempt best = tryAssembling(job, FewMisfits);
  // Later releases take v0.l and v0.h on GFX12 without being asked.
  if ((!best.program || best.misfits > 0) && gpu.has("true16") && !gpu.has("real-true16") &&
      !contains(job.target.features, "real-true16") && isFromNewerLlvm(job.file->text())) {
    Job changed = job;
    changed.target.features += concat(job.target.features.empty() ? "" : ",", "+real-true16");
    if (Attempt other = tryAssembling(changed, best.program ? best.misfits - 1 : FewMisfits); other.program) {
      best = std::move(other);
      job.target = changed.target;
    }
  }
  Target target = job.target;
  const auto tryWith = [&](std::string_view feature) {
    // After a limit or a crash, another try would only take as long again.
    if (best.program && (best.misfits == 0 || best.wasStopped))
      return;
    Job changed = job;
    changed.target.features = concat(target.features, target.features.empty() ? "" : ",", feature);
    Attempt other = tryAssembling(changed, best.program ? std::optional(best.misfits - 1) : std::nullopt);
    if (!other.program)
      return;
    if (!best.program)
      best = tryAssembling(job, other.misfits);
    const bool isContradicted =
        contains(feature, "wavefrontsize") &&
        (declaresWave32(*other.program) || (best.program && declaresWave32(*best.program)));
    if (!isContradicted && (!best.program || best.wasStopped || other.misfits < best.misfits)) {
      best = std::move(other);
      target = changed.target;
    }
  };
  if (hasBothWaveSizes(gpu) && !contains(target.features, "wavefrontsize"))
    tryWith("+wavefrontsize64");
  // A target id in the file states XNACK even by leaving it out.
  if (gpu.has("xnack-support") && !contains(target.features, "xnack") && best.statedTarget.empty())
    tryWith("-xnack");
  Reading reading{target, best.program ? std::move(*best.program) : assemble(job)};
  // The user's own build needs them too.
  if (target != job.target)
    reading.program->diagnostics.push_back(
        {"target-unknown", Severity::Information, job.file->lineRange(0),
         concat("the file does not assemble with the defaults of ", target.cpu, ", so it is read with ",
                target.features, "; to state that, add the comment '; wavelens: --mattr=", target.features,
                "'")});
  return reading;
}

} // namespace wavelens
