import { unique } from "../../lib/base/text.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { CONFIG_PATH, VERSION_IN_FRONT_MATTER } from "../model/config/policy.ts";
import { majorOf } from "../model/kernel/kernel.ts";
import { isAccepted, rfcLabel } from "../model/kernel/rfc.ts";
import { type Amendment, amendmentsOf } from "./amendments.ts";
import type { Change, Citation } from "./change.ts";
import type { Check, CodeTraits, Found } from "./check.ts";
import { type FixContext, restoreCommand, short, type Words } from "./wording/wording.ts";

/** A change to the kernel, or a loosening of the config, which an RFC must cover. */
interface AmendmentFacts {
  /** What the change does, in words, such as "changes I3". */
  acts: string[];
  invariants: string[];
  nextRfcNumber: number;
  /** The versions to check out to undo the change. */
  undo: { commit: string; paths: string[] }[];
}

export interface PlacedCitation extends Citation {
  /** The pull request button that would drop the message with this `RFC:` line. "rebase" includes a fast-forward. */
  lostBy?: "squash" | "rebase";
}

type KernelFault = AmendmentFacts &
  (
    | {
        code: "kernel-no-marker";
        usable: number | undefined;
        draft: number | undefined;
        lostBy?: PlacedCitation["lostBy"];
      }
    | { code: "kernel-rfc-missing"; rfc: number; folder: string; found: string[] }
    | { code: "kernel-rfc-not-accepted"; rfc: number; status: string | undefined; cause?: string }
    | { code: "kernel-rfc-scope"; rfcs: string[]; unnamed: string[] }
    | { code: "kernel-rfc-spent"; rfc: number; spentBy: string | undefined }
    | { code: "kernel-version"; found: string | undefined; targetMajor: number }
  );

function checkCitation(
  { number: rfc, inResult, implementedInTarget, spentBy }: Citation,
  about: Found<AmendmentFacts>,
  folder: string,
): Found<KernelFault>[] {
  const [file] = inResult;
  if (!file || inResult.length > 1) {
    return [{ ...about, code: "kernel-rfc-missing", rfc, folder, found: inResult.map(({ path }) => path) }];
  }
  if (implementedInTarget || spentBy) return [{ ...about, code: "kernel-rfc-spent", rfc, spentBy }];
  if (isAccepted(file)) return [];
  const where = { path: file.path, line: file.problem?.line ?? file.statusLine };
  return [
    { ...about, ...where, code: "kernel-rfc-not-accepted", rfc, status: file.status, cause: file.problem?.cause },
  ];
}

function checkRfcs(
  { citations, openRfcs, isMarkerAssumed, policy }: Change,
  about: Found<AmendmentFacts>,
): Found<KernelFault>[] {
  if (citations.length === 0) {
    const covering = openRfcs.filter(({ scope }) => about.invariants.every((name) => scope.includes(name)));
    const [usable, draft] = [covering.findLast(isAccepted), covering.findLast(({ status }) => status === "draft")];
    const severity = usable && isMarkerAssumed ? "warning" : "error";
    return [{ ...about, code: "kernel-no-marker", severity, usable: usable?.number, draft: draft?.number }];
  }
  const findings = citations.flatMap((citation) => checkCitation(citation, about, policy.kernel.rfcs));
  const rfcs = citations.flatMap(({ inResult }) => inResult);
  const unnamed = about.invariants.filter((name) => !rfcs.some(({ scope }) => scope.includes(name)));
  if (unnamed.length > 0 && citations.every(({ inResult }) => inResult.length === 1)) {
    findings.push({ ...about, code: "kernel-rfc-scope", rfcs: rfcs.map(({ path }) => path), unnamed });
  }
  return findings;
}

