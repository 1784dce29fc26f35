// `check --fix`: what it mends, what it leaves to the author, and how it writes.
#include "cli/process.h"
#include "cli/replace_file.h"
#include "cli/samples.h"
#include "text/strings.h"
#include "unit/support/kernels.h"
#include "unit/support/paths.h"

#include <gmock/gmock.h>

#include <sys/xattr.h>

#include <filesystem>
#include <random>
#include <regex>

namespace wavelens::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class Fixing : public ::testing::Test {
protected:
  Outcome run(std::vector<std::string> arguments) { return runWavelens(std::move(arguments), folder.path()); }

  std::string afterFixing(const std::string& text, const std::string& option = "--fix") {
    folder.write("k.s", text);
    EXPECT_LT(run({"check", option, "k.s"}).status, 2);
    return folder.read("k.s");
  }

  /// The text has a quick fix that only `--unsafe-fixes` applies.
  void expectUnsafe(const std::string& text) {
    EXPECT_EQ(afterFixing(text), text);
    EXPECT_THAT(run({"check", "--fix", "k.s"}).errors, HasSubstr("--unsafe-fixes")) << text;
    EXPECT_NE(afterFixing(text, "--unsafe-fixes"), text);
  }

  Folder folder;
};

const std::string Load = "ds_read_b32 v1, v0\n";
const std::string Use = "v_not_b32 v2, v1\n";
const std::string Wait = "s_waitcnt lgkmcnt(0)\n";
const std::string End = "s_endpgm\n";

std::string code(const std::string& body) { return concat(TargetLine, "k:\n", body, End); }

TEST_F(Fixing, AddsWaitsAndPadding) {
  EXPECT_EQ(afterFixing(code(Load + Use + "v_mov_b32_dpp v2, v2 row_shr:1\n")),
            code(Load + Wait + Use + "s_nop 1\nv_mov_b32_dpp v2, v2 row_shr:1\n"));
}

TEST_F(Fixing, LeavesAGuessAtASpelling) { expectUnsafe(code("v_mov_b33 v0, 1\n")); }

TEST_F(Fixing, LeavesAFileThatDoesNotAssemble) { expectUnsafe(code(Load + Use + "s_nop missing, 1\n")); }

TEST_F(Fixing, LeavesAFileWhoseGpuIsAGuess) { expectUnsafe("k:\n" + Load + Use + End); }

TEST_F(Fixing, LeavesTheBodyOfAMacroOrARepetition) {
  expectUnsafe(".macro both\n" + Load + Use + ".endm\n" + code("both\n"));
  expectUnsafe(code(".rept 2\n" + Load + Use + ".endr\n"));
  const std::string macro = ".macro use\n" + Use + ".endm\n";
  expectUnsafe(macro + ".macro outer\n" + Load + "use\n.endm\n" + code("outer\n"));
  EXPECT_EQ(afterFixing(macro + code(Load + "use\n")), macro + code(Load + Wait + "use\n"));
}

TEST_F(Fixing, LeavesAValueThatIsLost) {
  for (const std::string& after : {std::string("global_load_dword v3, v0, s[0:1]\n"),
                                   std::string("ds_read_b32 v3, v0\nv_not_b32 v4, v3\n")}) {
    const std::string text = code("ds_read_b64 v[2:3], v0\n" + after);
    expectUnsafe(text);
    EXPECT_THAT(runWavelens({"check", "-"}, ".", text).output, HasSubstr("is lost"));
  }
  // Each load may be for other lanes.
  const std::string loads = Load + "s_not_b64 exec, exec\n" + Load;
  EXPECT_EQ(afterFixing(code(loads + Use)), code(loads + Wait + Use));
}

