import { kernelAmended } from "../../../../src/core/checks/kernel-amended.ts";
import { readRfc } from "../../../../src/core/model/kernel/rfc.ts";
import { configChange, sides, TARGET } from "../../../support/change.ts";
import { checkTable } from "../../../support/check-table.ts";

const path = "kernel/invariants.md";
const KERNEL = "# Kernel\n\n## I1. Memory\n\nKeep all of it.\n\n## I2. Speed\n\nBe quick.\n";
const AMENDED = KERNEL.replace("all", "some");

function edit(text, version = "2.0.0") {
  const lastValidVersion = { commit: TARGET, value: KERNEL };
  const file = { path, resultPath: path, text: sides(KERNEL, text), lastValidVersion };
  return { kernel: [{ ...file, version: { path, target: "1.0.0", result: version } }] };
}

const rfc = ({ number = 1, status = "accepted", names = "I1" } = {}) =>
  readRfc(number, `rfcs/000${number}-change.md`, `- Status: ${status}\n\nIt changes ${names}.\n`);
const cite = (parts) => ({ number: parts?.number ?? 1, inResult: [rfc(parts)] });
const edited = edit(AMENDED);
const retitled = edit(KERNEL.replace("# Kernel", "# Our kernel"));
const noMarker = { code: "kernel-no-marker" };
const loosens = (text, message) => [{ config: configChange(text) }, { ...noMarker, message }];

checkTable(kernelAmended, {
  valid: {
    "an amendment with all that it needs": { ...edited, citations: [cite()] },
    "RFCs that pool their scope": {
      ...edit(AMENDED.replace("Be quick", "Be slow")),
      citations: [cite(), cite({ names: "I2", number: 2 })],
    },
    "other wrapping and line ends": edit(KERNEL.replace("Keep all", "Keep\nall").replaceAll("\n", "\r\n"), "1.0.0"),
    "going back to the last valid version": {
      kernel: [{ ...edit(KERNEL, "1.0.0").kernel[0], text: sides(AMENDED, KERNEL) }],
    },
    "other text, under an RFC that names no invariant": { ...retitled, citations: [cite({ names: "the title" })] },
    "a deletion, which needs no MAJOR": { ...edit(undefined, "1.0.0"), citations: [cite({ names: "I1 and I2" })] },
    "the very change that has landed meanwhile": {
      kernel: [{ ...edited.kernel[0], text: sides(AMENDED, AMENDED, [KERNEL]) }],
    },
    "a tighter config": { config: configChange("branches: [main, stable]\nmerges: { sync: required }") },
    "a looser config with an RFC": { config: configChange("mode: warn"), citations: [cite()] },
  },
  invalid: {
    "no marker": [
      edited,
      {
        ...noMarker,
        message: "This changes I1. That needs an accepted RFC",
        fix: "ledgerline rfc new 'Change I1' --changes I1",
        advice: "git checkout 1111111111 -- kernel/invariants.md",
      },
    ],
    "a marker that a squash would lose": [
      { ...edited, citations: [{ ...cite(), lostBy: "squash" }] },
      { ...noMarker, severity: "warning", message: "The squash button", advice: "the description too:\nRFC: 0001" },
    ],
    "a marker that a rebase would lose": [
      { ...edited, citations: [{ ...cite(), lostBy: "rebase" }] },
      { ...noMarker, severity: "warning", message: "Only the description", advice: "a commit's message too" },
    ],
    "no marker, with an RFC at hand": [
      { ...edited, openRfcs: [rfc()] },
      { ...noMarker, fix: "git commit -F message --trailer 'RFC: 0001'" },
    ],
    "no marker, with a draft at hand": [
      { ...edited, openRfcs: [rfc({ status: "draft" })] },
      { ...noMarker, fix: "rfc accept 1" },
    ],
    "no marker, with an RFC for another invariant": [
      { ...edited, openRfcs: [rfc({ names: "I2" })] },
      { ...noMarker, fix: "rfc new" },
    ],
    "no message yet": [
      { ...edited, openRfcs: [rfc()], isMarkerAssumed: true },
      { ...noMarker, severity: "warning" },
    ],
    "other text": [retitled, { ...noMarker, message: "changes kernel/invariants.md" }],
    "a deletion": [edit(undefined), { ...noMarker, message: "deletes kernel/invariants.md" }],
    "an RFC with no file": [
      { ...edited, citations: [{ number: 1, inResult: [] }] },
      { code: "kernel-rfc-missing", message: "holds no rfcs/0001-*.md", editsMessage: true },
    ],
    "an RFC with two files": [
      { ...edited, citations: [{ number: 1, inResult: [rfc(), rfc()] }] },
      { code: "kernel-rfc-missing", message: "several files" },
    ],
    "a draft": [
      { ...edited, citations: [cite({ status: "draft" })] },
      {
        code: "kernel-rfc-not-accepted",
        path: "rfcs/0001-change.md",
        message: "RFC 0001 is draft",
        fix: "rfc accept 1",
      },
    ],
    "I10 is not I1": [
      { ...edited, citations: [cite({ names: "I10 and API1" })] },
      { code: "kernel-rfc-scope", message: "touches I1, which no cited RFC names" },
    ],
    "an RFC that was used": [
      { ...edited, citations: [{ ...cite(), spentBy: TARGET }] },
      { code: "kernel-rfc-spent", message: "1111111111 changed the kernel with it" },
    ],
    "an RFC that is implemented": [
      { ...edited, citations: [{ ...cite(), implementedInTarget: true }] },
      { code: "kernel-rfc-spent", message: "already implemented" },
    ],
    "the same MAJOR": [
      { ...edit(AMENDED, "1.1.0"), citations: [cite()] },
      { code: "kernel-version", message: "above 1, and this one has 1.1.0", fix: "rfc bump 2 kernel/invariants.md" },
    ],
    "a deleted config": loosens(null, "deletes the config"),
    "a config that only warns": loosens("mode: warn", "goes to mode: warn"),
    "a config without main": loosens("branches: [other]", "stops protecting the branch main"),
    "a config without the kernel": loosens("kernel: { files: [] }", "drops the kernel file"),
    "a config that moves the RFCs": loosens("kernel: { rfcs: docs }", "moves the RFCs to docs"),
    "a config that moves the version": loosens("kernel: { version: VERSION }", "sets kernel.version"),
  },
});
