// Which documents are ours. Free of the editor's API, so it is tested without an editor.

export const assemblyLanguage = "amdgpu-asm";
export const compiledLanguages = ["llvm-mir", "llvm"];
export const languages = [assemblyLanguage, ...compiledLanguages];

export const generatedScheme = "wavelens-assembly";
export const listingScheme = "wavelens-listing";

/** Other architectures use these extensions too, so the manifest claims none of them and the text decides. */
export function hasAssemblyExtension(path: string): boolean {
  return /\.(s|sx|asm|inc|isa|amdisa)$/i.test(path);
}

export function hasObjectExtension(path: string): boolean {
  return /\.(o|co|hsaco|elf)$/i.test(path);
}

const directive = String.raw`\.(?:amdgcn_target|amdhsa_\w+|amdgpu_\w+|amd_amdgpu_isa|amd_kernel_code_t|hsa_code_object_\w+)\b`;
const mnemonic = [
  String.raw`s_(?:endpgm|waitcnt|wait_\w+cnt|barrier|nop|branch|cbranch_\w+)`,
  String.raw`(?:s|v|ds)_\w+_[biuf](?:16|32|64)(?:_\w+)?`,
  String.raw`(?:s|s_buffer|buffer|flat|global|scratch)_(?:load|store)_\w+`,
].join("|");
// x86 code may use the same words as labels or name data with them.
const notADefinition = String.raw`(?![ \t]*(?:[:=(,]|(?:d[bwdq]|res[bwdq]|equ|proc)\b))`;
const signs = [
  new RegExp(String.raw`^[ \t\uFEFF]*(?:[\w.$]+:[ \t]*)?(?:${directive}|(?:${mnemonic})\b${notADefinition})`, "im"),
  /\.amdgcn\.(?:gfx_generation_|next_free_)|\.option\.machine_version_/,
  /file format elf64-amdgpu/i,
  /^[ \t\uFEFF]*(?:;|\/\/|#)[ \t]*(?:wavelens:|RUN:.*triple[= ]amd(?:gcn|gpu))/m,
];

export function looksLikeAmdgpu(text: string): boolean {
  return signs.some((sign) => sign.test(text));
}

export const kernelWord = "kernel";

/** In a text of nothing but comments and the start of the word `kernel`, which may be empty: the offsets of that. */
export function typedKernelWord(text: string): { start: number; end: number } | undefined {
  const comments = /^(?:\s|(?:;|\/\/|#).*[\r\n]|\/\*(?:(?!\*\/)[^])*\*\/)*/.exec(text)?.[0] ?? "";
  const word = text.slice(comments.length).trimEnd();
  return kernelWord.startsWith(word) ? { start: comments.length, end: comments.length + word.length } : undefined;
}

const elfMagic = "\x7fELF";
const machineOffset = 18;
const amdgpuMachine = 224;
const elfHeaderPrefixSize = machineOffset + 2;
const bundleMagics = ["__CLANG_OFFLOAD_BUNDLE__", "CCOB", "\x10\xff\x10\xad"];
const otherMagics = [elfMagic, "!<arch>\n", "BC\xc0\xde"];
/** Enough of a file to tell its kind. */
export const headSize = 24;

/** An offload bundle, plain or compressed, or an offload binary. */
export function isBundle(head: Buffer): boolean {
  return bundleMagics.some((magic) => head.toString("latin1").startsWith(magic));
}

/** Whether a file that starts so is of a kind that can hold GPU code. Only the server can tell whether it does. */
export function isContainer(head: Buffer): boolean {
  return isBundle(head) || otherMagics.some((magic) => head.toString("latin1").startsWith(magic));
}

export function isAmdgpuElf(header: Buffer): boolean {
  return (
    header.length >= elfHeaderPrefixSize &&
    header.toString("latin1", 0, elfMagic.length) === elfMagic &&
    header.readUInt16LE(machineOffset) === amdgpuMachine
  );
}
