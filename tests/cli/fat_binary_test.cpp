// Files that hold code objects, and Triton's cache.
#include "cli/scripted.h"
#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/OffloadBinary.h>
#include <llvm/Support/Compression.h>

#include <filesystem>
#include <random>

namespace wavelens::testing {
namespace {

using llvm::compression::Format;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

const std::string Unwaited = R"(.type k,@function
k:
  s_load_dword s4, s[0:1], 0
  v_mov_b32 v0, s4
  s_endpgm
)";
const std::string Module = R"(target triple = "amdgcn-amd-amdhsa"
define void @f(i32 %i) {
  %a = alloca [24 x i32], addrspace(5)
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store volatile i32 1, ptr addrspace(5) %p
  ret void
}
)";

std::string number(std::uint64_t value, std::size_t bytes = 8) {
  return {reinterpret_cast<const char*>(&value), bytes};
}

using Entries = std::vector<std::pair<std::string, std::string>>;

/// Each entry is a GPU and its bytes.
std::string bundleOf(const Entries& entries) {
  constexpr std::size_t TableSize = 512;
  const std::string host = "host-x86_64-unknown-linux-gnu-";
  std::string table = concat("__CLANG_OFFLOAD_BUNDLE__", number(entries.size() + 1), number(TableSize),
                             number(0), number(host.size()), host);
  std::string contents;
  for (const auto& [gpu, bytes] : entries) {
    const std::string id = "hipv4-amdgcn-amd-amdhsa--" + gpu;
    table += concat(number(TableSize + contents.size()), number(bytes.size()), number(id.size()), id);
    contents += bytes;
  }
  table.resize(TableSize);
  return table + contents;
}

std::string compressed(const std::string& bundle, unsigned version, Format format) {
  llvm::SmallVector<std::uint8_t, 0> packed;
  llvm::compression::compress(format, llvm::arrayRefFromStringRef(bundle), packed);
  const std::size_t width = version == 3 ? 8 : 4;
  return concat("CCOB", number(version, 2), number(static_cast<unsigned>(format), 2),
                version == 1 ? "" : number(16 + 2 * width + packed.size(), width),
                number(bundle.size(), width), number(0), llvm::toStringRef(packed));
}

std::string offloadBinary(const std::string& image, const char* triple, const char* gpu) {
  llvm::object::OffloadBinary::OffloadingImage binary;
  binary.StringData["triple"] = triple;
  binary.StringData["arch"] = gpu;
  binary.Image = llvm::MemoryBuffer::getMemBufferCopy(image);
  return llvm::object::OffloadBinary::write(binary).str().str();
}

class FatBinary : public Scripted {
protected:
  std::string objectFor(const std::string& gpu) { return assembled(Unwaited, gpu); }
  std::string twoGpus() {
    return bundleOf({{"gfx90a:xnack-", objectFor("gfx90a")}, {"gfx942", objectFor("gfx942")}});
  }
  std::string bitcode(const std::string& text) {
    return made(".made.bc", {"llvm-as", "-o", ".made.bc"}, text);
  }
  void writeHost(const std::string& name, const std::string& bytes,
                 const std::string& section = ".hip_fatbin") {
    folder.write(".section", bytes);
    made(name, {"llvm-mc", "-triple=x86_64-linux-gnu", "-filetype=obj", "-o", name},
         concat(".section \"", section, "\",\"a\"\n.p2align 3\n.incbin \".section\"\n"));
  }
  /// The names of the results, each of which must have found the missing wait.
  Words faulty(const Words& arguments, std::string_view input = {}) {
    const Json files = json(arguments, input)["files"];
    for (const Json& file : files)
      EXPECT_THAT(each(file["diagnostics"], "code"), ElementsAre("missing-wait")) << file["path"];
    return each(files, "path");
  }
};

