// What an editor asks about fat binaries and RUN lines.
#include "cli/samples.h"
#include "lsp/client.h"
#include "unit/support/paths.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::HasSubstr;

TEST(InputRequests, LeadFromAnArchiveToAKernelsListing) {
  Client client;
  const std::string& folder = client.folder.path();
  runProgram({llvmTool("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "-o", "a.o"},
             folder, CleanKernel);
  runProgram({llvmTool("llvm-as"), "-o", "b.bc"}, folder,
             "target triple = \"amdgcn-amd-amdhsa\"\ndefine amdgpu_kernel void @_Z4fillPf() "
             "\"target-cpu\"=\"gfx1100\" { ret void }");
  runProgram({llvmTool("llvm-ar"), "rc", "k.a", "a.o", "b.bc"}, folder);
  const std::string uri = client.uri("k.a");
  EXPECT_EQ(client.request("wavelens/members", {{"uri", uri}}), Json::parse(R"([
    {"name": "a.o:gfx942#1", "gpu": "gfx942", "error": null},
    {"name": "b.bc:gfx1100#1", "gpu": "gfx1100", "error": null}])"));
  EXPECT_EQ(client.request("wavelens/kernels", {{"uri", uri}, {"gpu", "gfx1100"}}), Json::parse(R"([
    {"member": "b.bc:gfx1100#1", "language": "llvm", "error": null,
     "kernels": [{"symbol": "_Z4fillPf", "name": "fill"}]}])"));
  const auto list = [&](const char* member) {
    return client.reply("wavelens/listing", {{"uri", uri}, {"member", member}}).dump();
  };
  EXPECT_THAT(list("a.o:gfx942#1"), HasSubstr("scratch_store_dword"));
  EXPECT_THAT(list("b.bc:gfx1100#1"), HasSubstr("define amdgpu_kernel"));
  EXPECT_THAT(list("a.o:gfx942#2"), HasSubstr("it holds no a.o:gfx942#2"));
}

TEST(InputRequests, APickedRunLineHoldsWhileTheFileHasIt) {
  Client client;
  const auto awaitCpu = [&](const char* cpu) {
    client.await("wavelens/analysed", [&](const Json& params) { return params["target"]["cpu"] == cpu; });
  };
  client.open("a.s", "; RUN: llvm-mc -mcpu=gfx900 %s\n; RUN: llvm-mc -mcpu=gfx900 -o %t\n; RUN: llvm-mc  "
                     "-mcpu=gfx1100 %s\ns_nop 0\n");
  const Json lines = client.request("wavelens/runLines", client.document("a.s"));
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_EQ(lines[1], (Json{{"line", 2}, {"command", "llvm-mc -mcpu=gfx1100 %s"}, {"summary", "gfx1100"}}));
  client.notify("wavelens/setTarget", {{"uri", client.uri("a.s")}, {"runLine", lines[1]["command"]}});
  awaitCpu("gfx1100");
  client.notify("textDocument/didChange",
                {{"textDocument", {{"uri", client.uri("a.s")}, {"version", 2}}},
                 {"contentChanges", {{{"text", "; RUN: llvm-mc -mcpu=gfx906 %s\ns_nop 0\n"}}}}});
  awaitCpu("gfx906");
}

} // namespace
} // namespace wavelens::testing
