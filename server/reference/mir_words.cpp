// The pseudo-instructions, operand flags and YAML keys of MIR.
#include "reference/glossary.h"

namespace wavelens::reference {
namespace {

constexpr Term OpcodeTerms[]{
    {"COPY", "Copies a register; it becomes moves, or nothing."},
    {"PHI G_PHI", "Takes the value that goes with the block from which control came."},
    {"IMPLICIT_DEF G_IMPLICIT_DEF", "Defines a register with no particular value, and emits nothing."},
    {"KILL", "Marks a change in which registers are live, and emits nothing."},
    {"REG_SEQUENCE", "Builds a wide register from pairs of a register and a sub-register index."},
    {"INSERT_SUBREG EXTRACT_SUBREG SUBREG_TO_REG", "Moves a value into or out of a part of a wide register."},
    {"BUNDLE", "Heads instructions that stay together."},
    {"INLINEASM", "Inline assembly, with a flag word before each group of operands."},
    {"DBG CFI_INSTRUCTION", "Information for debuggers; it emits no code."},
    {"ADJCALLSTACKUP ADJCALLSTACKDOWN", "Brackets a call with the size of its outgoing stack arguments."},
    {"SI_CALL G_SI_CALL", "Calls a function; it becomes s_swappc_b64."},
    {"SI_TCRETURN", "A tail call; it becomes s_setpc_b64."},
    {"SI_CS_CHAIN_TC SI_TCRETURN_CHAIN", "Jumps to a chain function, which reuses this stack."},
    {"SI_RETURN", "Returns to the address in s[30:31]."},
    {"SI_RETURN_TO_EPILOG", "Ends a shader by running on into an epilogue that the driver appends."},
    {"SI_PC_ADD_REL_OFFSET", "Computes a symbol's address from the program counter."},
    {"SI_IF SI_ELSE SI_END_CF SI_LOOP SI_IF_BREAK",
     "Divergent control flow; it becomes changes of EXEC and branches."},
    {"SI_SPILL SI_RESTORE SI_BLOCK_SPILL",
     "Saves or restores registers, in a stack slot or in lanes of a VGPR."},
    {"SI_INDIRECT V_INDIRECT_REG S_INDIRECT_REG",
     "Reads or writes the element of a wide register that an index picks."},
    {"SI_KILL SI_DEMOTE SI_EARLY_TERMINATE", "Turns off the lanes of discarded pixels."},
    {"SI_INIT_EXEC SI_INIT_WHOLE_WAVE SI_INIT_M0", "Sets up EXEC or M0."},
    {"SI_WHOLE_WAVE_FUNC",
     "Turns all lanes on at the start of a whole-wave function, or restores them at its end."},
    {"WQM SOFT_WQM STRICT_WQM ENTER_STRICT_WQM EXIT_STRICT_WQM",
     "Marks what is computed with whole quads of pixels on."},
    {"STRICT_WWM ENTER_STRICT_WWM EXIT_STRICT_WWM WWM_COPY", "Marks what is computed with all lanes on."},
    {"V_SET_INACTIVE", "Gives the inactive lanes of a register a value."},
    {"SCHED_BARRIER SCHED_GROUP_BARRIER IGLP_OPT WAVE_BARRIER",
     "Constrains the scheduler, and emits nothing."},
    {"ATOMIC_FENCE G_FENCE", "Orders memory accesses; it becomes waits and cache operations."},
    {"G_AMDGPU", "A GlobalISel operation of this target, before instruction selection."},
    {"G", "A generic GlobalISel operation, before instruction selection."},
};

constexpr Term FlagTerms[]{
    {"implicit", "The instruction reads this register without naming it."},
    {"implicit-def", "The instruction writes this register without naming it."},
    {"killed", "This is the value's last use."},
    {"dead", "Nothing reads this result."},
    {"undef", "The value does not matter; on a sub-register's definition, the other parts hold nothing."},
    {"renamable", "A later pass may choose another register."},
    {"early-clobber",
     "The result is written before the sources are read, so it may share no register with them."},
    {"internal", "The value comes from within this bundle."},
    {"frame-setup frame-destroy", "The instruction belongs to the prologue, or to the epilogue."},
    {"nofpexcept", "The instruction raises no floating-point exception."},
    {"liveins", "The physical registers that hold a value when the block starts."},
    {"successors", "The blocks that control may go on to, with their probabilities."},
};

constexpr Term FunctionTerms[]{
    {"name", "The function's name; that of a function in the embedded IR, if there is any."},
    {"alignment", "The alignment of the code, in bytes."},
    {"tracksRegLiveness", "Live-in lists and kill flags are right, and the verifier checks them."},
    {"legalized regBankSelected selected failedISel", "How far GlobalISel has come."},
    {"isSSA noPhis noVRegs", "A property that the passes so far have given the function."},
    {"registers", "The virtual registers, with their classes."},
    {"liveins", "The physical registers that hold a value on entry."},
    {"frameInfo", "What is known about the frame."},
    {"stack", "The objects in the frame: locals and spill slots."},
    {"fixedStack", "The objects at fixed offsets, such as arguments on the stack."},
    {"machineFunctionInfo", "What the AMDGPU backend keeps about the function."},
    {"body", "The blocks and their instructions."},
};

constexpr Term InfoTerms[]{
    {"explicitKernArgSize", "The size of the kernel's own arguments, in bytes."},
    {"maxKernArgAlign", "The largest alignment among the kernel's arguments."},
    {"ldsSize gdsSize", "The bytes of LDS, or of GDS, in use."},
    {"dynLDSAlign", "The alignment of the LDS that the launch adds."},
    {"isEntryFunction", "The function is a kernel or a shader's entry point, so it sets scratch up itself."},
    {"isChainFunction", "The function is reached by llvm.amdgcn.cs.chain."},
    {"isWholeWaveFunction", "The function runs with all lanes on."},
    {"noSignedZerosFPMath", "The sign of a zero does not matter."},
    {"memoryBound", "The function mostly waits for memory."},
    {"waveLimiter", "The kernel would run better with fewer waves."},
    {"hasSpilledSGPRs hasSpilledVGPRs", "Such registers have been spilled."},
    {"numWaveDispatchSGPRs numWaveDispatchVGPRs", "Such registers that the hardware preloads."},
    {"numKernargPreloadSGPRs", "The SGPRs that are preloaded with kernel arguments."},
    {"scratchRSrcReg",
     "The four SGPRs of the scratch buffer descriptor (SRSRC). Frame lowering moves only the reserved "
     "placeholder; any other choice is taken unchecked, even over the GIT pointer."},
    {"frameOffsetReg", "The frame pointer, usually $sgpr33."},
    {"stackPtrOffsetReg", "The stack pointer, usually $sgpr32."},
    {"bytesInStackArgArea", "The size of the arguments that arrive on the stack."},
    {"returnsVoid", "The function returns no value."},
    {"argumentInfo", "Where each preloaded input arrives."},
    {"psInputAddr", "The pixel inputs that have VGPRs set aside, one bit each."},
    {"psInputEnable", "The pixel inputs that the hardware computes, one bit each."},
    {"maxMemoryClusterDWords", "The most words that neighbouring loads are clustered up to."},
    {"mode", "The floating-point mode on entry."},
    {"highBitsOf32BitAddress", "The high half of the addresses in address space 6."},
    {"occupancy", "The waves for each SIMD that the scheduler aims at."},
    {"spillPhysVGPRs", "The VGPRs whose lanes hold spilled SGPRs."},
    {"wwmReservedRegs", "The VGPRs whose inactive lanes hold values too."},
    {"scavengeFI", "The stack slot for freeing a register in an emergency."},
    {"vgprForAGPRCopy", "The VGPR through which one AGPR is copied to another."},
    {"sgprForEXECCopy", "Where EXEC is kept during a whole-wave spill."},
    {"longBranchReservedReg", "The SGPRs that are set aside for long branches."},
    {"hasInitWholeWave", "The function calls llvm.amdgcn.init.whole.wave."},
    {"dynamicVGPRBlockSize", "The VGPRs of one block in dynamic-VGPR mode; 0 for off."},
    {"scratchReservedForDynamicVGPRs",
     "The scratch below the frame in which a context switch saves dynamic VGPRs."},
};

constexpr Term ArgumentTerms[]{
    {"privateSegmentBuffer", "The scratch buffer descriptor (SRSRC)."},
    {"dispatchPtr", "The address of the dispatch packet."},
    {"queuePtr", "The address of the queue."},
    {"kernargSegmentPtr", "The address of the kernel arguments."},
    {"dispatchID", "The number of the dispatch."},
    {"flatScratchInit", "What FLAT_SCRATCH is set up from."},
    {"privateSegmentSize", "The size of each lane's scratch."},
    {"firstKernArgPreloadReg", "The first SGPR that is preloaded with a kernel argument."},
    {"workGroupIDX workGroupIDY workGroupIDZ", "The workgroup's id in this dimension."},
    {"workGroupInfo", "The wave's place in its workgroup."},
    {"LDSKernelId", "The kernel's number, by which functions find its LDS variables."},
    {"privateSegmentWaveByteOffset", "The wave offset: where this wave's scratch starts."},
    {"implicitArgPtr", "The address of the hidden arguments."},
    {"implicitBufferPtr", "The address of Mesa's table of descriptors."},
    {"workItemIDX workItemIDY workItemIDZ", "The work-item's id in this dimension."},
};

constexpr Term ModeTerms[]{
    {"ieee", "Signalling NaNs are quieted."},
    {"dx10-clamp", "Clamping turns a NaN into 0."},
    {"fp32-input-denormals fp64-fp16-input-denormals", "Denormal sources of this width are kept."},
    {"fp32-output-denormals fp64-fp16-output-denormals", "Denormal results of this width are kept."},
};

constexpr Term FrameTerms[]{
    {"stackSize", "The frame's size in bytes, once it is laid out."},
    {"maxAlignment", "The largest alignment among the frame's objects."},
    {"hasCalls hasTailCall", "The function makes such calls."},
    {"adjustsStack", "The function moves the stack pointer for its calls."},
    {"maxCallFrameSize", "The most bytes of outgoing arguments."},
    {"localFrameSize", "The size of the locals that were laid out ahead of the rest."},
    {"isFrameAddressTaken isReturnAddressTaken", "The function asks for this address."},
    {"isCalleeSavedInfoValid", "The registers to save have been chosen."},
};

constexpr Term ObjectTerms[]{
    {"id", "The number by which operands refer to the object."},
    {"name", "The alloca in the IR that the object stands for."},
    {"type", "default, spill-slot or variable-sized."},
    {"offset", "Where the object lies in the frame, in bytes, once it is laid out."},
    {"size", "The object's size in bytes for each lane."},
    {"alignment", "The object's alignment in bytes."},
    {"stack-id", "default for scratch, or sgpr-spill for lanes of a VGPR."},
    {"callee-saved-register", "The register that is saved here."},
    {"local-offset", "Where the object lies among the locals that were laid out ahead."},
};

constexpr Term RegisterTerms[]{
    {"id", "The virtual register's number."},
    {"class", "Its register class or bank."},
    {"preferred-register", "The register that the allocator should try first."},
};

} // namespace

constinit const Glossary PseudoOpcodes{OpcodeTerms};
constinit const Glossary MirFlags{FlagTerms};

const Glossary* mirKeysUnder(std::string_view parent) {
  static constexpr std::pair<std::string_view, Glossary> Maps[]{
      {"", FunctionTerms},         {"machineFunctionInfo", InfoTerms}, {"argumentInfo", ArgumentTerms},
      {"mode", ModeTerms},         {"frameInfo", FrameTerms},          {"stack", ObjectTerms},
      {"fixedStack", ObjectTerms}, {"registers", RegisterTerms}};
  for (const auto& [name, keys] : Maps)
    if (name == parent)
      return &keys;
  return nullptr;
}

} // namespace wavelens::reference