TEST_F(FatBinary, NamesEachCodeObjectByFilePlaceAndGpu) {
  const std::string bundle = twoGpus();
  writeHost("host.o", bundle + std::string(100, '\0') + bundle);
  made("libk.so", {"ld.lld", "-shared", "host.o", "-o", "libk.so"});
  EXPECT_THAT(faulty({"libk.so"}), ElementsAre("libk.so(gfx90a:xnack-#1)", "libk.so(gfx942#1)",
                                               "libk.so(gfx90a:xnack-#2)", "libk.so(gfx942#2)"));

  const Json last = json({"libk.so(gfx942#2)"})["files"].at(0);
  EXPECT_EQ(last["file"], "libk.so");
  EXPECT_EQ(last["target"]["cpu"], "gfx942");
  EXPECT_EQ(folder.read("libk.so").substr(last["member"]["offset"], last["member"]["size"]),
            objectFor("gfx942"));
  EXPECT_THAT(run({"check", "libk.so"}).output, StartsWith("libk.so(gfx90a:xnack-#1):"));
  EXPECT_THAT(run({"check", "libk.so(gfx942#3)"}).errors, HasSubstr("holds no gfx942#3"));
  EXPECT_THAT(faulty({"-"}, bundle), ElementsAre("<stdin>(gfx90a:xnack-#1)", "<stdin>(gfx942#1)"));

  const Json result =
      Json::parse(run({"check", "--format=sarif", "libk.so"}).output)["runs"][0]["results"][1];
  EXPECT_EQ(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "libk.so");
  EXPECT_THAT(result["message"]["text"].get<std::string>(), StartsWith("in gfx942#1: "));
}

TEST_F(FatBinary, McpuPicks) {
  folder.write("k.hipfb", twoGpus());
  for (const char* gpu : {"gfx90a", "GFX90A", "gfx90a:xnack-", "gfx90a:sramecc+"})
    EXPECT_THAT(faulty({"--mcpu", gpu, "k.hipfb"}), ElementsAre("k.hipfb(gfx90a:xnack-#1)"));
  const Outcome none = run({"check", "--mcpu=gfx90a:xnack+", "k.hipfb"});
  EXPECT_EQ(none.status, 2);
  EXPECT_THAT(none.errors, HasSubstr("only for gfx90a:xnack- and gfx942"));
  folder.write("a.co", objectFor("gfx906"));
  folder.write("b.co", objectFor("gfx942"));
  EXPECT_THAT(faulty({"--mcpu=gfx942", "."}), ElementsAre("b.co", "k.hipfb(gfx942#1)"));
}

TEST_F(FatBinary, ReadsCompressedBundlesOfEachVersionOneAfterAnother) {
  // Bytes that do not shrink are stored as they are, and so is the magic among them.
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the same cases on each run
  std::string noise;
  for (int i = 0; i < 2000; ++i)
    noise += i == 1000 ? std::string("CCOB\2\0", 6) : number(random(), 4);
  const std::string bundle = bundleOf({{"gfx942", objectFor("gfx942") + noise}});
  std::string section;
  for (const unsigned version : {1, 2, 3})
    for (const Format format : {Format::Zlib, Format::Zstd})
      section += compressed(bundle, version, format) + std::string(version - 1, '\0');
  writeHost("host.o", section);
  EXPECT_EQ(faulty({"host.o"}).size(), 6U);
  EXPECT_THAT(json({"host.o"})["unreadable"], IsEmpty());
}

TEST_F(FatBinary, ReadsArchivesAndOffloadBinaries) {
  const std::string object = objectFor("gfx942");
  writeHost("omp.o",
            offloadBinary("ptx", "nvptx64-nvidia-cuda", "sm_80") +
                offloadBinary(object, "amdgcn-amd-amdhsa", "gfx942"),
            ".llvm.offloading");
  writeHost("rdc.o", object, "__CLANG_OFFLOAD_BUNDLE__hip-amdgcn-amd-amdhsa--gfx942");
  folder.write("bare.o", object);
  folder.write("notes.txt", "odd");
  made("k.a", {"llvm-ar", "rc", "k.a", "notes.txt", "omp.o", "rdc.o", "bare.o"});
  EXPECT_THAT(faulty({"k.a"}),
              ElementsAre("k.a(omp.o:gfx942#1)", "k.a(rdc.o:gfx942#1)", "k.a(bare.o:gfx942#1)"));
  EXPECT_THAT(faulty({"k.a(rdc.o)"}), ElementsAre("k.a(rdc.o:gfx942#1)"));
}

