import { ok, type ParseResult, parseError } from "../base/result.ts";

/** Where another repository is, as in `git@example.com:acme/rules.git#v2`. */
export interface GitAddress {
  /** Safe to store and to print. */
  address: string;
  ref?: string;
  isFolder: boolean;
  /** Set if a password or a token was typed: the address with it, for git alone. */
  withLogin?: string;
}

/** Git hands any other scheme, and anything like `ext::…`, to a helper program. */
export const PROTOCOLS = ["file", "git", "http", "https", "ssh"];

/** A password may hold an unescaped "/", "#" or "@". Digits between a colon and a slash are a port. */
const LOGIN = /^[^/]*@|^[^/:@[]*:(?!\d*\/).*@/s;

const LONGEST = 4000;

function isRefName(ref: string): boolean {
  return /^[\p{L}\p{N}_][^\s~^:?*[\\]*$/u.test(ref) && !/\.\.|@\{|\/\/|[/.]$/.test(ref);
}

function splitLogin(scheme: string, rest: string): { kept: string; secret?: string; place: string } {
  const login = scheme === "file" ? undefined : LOGIN.exec(rest)?.[0].slice(0, -1);
  if (login === undefined) return { kept: "", place: rest };
  const place = rest.slice(login.length + 1);
  // Over HTTP a token may stand in the user's place. SSH takes no password from an address.
  return scheme.startsWith("http")
    ? { kept: "", secret: login.replace(/[/#@?]/g, encodeURIComponent), place }
    : { kept: `${login.split(":")[0]}@`, place };
}

/** Reads `ADDRESS` or `ADDRESS#REF`. No error repeats the text, since it may hold a password. */
export function readGitAddress(typed: string): ParseResult<GitAddress> {
  if (typed.length > LONGEST) return parseError(`it is over ${LONGEST} characters long.`);
  if (/\p{Cc}/u.test(typed)) return parseError("it holds a control character.");
  const [, typedScheme, rest = typed] = /^([a-z][a-z\d+.-]*):\/\/(.*)$/is.exec(typed) ?? [];
  const scheme = typedScheme?.toLowerCase();
  if (/^[^/]*::/.test(typed.replace(/\[[\da-f:]*\]/i, "")) || (scheme && !PROTOCOLS.includes(scheme)))
    return parseError("git would run a helper program for it. Use https, ssh, git, file or a folder.");
  const { kept, secret, place } = scheme ? splitLogin(scheme, rest) : { kept: "", secret: undefined, place: rest };
  const hash = place.lastIndexOf("#");
  const [location, ref] = hash < 0 ? [place, ""] : [place.slice(0, hash), place.slice(hash + 1)];
  const isFolder = !scheme && (!/^[^/]*:/.test(location) || /^[a-z]:[\\/]/i.test(location));
  if (!scheme && !isFolder && /^[^/@]*:[^/]*@/.test(typed))
    return parseError("it seems to hold a password, which only an https:// address can.");
  if (location === "") return parseError("it is empty.");
  if (/^-/.test(kept + location) || (!isFolder && /^(?:[^/@]*@)?\[?-/.test(location)))
    return parseError('it starts with "-", as an option does.');
  if (scheme?.startsWith("http") && location.includes("?"))
    return parseError('it has a "?" part, which may hold a token. Give the address that "git clone" takes.');
  if (ref !== "" && !isRefName(ref)) return parseError('what follows "#" is no branch, tag or commit.');
  return ok({
    address: scheme ? `${scheme}://${kept}${location}` : location,
    ref: ref || undefined,
    isFolder,
    withLogin: secret === undefined ? undefined : `${scheme}://${secret}@${location}`,
  });
}
