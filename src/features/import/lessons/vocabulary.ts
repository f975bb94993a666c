import { ANY_RULE_FOLDER } from "../../../tools/clients/files/foreign-rules.ts";

/** The usual headings inside an incident report. */
const INCIDENT_PARTS =
  "impact|timeline|(?:root )?causes?|root cause analysis|symptoms?|detection|resolution|remediation|mitigations?|recovery|trigger|" +
  "what (?:happened|went \\w+|broke|failed|we learned|didn t work|did not work|worked)|action items?|problems?|mistake|fix(?:es)?|solution|prevention|" +
  "contributing factors|corrective actions?|investigation|workaround|where we got lucky";
const OTHER_PARTS =
  "summary|tl dr|overview|context|background|details?|description|metadata|status|date|related(?: \\w+)?|references?|see also|links|notes?|" +
  "lessons?(?: learn\\w+)?|learnings?|takeaways?|rules?|why(?: this \\w+)?|how to apply|examples?|evidence|verification|follow ups?|next steps|conclusions?|" +
  "suggested \\w+|pattern|correction|error|issue|result|outcome|authors?|severity|appendix|decision|consequences|source|tags|files?(?: \\w+)?";
const QUALIFIER = "(?:(?:the|our|key|incident|executive|customer|user|immediate|technical) )?";
const INCIDENT_PART = new RegExp(`^${QUALIFIER}(?:${INCIDENT_PARTS})$`);
const PART = new RegExp(`^${QUALIFIER}(?:${INCIDENT_PARTS}|${OTHER_PARTS})$`);

/** A heading in lower case, without digits, punctuation or text in parentheses. */
export function plainName(text: string): string {
  return text
    .slice(0, 200)
    .toLowerCase()
    .replace(/\([^)]*\)/g, "")
    .replace(/[^\p{L}]+/gu, " ")
    .trim();
}

const namesIn = (text: string): string[] => text.split(/ and |[&/]/).map(plainName);

/** Whether a heading or label, such as "Impact" or "Fix", names a part of a story rather than a lesson. */
export function isPartName(text: string): boolean {
  return namesIn(text).every((name) => PART.test(name));
}

const MOST_FIELD_WORDS = 8;

/** Whether a labelled value is a short fact to filter by, and no part of the story. */
export function isField(label: string, value: string): boolean {
  const isFact =
    !isPartName(label) || /^(?:\w+ )?(?:severity|authors?|source|links|references?)$/.test(plainName(label));
  return isFact && value !== "" && !/\n|<br|^- /i.test(value) && value.split(" ").length <= MOST_FIELD_WORDS;
}

export function isIncidentPartName(text: string): boolean {
  return namesIn(text).some((name) => INCIDENT_PART.test(name));
}

/** Whether a heading is a placeholder for later entries, such as "[More to come]" or "Adding new entries". */
function isPlaceForEntries(text: string): boolean {
  return (
    /^[[<{(][^\d\]>})]+ [^\d\]>})]+[\]>})]$/.test(text.slice(0, 200)) ||
    /^(?:(?:add(?:ing)? )?(?:an? )?(?:new|future|next|more|no) (?:entry|entries)|add(?:ing)? (?:an? )?(?:new )?(?:entry|entries|lessons?|incidents?|post ?mortems?))(?: (?:go(?:es)? )?(?:here|below|above|yet))?$/.test(
      plainName(text),
    )
  );
}

/** Whether a heading introduces something other than lessons, such as a table of contents or a template. */
export function isBoilerplateHeading(text: string): boolean {
  // A heading with a date or an ID is a lesson, whatever its words.
  if (/\d{4}|^\W{0,3}[A-Z]+-\d/.test(text) && !/^\W*YYYY/.test(text)) return false;
  return (
    isPlaceForEntries(text) ||
    /^[[(](?:TEMPLATE|EXAMPLE)[\])]/.test(text) ||
    /^\W{0,4}(?:\w{1,12}\W{1,3})?YYYY\W?MM|[([]YYYY\W?MM|^[[<{][^\]>}]*\b(?:date|title)\b[^\]>}]*[\]>}](?!\()/i.test(
      text,
    ) ||
    /^(?:(?:table of )?contents|toc|index|purpose|about|intro(?:duction)?|usage|legend|related|references|see also|(?:(?:entry|lesson|incident|log|record|postmortem|file) )?(?:template|format)(?: for .*)?|how to (?:use|add|read|write|update)(?: this.*| an? (?:new )?(?:entry|lesson|incident|post ?mortem))?)$/.test(
      plainName(text),
    )
  );
}

const COLLECTION =
  "(?:lessons|learnings|gotchas|pitfalls|mistakes|incidents|post ?mortems|troubleshooting|known issues|(?:incident|error|bug) log)";

/** Whether a name is wholly that of a collection, as "Known issues" and LESSONS_LEARNED are. */
export function isCollectionName(text: string): boolean {
  return !/\d/.test(text) && new RegExp(`^(?:\\w+ )?${COLLECTION}(?: learn\\w+| log)?$`).test(plainName(text));
}

export function mentionsCollection(text: string): boolean {
  return new RegExp(`\\b${COLLECTION}\\b`).test(plainName(text));
}

/** Whether a name speaks of a single report, as POSTMORTEM.md does. */
export function mentionsOneReport(text: string): boolean {
  return /\b(?:post ?mortem|incident report|rca)\b(?! (?:log|index))/.test(plainName(text));
}

const RULES_FILE =
  /(?:^|\/)(?:(?:CLAUDE|AGENTS?|GEMINI)(?:\.local)?\.md|\.[a-z]+rules|copilot-instructions\.md)$|\.mdc$|\.instructions\.md$/;

/** Whether a path is one where coding agents look for their instructions. */
export function isRulesFile(path: string): boolean {
  return new RegExp(`${RULES_FILE.source}|(?:^|/)${ANY_RULE_FOLDER}[/.]`).test(path.replaceAll("\\", "/"));
}