TEST_F(FatBinary, BitcodeHasTheFiguresOfItsText) {
  folder.write("m.ll", Module);
  folder.write("m.bc", bitcode(Module));
  const auto stackOf = [&](const Words& arguments) {
    return json(arguments)["files"].at(0)["functions"].at(0)["backendStackSize"];
  };
  const Json expected = stackOf({"--mcpu=gfx1100", "m.ll"});
  EXPECT_GE(expected, 96);
  EXPECT_EQ(stackOf({"--mcpu=gfx1100", "m.bc"}), expected);
  EXPECT_THAT(run({"list", "m.bc"}).output, HasSubstr("define void @f("));

  std::string escaped;
  const std::string bundle = bundleOf({{"gfx1100", folder.read("m.bc")}});
  for (const char c : bundle)
    escaped += "\\" + llvm::toHex({&c, 1});
  folder.write("lto.o",
               bitcode(concat("target triple = \"x86_64-linux-gnu\"\n@fat = constant [", bundle.size(),
                              " x i8] c\"", escaped, "\", section \".hip_fatbin\"\n")));
  EXPECT_EQ(json({"lto.o"})["files"].at(0)["target"]["cpu"], "gfx1100");
  EXPECT_EQ(stackOf({"lto.o"}), expected);
}

TEST_F(FatBinary, TheEntriesOfATextBundleKeepTheirLines) {
  std::string text;
  for (const std::string gpu : {"gfx906", "gfx942"})
    text += concat("\n# __CLANG_OFFLOAD_BUNDLE____START__ hip-amdgcn-amd-amdhsa--", gpu,
                   "\n.amdgcn_target \"amdgcn-amd-amdhsa--", gpu, "\"\n", Unwaited,
                   "\n# __CLANG_OFFLOAD_BUNDLE____END__ hip-amdgcn-amd-amdhsa--", gpu, '\n');
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : text)
    saved += c == '\n' ? "\r\n" : std::string{c};
  for (const std::string& bytes : {text, saved}) {
    folder.write("k.s", bytes);
    EXPECT_THAT(faulty({"."}), ElementsAre("k.s(gfx906#1)", "k.s(gfx942#1)"));
    EXPECT_EQ(json({"k.s"})["files"].at(1)["diagnostics"].at(0)["line"], 17);
  }
  folder.write("k.s", text.substr(0, text.size() - 80));
  EXPECT_THAT(each(json({"k.s"})["unreadable"], "path"), ElementsAre("k.s(gfx942#1)"));
}

TEST_F(FatBinary, ADamagedPartCostsOnlyItself) {
  const std::string object = objectFor("gfx942"), sound = bundleOf({{"gfx942", object}});
  std::string wild = offloadBinary(object, "amdgcn-amd-amdhsa", "gfx942");
  // Its count of strings, which LLVM trusts.
  wild.replace(48, 8, number(std::uint64_t{1} << 40));
  std::string packed = compressed(sound, 3, Format::Zlib);
  packed.replace(40, 8, "garbage!");
  for (const std::string& damaged :
       {bundleOf({{"gfx942", "not code"}}), bundleOf({{"gfx942", object.substr(0, 100)}}),
        sound.substr(0, 24) + number(-1), "garbage" + sound.substr(7), compressed(sound, 4, Format::Zlib),
        packed, wild}) {
    writeHost("host.o", sound + damaged + sound);
    EXPECT_EQ(faulty({"host.o"}).size(), 2U);
    EXPECT_THAT(each(json({"host.o"})["unreadable"], "path"), ElementsAre(StartsWith("host.o")));
    EXPECT_EQ(run({"check", "host.o"}).status, 2);
  }
  const std::string two = twoGpus();
  folder.write("cut.hipfb", two.substr(0, two.size() - 10));
  EXPECT_THAT(faulty({"cut.hipfb"}), ElementsAre("cut.hipfb(gfx90a:xnack-#1)"));
  EXPECT_THAT(run({"check", "cut.hipfb"}).errors, HasSubstr("cut.hipfb(gfx942#1): the bundle is cut off"));
}

TEST_F(FatBinary, ASizeThatIsTooLargeHidesNoLaterBundle) {
  const std::string object = objectFor("gfx942");
  folder.write("k.hipfb", bundleOf({{"gfx942", object + bundleOf({{"gfx942", object}})}}));
  EXPECT_EQ(faulty({"k.hipfb"}).size(), 2U);
}

