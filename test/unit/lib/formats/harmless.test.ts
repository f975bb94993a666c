import { format } from "prettier";
import { describe, expect, test } from "vitest";
import { FRONT_MATTER, readKernel } from "../../../../src/core/model/kernel/kernel.ts";
import { sameDocument } from "../../../../src/lib/formats/equivalence/documents.ts";

const fence = (language, code, marks = "```") => `${marks}${language}\n${code}\n${marks}\n`;
const inList = (text) => `1. Step\n\n${text.replace(/^(?=.)/gm, "   ")}`;
const inQuote = (text) => text.replace(/^(?=[\s\S])/gm, "> ");
const withFields = (yaml) => `---\n${yaml}\n---\n\nThe story.\n`;

const CODE = [
  [
    "js",
    `#!/usr/bin/env node\n'use strict'\nimport {a,b as c} from 'x';;\nconst o={'a':1,'b-c':.50,3:0XAB,d:1E3,e:0XAn}`,
  ],
  ["js", `let f=x=>y=>({x,y}),s='it\\'s',t="say \\"hi\\""\n;[1,2,].map(async function*(z){yield z})\nnew Foo;(a,b)`],
  [
    "js",
    `if(a&&(b&&c)||d%2*3){return /a/gi.test(\`x  \${ y }\n  z\`)}else for(;;);\nclass A{x=1;'y'=2;static #z;*g(){}}`,
  ],
  [
    "javascript",
    "/**\n   * Doc.\n   */\nfunction f(a, /* b */ c) { // why\n  // wrong\n  g(a) // here\n}\nconst v = a ? b : c ? d : e",
  ],
  ["js title='a.js'", "const o={a:1,999:2,'b':3};const p={'1':1,'2':2};await x?.y!=(z??w)"],
  [
    "jsx",
    `const A=()=><p id='a' b={"c"}>Some long words,  <b>bold</b> and <i>more of them</i> {x} that must be wrapped at last.\n<br/></p>`,
  ],
  [
    "ts",
    "type A=|'a'|(('b'));interface B{'a':string,b?():void}\nenum C{'A'=1,B}\nconst f=<T,>(x:T)=><any>x as (B);abstract class D{@Dec() private readonly x!:(A)[]}",
  ],
  ["tsx", "export const A=<T,>({a}:{a:T})=>a?<b>{a}</b>:null"],
  ["json", `{"a":[1,2.0,{"b":null}],\n"c":"x  y",}`],
  ["jsonc", `// why\n{\n"a":1, /* b */ "c":[true]}`],
  ["json5", `{'a':'b',"c-d":+1,e:[1,],}`],
  [
    "yaml",
    `# top\na:   'b'\nlist:\n- 1\n-   "2"   # two\n- {c: d,e: [f,  g]}\ntext: |\n     one\n       two\nbase: &b\n    k:\nuse: *b\n---\nlong: ${"word ".repeat(30)}\nfolded: >\n  ${"word ".repeat(30)}end`,
  ],
  [
    "css",
    `@import url(a.css);\nA:HOVER>b,a [x=y]~.c::BEFORE,li:nth-child(2N+1){COLOR:#FFF;margin:-.50PX 1.0px!IMPORTANT;;content:'a  b';width:calc(1px+2px*3)}\n/* why */\n@media (MIN-WIDTH:1px) and (a:b){a{font:1px/2 a,b;color:rgba(0,0,0,.5)}}`,
  ],
  [
    "scss",
    `// it's here\n$m:(a:1,b:2);\n@mixin m($a:1){&-b>c{width:$a*2+1;top:-$a}}\n.a-#{$b} .c{@include m(2);@extend .d;@if $a==1{b:c}@else{b:#{$d}px}}`,
  ],
  ["less", `@c:#FFF;\n.m(@a;@b:2){color:@c} // why\n.a{.m(1;2);&:extend(.b all);.@{n}-x{a:~'b'}}`],
  [
    "graphql",
    `query Q($a:Int=-1,$b:[ID!]){a(b:"c  d",e:{f:1}){...F,g}} # why\n"""Doc"""\ntype T{a:Int}\nunion U=|Aaaaaaaaaaaaaaaaaaaaaaa|Bbbbbbbbbbbbbbbbbbbbbbbbbbb`,
  ],
  ["md", `---\na:   'b'\n---\nTitle\n=====\n* one\n\n${fence("js", "f( 1 )", "~~~")}`],
  ["python", "if a:  \n\tb( 1 )"],
];