function checkButtons(citations: readonly PlacedCitation[], about: Found<AmendmentFacts>): Found<KernelFault>[] {
  return citations.flatMap(({ number: usable, lostBy }): Found<KernelFault>[] =>
    lostBy ? [{ ...about, code: "kernel-no-marker", severity: "warning", usable, draft: undefined, lostBy }] : [],
  );
}

function lostMarkerWords(rfc: number, lostBy: PlacedCitation["lostBy"]): Words {
  const [place, buttons, other] =
    lostBy === "squash"
      ? ["a commit", "The squash button", "the description"]
      : ["the description", "A rebase or a fast-forward", "a commit's message"];
  return {
    message: `Only ${place} cites RFC ${rfcLabel(rfc)}. ${buttons} would lose that, and the branch would then fail.`,
    advice: `Land it with a merge commit, or put this line in ${other} too:\nRFC: ${rfcLabel(rfc)}`,
  };
}

function checkVersions(amendments: Amendment[], about: Found<AmendmentFacts>): Found<KernelFault>[] {
  const versions = amendments.flatMap(({ needsMajor }) => (needsMajor ? [needsMajor.version] : []));
  return [...new Map(versions.map((version) => [version.path, version])).values()].flatMap(
    (version): Found<KernelFault>[] => {
      const targetMajor = majorOf(version.target) ?? 0;
      if ((majorOf(version.result) ?? 0) > targetMajor) return [];
      return [{ ...about, code: "kernel-version", path: version.path, line: 1, found: version.result, targetMajor }];
    },
  );
}

function run(change: Change): Found<KernelFault>[] {
  const amendments = amendmentsOf(change);
  const [first] = amendments;
  if (!first) return [];
  const undoSources = amendments.flatMap(({ undoFrom }) => undoFrom ?? []);
  const about: Found<AmendmentFacts> = {
    severity: "error",
    path: first.path,
    line: first.line,
    nextRfcNumber: change.nextRfcNumber,
    acts: amendments.map(({ act }) => act),
    invariants: unique(amendments.flatMap(({ invariants }) => invariants)),
    undo: unique(undoSources.map(({ commit }) => commit)).map((commit) => ({
      commit,
      paths: unique(undoSources.filter((source) => source.commit === commit).map(({ path }) => path)),
    })),
  };
  const faults = [...checkRfcs(change, about), ...checkVersions(amendments, about)];
  return faults.length > 0 ? faults : checkButtons(change.citations, about);
}

function newRfc(finding: AmendmentFacts, context: FixContext, draft?: number): Omit<Words, "message"> {
  const { invariants } = finding;
  const title = invariants.length > 0 ? `Change ${invariants.join(", ")}` : "Amend the kernel";
  const changes = invariants.length > 0 ? ` --changes ${invariants.join(",")}` : "";
  const undo = finding.undo.map(({ commit, paths }) => restoreCommand(context, commit, paths));
  return {
    advice: undo.length > 0 ? `To drop the change instead: ${undo.join(" && ")}` : undefined,
    command: `${context.tool} rfc ${draft === undefined ? `new ${shellWord(title)}${changes}` : `accept ${draft}`}`,
    trailer: { key: "RFC", value: rfcLabel(draft ?? finding.nextRfcNumber) },
    needsHands: true,
  };
}

const amendmentTraits: Omit<CodeTraits<AmendmentFacts>, "words"> = {
  about: "kernel",
  undoneWhen: ({ undo }) => ({ kind: "later-step-restores", sources: undo }),
};

const citationTraits: typeof amendmentTraits = {
  ...amendmentTraits,
  leavesUncovered: ({ undo, invariants }, usable) =>
    usable.length > 0 && invariants.every((name) => usable.some(({ scope }) => scope.includes(name)))
      ? []
      : undo.flatMap(({ paths }) => paths),
};

