// A .S file through the C preprocessor.

import { it } from "node:test";
import { shows, type Workbench } from "../support/workbench";

const kernel = `#include "regs.h"
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
scale:
  LOAD(VALUE)
#ifdef DEBUG
  s_waitcnt vmcnt(0)
  s_trap 3
#else
  s_nop 0
#endif
  v_add_f32 v2, VALUE, VALUE
  global_store_dword v0, v2, s[0:1]
  s_endpgm
`;

export function preprocessor(vscode: Workbench): void {
  it("dims the branch that the preprocessor leaves out, and follows its macros", async () => {
    vscode.write("regs.h", "#define VALUE v1\n#define LOAD(to) global_load_dword to, v0, s[0:1]\n");
    vscode.write("scale.S", kernel);
    await vscode.openAnalysed("scale.S");
    await shows(vscode.lines().locator(".squiggly-inline-unnecessary"), /s_waitcnt[^]*s_trap/);
    await shows(await vscode.problems(), /v1 is read while global_load_dword/);
    await shows(await vscode.hover(4, 4), /#define LOAD\(to\)[^]*regs\.h:2[^]*global_load_dword v1, v0/);
  });
}
