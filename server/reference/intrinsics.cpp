#include "reference/intrinsics.h"

#include "reference/descriptions.h"
#include "text/strings.h"

#include <llvm/IR/Intrinsics.h>

namespace wavelens::reference {
namespace {

using Descriptor = llvm::Intrinsic::IITDescriptor;

/// By the start of the name after `llvm.amdgcn.`. Most others are named after an instruction.
constexpr Term Families[]{
    {"workitem.id", "The work-item's id within its workgroup, in this dimension."},
    {"workgroup.id", "The workgroup's id within the grid, in this dimension."},
    {"cluster", "The cluster's id, or the workgroup's place within its cluster."},
    {"wave.id", "The wave's number within its workgroup."},
    {"wavefrontsize", "The lanes of a wave: 32 or 64."},
    {"dispatch.ptr", "The address of the dispatch packet."},
    {"dispatch.id", "The number of the dispatch."},
    {"queue.ptr", "The address of the queue."},
    {"kernarg.segment.ptr", "The address of the kernel arguments."},
    {"implicitarg.ptr", "The address of the hidden arguments, after the kernel's own."},
    {"implicit.buffer.ptr", "The address of Mesa's table of descriptors."},
    {"groupstaticsize", "The bytes of LDS that the kernel's variables take."},
    {"lds.kernel.id", "The kernel's number, by which functions find its LDS variables."},
    {"cs.chain", "Jumps to a chain function with a new EXEC, and never returns. The callee reuses this "
                 "stack, so it adds nothing to this function's."},
    {"call.whole.wave", "Calls a function with all lanes on. Its stack counts as any callee's."},
    {"init.whole.wave", "Turns all lanes on at the start of the function, and says which were active."},
    {"init.exec", "Sets EXEC at the start of the function."},
    {"dead", "A value that nothing needs, so that no register is kept for it."},
    {"ballot", "The mask of the active lanes in which the condition holds."},
    {"inverse.ballot", "Gives each lane its own bit of a mask."},
    {"icmp fcmp", "Compares in each lane, and gives the mask of the results."},
    {"wave.reduce", "Combines a value across the active lanes."},
    {"wave.barrier", "Keeps the compiler from moving memory accesses across; it emits nothing."},
    {"sched iglp", "Constrains the scheduler, and emits nothing."},
    {"set.inactive", "Gives the inactive lanes a value, for code that runs with all lanes on."},
    {"wwm strict.wwm", "Its argument is computed with all lanes on."},
    {"wqm softwqm strict.wqm", "Its argument is computed with whole quads of pixels on."},
    {"kill wqm.demote", "Discards the pixels in which the condition fails."},
    {"ps.live live.mask", "Whether the lane is a real pixel and not a helper."},
    {"update.dpp mov.dpp mov.dpp8", "Reads a value from another lane, by a fixed pattern."},
    {"if else loop end.cf if.break", "Divergent control flow, as the structuriser writes it."},
    {"is.shared is.private", "Whether a flat address lies in LDS, or in scratch."},
    {"make.buffer.rsrc", "Builds a buffer descriptor from a base, a stride, a size and the last word."},
    {"raw", "Accesses a buffer through its descriptor, at a byte offset."},
    {"struct", "Accesses a buffer through its descriptor, at an index and a byte offset."},
    {"image", "Accesses an image through its descriptor."},
    {"interp", "A step of interpolating a pixel's attribute."},
    {"exp", "Sends values to a render target, or to a position or parameter buffer."},
    {"endpgm", "Ends the wave."},
    {"class", "Whether a float is in one of the classes that a mask selects, such as NaN or zero."},
    {"fmed3", "The median of three floats."},
    {"ubfe sbfe", "Extracts a bit field, given its offset and width."},
    {"fdot2 sdot2 udot2 sdot4 udot4 sudot4 sdot8 udot8 sudot8 dot4",
     "Adds the dot product of two packed vectors to the third argument."},
    {"cvt", "Converts between the formats in its name."},
};

class SignatureReader {
public:
  explicit SignatureReader(llvm::Intrinsic::ID id) : intrinsic_{llvm::Intrinsic::getBaseName(id)} {
    llvm::Intrinsic::getIntrinsicInfoTableEntries(id, table_);
  }

