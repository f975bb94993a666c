import type { AtomKind } from "./labels.ts";

/** The words that give a text its kind, in lower case. Each list says where its words count. */
export interface LabelWords {
  /** At the start of any sentence, with no colon: "Never force-push." */
  opensSentence?: string[];
  /** At the start of a heading, whatever follows: "Why we pin versions". Before a colon too. */
  opensHeading?: string[];
  /** Before a colon, or as a whole heading: "Rationale: …". */
  beforeColon?: string[];
  /** Only as a whole heading, since a rule may be about the word: "Background jobs", "Context: pass it first". */
  wholeHeading?: string[];
}

/**
 * The label words, by language and then by kind. Add a language or a team's own word here. A wrong word under an advice
 * kind turns a requirement into advice, so put a doubtful one in `wholeHeading`. A `rule` heading cancels the label
 * above it.
 */
export const LABEL_WORDS: Record<string, Partial<Record<AtomKind, LabelWords>>> = {
  english: {
    "must-not": {
      opensSentence: ["must not", "never"],
      beforeColon: ["forbidden", "prohibited", "not allowed", "do not", "don't", "don'ts"],
    },
    "must-verify": { opensSentence: ["must verify", "verify"], wholeHeading: ["verification"] },
    rule: { wholeHeading: ["rule", "rules", "requirement", "requirements", "required", "must", "always"] },
    fix: { beforeColon: ["fix", "fixes"], wholeHeading: ["workaround", "workarounds", "troubleshooting"] },
    preference: {
      opensSentence: ["prefer"],
      opensHeading: ["preference", "preferences"],
      beforeColon: ["recommended", "recommendation", "recommendations"],
      wholeHeading: ["tips", "suggestions", "advice"],
    },
    procedure: { opensHeading: ["procedure", "procedures", "steps"], wholeHeading: ["how to", "step by step"] },
    rationale: {
      opensHeading: ["why", "rationale"],
      beforeColon: ["reasoning", "motivation", "justification"],
      wholeHeading: ["reason", "reasons", "background", "context", "purpose", "explanation"],
    },
    fact: { opensHeading: ["fact", "facts"], wholeHeading: ["references", "see also", "further reading"] },
  },
  japanese: {
    "must-not": { beforeColon: ["禁止", "禁止事項", "してはいけないこと", "やってはいけないこと"] },
    "must-verify": { beforeColon: ["確認事項", "要確認"], wholeHeading: ["確認", "検証"] },
    rule: { wholeHeading: ["ルール", "規則", "要件", "必須", "必須事項"] },
    fix: { beforeColon: ["対処", "対処法", "回避策", "修正方法"] },
    preference: { beforeColon: ["推奨", "推奨事項"] },
    procedure: { beforeColon: ["手順", "作業手順"] },
    rationale: { beforeColon: ["理由", "なぜ", "根拠", "経緯"], wholeHeading: ["背景", "目的", "なぜ必要か"] },
    fact: { beforeColon: ["事実"], wholeHeading: ["参考", "参考資料"] },
  },
  vietnamese: {
    "must-not": { opensSentence: ["không được", "không bao giờ"], beforeColon: ["cấm", "nghiêm cấm", "điều cấm"] },
    "must-verify": { opensSentence: ["phải kiểm tra", "phải xác minh"], wholeHeading: ["kiểm tra", "xác minh"] },
    rule: { wholeHeading: ["quy tắc", "quy định", "yêu cầu", "bắt buộc"] },
    fix: { beforeColon: ["cách sửa", "khắc phục", "cách khắc phục"] },
    preference: { beforeColon: ["khuyến nghị", "khuyến khích"], wholeHeading: ["ưu tiên", "nên"] },
    procedure: { beforeColon: ["các bước", "các bước thực hiện"], wholeHeading: ["quy trình"] },
    rationale: {
      opensHeading: ["vì sao", "tại sao"],
      beforeColon: ["lý do", "lí do"],
      wholeHeading: ["bối cảnh", "mục đích"],
    },
    fact: { beforeColon: ["sự thật", "dữ kiện"], wholeHeading: ["tham khảo", "tài liệu tham khảo"] },
  },
};
