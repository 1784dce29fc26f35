// VS Code finds links in notifications and icons in labels. A file's own words must stay words there.

const zeroWidthSpace = "\u200b";

export function plainText(text: string): string {
  return text.replace(/(?<=[\]$])\(/g, `${zeroWidthSpace}(`);
}
