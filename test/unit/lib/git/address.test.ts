import { expect, test } from "vitest";
import { readGitAddress } from "../../../../src/lib/git/address.ts";

test.each([
  ["git@example.com:acme/rules.git#v2", { address: "git@example.com:acme/rules.git", ref: "v2", isFolder: false }],
  [
    "https://example.com:8443/@acme/rules#release/2",
    { address: "https://example.com:8443/@acme/rules", ref: "release/2" },
  ],
  ["ssh://git@[::1]:22/rules", { address: "ssh://git@[::1]:22/rules", withLogin: undefined }],
  ["file:///srv/a@b/rules", { address: "file:///srv/a@b/rules" }],
  ["../my rules", { address: "../my rules", isFolder: true }],
  ["../c#/rules#", { address: "../c#/rules", ref: undefined }],
  ["C:\\rules", { isFolder: true }],
])("reads %s", (typed, expected) => {
  expect(readGitAddress(typed)).toMatchObject({ ok: true, value: expected });
});

test.each([
  ["https://me:hunter2@example.com/r#v2", "https://example.com/r", "https://me:hunter2@example.com/r"],
  ["https://hunter2@example.com/r", "https://example.com/r", "https://hunter2@example.com/r"],
  ["HTTPS://me:a/b#c@hunter2@example.com/r", "https://example.com/r", "https://me:a%2Fb%23c%40hunter2@example.com/r"],
  ["https://me:hunter2@example.com/@acme/r", "https://example.com/@acme/r", "https://me:hunter2@example.com/@acme/r"],
  [
    "https://me@mail.example:hunter2@example.com/r",
    "https://example.com/r",
    "https://me%40mail.example:hunter2@example.com/r",
  ],
  ["ssh://git:hunter2@example.com/r", "ssh://git@example.com/r", undefined],
])("keeps the password of %s apart", (typed, address, withLogin) => {
  expect(readGitAddress(typed)).toMatchObject({ ok: true, value: { address, withLogin } });
});

test.each([
  ["--upload-pack=touch x", "as an option"],
  ["ssh://-oProxyCommand=x/r", "as an option"],
  ["git@-oProxyCommand=x:r", "as an option"],
  ["ext::sh -c x", "helper program"],
  ["helper://example.com/r", "helper program"],
  ["../r#--upload-pack=x", "no branch"],
  ["../r#main:refs/heads/x", "no branch"],
  ["../r\nx", "control character"],
  ["#v2", "empty"],
  ["me:hunter2@example.com:r", "password"],
  ["https://example.com/r?token=hunter2", "token"],
])("refuses %j", (typed, cause) => {
  const { problem } = readGitAddress(typed);
  expect(problem.cause).toContain(cause);
  expect(problem.cause).not.toContain("hunter2");
});
