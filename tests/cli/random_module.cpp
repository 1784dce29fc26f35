// Random LLVM IR. A function is a row of steps, each of which takes the last one's result.
#include "cli/random_module.h"

#include "text/strings.h"

#include <random>

namespace wavelens::testing {
namespace {

constexpr unsigned Functions = 3;
constexpr unsigned Kernels = 2;

class Generator {
public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string module() {
    for (; callees_ < Functions; ++callees_)
      function();
    for (unsigned number = 0; number < Kernels; ++number)
      kernel(number);
    return text_;
  }

private:
  /// The standard's distributions differ between libraries; its engines do not.
  unsigned below(unsigned limit) { return random_() % limit; }
  std::string newName() { return concat('v', names_++); }
  template <typename... Parts>
  void line(const Parts&... parts) {
    text_ += concat(parts..., '\n');
  }
  template <typename... Parts>
  std::string value(const Parts&... parts) {
    std::string name = '%' + newName();
    line("  ", name, " = ", parts...);
    return name;
  }

  void function() {
    line("define i32 @function", callees_,
         "(ptr addrspace(1) %global, ptr addrspace(3) %lds, i32 %x) noinline norecurse {");
    lds_ = "%lds";
    line("  ret i32 ", body(), "\n}");
  }

  void kernel(unsigned number) {
    lds_ = concat("@lds", number);
    line(lds_, " = internal addrspace(3) global [", 16 << below(10), " x i32] poison");
    line("define amdgpu_kernel void @kernel", number, "(ptr addrspace(1) %global) {");
    line("  %x = call i32 @llvm.amdgcn.workitem.id.x()");
    line("  store i32 ", body(), ", ptr addrspace(1) %global\n  ret void\n}");
  }

  std::string body() {
    line("  %frame = alloca [", 2 + below(300), " x i32], align 4, addrspace(5)");
    line("  store volatile i32 %x, ptr addrspace(5) %frame");
    writeHighRegisters();
    return steps(load("%x", 3, lds_), 2);
  }

  std::string steps(std::string x, unsigned depth) {
    for (unsigned count = 1 + depth + below(3); count > 0; --count)
      x = step(x, depth);
    return x;
  }

  std::string step(const std::string& x, unsigned depth) {
    switch (below(depth > 0 ? 8 : 6)) {
    case 0:
      return load(x, 1, "%global");
    case 1:
      return load(x, 3, lds_);
    case 2:
      return load(x, 5, "%frame");
    case 3:
      return scalarLoad(x);
    case 4:
      return overlappingLoads(x);
    case 5:
      return call(x);
    case 6:
      return branch(x, depth - 1);
    default:
      return loop(x, depth - 1);
    }
  }

  std::string element(const std::string& index, int space, const std::string& base) {
    return value("getelementptr i32, ptr addrspace(", space, ") ", base, ", i32 ", index);
  }

  /// The assembly before and after keeps the load in its place, so llc must wait for it right there.
  std::string loadAndUse(int space, const std::string& address, char registerClass) {
    line(R"(  call void asm sideeffect "", "~{memory}"())");
    const std::string loaded = value("load i32, ptr addrspace(", space, ") ", address);
    return value("call i32 asm sideeffect \"v_not_b32 $0, $1 ", FirstUseMark, "\", \"=v,", registerClass,
                 ",~{memory}\"(i32 ", loaded, ")");
  }

  std::string load(const std::string& x, int space, const std::string& base) {
    return loadAndUse(space, element(x, space, base), 'v');
  }

  std::string scalarLoad(const std::string& x) {
    const std::string address = value(R"(call ptr addrspace(4) asm sideeffect "s_mov_b64 $0, 0", "=s"())");
    return value("xor i32 ", x, ", ", loadAndUse(4, address, 's'));
  }

  /// Several loads in flight at once, so that llc waits for counts other than 0.
  std::string overlappingLoads(const std::string& x) {
    const std::string base = element(x, 1, "%global");
    std::string product = x;
    for (unsigned count = 2 + below(4); count > 0; --count) {
      const std::string address = element(concat(count * 50), 1, base);
      product = value("mul i32 ", product, ", ", value("load i32, ptr addrspace(1) ", address));
    }
    line("  store i32 ", product, ", ptr addrspace(1) ", base);
    return product;
  }

  /// llc counts a register that is only read, such as the return address, and wavelens does not. Writing
  /// higher ones makes the counts comparable. Those that a callee must save also add to its frame.
  void writeHighRegisters() {
    const unsigned vgpr = 32 + below(32);
    const unsigned sgpr = 40 + below(40);
    line("  call void asm sideeffect \"v_mov_b32 v", vgpr, ", 0\", \"~{v", vgpr, "}\"()");
    line("  call void asm sideeffect \"s_mov_b32 s", sgpr, ", 0\", \"~{s", sgpr, "}\"()");
  }

  /// Only to earlier functions, since recursion has no figure.
  std::string call(const std::string& x) {
    if (callees_ == 0)
      return x;
    return value("call i32 @function", below(callees_), "(ptr addrspace(1) %global, ptr addrspace(3) ", lds_,
                 ", i32 ", x, ")");
  }

  /// Ends the block and gives the name of the next, which a `phi` can then refer to.
  std::string newBlock() {
    std::string name = newName();
    line("  br label %", name, '\n', name, ':');
    return name;
  }

  std::string branch(const std::string& x, unsigned depth) {
    const std::string before = newBlock();
    const std::string condition = value("icmp ult i32 ", x, ", ", 1 + below(100));
    line("  br i1 ", condition, ", label %", before, ".then, label %", before, ".end\n", before, ".then:");
    const std::string result = steps(x, depth);
    const std::string last = newBlock();
    line("  br label %", before, ".end\n", before, ".end:");
    return value("phi i32 [", x, ", %", before, "], [", result, ", %", last, "]");
  }

  std::string loop(const std::string& x, unsigned depth) {
    const std::string before = newBlock();
    const std::string head = newBlock();
    const std::string next = concat('%', head, ".next");
    const std::string result =
        steps(value("phi i32 [", x, ", %", before, "], [", next, ", %", head, ".latch]"), depth);
    line("  br label %", head, ".latch\n", head, ".latch:\n  ", next, " = add i32 ", result, ", 1");
    const std::string again = value("icmp ult i32 ", next, ", 1000");
    line("  br i1 ", again, ", label %", head, ", label %", head, ".end\n", head, ".end:");
    return next;
  }

  std::mt19937 random_;
  std::string text_;
  std::string lds_;
  unsigned names_ = 0;
  /// How many functions are complete, and so may be called.
  unsigned callees_ = 0;
};

} // namespace

std::string randomModule(unsigned seed) { return Generator(seed).module(); }

} // namespace wavelens::testing