const DOCUMENTS = [
  ...CODE.map(([language, code]) => [
    language,
    `*a*\n\n${[(text) => text, inList, inQuote].map((put) => put(fence(language, code))).join("\n***\n\n")}`,
  ]),
  [
    "prose",
    `Title\n=====\n* *one*\n* __two__ a_b 2*3\n\n1) a\n1) b\n   1. c\n   7. d\n\n- 1. e\n  1. f\n\n${"A `b  c` [d]( e 'f' ) words ".repeat(6)}\\\ng  \nh\n\n[X]: <y>  'z'\n\n    indented  code\n\n<pre>\n  a\n</pre>`,
  ],
  ["a code span over two lines", "* a `b\n  c` d\n\ne `f\n   g` h"],
  ["footnotes", "a[^1] b[^2]\n\n[^1]: One note.\n[^2]: Two notes.\n\n<!-- end -->"],
  ["a table", "a|b\n:-|-:\n*long* `c\\|d`|2\n__e__|[f](<g> 'h')"],
  ["Chinese", `* ${"缓存键漏掉了语言，".repeat(12)}`],
  [
    "front matter",
    withFields(
      `# top\ntitle:   'A  b'   # why\npaths: [ ${"'src/a/**', ".repeat(9)}b ]  # where\nrule: ${"word ".repeat(30)}\nnote: >\n    ${"word ".repeat(30)}end\ntags:\n# inner\n- a # first\n-   b\nlast: |  # block\n     a\n       b`,
    ),
  ],
  ["front matter that is not YAML", "---\ntitle: a: b\n---\n* one\n"],
];

const OPTIONS = [
  {},
  { singleQuote: true, jsxSingleQuote: true, semi: false, arrowParens: "avoid", trailingComma: "none" },
  { useTabs: true, proseWrap: "always", printWidth: 40, quoteProps: "consistent", bracketSpacing: false },
  { tabWidth: 4, proseWrap: "never", printWidth: 200, quoteProps: "preserve", endOfLine: "crlf" },
];

test.each(DOCUMENTS)("what Prettier does to %s is no edit", async (_, text) => {
  for (const options of OPTIONS) {
    const formatted = await format(text, { ...options, parser: "markdown" });
    expect(formatted).not.toBe(text);
    expect(sameDocument(text, formatted), `${JSON.stringify(options)}\n${formatted}`).toBe(true);
  }
});