TEST_F(Fixing, LeavesCodeWhoseBytesAreCountedByHand) {
  const auto jump = [](std::string_view distance, std::string_view more = "") {
    return concat("s_cbranch_scc1 .Lnear\ns_getpc_b64 s[8:9]\n.Lhere:\ns_add_u32 s8, s8, ", distance, '\n',
                  more, "s_addc_u32 s9, s9, 0\ns_setpc_b64 s[8:9]\n.Lnear:\n");
  };
  const std::string far = End + ".Lfar:\n";
  expectUnsafe(code(jump("28") + Load + Use + far));
  expectUnsafe(code(jump(".Lnear@rel32@lo+20") + Load + Use + far));
  expectUnsafe(code("s_cbranch_scc1 .Lnear+16\n.Lnear:\n" + Load + Use + far));
  expectUnsafe(code("s_mov_b32 s2, .Lfar-.Lnear\n.Lnear:\n" + Load + Use + far));
  expectUnsafe(code(jump(".Lfar-.Lhere", "s_add_u32 s8, s8, s2\n") + Load + Use + far));
  for (const std::string_view distance : {".Lfar-.Lhere", ".Lfar@rel32@lo+4"})
    EXPECT_EQ(afterFixing(code(jump(distance) + Load + Use + far)),
              code(jump(distance) + Load + Wait + Use + far));
  // Of two faults, the one after the jump's target can be mended.
  EXPECT_EQ(afterFixing(code(jump("28") + Load + Use + far + Load + Use)),
            code(jump("28") + Load + Use + far + Load + Wait + Use));
}

TEST_F(Fixing, RaisesASymbolOnlyIfNothingElseUsesIt) {
  const auto with = [](int count, const std::string& use) {
    return kernel("gfx906", concat("v_mov_b32 v8, 0\n", End, use), ".amdhsa_next_free_vgpr N") +
           concat(".set N, ", count, '\n');
  };
  EXPECT_EQ(afterFixing(with(8, "")), with(9, ""));
  for (const std::string use : {"s_mov_b32 s0, N", ".data\n.long N"})
    expectUnsafe(with(8, use));
  expectUnsafe(".set N, 8\n" +
               kernel("gfx906", "v_mov_b32 v8, 0\nv_mov_b32 v[N-1], 0\n" + End, ".amdhsa_next_free_vgpr N"));
  expectUnsafe(".set N, 8\n" + kernel("gfx906", "v_mov_b32 v8, 0\n" + End,
                                      ".amdhsa_next_free_vgpr N\n.amdhsa_user_sgpr_count N"));
}

TEST_F(Fixing, RaisesTheSmallerSideOfAMismatch) {
  const auto with = [](int descriptor, int metadata) {
    return kernel("gfx906", End, concat(".amdhsa_group_segment_fixed_size ", descriptor)) +
           concat(".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n  - {.name: k, .symbol: k.kd, "
                  ".kernarg_segment_size: 0, .kernarg_segment_align: 4, .wavefront_size: 64, .sgpr_count: 8, "
                  ".vgpr_count: 8, .max_flat_workgroup_size: 64, .private_segment_fixed_size: 0, "
                  ".group_segment_fixed_size: ",
                  metadata, "}\n.end_amdgpu_metadata\n");
  };
  EXPECT_EQ(afterFixing(with(0, 4096)), with(4096, 4096));
  EXPECT_EQ(afterFixing(with(4096, 64)), with(4096, 4096));
}

TEST_F(Fixing, EditsAnIncludedFileOnlyWhenAskedAndInTheOrderOfThePaths) {
  const std::string body = "ds_load_b32 v1, v0\n" + Use;
  for (const std::string gpu : {"gfx1100", "gfx1101", "gfx1200"})
    folder.write(gpu + ".s",
                 concat(".amdgcn_target \"amdgcn-amd-amdhsa--", gpu, "\"\nk:\n.include \"body.inc\"\n", End));
  for (const std::string jobs : {"-j1", "-j3"}) {
    folder.write("body.inc", body);
    EXPECT_EQ(run({"check", "--fix", "--mcpu=gfx1100", jobs, ".", "body.inc"}).status, 1);
    EXPECT_EQ(folder.read("body.inc"), body);
    EXPECT_EQ(run({"check", "--unsafe-fixes", jobs, "."}).errors, "Fixed 1 problem.\n");
    EXPECT_EQ(folder.read("body.inc"), "ds_load_b32 v1, v0\n" + Wait + Use);
  }
}

