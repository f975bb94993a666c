const FENCE = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/;

function closesFence(line: string, fence: string): boolean {
  const run = FENCE.exec(line)?.[1] ?? "";
  return run.startsWith(fence) && line.trim() === run;
}

/**
 * For each line, whether it is a code fence, or starts inside one or inside an HTML comment. Hand-written because hooks
 * must not load markdown-it. Unlike in CommonMark, a comment that opens in mid-line can hide whole blocks.
 */
export function hiddenLines(lines: readonly string[]): boolean[] {
  const lastCommentEnd = lines.findLastIndex((line) => line.includes("-->"));
  let fence: string | undefined;
  let inComment = false;
  return lines.map((line, index) => {
    if (fence !== undefined) {
      if (closesFence(line, fence)) fence = undefined;
      return true;
    }
    const startsHidden = inComment;
    if (!inComment) fence = FENCE.exec(line)?.[1];
    if (fence !== undefined) return true;
    const opens = line.lastIndexOf("<!--");
    const closes = line.lastIndexOf("-->");
    if (closes >= 0 && (opens < 0 || closes >= opens + 2)) inComment = false;
    // A "<!--" in the middle of a sentence is plain text unless something closes it.
    else if (opens >= 0) inComment ||= index < lastCommentEnd || line.trimStart().startsWith("<!--");
    return startsHidden;
  });
}