describe("a change of meaning is an edit", () => {
  test.each([
    ["sh", "rm -rf ./build", "rm -rf . /build"],
    ["sh", 'echo "a  b"', 'echo "a b"'],
    ["", "a\nb", "a b"],
    ["python", "if a:\n  b()\n  c()", "if a:\n  b()\nc()"],
    ["make", "a:\n\tb", "a:\n    b"],
    ["html", "<b>a</b><b>b</b>", "<b>a</b> <b>b</b>"],
    ["js", 'run("rm -rf ./build")', 'run("rm -rf . /build")'],
    ["js", 'f("1")', "f(1)"],
    ["js", "function f() { return a }", "function f() { return\na }"],
    ["js", "a;\n[b].c()", "a\n[b].c()"],
    ["js", "(a + b) * c", "a + b * c"],
    ["js", "(a || b) && c", "a || b && c"],
    ["js", "(a?.b).c", "a?.b.c"],
    ["js", "if (a); b()", "if (a) b()"],
    ["js", "[a, , b]", "[a, b]"],
    ["js", "x = { [a]: 1 }", "x = { a: 1 }"],
    ["js", "f(`a  b`)", "f(`a b`)"],
    ["js", "f(/a b/)", "f(/ab/)"],
    ["js", "// a()\nb()", "// a() b()"],
    ["js", "// wrong\na()\nb()", "a()\n// wrong\nb()"],
    ["js", "not code at ./all", "not code at . /all"],
    ["js", "npm run build", "npm run; build"],
    ["jsx", "<p><b /> <i /></p>", "<p><b />\n<i /></p>"],
    ["ts", "type A = (B | C)[]", "type A = B | C[]"],
    ["json", '{"a": "1"}', '{"a": 1}'],
    ["json", '{"a": 1}', "{a: 1}"],
    ["json", "[9007199254740993]", "[9007199254740992]"],
    ["yaml", 'a: "1"', "a: 1"],
    ["yaml", 'a: "no"', "a: no"],
    ["yaml", "a:\n  b: 1\n  c: 2", "a:\n  b: 1\nc: 2"],
    ["yaml", "a: |\n  b\n    c", "a: |\n  b\n  c"],
    ["yaml", "a: []", "a: {}"],
    ["yaml", "- a: b", "- [a, b]"],
    ["yaml", "a: b # c", "a: b # d"],
    ["yaml", "a: 1\n---\nb: 2", "a: 1\nb: 2"],
    ["css", "a .b { c: d }", "a.b { c: d }"],
    ["css", "a :hover { c: d }", "a:hover { c: d }"],
    ["css", "a [b] { c: d }", "a[b] { c: d }"],
    ["css", ".A { c: d }", ".a { c: d }"],
    ["css", "#FFF { c: d }", "#fff { c: d }"],
    ["css", "a { margin: 1px 2px }", "a { margin: 1px2px }"],
    ["css", 'a { content: "b c" }', 'a { content: "bc" }'],
    ["scss", "#{$a} .b { c: d }", "#{$a}.b { c: d }"],
    ["scss", "a { b: #{$c} px }", "a { b: #{$c}px }"],
    ["scss", "// a\nb { c: d }", "// a b { c: d }"],
    ["graphql", '{ a(b: "1") }', "{ a(b: 1) }"],
    ["graphql", "{ a b }", "{ ab }"],
    ["md", fence("sh", "rm ./a", "~~~"), fence("sh", "rm  ./a", "~~~")],
  ])("in %s: %j to %j", (language, before, after) => {
    for (const put of [
      (text) => text,
      inList,
      inQuote,
      (text) => `---\na: b: c\n---\n${text}`,
      (text) => `---\n${text}`,
    ])
      expect(sameDocument(put(fence(language, before)), put(fence(language, after)))).toBe(false);
  });

  test.each([
    ["`a  b`", "`a b`"],
    ["`a `", "`a`"],
    ["    if a:\n      b", "    if a:\n    b"],
    ["- a\n  - b", "- a\n- b"],
    ["a\n\n    b", "a\n\nb"],
    ["<pre>\n a\n</pre>", "<pre>\na\n</pre>"],
    ["[unused]: ./a", "[unused]: ../a"],
    ["| a |\n| - |\n| b | c = 1 |", "| a |\n| - |\n| b | c != 1 |"],
    ["```js\na\n```", "```sh\na\n```"],
  ])("in prose: %j to %j", (before, after) => {
    expect(sameDocument(before, after)).toBe(false);
  });

  test("below a comment in a kernel's fence, which is no heading", () => {
    const code = "- ```python\n  # why\n  a()\n  ```\n";
    const { sections } = readKernel(`## I1. One\n${code}## I2. Two\n`);
    expect(sections.get("I1").text).toBe(`## I1. One\n${code}`);
    expect(sections.has("I2")).toBe(true);
  });

  test("in a fence among more quoted lines than are parsed", () => {
    const quoted = (code) => inQuote("a\n".repeat(1001) + fence("python", code));
    expect(sameDocument(quoted("if a:\n  b"), quoted("if a:\nb"))).toBe(false);
  });

  test.each([
    ["rule: Use # for comments", "rule: Use # for anything"],
    ["rule: Use # for comments", "rule: Use"],
    ["rule: Use # this\ntitle: A", "rule: Use\ntitle: A # this"],
    ["tags: [a] # b", "tags: [a] # c"],
    ["note: | # a\n  b", "note: | # c\n  b"],
    ["note: |\n  if a:\n    b", "note: |\n  if a:\n  b"],
    ["note: |\n  a\n  b", "note: >\n  a\n  b"],
    ['note: "a  b"', 'note: "a b"'],
    ["paths: a, b", 'paths: ["a, b"]'],
    ["a: b: c\nd:\n  e: f", "a: b: c\nd:\ne: f"],
  ])("in front matter: %j to %j", (before, after) => {
    expect(sameDocument(withFields(before), withFields(after))).toBe(false);
    const [first, second] = [before, after].map((yaml) => readKernel(withFields(yaml)).sections.get(FRONT_MATTER));
    expect(first).not.toEqual(second);
  });
});

test.each([
  [withFields("a: b # c\nd: 1"), withFields("d: \"1\"\na: 'b'   # c")],
  [withFields("a: b c"), withFields("a: >\n  b\n  c")],
  [fence("sh", "a  \r\nb\t\n"), fence("sh", "a\nb", "~~~~")],
  [fence("yaml", "a: b"), fence("yaml", '"a": "b"')],
  ["caf\u00e9", "\uFEFFcafe\u0301\r\n"],
])("%j to %j is no edit", (before, after) => {
  expect(sameDocument(before, after)).toBe(true);
});