export const kernelAmended: Check<KernelFault> = {
  watches: {
    paths: ({ kernel: { files, rfcs, version } }) => [
      CONFIG_PATH,
      ...files,
      rfcs,
      ...(version === VERSION_IN_FRONT_MATTER ? [] : [version]),
    ],
    messageKeys: ["rfc"],
  },
  run,
  provesClean: ({ policy, paths }) => !paths.some((path) => path === CONFIG_PATH || policy.kernel.files.includes(path)),
  codes: {
    "kernel-no-marker": {
      ...amendmentTraits,
      stopsAgentEdit: true,
      words: (finding, context) =>
        finding.lostBy
          ? lostMarkerWords(finding.usable ?? 0, finding.lostBy)
          : {
              message: `This ${finding.acts.join(" and ")}. That needs an accepted RFC, cited by an "RFC: <number>" line in a message.`,
              ...(finding.usable === undefined
                ? newRfc(finding, context, finding.draft)
                : { trailer: { key: "RFC", value: rfcLabel(finding.usable) } }),
            },
    },
    "kernel-rfc-missing": {
      ...citationTraits,
      words: ({ rfc, folder, found }, { tool }) => ({
        message:
          found.length === 0
            ? `RFC ${rfcLabel(rfc)} is cited, but the change holds no ${folder}/${rfcLabel(rfc)}-*.md.`
            : `RFC ${rfcLabel(rfc)} is cited, and several files have that number: ${found.join(", ")}.`,
        advice:
          found.length === 0
            ? "Stage its file, or cite the right number."
            : "Give the newer one the next free number, and cite that.",
        command: `${tool} rfc list`,
        editsMessage: true,
        needsHands: true,
      }),
    },
    "kernel-rfc-not-accepted": {
      ...citationTraits,
      words: ({ rfc, status, cause, path = "" }, { tool }) => ({
        message: cause
          ? `RFC ${rfcLabel(rfc)} can't be read: ${cause}`
          : `RFC ${rfcLabel(rfc)} is ${status ?? "without a status"}, and only an accepted RFC changes the kernel.`,
        advice: "Accepting it is a person's decision.",
        repair: { commands: [`${tool} rfc accept ${rfc}`], paths: [path], subject: `accept RFC ${rfcLabel(rfc)}` },
      }),
    },
    "kernel-rfc-scope": {
      ...amendmentTraits,
      stopsAgentEdit: true,
      words: ({ rfcs, unnamed }) => ({
        message: `This change touches ${unnamed.join(", ")}, which no cited RFC names.`,
        advice: `Undo that part, or have it agreed and named in ${rfcs.join(" or ")}.`,
        needsHands: true,
      }),
    },
    "kernel-rfc-spent": {
      ...citationTraits,
      words: (finding, context) => ({
        message: `RFC ${rfcLabel(finding.rfc)} is spent: ${finding.spentBy ? `${short(finding.spentBy)} changed the kernel with it` : "it is already implemented"}. Each change needs its own.`,
        ...newRfc(finding, context),
        // The used RFC's line must be removed, which adding a trailer can't do.
        trailer: undefined,
        editsMessage: true,
        advice: [
          `Cite RFC ${rfcLabel(finding.nextRfcNumber)} in its place, once that is written and accepted.`,
          ...(context.fixTarget.kind === "commit" &&
          context.fixTarget.redo &&
          context.fixTarget.redo.commit === finding.spentBy
            ? [
                `That commit is not pushed. To make this a part of it, redo it instead:\n${context.fixTarget.redo.command}`,
              ]
            : []),
        ].join("\n"),
      }),
    },
    "kernel-version": {
      ...amendmentTraits,
      words: ({ found, targetMajor, path = "" }, context) => ({
        message: `A kernel change needs a MAJOR version above ${targetMajor}, and this one has ${found ?? "no version"}.`,
        repair: {
          commands: [`${context.tool} rfc bump ${targetMajor + 1} ${context.path(path)}`],
          paths: [path],
          subject: `raise the kernel to version ${targetMajor + 1}`,
        },
      }),
    },
  },
};