TEST_F(Fixing, KeepsHardLinks) {
  fs::create_hard_link(folder.write("k.s", ShortKernel), folder.path("twin.s"));
  EXPECT_EQ(run({"check", "--fix", "."}).errors, "Fixed 1 problem.\n");
  EXPECT_EQ(folder.read("twin.s"), CleanKernel);
  EXPECT_EQ(fs::hard_link_count(folder.path("k.s")), 2U);
}

TEST_F(Fixing, KeepsExtendedAttributes) {
  const std::string path = folder.write("k.s", ShortKernel);
  if (setxattr(path.c_str(), "user.origin", "here", 4, 0) != 0)
    GTEST_SKIP() << "this file system has no extended attributes";
  EXPECT_EQ(run({"check", "--fix", "k.s"}).status, 0);
  std::string value(4, ' ');
  getxattr(path.c_str(), "user.origin", value.data(), value.size());
  EXPECT_EQ(value, "here");
}

TEST_F(Fixing, KeepsTheOldTextIfTheNewDoesNotFit) {
  std::string text = code(Load + Use);
  text += ';' + std::string(8192 - text.size() - 1, '.');
  folder.write("k.s", text);
  const Outcome outcome =
      runProgram({"prlimit", "--fsize=8192", productBinary(), "check", "--fix", "k.s"}, folder.path());
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.errors, HasSubstr("cannot write the fixes"));
  EXPECT_EQ(folder.read("k.s"), text);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(DeferredSignals, LetTheWritingEndFirst) {
  const auto interrupted = [] {
    const cli::DeferredSignals deferred;
    raise(SIGINT);
    std::fputs("written", stderr);
  };
  EXPECT_EXIT((signal(SIGINT, SIG_DFL), interrupted()), ::testing::KilledBySignal(SIGINT), "written");
}