  Intrinsic read() {
    intrinsic_.result = type();
    while (next_ < table_.size())
      intrinsic_.parameters.push_back(type());
    return std::move(intrinsic_);
  }

private:
  std::string overloaded(const Descriptor& descriptor) {
    std::string name = concat('T', descriptor.getArgumentNumber());
    const Descriptor::ArgKind kind = descriptor.getArgumentKind();
    if (kind != Descriptor::AK_MatchType)
      intrinsic_.overloads.push_back(concat(name, " is any ",
                                            kind == Descriptor::AK_AnyInteger   ? "integer "
                                            : kind == Descriptor::AK_AnyFloat   ? "float "
                                            : kind == Descriptor::AK_AnyVector  ? "vector "
                                            : kind == Descriptor::AK_AnyPointer ? "pointer "
                                                                                : "",
                                            "type"));
    return name;
  }

  std::string type() {
    const Descriptor descriptor = table_[next_++];
    switch (descriptor.Kind) {
    case Descriptor::Void:
      return "void";
    case Descriptor::VarArg:
      return "...";
    case Descriptor::Token:
      return "token";
    case Descriptor::Metadata:
      return "metadata";
    case Descriptor::Half:
      return "half";
    case Descriptor::BFloat:
      return "bfloat";
    case Descriptor::Float:
      return "float";
    case Descriptor::Double:
      return "double";
    case Descriptor::Integer:
      return concat('i', descriptor.Integer_Width);
    case Descriptor::Pointer:
      return descriptor.Pointer_AddressSpace == 0
                 ? "ptr"
                 : concat("ptr addrspace(", descriptor.Pointer_AddressSpace, ')');
    case Descriptor::Vector:
      return concat('<', descriptor.Vector_Width.getKnownMinValue(), " x ", type(), '>');
    case Descriptor::Struct: {
      std::vector<std::string> members(descriptor.Struct_NumElements);
      std::generate(members.begin(), members.end(), [&] { return type(); });
      return concat("{ ", join(members, ", "), " }");
    }
    case Descriptor::Argument:
      return overloaded(descriptor);
    case Descriptor::SameVecWidthArgument:
      return concat(type(), " for each element of T", descriptor.getArgumentNumber());
    case Descriptor::VecElementArgument:
      return concat("element of T", descriptor.getArgumentNumber());
    default:
      return "derived type";
    }
  }

  Intrinsic intrinsic_;
  llvm::SmallVector<Descriptor> table_;
  std::size_t next_ = 0;
};

std::string describeAsInstruction(std::string name) {
  std::replace(name.begin(), name.end(), '.', '_');
  for (const std::string_view prefix : {"", "v_"})
    for (const std::string_view suffix : {"", "_b32", "_b64", "_f32", "_u32_b32", "_dword"})
      if (const std::string mnemonic = concat(prefix, name, suffix); !describeMnemonic(mnemonic).empty())
        return concat("Like ", mnemonic, ". ", describeMnemonic(mnemonic));
  return {};
}

} // namespace

std::optional<Intrinsic> intrinsicNamed(std::string_view name) {
  const llvm::Intrinsic::ID id = name.starts_with("llvm.") ? llvm::Intrinsic::lookupIntrinsicID(name) : 0;
  if (id == llvm::Intrinsic::not_intrinsic)
    return std::nullopt;
  return SignatureReader(id).read();
}

const std::vector<Intrinsic>& intrinsics() {
  static const auto all = [] {
    std::vector<Intrinsic> found;
    for (const bool ofTarget : {true, false})
      for (llvm::Intrinsic::ID id = 1; id < llvm::Intrinsic::num_intrinsics; ++id)
        if (ofTarget ? llvm::Intrinsic::getBaseName(id).starts_with("llvm.amdgcn.")
                     : !llvm::Intrinsic::isTargetIntrinsic(id))
          found.push_back(SignatureReader(id).read());
    return found;
  }();
  return all;
}

std::string describeIntrinsic(std::string_view name) {
  constexpr std::string_view Prefix = "llvm.amdgcn.";
  if (!name.starts_with(Prefix))
    return {};
  name.remove_prefix(Prefix.size());
  for (std::size_t end = name.size(); end != std::string_view::npos && end > 0;
       end = name.rfind('.', end - 1)) {
    if (const std::string_view meaning = Glossary(Families).meaningOf(name.substr(0, end)); !meaning.empty())
      return std::string(meaning);
    if (std::string text = describeAsInstruction(std::string(name.substr(0, end))); !text.empty())
      return text;
  }
  return {};
}

} // namespace wavelens::reference
