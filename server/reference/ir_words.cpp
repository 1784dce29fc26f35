// The instructions, keywords, attributes and address spaces of IR, as far as AMDGPU code meets them.
#include "reference/glossary.h"

namespace wavelens::reference {
namespace {

constexpr Term InstructionTerms[]{
    {"ret", "Returns from the function, perhaps with a value."},
    {"br", "Jumps to a block, or to one of two by a condition."},
    {"switch", "Jumps to the block that goes with an integer's value."},
    {"indirectbr", "Jumps to a block by its address."},
    {"unreachable", "Says that control never gets here."},
    {"call", "Calls a function or an intrinsic."},
    {"invoke callbr", "Calls a function that may go on at another block."},
    {"phi", "Takes the value that goes with the block from which control came."},
    {"select", "Takes one of two values by a condition."},
    {"freeze", "Turns poison into some fixed value."},
    {"add fadd", "Adds two values."},
    {"sub fsub", "Subtracts the second value from the first."},
    {"mul fmul", "Multiplies two values."},
    {"udiv sdiv", "Divides integers. The GPU has no instruction for it, so it becomes a long sequence."},
    {"urem srem frem", "Takes the remainder of a division."},
    {"fdiv", "Divides floats."},
    {"fneg", "Flips a float's sign."},
    {"shl", "Shifts left."},
    {"lshr", "Shifts right, filling with zeros."},
    {"ashr", "Shifts right, keeping the sign."},
    {"and or xor", "A bitwise operation."},
    {"icmp", "Compares integers or pointers."},
    {"fcmp", "Compares floats; an ordered test fails on NaN, and an unordered one holds."},
    {"alloca", "Reserves room in the frame, in address space 5. What is not promoted to registers or LDS "
               "costs scratch."},
    {"load", "Reads memory."},
    {"store", "Writes memory."},
    {"getelementptr", "Computes the address of an element or a field; it reads no memory."},
    {"atomicrmw", "Changes memory atomically, and gives the old value."},
    {"cmpxchg", "Replaces a value in memory atomically if it equals a comparand."},
    {"fence", "Orders memory accesses within a scope."},
    {"trunc fptrunc", "Converts to a narrower type."},
    {"zext", "Widens an integer with zeros."},
    {"sext", "Widens an integer with its sign."},
    {"fpext", "Converts to a wider float."},
    {"fptoui fptosi", "Converts a float to an integer, rounding toward zero."},
    {"uitofp sitofp", "Converts an integer to a float."},
    {"ptrtoint ptrtoaddr inttoptr", "Converts between a pointer and an integer."},
    {"bitcast", "Reads the same bits as another type."},
    {"addrspacecast", "Converts a pointer to another address space."},
    {"extractelement insertelement", "Reads or replaces one element of a vector."},
    {"shufflevector", "Builds a vector from elements of two others."},
    {"extractvalue insertvalue", "Reads or replaces one member of a struct or an array."},
    {"va_arg", "Takes the next variadic argument."},
};

constexpr Term KeywordTerms[]{
    {"define", "Starts a function with a body."},
    {"declare", "Declares a function that is defined elsewhere."},
    {"attributes", "Defines a group of attributes that functions and calls refer to by its number."},
    {"addrspace", "The address space of a pointer or a variable."},
    {"inreg", "The argument is the same in all lanes and arrives in SGPRs."},
    {"byval", "The callee gets its own copy of the pointee, on the stack."},
    {"byref", "The pointee is the argument; in a kernel it lies among the kernel arguments."},
    {"sret", "The callee writes its result through this pointer."},
    {"noalias", "No other pointer reaches this memory during the call."},
    {"noundef", "The value is never undef or poison."},
    {"immarg", "The argument must be a constant."},
    {"align", "The address is a multiple of this many bytes."},
    {"alignstack", "The frame is aligned to this many bytes."},
    {"volatile", "The access is neither removed nor merged."},
    {"syncscope", "Who takes part in the ordering: wavefront, workgroup, agent, or by default the system."},
    {"convergent", "The lanes that run the call together matter, so it may not move across branches."},
    {"norecurse",
     "The function never reaches itself. Without it, LLVM assumes that a callee's stack has no bound."},
    {"noinline", "The function is never inlined."},
    {"alwaysinline", "The function is inlined wherever that can be done."},
    {"optnone", "The function is not optimised."},
    {"nounwind", "The function throws no exception."},
    {"noreturn", "The function never returns."},
    {"willreturn", "The function always returns."},
    {"readonly readnone writeonly memory", "Limits the memory that is read or written."},
    {"tail musttail", "The call may, or must, reuse the caller's frame."},
    {"inbounds", "The address stays within its object."},
    {"nuw nsw", "The result is poison if it wraps, as an unsigned or as a signed number."},
    {"internal private", "The name is not visible outside the module."},
    {"poison undef", "A value that may be anything."},
    {"zeroinitializer null", "All zeros."},
};

constexpr Term TypeTerms[]{
    {"void", "No value."},
    {"i1", "A truth value; a divergent one is a lane mask."},
    {"i8 i16 i32 i64 i128", "An integer of this many bits."},
    {"half", "A 16-bit float."},
    {"bfloat", "A 16-bit float with the exponent of a 32-bit one."},
    {"float", "A 32-bit float."},
    {"double", "A 64-bit float."},
    {"ptr", "A pointer; a flat one unless an address space follows."},
    {"label", "A basic block."},
};

constexpr Term ConventionTerms[]{
    {"amdgpu_kernel", "A kernel: an entry point that a runtime launches, with its arguments in memory."},
    {"amdgpu_cs", "The entry point of the compute stage."},
    {"amdgpu_ps", "The entry point of the pixel stage."},
    {"amdgpu_vs", "The entry point of the vertex stage."},
    {"amdgpu_gs", "The entry point of the geometry stage. From GFX9 its GIT pointer arrives in s8."},
    {"amdgpu_hs", "The entry point of the hull stage. From GFX9 its GIT pointer arrives in s8."},
    {"amdgpu_es", "The entry point of the stage that feeds the geometry stage."},
    {"amdgpu_ls", "The entry point of the stage that feeds the hull stage."},
    {"amdgpu_gfx", "A function that shaders call."},
    {"amdgpu_gfx_whole_wave",
     "A function that runs with all lanes on; its first argument says which were active."},
    {"amdgpu_cs_chain",
     "A function that llvm.amdgcn.cs.chain jumps to. It never returns, and reuses the caller's stack."},
    {"amdgpu_cs_chain_preserve", "A chain function that keeps the VGPRs above its arguments."},
    {"ccc fastcc", "An ordinary function, which kernels and other functions call."},
};

constexpr Term AttributeTerms[]{
    {"target-cpu", "The GPU that the function is compiled for."},
    {"target-features", "Features that are turned on or off, such as +wavefrontsize64."},
    {"amdgpu-flat-work-group-size", "The least and the most work-items of a workgroup, as \"min,max\"; by "
                                    "default 1,1024. A smaller maximum leaves each wave more registers."},
    {"amdgpu-waves-per-eu", "The least, and perhaps the most, waves for each SIMD, as \"min,max\". The "
                            "compiler limits registers to reach the least."},
    {"amdgpu-max-num-workgroups", "The most workgroups in each dimension, as \"x,y,z\"."},
    {"amdgpu-cluster-dims", "The size of a cluster in workgroups, as \"x,y,z\"."},
    {"uniform-work-group-size", "The grid is a whole number of workgroups in each dimension."},
    {"amdgpu-num-vgpr amdgpu-num-sgpr",
     "The most such registers that the function may use; amdgpu-waves-per-eu is preferred."},
    {"amdgpu-agpr-alloc",
     "The least, and perhaps the most, AGPRs to allocate; \"0\" says that none are needed."},
    {"amdgpu-dynamic-vgpr-block-size",
     "The VGPRs of one block in dynamic-VGPR mode: 16 or 32, or 0 for off."},
    {"amdgpu-implicitarg-num-bytes", "The size of the hidden arguments after the kernel's own."},
    {"amdgpu-hidden-argument", "This parameter stands for a hidden argument that is preloaded."},
    {"amdgpu-lds-size", "The LDS that is already laid out, and perhaps the most that may be used, in bytes."},
    {"amdgpu-gds-size", "The GDS that is already laid out, in bytes."},
    {"amdgpu-git-ptr-high",
     "The high half of PAL's GIT pointer; without it, that of the program counter is used."},
    {"amdgpu-32bit-address-high-bits", "The high half of the addresses in address space 6."},
    {"amdgpu-ieee", "Signalling NaNs are quieted; by default true, except in shaders."},
    {"amdgpu-dx10-clamp", "Clamping turns a NaN into 0; by default true."},
    {"denormal-fp-math denormal-fp-math-f32",
     "What becomes of denormal results and sources: ieee keeps them, preserve-sign flushes them."},
    {"amdgpu-color-export amdgpu-depth-export", "The pixel shader exports colour, or depth."},
    {"InitialPSInputAddr", "The pixel inputs that have VGPRs set aside, one bit each."},
    {"amdgpu-memory-bound", "The function mostly waits for memory, so the scheduler favours occupancy."},
    {"amdgpu-wave-limiter", "The kernel would run better with fewer waves."},
    {"amdgpu-wave-priority-threshold",
     "The vector instructions after a load that make it worth raising the wave's priority."},
    {"amdgpu-unroll-threshold", "The cost up to which loops are unrolled."},
    {"amdgpu-sched-strategy", "What the scheduler aims at, such as max-ilp or max-memory-clause."},
    {"amdgpu-max-memory-cluster-dwords", "The most words that neighbouring loads are clustered up to."},
    {"amdgpu-nsa-threshold",
     "The number of address registers from which an image instruction lists them one by one."},
    {"amdgpu-promote-alloca-to-vector-max-regs", "The largest alloca, in registers, that becomes a vector."},
    {"amdgpu-promote-alloca-to-vector-vgpr-ratio",
     "The share of VGPRs, as its divisor, that allocas may be promoted into."},
    {"amdgpu-sgpr-hazard-wait amdgpu-sgpr-hazard-boundary-cull amdgpu-sgpr-hazard-mem-wait-cull "
     "amdgpu-sgpr-hazard-mem-wait-cull-threshold",
     "Tunes the waits that GFX12 needs between reads and writes of an SGPR."},
    {"amdgpu-no-workitem-id-x amdgpu-no-workitem-id-y amdgpu-no-workitem-id-z",
     "Neither the function nor its callees read this work-item id, so it need not be passed."},
    {"amdgpu-no-workgroup-id-x amdgpu-no-workgroup-id-y amdgpu-no-workgroup-id-z",
     "Neither the function nor its callees read this workgroup id, so it need not be preloaded."},
    {"amdgpu-no-cluster-id-x amdgpu-no-cluster-id-y amdgpu-no-cluster-id-z",
     "Neither the function nor its callees read this cluster id."},
    {"amdgpu-no-dispatch-ptr amdgpu-no-queue-ptr amdgpu-no-implicitarg-ptr amdgpu-no-dispatch-id "
     "amdgpu-no-lds-kernel-id",
     "Neither the function nor its callees read this input, which frees its SGPRs."},
    {"amdgpu-no-hostcall-ptr amdgpu-no-heap-ptr amdgpu-no-multigrid-sync-arg amdgpu-no-default-queue "
     "amdgpu-no-completion-action",
     "Neither the function nor its callees read this hidden argument, so the runtime need not set it up."},
    {"amdgpu-no-flat-scratch-init", "No flat access reaches scratch, so FLAT_SCRATCH need not be set up."},
    {"frame-pointer", "Which functions keep a frame pointer in s33: none, non-leaf or all."},
    {"stackrealign", "The frame is realigned; in an entry point this only pads it."},
};

constexpr Term AddressSpaceTerms[]{
    {"0", "Flat: a 64-bit address that may lie in global memory, LDS or scratch."},
    {"1", "Global: the device's memory, with 64-bit addresses."},
    {"2", "Region: the global data share (GDS), with 32-bit addresses."},
    {"3", "Local: the workgroup's LDS, with 32-bit addresses."},
    {"4", "Constant: global memory that does not change while the kernel runs, so scalar loads can read it."},
    {"5", "Private: each lane's scratch, which holds the stack, with 32-bit addresses."},
    {"6", "Constant, with 32-bit addresses whose high half is fixed."},
    {"7", "Buffer fat pointer: a 128-bit buffer descriptor and a 32-bit offset."},
    {"8", "Buffer resource: a 128-bit buffer descriptor, for the buffer intrinsics."},
    {"9", "Buffer strided pointer: a 128-bit buffer descriptor, a 32-bit index and a 32-bit offset."},
};

} // namespace

constinit const Glossary IrInstructions{InstructionTerms};
constinit const Glossary IrKeywords{KeywordTerms};
constinit const Glossary IrTypes{TypeTerms};
constinit const Glossary CallingConventions{ConventionTerms};
constinit const Glossary IrAttributes{AttributeTerms};
constinit const Glossary AddressSpaces{AddressSpaceTerms};

} // namespace wavelens::reference