/// A random kernel in which some waits, padding and sizes are missing or too small.
class FaultyKernel {
public:
  explicit FaultyKernel(unsigned seed) : random_(seed) {
    std::string body = "s_mov_b64 s[8:9], s[0:1]\nv_mov_b32 v9, 0\ns_cmp_eq_u32 s2, 0\n";
    for (int block = 0; block < 6; ++block)
      body += around(work(), block);
    const bool sharesSymbol = oneIn(6);
    isMendable = isMendable && !sharesSymbol;
    text = concat(".set N, ", oneIn(2) ? 9 : 10, '\n',
                  kernel("gfx906", concat(body, sharesSymbol ? "v_mov_b32 v[N-1], 0\n" : "", End),
                         ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_next_free_vgpr N"));
  }

  std::string text;
  /// Every fault has a safe fix.
  bool isMendable = true;

private:
  struct Code {
    std::string text;
    unsigned bytes = 0;
  };

  bool oneIn(unsigned count) { return random_() % count == 0; }

  Code work() {
    const auto between = [&](const std::string& first, const std::string& right, const std::string& weak,
                             const std::string& second, unsigned bytes) {
      const std::string middle = oneIn(3) ? right : oneIn(2) ? weak : "";
      return Code{first + middle + second, bytes + (middle.empty() ? 0 : 4)};
    };
    switch (random_() % 3) {
    case 0:
      return between("global_load_dword v1, v0, s[0:1]\n", "s_waitcnt vmcnt(0)\n", "s_waitcnt vmcnt(1)\n",
                     "v_add_f32 v9, v1, v9\n", 12);
    case 1:
      return between("ds_read_b32 v2, v0\n", Wait, "s_waitcnt vmcnt(0)\n", "v_add_f32 v9, v2, v9\n", 12);
    default:
      return between("v_readfirstlane_b32 s8, v0\n", "s_nop 4\n", "s_nop 1\n",
                     "global_store_dword v0, v9, s[8:9]\n", 12);
    }
  }

  std::string around(const Code& code, int block) {
    const std::string label = concat(".Lafter", block);
    const auto jump = [&](const std::string& distance) {
      return concat("s_cbranch_scc0 .Lwork", block, "\ns_getpc_b64 s[10:11]\n.Lhere", block,
                    ":\ns_add_u32 s10, s10, ", distance,
                    "\ns_addc_u32 s11, s11, 0\ns_setpc_b64 s[10:11]\n.Lwork", block, ":\n", code.text, label,
                    ":\n");
    };
    const unsigned choice = random_() % 16;
    isMendable = isMendable && choice > 2;
    switch (choice) {
    case 0:
      return concat("s_cbranch_scc1 ", code.bytes / 4, '\n', code.text);
    case 1:
      return jump(concat(12 + code.bytes));
    case 2:
      return concat(".rept 2\n", code.text, ".endr\n");
    case 3:
    case 4:
      return jump(concat(label, "-.Lhere", block));
    case 5:
    case 6:
      return concat("s_cbranch_scc1 ", label, '\n', code.text, label, ":\n");
    case 7:
      return concat(label, ":\n", code.text, "s_cbranch_scc1 ", label, '\n');
    case 8:
      return concat(".p2align 5\n", code.text);
    default:
      return code.text;
    }
  }

  std::mt19937 random_;
};

/// The object's instructions by LLVM's own tools, without waits and padding. A jump names the place in this
/// list that it leads to.
std::vector<std::string> machineCodeOf(const Folder& folder) {
  const Outcome assembled = runProgram(
      {llvmTool("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx906", "-filetype=obj", "k.s", "-o", "k.o"},
      folder.path());
  EXPECT_EQ(assembled.errors, "");
  const std::string listing = runProgram({llvmTool("llvm-objdump"), "-d", "k.o"}, folder.path()).output;
  static const std::regex Line(R"(\t(?!s_waitcnt|s_nop)(\w+) ?(.*?) *// ([0-9A-F]+):)");
  std::map<std::int64_t, std::pair<std::string, std::string>> byAddress;
  for (auto line = std::sregex_iterator(listing.begin(), listing.end(), Line); line != std::sregex_iterator();
       ++line)
    byAddress[*parseInteger("0x" + line->str(3))] = {line->str(1), line->str(2)};
  std::vector<std::string> code;
  for (const auto& [address, instruction] : byAddress) {
    const auto& [mnemonic, operands] = instruction;
    const std::int64_t number = parseInteger(operands.substr(operands.rfind(' ') + 1)).value_or(0);
    const auto place = [&](std::int64_t target) {
      return concat(std::distance(byAddress.begin(), byAddress.lower_bound(target)));
    };
    code.push_back(concat(mnemonic, ' ',
                          mnemonic.starts_with("s_cbranch")
                              ? place(address + 4 + 4 * static_cast<std::int16_t>(number))
                          : mnemonic == "s_add_u32" ? place(address + number)
                                                    : operands));
  }
  return code;
}

TEST_F(Fixing, ChangesNoMachineCodeButWaitsAndPadding) {
  unsigned mended = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    const FaultyKernel kernel(seed);
    SCOPED_TRACE(kernel.text);
    folder.write("k.s", kernel.text);
    const std::vector<std::string> before = machineCodeOf(folder);
    ASSERT_GT(before.size(), 12U);
    const Outcome outcome = run({"check", "--fix", "--disable=endless-loop", "k.s"});
    EXPECT_EQ(machineCodeOf(folder), before) << folder.read("k.s");
    EXPECT_TRUE(outcome.status == 0 || !kernel.isMendable) << outcome.output;
    mended += folder.read("k.s") != kernel.text ? 1 : 0;
  }
  EXPECT_GT(mended, 30U);
}

} // namespace
} // namespace wavelens::testing