TEST_F(FatBinary, TheSizeLimitIsOnEachObject) {
  const std::string object = objectFor("gfx942"), half(600 << 10, '\1');
  folder.write(
      "k.hipfb",
      bundleOf({{"gfx942", object + half}, {"gfx942", object + half + half}, {"gfx942", object + half}}));
  EXPECT_THAT(faulty({"--max-file-mib=1", "k.hipfb"}), ElementsAre("k.hipfb(gfx942#1)", "k.hipfb(gfx942#3)"));
  EXPECT_THAT(run({"check", "--max-file-mib=1", "k.hipfb"}).errors,
              HasSubstr("(gfx942#2): it is larger than the limit of 1 MiB"));

  folder.write("bomb", compressed(bundleOf({{"gfx942", std::string(4 << 20, '\0')}}), 1, Format::Zstd));
  EXPECT_THAT(run({"check", "--max-file-mib=1", "bomb"}).errors,
              AllOf(HasSubstr("would unpack"), HasSubstr("to 4 MiB")));
}

TEST_F(FatBinary, ASearchFindsLibrariesByTheirBytesAndEachOnce) {
  writeHost(".host.o", bundleOf({{"gfx942", objectFor("gfx942")}}));
  made("libk.so.1.2", {"ld.lld", "-shared", ".host.o", "-o", "libk.so.1.2"});
  std::filesystem::create_symlink("libk.so.1.2", folder.path("libk.so"));
  made("program", {"ld.lld", ".host.o", "-e", "0", "-o", "program"});
  made("thin.a", {"llvm-ar", "rcT", "thin.a", ".host.o"});
  writeHost("plain.o", "data", ".rodata");
  folder.write("host.bc", bitcode("target triple = \"x86_64-linux-gnu\"\n"));
  folder.write("README", "CCOB is a magic");
  EXPECT_THAT(faulty({"."}), ElementsAre("libk.so.1.2(gfx942#1)", "program(gfx942#1)"));
  EXPECT_THAT(json({"."})["unreadable"], IsEmpty());
  EXPECT_THAT(run({"check", "thin.a"}).errors, HasSubstr("thin archive"));
  EXPECT_EQ(run({"list", "--objects", "."}).output, "libk.so.1.2(gfx942#1)\nprogram(gfx942#1)\n");
}

TEST_F(FatBinary, ATritonKernelCountsOnceWithTheLaunchOfItsJson) {
  const std::string ir = R"(target triple = "amdgcn-amd-amdhsa"
@smem = external addrspace(3) global [0 x i8], align 16
define amdgpu_kernel void @k() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(3) @smem, i32 %id
  store i32 %id, ptr addrspace(3) %p
  ret void
}
)";
  const std::string assembly = made(".k.s", {"llc", "-mcpu=gfx90a", "-o", ".k.s"}, ir);
  for (const std::string cache : {"A/", "B/", "C/"}) {
    folder.write(
        cache + "k.json",
        R"({"target": {"backend": "hip", "arch": "gfx90a", "warp_size": 64}, "num_warps": 2, "shared": 256, "name": "k"})");
    folder.write(cache + "k.llir", ir);
    if (cache < "C/")
      folder.write(cache + "k.hsaco", assembled(assembly, "gfx90a"));
  }
  folder.write("A/k.amdgcn", assembly);
  const Json files = json({"."})["files"];
  EXPECT_THAT(each(files, "path"), ElementsAre("A/k.amdgcn", "B/k.hsaco", "C/k.llir"));
  for (const Json& file : files) {
    EXPECT_EQ(file["target"]["cpu"], "gfx90a");
    EXPECT_EQ(file["functions"].at(0)["launch"],
              Json::parse(R"({"workgroupSize": [128, 1, 1], "isGuess": false, "dynamicLds": 256})"));
    EXPECT_THAT(each(file["diagnostics"], "code"), ElementsAre("lds-out-of-range"));
  }
  EXPECT_EQ(run({"check", "--dynamic-lds=512", "A"}).status, 0);
  folder.write("A/k.json", R"({"something": "else"})");
  EXPECT_EQ(json({"A"})["files"].size(), 3U);
}

} // namespace
} // namespace wavelens::testing
